"""A page's lines, tables and tags, through confirmations, search and exports."""

import csv
import io
import json

import pytest
from sqlalchemy import update

from inkloop.core.errors import BadInput, Conflict, WrongState
from inkloop.core.layout import Layout, Line, Region, Tag
from inkloop.rpc.layouts import layout_message, layout_of
from inkloop.rpc.messages import to_records
from inkloop.store.tables import Revision
from tests import scans
from tests.layouts import line_at, prose, register

COLUMNS = ["day", "deed", "parties"]
SCANS = {f"{number}.jpg": scans.encoded(number, size=(700, 300)) for number in (1, 2)}
on_one_size = pytest.mark.parametrize("deployment", ["small"], indirect=True)


def shown(document, number=1):
    page = document.call("GetPage", number, wait=True)
    placed = page if page.lines else page.reading
    return layout_of(placed.lines, placed.regions)


def send(document, layout, number=1, **fields):
    return document.call("ConfirmPage", number, layout=layout_message(layout), **fields)


def tagged(layout, index, words, kind="person", **fields):
    line = layout.lines[index]
    line.tags.append(Tag(kind=kind, start=(start := line.text.index(words)), end=start + len(words), **fields))
    return layout


def names(document):
    return [(name.kind, name.name, list(name.pages)) for name in document.call("ListNames").names]


def entries(document, *columns):
    rows = csv.DictReader(io.StringIO(document.export("csv").decode("utf-8-sig")))
    return [[row[name] for name in columns] for row in rows if row["record"]]


@pytest.fixture
def letter(api, script):
    script.lines = dict.fromkeys(
        (1, 2), prose("RECEIVED", "Dear Mr. John Smi-", "th of York,", "the ship has come").lines
    )
    return api.add(SCANS)


@pytest.fixture
def deeds(api, script):
    read = register("Deeds of May", COLUMNS, "3\tSale\tJean Roux to/the widow Marin", "4\t\tPierre Blanc")
    script.lines = {1: read, 2: read}
    api.call("ApplyPreset", yaml=f"name: deeds\ncolumns: {COLUMNS}")
    return api.add(SCANS, preset="deeds")


def test_lines_come_back_as_they_were_sent_and_feed_search_and_the_index(api, letter):
    layout = shown(letter)
    layout.regions.insert(0, Region(id="stamp", kind="ignored"))
    layout.lines[0].region = "stamp"
    layout.lines.append(line_at(9, "a drawn note", id="drawn", region=layout.lines[1].region))
    tagged(tagged(layout, 1, "John Smi-"), 2, "th", continued=True)
    tagged(tagged(layout, 2, "York", "place", value="York, England"), 1, "Mr.", "abbreviation", value="Mister")
    text = send(letter, layout).text
    assert (text, shown(letter)) == ("Dear Mr. John Smi-\nth of York,\nthe ship has come\na drawn note", layout)
    assert names(letter) == [("person", "John Smith", [1]), ("place", "York, England", [1])]
    (hit,) = api.call("Search", query="mister").hits
    assert (hit.text[hit.start : hit.end], hit.polygon[0].y) == ("Mr.", 20)
    assert [hit.number for hit in api.call("Search", query="received").hits] == [2]

    letter.confirm(1, text.replace("ship", "shipp"))
    assert [(line.id, line.polygon, line.tags) for line in shown(letter).lines[:4]] == [
        (line.id, line.polygon, line.tags) for line in layout.lines[1:]
    ]
    letter.call("MovePages", 1, to=2)
    assert [pages for *_, pages in names(letter)] == [[2], [2]]
    for _ in range(2):
        letter.call("UndoPage", 2)
    assert names(letter) == []
    first = letter.call("ListRevisions", 2, with_lines=True).revisions[0].layout
    assert layout_of(first.lines, first.regions) == layout


@on_one_size
def test_lines_drawn_before_a_turn_are_turned_too(letter):
    before, layout = letter.call("GetPage", 1), shown(letter)
    letter.call("RotatePage", 1, degrees=180)
    send(letter, layout, image_hash=before.image_hash)
    assert shown(letter).lines[0].polygon[0] == (before.width, before.height)
    with pytest.raises(Conflict, match="another image"):
        send(letter, layout, image_hash="0" * 64)


@on_one_size
def test_bad_layouts_are_refused_by_name(letter):
    table = [Region(id="t", kind="table")]
    for reason, lines, regions in (
        ("used twice", [Line(id="a", text="x"), Line(id="a", text="y")], []),
        ("must be of letters", [Line(id='"><', text="x")], []),
        ("not listed", [Line(text="x", region="r")], []),
        ("line break", [Line(text="x\ny")], []),
        ("outside its text", [Line(text="x", tags=[Tag(kind="person", start=0, end=2)])], []),
        ("holds a tab", [Line(text="x\ty", region="t")], table),
        ("by row", [Line(text="x", region="t", row=1), Line(text="y", region="t")], table),
        ("from 0 to 99", [Line(text="x", region="t", column=2**31 - 1)], table),
        ("is empty", [Line(text=" ")], []),
    ):
        with pytest.raises(BadInput, match=reason):
            send(letter, Layout(lines=lines, regions=regions))
    assert letter.call("GetPage", 1).revision == 0


@on_one_size
def test_a_proposal_outlasts_a_skip_and_a_text_that_is_set_aside(api, letter):
    letter.call("UpdateDocument", require_approval=True)
    anna, ben = (letter.seen_by(api.member(name)) for name in ("anna", "ben"))
    proposal = tagged(shown(anna), 1, "John")
    send(anna, proposal)
    ben.call("SkipPage", 1, base_revision=1)
    ben.call("UndoPage", 1, base_revision=2)
    page = ben.confirm(1, "another text", set_aside=True)
    assert (page.proposed_by, shown(ben), names(letter)) == ("anna", proposal, [])
    assert ben.call("ListRevisions", 1).revisions[-1].text == "another text"

    proposal.lines[0].polygon[0] = (1, 1)
    assert send(ben, proposal).approved_by == "ben"
    assert (shown(anna), len(names(letter))) == (proposal, 1)
    with pytest.raises(WrongState, match="ben has approved"):
        anna.call("UndoPage", 1, base_revision=5)
    assert ben.call("UndoPage", 1).proposed_by == "anna"
    assert send(ben, tagged(proposal, 2, "York", "place"), base_revision=6).proposed_by == "ben"


@on_one_size
def test_a_pages_only_confirmed_line_is_taken_back(letter):
    letter.call("ConfirmLines", 1, lines=[{"text": "Dear"}])
    assert not letter.call("ConfirmLines", 1).confirmed_lines
    assert not letter.call("ListWords").words


def test_a_correction_of_the_text_is_a_correction_of_the_rows(api, deeds):
    page = deeds.call("GetPage", 1, wait=True)
    deeds.confirm(1, page.text.replace("Roux", "Rousseau"), records=page.records)  # the machine's, untouched
    assert entries(deeds, "parties", "records_verified") == [
        ["Jean Rousseau to the widow Marin", "yes"],
        ["Pierre Blanc", "yes"],
        ["Jean Roux to the widow Marin", "no"],
        ["Pierre Blanc", "no"],
    ]
    (hit,) = api.call("Search", query="rousseau widow").hits
    assert (hit.line, hit.text[hit.start : hit.end], hit.polygon[0].x) == (1, "Rousseau", 400)

    records = to_records(deeds.call("GetPage", 1).records)
    records[1]["deed"] = "Sale"
    text = deeds.confirm(1, deeds.text(1), records=records).text
    assert text.endswith("\n4\tSale\tPierre Blanc")
    with pytest.raises(BadInput, match="only one of the two"):
        deeds.confirm(1, f"{text}\n5\tWill", records=[{"day": "6"}])
    assert deeds.call("ListColumnValues", column="deed").values == ["Sale"]


@on_one_size
def test_verified_values_follow_their_column(deeds):
    deeds.confirm(1, deeds.text(1))
    stale = shown(deeds, 2)
    deeds.call("SetColumns", names=["day", "month", "act"], renames={"deed": "act"})
    send(deeds, stale, 2)
    assert entries(deeds, "month", "act", "parties")[::2] == [["", "Sale", "Jean Roux to the widow Marin"]] * 2
    assert deeds.call("ListColumnValues", column="act").values == ["Sale"]
    with pytest.raises(BadInput, match="know 'act' as 'deed'"):
        deeds.call("SetColumns", names=["day", "deed", "act"])
    assert deeds.call("SetColumns").names == COLUMNS
    assert entries(deeds, "deed")[0] == ["Sale"]


@on_one_size
def test_found_columns_are_exported_before_they_are_named(api, script):
    script.lines = {1: register("Burials", [], "3\tAnne\t81")}
    document = api.add(1, preset="parish-register")
    assert entries(document, "column 2") == [["Anne"]]
    document.confirm(1, "Burials\n3\tAnna\t81")
    document.call("SetColumns", names=["date", "name", "age"])
    assert entries(document, "name", "age", "records_verified") == [["Anna", "81", "yes"]]


@on_one_size
def test_revisions_of_the_first_release_keep_their_text_and_lose_only_shared_outlines(deployment, deeds):
    """It stored guessed outlines beside a text that could differ, and a table's records as a copy."""

    def stored_as(number, **columns):
        page = deeds.confirm(number, "x")
        deployment.execute(update(Revision).filter_by(page_id=page.id).values(**columns))
        return deeds.call("GetPage", number)

    machines = to_records(deeds.call("GetPage", 1, wait=True).records)
    guessed = [line_at(0, "one half"), line_at(0, "the rest"), line_at(1, "a line of its own")]
    placed = json.dumps({"lines": [{"text": line.text, "polygon": line.polygon} for line in guessed]})
    page = stored_as(1, text="one half\nthe rest\na line of his own", placed=placed, records=[{"day": "theirs"}])
    assert [(line.text, bool(line.polygon)) for line in page.lines] == [
        ("one half", False),
        ("the rest", False),
        ("a line of his own", True),
    ]
    assert to_records(deeds.confirm(1, page.text.replace("his", "her")).records) == [{"day": "theirs"}]

    text = deeds.text(2).replace("Blanc", "Leblanc")
    page = stored_as(2, text=text, placed="", records=machines)
    assert (page.text, to_records(page.records)[1]["parties"]) == (text, "Pierre Leblanc")
    assert all(line.polygon for line in page.lines)
