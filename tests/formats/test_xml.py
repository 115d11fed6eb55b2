import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from inkloop.export import layout
from inkloop.ingest.transcriptions import parse
from tests.formats.editions import CATALOGUE, JPEG, QUICK, awkward_pages, page, run, schemas, texts, unzipped, written

points = st.tuples(st.integers(0, 120), st.integers(0, 160))
polygons = st.just([]) | st.lists(points, min_size=3, max_size=6, unique=True)


class Xlink(etree.Resolver):
    def resolve(self, url, public_id, context):
        return self.resolve_filename(str(schemas() / "xlink.xsd"), context) if url.endswith("xlink.xsd") else None


@pytest.mark.parametrize(("name", "schema_file"), [("page", "page-2013-07-15.xsd"), ("alto", "alto-4-4.xsd")])
def test_page_and_alto_follow_their_schemas(name, schema_file):
    parser = etree.XMLParser()
    parser.resolvers.add(Xlink())
    schema = etree.XMLSchema(etree.parse(schemas() / schema_file, parser))
    files = unzipped(written(name, awkward_pages()))
    for number in range(1, 5):
        schema.assertValid(etree.fromstring(files[f"{name}/000{number}.xml"]))


@pytest.mark.parametrize("catalogue", [CATALOGUE, {}])
def test_tei_follows_its_schema(catalogue, tmp_path):
    (tmp_path / "tei.xml").write_bytes(written("tei", awkward_pages(), catalogue=catalogue))
    assert run("jing", schemas() / "tei_all.rng", tmp_path / "tei.xml") == ""


def test_tei_has_breaks_marks_and_the_catalogue():
    content = written("tei", awkward_pages())
    tei, text = etree.fromstring(content), content.decode()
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


@pytest.mark.parametrize("name", ["page", "alto"])
@QUICK
@given(text=texts, label=texts, verified=st.booleans(), data=st.data())
def test_page_and_alto_come_back_unchanged(name, text, label, verified, data):
    outlines = [data.draw(polygons) for _ in text.split("\n")] if text else []
    files = unzipped(written(name, [page(text, outlines, label=label, verified=verified)]))
    (back,) = parse(files[f"{name}/0001.xml"])
    assert (back.text, back.label, back.unverified, back.size) == (text, label, not verified, (120, 160))
    assert [line.polygon for line in back.lines] == outlines


def test_a_baseline_follows_a_slanting_or_upright_line():
    slanting = layout.PlacedLine("text", [(0, 0), (200, 40), (200, 60), (0, 20)])
    upright = layout.PlacedLine("text", layout.rectangle(100, 0, 120, 200))
    assert layout.baseline(slanting) == [(0, 15), (200, 55)]
    assert layout.baseline(upright) == [(105, 0), (105, 200)]
