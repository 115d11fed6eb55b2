import csv
import io

import pytest
from hypothesis import given
from lxml import etree, html
from markdown_it import MarkdownIt

from inkloop.core.dittos import Dittos
from inkloop.core.text.placing import NOTHING, place_text
from tests.formats.editions import (
    QUICK,
    awkward_pages,
    page,
    page_of,
    rich_layout,
    run,
    texts,
    unverified,
    unzipped,
    written,
)


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def xlsx_rows(content):
    sheet = etree.fromstring(unzipped(content)["xl/worksheets/sheet1.xml"])
    assert not list(sheet.iter("{*}f"))
    header, *rows = ({cell.get("r")[0]: "".join(cell.itertext()) for cell in row} for row in sheet.iter("{*}row"))
    return [{name: row.get(column, "") for column, name in header.items()} for row in rows]


@pytest.fixture(params=["csv", "xlsx"])
def rows(request):
    read = {"csv": csv_rows, "xlsx": xlsx_rows}[request.param]
    return lambda *given, **more: read(written(request.param, *given, **more))


def test_each_record_has_a_row_and_no_page_vanishes(rows):
    entries = page("two entries", records_verified=True)
    entries.records.extend([{"name": "Smith", "number": 7}, {"name": "<r>&</r>", "kin": ["son"]}])
    columns = ("number", "record", "verified", "name", "record.number", "other_fields", "text")
    assert [[row[name] for name in columns] for row in rows([entries, unverified("Cover")], ["name", "number"])] == [
        ["1", "1", "yes", "Smith", "7", "", ""],
        ["1", "2", "yes", "<r>&</r>", "", '{"kin": ["son"]}', ""],
        ["2", "", "no", "", "", "", "Cover"],
    ]


def register(number, text, **fields):
    return page_of(place_text(text, NOTHING, ["day", "place", "name"]), number=number, **fields)


def test_dittos_stay_and_what_they_stand_for_is_beside_them(rows):
    pages = [
        register(1, '3 May\tYork\tAnn\n4 id.\t"\tJo'),
        page("", number=2, state="blank", verified=False),
        register(3, "do.\tHull\tAl", verified=False),
        register(4, "5 May\tidem\tEd\n\t〃\tEm"),
        register(6, "6 May\tditto\tIda"),
    ]
    found = [row for row in rows(pages, ["day", "place", "name"]) if row["record"]]
    assert [row["place"] for row in found] == ["York", '"', "Hull", "idem", "〃", "ditto"]
    assert [row["derived.place"] for row in found] == ["York", "York", "Hull", "[Hull?]", "[Hull?]", ""]
    assert [row["derived.day"] for row in found] == ["3 May", "4 May", "4 May", "5 May", "", "6 May"]
    assert "derived.name" not in found[0]


def test_a_ditto_repeats_what_steps_made_and_a_list_is_no_json(rows):
    entries = page("two entries")
    entries.records.extend([{"date": "3 May 1742", "witnesses": ["Ann", "Jo"]}, {"date": "id."}])
    entries.derived_records.extend([{"date": "1742-05-03"}, {"date": "id."}])
    found = rows([entries], ["date", "witnesses"], derived_fields=["date"])
    assert [(row["derived.date"], row["witnesses"]) for row in found] == [("1742-05-03", "Ann; Jo"), ("1742-05-03", "")]


@pytest.mark.parametrize(
    ("above", "cell", "meant"),
    [
        *(("Le Mans", ditto, "Le Mans") for ditto in ("Id", "Dito", "d°", "„", '" "', '— " —', "''", "desgl.")),
        ("Smith John Henry", '" Mary', "Smith Mary"),
        ("van der Berg Jan", "id. Piet", "van der Berg Piet"),
        ("10", "dud.", "10"),
        ("Saint Denis, rue Haute", "idem rue Basse", "Saint Denis, rue Basse"),
        ("12 May 1742", '" " 1743', "12 May 1743"),
        ("12 May 1742", "13 do.", "13 May 1742"),
        *(("York", cell, cell) for cell in ("do Carmo", '" Le Figaro "', "„Anna“", '5"', "Ida", "« Le Temps »")),
    ],
)
def test_what_a_ditto_stands_for(above, cell, meant):
    dittos = Dittos()
    found = [dittos.resolved({"a": own}, {"a": own}, verified=True)["a"] for own in (above, cell)]
    assert (found, bool(dittos.columns)) == ([above, meant], cell != meant)


def test_a_table_is_a_table_in_docx_and_markdown():
    pages = [page_of(rich_layout())]
    shown = html.fromstring(MarkdownIt("js-default").render(written("md", pages).decode()))
    assert [[cell.text_content() for cell in row] for row in shown.iter("tr")] == [
        ["name", "born", "died"],
        ["Both | of them", "", "1790"],
        ["Peter", "", ""],
    ]
    body = etree.fromstring(unzipped(written("docx", pages))["word/document.xml"])
    cells = [["".join(cell.itertext()).split("\n")[0] for cell in row.iter("{*}tc")] for row in body.iter("{*}tr")]
    assert cells == [["name", "born", "died"], ["Both | of", "1790"], ["Peter", "", ""]]
    assert [len(list(body.iter(f"{{*}}{name}"))) for name in ("gridSpan", "vMerge")] == [1, 2]
    for text in (shown.text_content(), "".join(body.itertext())):
        assert "paid" in text and "ARCHIVES" not in text
    by_model = unverified("May\nSalt\t2s\nTea\t\t4d")
    by_model.records.append({"description": "Salt"})
    assert written("md", [by_model]).decode().endswith("| Salt | 2s |  |\n| Tea |  | 4d |\n")


@pytest.mark.parametrize("text", ["long " * 15_000, "𐌰" * 20_000], ids=["plain", "two units each"])
def test_text_too_long_for_a_cell_goes_on_below(rows, text):
    found = rows([page(text)])
    assert "".join(row["text"] for row in found) == text
    assert [row["continued"] for row in found[:2]] == ["", "yes"]
    assert max(len(row["text"].encode("utf-16-le")) // 2 for row in found) <= 32_767


def test_formulas_stay_text_in_cells_and_headings():
    pages = [page("=1+1", label="@A1")]
    (row,) = csv_rows(written("csv", pages, ["=B2"]))
    assert (row["text"], row["label"], row["'=B2"], row["shelfmark"]) == ("'=1+1", "'@A1", "", "MS <1>")
    assert xlsx_rows(written("xlsx", pages))[0]["text"] == "=1+1"


def test_docx_has_a_paragraph_for_each_line():
    parts = {name: etree.fromstring(it) for name, it in unzipped(written("docx", awkward_pages())).items()}
    paragraphs = ["".join(it.itertext()) for it in parts["word/document.xml"].iter("{*}p")]
    assert paragraphs[1] == "Shelfmark: MS <1>"
    assert paragraphs[5:9] == ["Page 1", "Verified by admin. Source: scan.jpg", "=1+1 ��� & <b>", ""]
    assert paragraphs[11:14] == ['Page 2 (2 "r")', "Not verified. Source: scan.jpg", "sure a<b [lost]"]


@pytest.mark.parametrize(("name", "target"), [("docx", "txt:Text (encoded):UTF8"), ("xlsx", "csv")])
def test_libreoffice_opens_it(name, target, tmp_path, tmp_path_factory):
    (tmp_path / f"out.{name}").write_bytes(written(name, [*awkward_pages(), page_of(rich_layout())]))
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'office').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", target, "--outdir", tmp_path, tmp_path / f"out.{name}")
    converted = (tmp_path / f"out.{target[:3]}").read_bytes()
    assert b"=1+1" in converted
    assert b"[ins: new]] [illegible]" in converted


@QUICK
@given(texts)
def test_text_stays_text_in_markdown(text):
    rendered = MarkdownIt("js-default", {"html": True}).render(written("md", [page(text)]).decode())
    _, *paragraphs = html.fromstring(rendered).find("h2").itersiblings()
    assert {it.tag for paragraph in paragraphs for it in paragraph.iter()} <= {"p", "br"}
    lines = [line for paragraph in paragraphs for line in paragraph.text_content().split("\n")]
    assert lines == list(filter(None, text.split("\n")))
