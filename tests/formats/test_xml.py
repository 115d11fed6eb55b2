import re

import pytest
from lxml import etree

from inkloop.core.layout import Line
from inkloop.export.places import Place
from tests.formats.editions import (
    CATALOGUE,
    JPEG,
    awkward_pages,
    page,
    page_of,
    rich_layout,
    run,
    schemas,
    unzipped,
    written,
)
from tests.formats.layouts import random_layout

LETTER_FIELDS = ["date", "place", "sender", "recipient"]


def letter_pages():
    seen, unseen = page("Dear Jo", records_verified=True), page("Dear Al")
    seen.records.append({"date": "3 May 1742", "place": "York", "sender": "Ann", "recipient": "Jo"})
    seen.derived_records.append({"date": "1742-05-03"})
    unseen.records.append({"recipient": "Al"})
    return [page_of(rich_layout()), seen, unseen]


def all_kinds_of_page():
    return [*awkward_pages(), *letter_pages(), *(page_of(random_layout(seed)) for seed in range(30))]


def exported(name):
    return etree.fromstring(list(unzipped(written(name, [page_of(rich_layout())])).values())[-1])


class Xlink(etree.Resolver):
    def resolve(self, url, public_id, context):
        return self.resolve_filename(str(schemas() / "xlink.xsd"), context) if url.endswith("xlink.xsd") else None


@pytest.mark.parametrize(("name", "schema_file"), [("page", "page-2013-07-15.xsd"), ("alto", "alto-4-4.xsd")])
def test_page_and_alto_follow_their_schemas(name, schema_file):
    parser = etree.XMLParser()
    parser.resolvers.add(Xlink())
    schema = etree.XMLSchema(etree.parse(schemas() / schema_file, parser))
    for file, content in unzipped(written(name, all_kinds_of_page())).items():
        if file.endswith(".xml"):
            schema.assertValid(etree.fromstring(content))


@pytest.mark.parametrize("catalogue", [CATALOGUE, {}])
def test_tei_follows_its_schema(catalogue, tmp_path):
    (tmp_path / "tei.xml").write_bytes(
        written("tei", all_kinds_of_page() if catalogue else awkward_pages()[2:3], LETTER_FIELDS, catalogue)
    )
    assert run("jing", schemas() / "tei_all.rng", tmp_path / "tei.xml") == ""


def test_tei_has_breaks_marks_and_the_catalogue():
    content = written("tei", awkward_pages())
    tei, text = etree.fromstring(content), re.sub(' facs="[^"]*"', "", content.decode())
    assert '<lb/>\t<unclear>word</unclear> <del>old\n<lb/><add>new</add></del> <gap reason="illegible"/>' in text
    assert '<lb/>sure <unclear>a&lt;b</unclear> <gap reason="lost"/>' in text
    assert [it.get("n") for it in tei.iter("{*}pb")] == ["1", '2 "r"', "3", "4"]
    assert [it.get("subtype") for it in tei.iter("{*}div")] == ["verified", "unverified", "unverified", "verified"]
    assert tei.findtext(".//{*}idno") == "MS <1>"


@pytest.mark.parametrize("name", ["page", "alto"])
def test_each_image_comes_unchanged_before_its_xml(name):
    files = unzipped(written(name, awkward_pages()[1:3]))
    assert list(files) == ["0001.jpg", f"{name}/0001.xml", f"{name}/0002.xml"]
    assert files["0001.jpg"] == JPEG


def test_a_baseline_follows_a_slanting_or_upright_line():
    slanting = Place(Line(text="text"), [(0, 0), (200, 40), (200, 60), (0, 20)])
    upright = Place(Line(text="text"), [(100, 0), (120, 0), (120, 200), (100, 200)])
    assert slanting.baseline == [(0, 15), (200, 55)]
    assert upright.baseline == [(105, 0), (105, 200)]


def test_page_says_it_as_transkribus_does():
    root = exported("transkribus")
    lines = {line.get("id"): (line.findtext(".//{*}Unicode"), line.get("custom")) for line in root.iter("{*}TextLine")}
    assert lines["a"] == (
        "to Ann Smith of York",
        "readingOrder {index:0;} textStyle {offset:7; length:8; strikethrough:true;} "
        r"person {offset:3; length:8; name:Smith,\u0020Ann;} place {offset:8; length:10;} "
        r"comment {offset:0; length:2; comment:a\u003b\u0020\u007bb\u007d\u003a\u0020<c>;}",
    )
    assert "abbrev {offset:3; length:2; expansion:Mister;} person {offset:6; length:3; continued:true;" in lines["b"][1]
    assert [name for name, (_, custom) in lines.items() if "unplaced {" in custom] == ["h", "b", "t4"]
    assert "ARCHIVES" not in "".join(root.itertext())
    assert root.find(".//*[@id='a']/{*}Baseline").get("points") == "10,19 60,21 110,19"
    assert [region.get("type") for region in root.iter("{*}TextRegion")] == ["heading", None, "marginalia", None]
    cells = [[cell.get(name) for name in ("row", "col", "rowSpan", "colSpan")] for cell in root.iter("{*}TableCell")]
    assert list(map("".join, cells)) == ["0012", "0221", "1011", "1111"]


def test_escriptorium_finds_every_line_and_type():
    """It reads only regions at the top of PAGE, and takes the first of ALTO's tags for the type."""
    regions = exported("page").findall("{*}Page/{*}TextRegion")
    assert sum(len(region.findall("{*}TextLine")) for region in regions) == len(rich_layout().lines)
    assert regions[1].get("custom").endswith(" structure {type:MainZone:column;}")
    alto = exported("alto")
    labels = {own.get("ID"): own.get("LABEL") for own in alto.find("{*}Tags")}
    types = {own.get("ID"): labels[own.get("TAGREFS").split()[0]] for own in alto.iterfind(".//*[@TAGREFS]")}
    assert (types["text"], types["h"], types["stamp"]) == ("MainZone:column", "HeadingLine:rubric", "ignored")
    strings = [(own.get("CONTENT"), labels.get(own.get("TAGREFS"))) for own in alto.iterfind(".//*[@ID='c']/{*}String")]
    assert strings == [("nes", "person"), ("[lost]", None)]


def test_tei_has_zones_tags_tables_and_letters():
    content = written("tei", letter_pages(), LETTER_FIELDS)
    tei, text = etree.fromstring(content), re.sub(' (facs|xml:space)="[^"]*"', "", content.decode())
    assert '<div><head><lb/>Anno <date when="1742">1742</date></head>' in text
    assert '<lb/><seg type="note">to</seg><note>a; {b}: &lt;c&gt;</note> <persName key="Smith, Ann">Ann <del ' in text
    assert '<choice><abbr>Mr</abbr><expan>Mister</expan></choice> <persName>Jo<pc force="weak">-</pc>' in text
    assert '<lb break="no"/>nes</persName> <gap reason="lost"/></ab>\n<note place="margin"><lb/>paid</note>' in text
    assert "".join("".join(own.itertext()) for own in tei.iterfind(".//{*}body//{*}placeName")) == "mith of Yo"
    assert '<cell n="name" cols="2"><lb/>Both | of\n<lb/>them</cell><cell n="died" rows="2"><lb/>1790</cell>' in text
    assert "ARCHIVES" not in text
    ids = set(tei.xpath("//@xml:id"))
    assert {pointer[1:] for pointer in tei.xpath("//@facs | //@prev | //@corresp")} <= ids
    assert ("p1-a" in ids, "p1-b" in ids) == (True, False)
    assert re.findall("<correspDesc.*", text) == [
        '<correspDesc corresp="#page-2"><correspAction type="sent"><persName>Ann</persName><placeName>York</placeName>'
        '<date when="1742-05-03">3 May 1742</date></correspAction>'
        '<correspAction type="received"><persName>Jo</persName></correspAction></correspDesc>'
    ]
