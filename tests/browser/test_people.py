"""Invitations, roles, passwords, tokens and workspaces."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from inkloop.core.errors import NotSignedIn
from inkloop.store.tables import Token
from tests import scans
from tests.api import Api
from tests.browser.steps import button, choose_files, overview
from tests.browser.verifying import Screen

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
    button(page, "Sign in again").click()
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
    page.get_by_label("Workspace name").fill(workspace)
    page.keyboard.press("Enter")
    expect(page.get_by_text("already. Choose another name.")).to_be_visible()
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


@pytest.fixture
def second(api, workspace):
    """The administrator, in a second workspace."""
    api.call("CreateWorkspace", name=f"{workspace}-2")
    second = Api(replace(api.server, workspace=f"{workspace}-2"))
    yield second
    for document in list(second.listed("ListDocuments", "documents")):
        second.call("DeleteDocument", document_id=document.id)


def accept(api, name, role):
    api.call("AcceptInvitation", code=api.call("CreateInvitation", role=role).code, name=name, password=PASSWORD)


def test_a_tab_stays_in_the_workspace_that_it_shows(api, second, sign_in, workspace, name):
    accept(second, name, "owner")
    page = joined(sign_in, invitation(api, "owner"), name)
    choose_files(page, {"a.pdf": scans.pdf(1)})
    other_tab = page.context.new_page()
    other_tab.goto("/account")
    button(other_tab, f"Open {workspace}-2").click()
    other_tab.get_by_role("heading", name="Documents", exact=True).wait_for()

    button(page, "Upload and read").click()
    page.wait_for_url("**/overview")
    page.goto("/people")
    button(page, "Make a link").click()
    page.get_by_label("Invitation link", exact=True).wait_for()
    for admin, made in ((api, 1), (second, 0)):
        assert len(admin.call("ListDocuments").documents) == len(admin.call("ListInvitations").invitations) == made


def test_a_link_into_another_of_ones_workspaces_opens(api, second, sign_in, workspace, name):
    document = second.add(1, title="will\u202etxt.exe")
    accept(second, name, "viewer")
    page = joined(sign_in, invitation(api, "owner"), name)
    overview(page, document)
    expect(page.get_by_role("link", name="Account")).to_contain_text(f"{workspace}-2")
    with page.expect_download() as download:
        button(page, "Export").click()
    assert "page 1" in download.value.path().read_text()
    assert "\u202e" not in download.value.suggested_filename


def test_a_confirmation_is_never_stored_as_whoever_signed_in_in_another_tab(api, sign_in, name):
    document, vera = api.add(2), f"Véra {name}"
    page = joined(sign_in, invitation(api, "verifier"), vera)
    screen = Screen(page, document)
    screen.go_offline()
    screen.press("Control+Enter")
    paul = sign_in(api.member("Paul").server.token)
    page.context.add_cookies(paul.context.cookies())  # as a sign-in in another tab does
    page.context.set_offline(False)

    button(page, "Sign in again").click()
    assert not document.call("GetPage", 1).verified
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    assert screen.stored(1, "confirmed").verified_by == vera


def test_an_invitation_is_listed_and_withdrawn(page, api, axe):
    page.goto("/people")
    button(page, "Make a link").click()
    listed = page.get_by_role("region", name="Open invitations")
    expect(listed.get_by_role("cell")).to_contain_text(["Joining as verifier", "owner"])
    axe(page)
    button(page, "Withdraw: Joining as verifier").click()
    expect(listed).to_contain_text("No invitation is open.")
    assert not api.call("ListInvitations").invitations


def test_each_token_shows_its_role_and_maker_and_can_be_reinstated(page, api, deployment, workspace):
    viewer = api.member("nightly", "viewer")
    api.member("boss", "owner").member("nightly", "owner")
    deployment.execute(update(Token).filter_by(workspace=workspace, role="viewer").values(suspended=True))
    page.goto("/account")
    rows = page.get_by_role("row").filter(has_text="nightly")
    expect(rows).to_have_text([re.compile("suspended.*Viewer.*by admin"), re.compile("Owner.*by boss")])
    button(page, "Reinstate the token of nightly").click()
    expect(page.get_by_text("suspended")).to_have_count(0)
    assert viewer.call("GetCaller").role == "viewer"


def test_a_name_that_passes_for_another_is_refused(api, sign_in):
    page = sign_in()
    page.goto(invitation(api, "viewer"))
    for lookalike, reason in (("ad\u200bmin", "invisible"), ("\u0430dmin", "looks like")):
        enter(page, lookalike)
        expect(page.get_by_role("alert")).to_contain_text(reason)
