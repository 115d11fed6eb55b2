"""Files as Transkribus, eScriptorium and libraries write them."""

import pytest

from inkloop.core.errors import InkloopError
from inkloop.ingest.transcriptions import parse


def page_xml(regions, metadata=""):
    page = f'<Page imageWidth="1000" imageHeight="1000">{regions}</Page>'
    return parse(f"<PcGts><Metadata>{metadata}</Metadata>{page}</PcGts>".encode())[0]


def line(text, custom="", inner="", name=""):
    return f'<TextLine id="{name}" custom="{custom}">{inner}<TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>'


def lines_of(*lines):
    return page_xml(f"<TextRegion>{''.join(lines)}</TextRegion>").lines


def tags_of(found):
    return [(tag.kind, found.text[tag.start : tag.end], tag.value) for tag in found.tags]


@pytest.mark.parametrize(
    ("text", "custom", "marked", "tags"),
    [
        (
            "paid ten nine pounds to Smith",
            "textStyle {offset:5; length:4;strikethrough:true;} unclear {offset:24; length:5;}",
            "paid [del: ten] nine pounds to [Smith?]",
            [],
        ),
        (
            "a b c",
            "textStyle {offset:0; length:3;strikethrough} add {offset:2; length:3;}",
            "[del: a [ins: b]] [ins: c]",
            [],
        ),
        ("a b", "textStyle {offset:0; length:1;strikethrough:false; fontSize:0.0;}", "a b", []),
        ("to  ... b", "gap {offset:3; length:0;} gap {offset:4; length:3;reason:lost;}", "to [illegible] [lost] b", []),
        ("to xx", "gap {offset:3; length:2;}", "to xx", [("gap", "xx", "")]),
        (
            "𐌰 Jo Smith",
            r"person {offset:3; length:8;firstname:Jo\u0020B.; lastname:Smith;} unclear {offset:6; length:99;}",
            "𐌰 Jo [Smith?]",
            [("person", "Jo [Smith?]", "Jo B. Smith")],
        ),
        (
            "Dr 3 May",
            r"abbrev {offset:0; length:2;expansion:Doctor;} date {offset:3; length:5;year:1742; day:3; month:5;} "
            r"comment {offset:2; length:0;comment:sic\u003b\u0020\ud800\udf30;}",
            "Dr 3 May",
            [("abbreviation", "Dr", "Doctor"), ("date", "3 May", "1742-05-03"), ("note", "Dr", "sic; 𐌰")],
        ),
    ],
)
def test_transkribus_tags_become_marks_and_tags(text, custom, marked, tags):
    (found,) = lines_of(line(text, custom))
    assert (found.text, tags_of(found)) == (marked, tags)


def test_only_the_later_part_of_a_tag_is_continued():
    first, second = "place {offset:3; length:3; continued:true;}", "place {offset:0; length:4; continued:true;}"
    struck = " textStyle {offset:0; length:2; continued:true; strikethrough:true;}"
    found = lines_of(line("in New", first), line("York in", second), line("Port", second), line("ab", second + struck))
    assert [[tag.continued for tag in own.tags] for own in found] == [[False], [True], [False], [True]]
    assert found[3].text == "[del: ab]"


def test_a_word_that_is_struck_as_the_standard_says_it():
    word = "<Word><TextEquiv><Unicode>{}</Unicode></TextEquiv>{}</Word>"
    words = word.format("ten", "") + word.format("ten", '<TextStyle strikethrough="true"/>')
    assert lines_of(line("", inner=words))[0].text == "ten [del: ten]"


@pytest.mark.parametrize(
    ("status", "unverified"), [("NEW", True), ("IN_PROGRESS", True), ("DONE", False), ("GT", False)]
)
def test_an_unfinished_transkribus_page_is_not_verified(status, unverified):
    assert page_xml("", f'<TranskribusMetadata status="{status}"/>').unverified == unverified


@pytest.mark.parametrize(
    "cell",
    [
        '<TableCell row="{}" col="{}" colSpan="{}">{}</TableCell>',
        '<TextRegion><Roles><TableCellRole rowIndex="{}" columnIndex="{}" colSpan="{}"/></Roles>{}</TextRegion>',
    ],
)
def test_a_table_keeps_its_empty_and_spanning_cells(cell):
    cells = [
        cell.format(1, 0, 1, line("Anna") + line("Maria\tK.")),
        cell.format(1, 1, 1, '<Coords points="30,10 30,20 60,20 60,10"/>'),
        cell.format(1, 2, 1, line("1790")),
        cell.format(0, 0, 3, line("Deaths")),
    ]
    found = page_xml(
        '<ReadingOrder><OrderedGroup><RegionRefIndexed index="1" regionRef="r"/></OrderedGroup></ReadingOrder>'
        f'<TextRegion id="r" custom="readingOrder {{index:1;}}">{line("Sum")}</TextRegion>'
        f'<TableRegion custom="readingOrder {{index:0;}}">{"".join(cells)}</TableRegion>'
    )
    assert found.text == "Deaths\nAnna Maria K.\t\t1790\nSum"
    assert found.table_records[1] == {"column 1": "Anna Maria K.", "column 3": "1790"}
    assert [(own.row, own.column, own.column_span) for own in found.tables[0].cells] == [(1, 1, 1), (0, 0, 3)]
    assert [column.border for column in found.tables[0].columns] == [[], [(30, 10), (30, 20)], []]


def test_regions_keep_their_types_and_lines_their_ids_and_baselines():
    box, baseline = '<Coords points="1,1 90,1 90,90"/>', '<Baseline points="100,500 300,500"/>'
    found = page_xml(
        f'<TextRegion id="1 é" type="heading">{box}{line("a", name="7")}{line("b", name="7")}</TextRegion>'
        f'<TextRegion custom="structure {{type:MarginTextZone:note;}}">{line("c", inner=baseline)}</TextRegion>'
        f'<TextRegion custom="structure {{type:stamp;}}">{line("PAID")}</TextRegion>'
        f"<GraphicRegion>{box}</GraphicRegion>"
    )
    assert [(region.kind, region.label) for region in found.regions] == [
        ("heading", ""),
        ("margin", "MarginTextZone:note"),
        ("text", "stamp"),
        ("ignored", "GraphicRegion"),
    ]
    assert (found.regions[0].id, found.lines[0].id, found.lines[1].id) == ("_1__", "_7", "line_1")
    assert found.lines[2].polygon == [(100, 485), (300, 485), (300, 505), (100, 505)]


@pytest.mark.parametrize(("size", "baseline"), [('WIDTH="2100" HEIGHT="2970"', [(100, 240), (600, 240)]), ("", [])])
def test_alto_in_tenths_of_a_millimetre_with_styles_and_names(size, baseline):
    content = f"""<alto><Description><MeasurementUnit>mm10</MeasurementUnit></Description>
    <Tags><OtherTag ID="t" LABEL="Title"/><NamedEntityTag ID="n" LABEL="Location" DESCRIPTION="New York"/></Tags>
    <Layout><Page {size}><PrintSpace><TextBlock TAGREFS="t">
    <TextLine HPOS="100" VPOS="200" WIDTH="500" HEIGHT="50" BASELINE="240"><String CONTENT="at" STYLE="strikethrough"/>
    <String CONTENT="New" TAGREFS="n"/><SP/><String CONTENT="Yo" TAGREFS="n"/><HYP CONTENT="-"/></TextLine>
    <TextLine><String CONTENT="rk" TAGREFS="n"/></TextLine></TextBlock></PrintSpace></Page></Layout></alto>"""
    (found,) = parse(content.encode())
    assert (found.text, found.regions[0].kind) == ("[del: at] New Yo-\nrk", "heading")
    assert (tags_of(found.lines[0]), found.lines[1].tags[0].continued) == ([("place", "New Yo", "New York")], True)
    assert (found.lines[0].baseline, found.is_placed) == (baseline, bool(size))


@pytest.mark.parametrize(
    ("regions", "reason"),
    [
        ('<TableRegion><TableCell row="0" col="100"/></TableRegion>', "at most 100 columns"),
        ('<TableRegion><TableCell row="-1" col="0"/></TableRegion>', "not a number"),
        (f"<TextRegion>{line('a', 'x {offset:0; length:1;}' * 10_001)}</TextRegion>", "at most 10,000 tags"),
    ],
    ids=["columns", "row", "tags"],
)
def test_what_no_page_can_hold_is_refused(regions, reason):
    with pytest.raises(InkloopError, match=reason):
        page_xml(regions)
