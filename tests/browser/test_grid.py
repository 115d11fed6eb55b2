"""Filling a register's grid."""

from playwright.sync_api import expect

from tests.browser.registers import GridScreen, add, register, spreadsheet
from tests.browser.steps import button

FIRST = register(
    ("9", "Quittance", "Le duc de Vilars~ et|Samuel Bernard"),
    ("do.", "", "Pierre Buzon"),
    ("11", "Procuration", "Jean Turgot"),
)
SECOND = register(("12", "Bail", "Anne Pinguet"), ("13", "Vente", "Paul Hecquet"))


def places(layout):
    return {line.id: [(point.x, point.y) for point in line.polygon] for line in layout.lines}


def test_cells_are_corrected_and_reach_the_spreadsheet(api, script, page, axe):
    screen = GridScreen(page, add(api, script, FIRST, SECOND))
    screen.has(
        "Mars 1742", "9;Quittance;Le duc de Vilars et|Samuel Bernard", "do.;;Pierre Buzon", "11;Procuration;Jean Turgot"
    )
    expect(page.locator(".ditto:not(:empty)")).to_have_text(["9"])

    screen.press("Tab")
    expect(screen.cell("parties", 1)).to_be_focused()
    expect(page.locator(".cell mark.doubtful")).to_have_text("Vilars")
    axe(page)
    screen.press("Alt+1", "ArrowDown", "End", "Shift+Home", "Alt+n", "ArrowUp", "Home")
    screen.type("M. ")
    screen.press("Tab", "Tab")
    expect(screen.cell("deed", 2)).to_be_focused()
    expect(page.locator(".cell-picture")).not_to_contain_class("unplaced")
    screen.type("pr")
    screen.press("Alt+1", "Control+z")
    expect(screen.cell("deed", 2)).to_have_value("pr")
    screen.press("Control+z")
    screen.type("Don")
    screen.press("Alt+u", "Enter", "Shift+Tab")
    screen.type("10")
    screen.press("ArrowRight", "ArrowLeft", "Alt+p", "Escape")
    screen.press("Alt+m")
    screen.type("blotted\nb")
    screen.press("Tab", "Tab", "End", "Tab", "Enter")
    screen.type(" is a")
    screen.press("Alt+t")
    expect(screen.text).to_be_focused()
    screen.press("End")
    screen.type(" s")
    screen.press("Alt+t")
    expect(screen.cell("parties", 3)).to_be_focused()
    screen.press("End", "Alt+Enter")
    screen.type("more")
    screen.press("Control+Enter")

    stored = screen.stored(1, "corrected")
    assert places(stored).items() >= {line.id: line.polygon for line in FIRST.lines}.items()
    assert [(line.text, tag.kind, tag.start, tag.end) for line in stored.lines for tag in line.tags] == [
        ("Samuel Bernard", "person", 0, 14),
        ("10b", "note", 0, 3),
    ]
    screen.has("Mars 1742", "12;Bail;Anne Pinguet", "13;Vente;Paul Hecquet")
    screen.press("ArrowDown", "e", "Tab")
    screen.type("Qu")
    page.get_by_role("button", name="Quittance").click()
    screen.type("s")
    screen.press("Shift+Enter")
    expect(page.locator(".grid-row.verified")).to_contain_text("Quittances")
    screen.press("Tab", "Home", *["Shift+ArrowRight"] * 4, "Alt+,", "Escape", "Enter")
    screen.stored(2, "corrected")
    assert spreadsheet(screen.document, "day", "derived.day", "deed", "parties") == [
        ("9", "9", "Quittance", "M. Le duc de VILARS et Samuel Bernard"),
        ("do.", "9", "[Don?]", "Pierre Buzon"),
        ("10b", "10b", "Procuration", "Jean Turgot is a s more"),
        ("12", "12", "Quittances", "Anne Pinguet"),
        ("13", "13", "Vente Paul", "Hecquet"),
    ]


def test_rows_are_mended_by_keys_and_by_touch(api, script, sign_in):
    layout = register(
        ("9", "Bail", "Jean Turgot et"),
        ("", "", "sa femme"),
        ("10|11", "Don|Vente", "Anne|Paul"),
        ("", "", "Avril"),
        ("1", "Luc", ""),
        ("", "", "xx"),
    )
    page = sign_in(api.member("anna").server.token, has_touch=True)
    screen = GridScreen(page, add(api, script, layout))
    begun = (
        "Mars 1742",
        "9;Bail;Jean Turgot et",
        ";;sa femme",
        "10|11;Don|Vente;Anne|Paul",
        ";;Avril",
        "1;Luc;",
        ";;xx",
    )
    mended = ("Mars 1742", "9;Bail;Jean Turgot et|sa femme", "10;Don;Anne", "11;Vente;Paul", "Avril", "1;;Luc", "2;;")
    screen.go_offline()
    screen.cell("parties", 2).click()
    screen.press("Alt+j", "Enter", "Alt+s")
    expect(screen.message).to_contain_text("Put the caret in the written line")
    screen.press("ArrowDown", "Alt+s", "Enter", "Alt+h", "Enter", "Shift+Tab", "Alt+.", "Enter", "Alt+d", "Alt+o")
    screen.type("2")
    screen.has(*mended)
    screen.press(*["Control+z"] * 7)
    screen.has(*begun)
    screen.press("Control+z")
    expect(screen.message).to_contain_text("no edit to undo")

    screen.cell("parties", 2).tap()
    button(page, "Join above").tap()
    screen.cell("deed", 2).tap(position={"x": 60, "y": 45})
    button(page, "Split").tap()
    screen.cell("parties", 4).tap()
    for name in ("Heading", "Make a row", "Heading"):
        button(page, name).tap()
    screen.cell("deed", 4).tap()
    button(page, "Move right").tap()
    screen.cell("day", 5).tap()
    button(page, "Row above").tap()
    screen.type("2")
    screen.cell("day", 6).tap()
    button(page, "Delete row").tap()
    screen.has(*mended)
    page.context.set_offline(False)
    page.reload()
    screen.has(*mended)
    button(page, "Confirm").tap()

    stored = screen.stored(1, "corrected")
    assert [region.kind for region in stored.regions] == ["heading", "table", "heading", "table"]
    kept = {line.id: line.polygon for line in layout.lines if line.text != "xx"}
    assert {name: place for name, place in places(stored).items() if place} == kept
    assert spreadsheet(screen.document, "day", "deed", "parties") == [
        ("9", "Bail", "Jean Turgot et sa femme"),
        ("10", "Don", "Anne"),
        ("11", "Vente", "Paul"),
        ("1", "", "Luc"),
        ("2", "", ""),
    ]

    viewer = GridScreen(sign_in(api.member("guest", "viewer").server.token), screen.document, "/pages/1")
    viewer.cell("day", 1).click()
    viewer.press("x", "Alt+d", "Alt+n", "Alt+c", "Tab")
    expect(viewer.cell("deed", 1)).to_be_focused()
    viewer.has(*mended)
