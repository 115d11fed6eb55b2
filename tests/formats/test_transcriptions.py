import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkloop.core.errors import BadInput
from inkloop.core.exchange.registers import in_columns
from inkloop.ingest.transcriptions import parse
from tests import scans
from tests.formats.editions import QUICK, page, texts, written


def equiv(text, index=""):
    return f"<TextEquiv {index}><Unicode>{text}</Unicode></TextEquiv>"


def line(text):
    return f"<TextLine>{equiv(text)}</TextLine>"


def test_page_is_read_in_its_reading_order():
    content = f"""<p:PcGts xmlns:p="urn:page" xmlns="urn:page"><Page imageWidth="200" imageHeight="300">
    <ReadingOrder><OrderedGroup>
      <RegionRefIndexed index="10" regionRef="table"/><RegionRefIndexed index="2" regionRef="head"/>
    </OrderedGroup></ReadingOrder>
    <TextRegion id="unlisted">{equiv("only the&#10;region has text")}</TextRegion>
    <TableRegion id="table">
      <TableCell row="1" col="0">{line("below")}</TableCell><TableCell row="0" col="1">{line("above")}</TableCell>
    </TableRegion>
    <TextRegion id="head">
      <TextLine><Coords points="1,2 30,2 30,9"/>{equiv("worse", 'index="2"')}{equiv("best", 'index="1"')}</TextLine>
      <TextLine><Word>{equiv("two")}</Word><Word>{equiv("words")}</Word></TextLine>{equiv("a summary")}
    </TextRegion></Page></p:PcGts>"""
    (found,) = parse(content.encode())
    assert found.text.split("\n") == ["best", "two words", "\tabove", "below", "only the", "region has text"]
    assert (found.lines[0].polygon, found.size, found.unverified) == ([(1, 2), (30, 2), (30, 9)], (200, 300), False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_alto_joins_words_and_takes_polygons_or_boxes(encoding):
    content = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v2#"><Layout>
    <Page WIDTH="2100.5" HEIGHT="2970" PRINTED_IMG_NR="iv"><PrintSpace><TextBlock>
      <TextLine HPOS="1" VPOS="2" WIDTH="10.2" HEIGHT="5">
        <String CONTENT="ſo"/><SP/><String CONTENT="bro" SUBS_CONTENT="broken"/><HYP CONTENT="-"/></TextLine>
      <TextLine><Shape><Polygon POINTS="1,9 8,9 8,12"/></Shape><String CONTENT="ken"/><String CONTENT="up"/></TextLine>
    </TextBlock></PrintSpace></Page><Page/></Layout></alto>"""
    first, second = parse(content.encode(encoding))
    assert (first.text, first.size, first.label) == ("ſo bro-\nken up", (2100.5, 2970), "iv")
    assert [it.polygon for it in first.lines] == [[(1, 2), (11, 2), (11, 7), (1, 7)], [(1, 9), (8, 9), (8, 12)]]
    assert (second.text, second.size) == ("", None)


@pytest.mark.parametrize(
    ("content", "pages"),
    [
        (b"", [""]),
        (b"\xef\xbb\xbf one\r\ntwo\rthree\r\n", [" one\ntwo\nthree"]),
        (b"one\n\f\ftwo\n\f\n", ["one", "", "two"]),
        (b'"Smith, Ann"\t"New\r\nYork"\r\nJo\t""""\r\n', ['Smith, Ann\tNew York\nJo\t"']),
        (b'"\t"\n" "\t"Le Temps"', ['"\t"\n" "\t"Le Temps"']),
        (b'"Ann"\t""\t3\n"Jo"\t"York"\t4', ["Ann\t\t3\nJo\tYork\t4"]),
        (b'"Yes, Sir"', ['"Yes, Sir"']),
        (b"<unclear>Dear</unclear> Sir", ["<unclear>Dear</unclear> Sir"]),
    ],
)
def test_plain_text(content, pages):
    assert [it.text for it in parse(content)] == pages


@pytest.mark.parametrize(
    ("text", "ordered"),
    [
        ("Burials\t\nName\tDay\nAnn\t3", "Burials\n3\tAnn"),
        ("no.\tday\tname\n1\t3\tAnn", "3\tAnn\t\t1"),
        ("day\tname\twhere\n3\tAnn\tYork", "3\tAnn\tYork"),
        ("day\tAnn\n3\tJo", "day\tAnn\n3\tJo"),
    ],
)
def test_a_header_says_which_column_is_which(text, ordered):
    assert in_columns(parse(text.encode())[0], ["day", "name", "place"]).text == ordered


@QUICK
@given(st.lists(st.tuples(texts, st.booleans(), st.sampled_from(["", "2r", "[iv]"])), min_size=1, max_size=3))
def test_a_txt_export_comes_back_unchanged(pages):
    content = written("txt", [page(text, verified=verified, label=label) for text, verified, label in pages])
    assert [(it.text, not it.unverified, it.label) for it in parse(content)] == pages


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("größer".encode("latin-1"), "not UTF-8"),
        ("text".encode("utf-16-le"), "zero bytes"),
        (scans.encoded(1), "not UTF-8"),
        (b'<TEI xmlns="http://www.tei-c.org/ns/1.0"/>', "neither PAGE nor ALTO"),
        (b"<alto>\n<Layout>", "broken at line 2"),
        (b"level\tpage_num\tblock_num\tpar_num\n1\t1\t0\t0", "Tesseract"),
        (b"<PcGts/>", "no page"),
        (b'<!DOCTYPE alto [<!ENTITY a "b">]><alto><Layout><Page ID="&a;"/></Layout></alto>', "entities"),
        (scans.alto({"a": (1, 2, "inf", 4)}), "not a number"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_what_cannot_be_read_is_refused_with_the_reason(content, reason):
    with pytest.raises(BadInput, match=reason):
        parse(content)
