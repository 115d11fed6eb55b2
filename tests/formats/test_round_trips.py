"""What is exported comes back. ROUND_TRIPS sets how many random layouts each format gets."""

import os
import re
from dataclasses import replace

import pytest
from hypothesis import given
from lxml import etree

from inkloop.core.exchange import spans
from inkloop.ingest.transcriptions import parse
from tests.formats.editions import QUICK, page, page_of, rich_layout, texts, unzipped, written
from tests.formats.layouts import random_layout

LAYOUTS = [rich_layout(), *map(random_layout, range(int(os.environ.get("ROUND_TRIPS", 100))))]
each_format = pytest.mark.parametrize("name", ["page", "transkribus", "alto"])


def xml_files(name, pages):
    return [content for file, content in unzipped(written(name, pages)).items() if file.endswith(".xml")]


def essence(layout, name):
    """PAGE has marks beside the text, so it keeps a tag's words but not which side of a bracket it ends on."""
    found = layout.model_dump(include={"lines", "regions"})
    with_lines = len(list(layout.by_region()))  # the others have no order
    found["regions"][with_lines:] = sorted(found["regions"][with_lines:], key=lambda region: region["id"])
    if name != "alto":
        lines = iter(found["lines"])
        for _, own in layout.by_region():
            for plain in spans.unmarked(own, spans.tag_spans(own)):
                tags = [tag for tag in spans.without_gaps(*plain).spans if not tag.kind.startswith("[")]
                next(lines)["tags"] = sorted(repr(replace(tag, runs_on=False)) for tag in tags)
    return found


@each_format
def test_any_layout_survives(name):
    for layout, content in zip(LAYOUTS, xml_files(name, list(map(page_of, LAYOUTS))), strict=True):
        assert essence(parse(content)[0], name) == essence(layout, name)


@pytest.mark.parametrize("name", ["page", "alto"])
@QUICK
@given(text=texts, label=texts)
def test_any_text_survives_with_its_label_and_standing(name, text, label):
    verified = len(text) % 2 == 0
    (back,) = parse(*xml_files(name, [page(text, label=label, verified=verified)]))
    assert (back.text, back.label, back.unverified, back.size) == (text, label, not verified, (120, 160))
    assert not back.is_placed


def test_a_made_up_box_that_someone_has_mended_is_a_place():
    root = etree.fromstring(*xml_files("page", [page("one\ntwo")]))
    root.find(".//{*}TextLine/{*}Coords").set("points", "1,1 9,1 9,9")
    assert [line.polygon for line in parse(etree.tostring(root))[0].lines] == [[(1, 1), (9, 1), (9, 9)], []]


def test_tei_has_the_words_of_any_layout():
    tei = etree.fromstring(written("tei", list(map(page_of, LAYOUTS))))
    etree.strip_elements(tei, "{*}expan", with_tail=False)
    for note in tei.xpath("//*[local-name() = 'note'][not(@place)]"):
        note.text = ""

    def letters(text):
        return re.sub(r"\[(del|ins): |\[(lost|illegible)\]|[][?\s]", "", text)

    for layout, division in zip(LAYOUTS, tei.find(".//{*}body"), strict=True):
        assert letters("".join(division.itertext())) == letters(layout.text)
