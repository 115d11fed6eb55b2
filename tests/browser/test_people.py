"""Invitations, roles, passwords, tokens and workspaces."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from inkloop.core.errors import NotSignedIn
from tests.api import Api
from tests.browser.steps import button, overview

PASSWORD = "a long password"


@pytest.fixture
def name(workspace):
    """Accounts belong to the whole deployment, which the tests share."""
    return f"reader-{workspace}"


def enter(page, name, password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def joined(sign_in, link, name):
    page = sign_in()
    page.goto(link)
    enter(page, name)
    page.get_by_role("heading", name="Documents", exact=True).wait_for()
    return page


def invitation(api, role):
    return f"/join#{api.call('CreateInvitation', role=role).code}"


def test_an_invited_person_sees_what_their_role_allows(page, api, sign_in, name):
    document = api.add(1)
    page.get_by_role("link", name="People").click()
    page.get_by_label("Role", exact=True).select_option("viewer")
    button(page, "Make a link").click()
    link = page.get_by_label("Invitation link", exact=True).input_value()

    guest = joined(sign_in, link, name)
    expect(guest.get_by_role("link", name="Read Test")).to_be_visible()
    expect(guest.get_by_role("link", name="People").or_(guest.get_by_text("Add a document"))).to_have_count(0)
    overview(guest, document)
    expect(guest.get_by_role("button")).to_have_text(["Export", "Copy"])
    guest.goto("/people")
    expect(guest.get_by_text("Only an owner")).to_be_visible()
    guest.goto(link)
    enter(guest, f"second-{name}")
    expect(guest.get_by_role("alert")).to_contain_text("invitation")

    page.reload()
    page.get_by_label(f"Role of {name}").select_option("verifier")
    page.get_by_text("is now a verifier").wait_for()
    guest.goto("/")
    expect(guest.get_by_role("link", name="Verify Test")).to_be_visible()

    button(page, f"Remove {name}").click()
    button(page, "Remove").click()
    expect(page.get_by_label(f"Role of {name}")).to_have_count(0)
    guest.reload()
    expect(guest.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_changed_password_signs_in_at_the_address_that_was_asked_for(api, sign_in, name):
    page = joined(sign_in, invitation(api, "verifier"), name)
    page.goto("/account")
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").fill("another long password")
    page.keyboard.press("Enter")
    page.get_by_text("Your password is changed").wait_for()
    button(page, "Sign out").click()
    page.wait_for_url("**/signin")

    page.goto("/search")
    enter(page, name)
    expect(page.get_by_role("alert")).to_contain_text("password")
    enter(page, name, "another long password")
    expect(page.get_by_role("heading", name="Search")).to_be_visible()


def test_a_call_is_repeated_after_signing_in_again_but_never_for_someone_else(api, sign_in, axe, name):
    document = api.add(1)
    page = joined(sign_in, invitation(api, "owner"), name)
    overview(page, document)
    page.context.clear_cookies()
    button(page, "Pause").dispatch_event("click")  # a poll may already have put the dialog over it
    page.get_by_role("dialog", name="Sign in again").wait_for()
    axe(page)
    page.keyboard.press("Escape")
    enter(page, name)
    button(page, "Resume").wait_for()

    page.context.clear_cookies()
    button(page, "Resume").dispatch_event("click")
    button(page, "Use a link or token").click()
    page.keyboard.type(f"{api.server.url}/signin?token={api.member('other', 'owner').server.token}\n")
    expect(page.get_by_role("link", name="Account")).to_contain_text("other")
    assert document.get().state == "paused"


def test_a_bad_sign_in_link_says_so(page, sign_in):
    expect(sign_in("mistyped").get_by_role("alert").first).to_contain_text("no longer valid")
    page.goto("/signin?token=mistyped")
    expect(page.get_by_role("status")).to_contain_text("still signed in as owner")


def test_a_token_works_until_it_is_revoked(page, api):
    page.goto("/account")
    page.get_by_label("Purpose").fill("Nightly export")
    page.keyboard.press("Enter")
    script = Api(replace(api.server, token=page.get_by_label("New token", exact=True).input_value()))
    assert script.call("GetCaller").name == "owner"

    button(page, "Revoke Nightly export").click()
    button(page, "Revoke").click()
    expect(page.get_by_text("Nightly export")).to_have_count(0)
    with pytest.raises(NotSignedIn):
        script.call("GetCaller")


def test_the_administrator_makes_a_workspace_and_resets_a_password(api, sign_in, workspace, name):
    api.add(1, title="Only here")
    api.call("AcceptInvitation", code=api.call("CreateInvitation", role="viewer").code, name=name, password=PASSWORD)
    page = sign_in(api.server.token)
    page.goto("/people")
    page.get_by_label("Workspace name").fill(f"{workspace}-2")
    page.keyboard.press("Enter")
    page.get_by_role("heading", name=f"People in “{workspace}-2”").wait_for()

    page.get_by_role("link", name="Account").click()
    button(page, f"Open {workspace}").click()
    expect(page.get_by_role("heading", name="Only here")).to_be_visible()

    page.get_by_role("link", name="People").click()
    button(page, f"Reset password of {name}").click()
    page.goto(page.get_by_label("Invitation link", exact=True).input_value())
    enter(page, name, "a new long password")
    expect(page.get_by_role("link", name="Account")).to_contain_text(name)
