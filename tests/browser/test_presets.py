"""The preset editor, and a document's move to a newer version."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, overview

MARKUP = "<b>bold"
REGISTER = f"""
name: deeds
description: {MARKUP}
glossary: {{bapt.: baptised}}
columns: [left, right]
settings: {{neighbours: 1}}
record_schema:
  type: object
  minProperties: 1
  required: [event]
  properties:
    event: {{enum: [birth, death]}}
    age: {{type: string, maxLength: 9}}
    notes: {{type: string}}
"""


@pytest.fixture(autouse=True)
def register(api):
    return api.call("ApplyPreset", yaml=REGISTER)


def stored(api, name="deeds", **fields):
    return json.loads(api.call("GetPreset", name=name, **fields).canonical)


def publish(page, outcome):
    button(page, "Publish").click()
    expect(page.locator(".notices")).to_contain_text(outcome)


def test_the_forms_change_only_what_they_show(api, page, axe):
    expected, instructions = stored(api), 'Keep "ſ" # and \\n:\n\t- 𐌰\u0085\u2028\x7f'
    page.goto("/presets/deeds")
    page.get_by_label("Instructions").fill(instructions)
    page.get_by_label("Type, field 2").select_option("number")
    button(page, "Remove field 3").click()
    button(page, "Add a field").click()
    page.keyboard.type("age")
    expect(page.locator(".verdict")).to_contain_text("“age” is there twice")
    page.get_by_label("Name, field 3").fill("witnesses")
    page.get_by_label("Type, field 3").select_option("list")
    page.get_by_label("Description, field 3").fill("Godparents too")
    page.get_by_label("Required, field 3").check()
    page.get_by_label("Read pages as tables").check()
    button(page, "Insert before column 2").click()
    page.keyboard.type("left")
    expect(page.locator(".verdict")).to_contain_text("“left” is there twice")
    page.keyboard.type(" of centre")
    button(page, "Add a term").click()
    page.keyboard.type("no")
    page.reload()
    expect(page.get_by_text("Unpublished edits")).to_be_visible()
    axe(page)
    publish(page, "Version 2 is published")

    expected |= {"instructions": instructions, "glossary": {"bapt.": "baptised", "no": ""}}
    expected |= {"table": True, "columns": ["left", "left of centre", "right"]}
    expected["record_schema"]["required"] = ["event", "witnesses"]
    expected["record_schema"]["properties"] = {
        "event": {"enum": ["birth", "death"]},
        "age": {"type": "string", "format": "number", "maxLength": 9},
        "witnesses": {"type": "array", "items": {"type": "string"}, "description": "Godparents too"},
    }
    assert stored(api) == expected
    expect(page.get_by_text("Unpublished edits")).to_be_hidden()
    publish(page, "Version 2 is already the same")


def test_a_fault_points_at_its_line_and_a_copy_takes_no_name_in_use(api, page):
    page.goto("/presets/deeds/copy")
    steps, text = page.get_by_label("Steps in YAML"), "steps:\n  first: {engine: local}\n  second:\n    needs: [frist]"
    steps.fill(text)
    button(page, "Line 4").click()
    assert steps.evaluate("(it) => it.value.slice(it.selectionStart, it.selectionEnd)") == "needs: [frist]"
    publish(page, "It is not published")

    steps.fill(text.replace("frist", "first") + "\n    uses: preset\n    with: {name: local-only}")
    expect(page.get_by_role("img", name="The steps: first, second/read, second.")).to_be_visible()
    in_words = [
        "first: read with local.",
        "second/read: read with local. After first.",
        "second: preset. After second/read.",
    ]
    expect(page.locator(".steps li")).to_have_text(in_words)
    page.get_by_label("Name", exact=True).fill("diary")
    publish(page, "There is already a preset named diary")
    page.get_by_label("Name", exact=True).fill("burials")
    publish(page, "Version 1 is published")
    assert list(stored(api, "burials")["steps"]) == ["first", "second"]


def test_versions_are_compared_published_again_and_taken_up(api, page, axe, register):
    document = api.draft({}, preset="deeds")
    page.emulate_media(color_scheme="dark")
    page.goto("/presets/deeds")
    page.get_by_label("Instructions").fill("Mine")
    api.call("ApplyPreset", yaml=f"{REGISTER}instructions: Theirs")
    button(page, "Publish").click()
    expect(page.get_by_role("dialog")).to_contain_text("Version 2 was published meanwhile")
    button(page, "Publish mine").click()
    expect(page.get_by_role("link", name="Version 3, the newest")).to_be_visible()

    page.get_by_role("link", name="Version 1", exact=True).click()
    expect(page.locator("ins")).to_have_text(["instructions: Mine"])
    axe(page)
    button(page, "Publish it again").click()
    page.get_by_role("dialog").get_by_role("button", name="Publish").click()
    expect(page.get_by_role("link", name="Version 4, the newest")).to_be_visible()
    assert api.call("GetPreset", name="deeds").hash == register.hash

    overview(page, document)
    button(page, "Move to version 4").click()
    button(page, "Move").click()
    expect(page.get_by_role("link", name="deeds, version 4")).to_be_visible()
    assert document.get().preset_version == 4


def test_others_only_read(api, sign_in, axe):
    page = sign_in(api.member("verifier").server.token, viewport={"width": 768, "height": 900})
    page.get_by_role("link", name="Presets").click()
    expect(page.get_by_role("row", name=f"deeds {MARKUP}")).to_be_visible()
    page.get_by_role("link", name="deeds", exact=True).click()
    expect(page.get_by_label("Steps in YAML")).not_to_be_editable()
    expect(page.locator("main :is(button, :read-write, :is(select, [type=checkbox]):enabled)")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
    axe(page)
