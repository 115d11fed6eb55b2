import secrets
from dataclasses import replace

import httpx2
import pytest
from sqlalchemy import select, update

from inkloop.core.errors import BadInput, NotAllowed, NotFound, NotSignedIn, TooMany, WrongState
from inkloop.store.tables import Account, Invitation, SignInTries, Token
from tests.api import Api

PASSWORD = "a long enough password"


@pytest.fixture
def name():
    return f"Reader {secrets.token_hex(3)}"


def as_token(api, token):
    return Api(replace(api.server, token=token, workspace=""))


def join(api, name, role="verifier", password=PASSWORD, **invitation):
    code = api.call("CreateInvitation", role=role, **invitation).code
    return as_token(api, as_token(api, "").call("AcceptInvitation", code=code, name=name, password=password).token)


def sign_in(api, **secret):
    return as_token(api, as_token(api, "").call("SignIn", **secret).token)


def assert_signed_out(*clients):
    for client in clients:
        with pytest.raises(NotSignedIn):
            client.call("GetCaller")


def test_an_invitation_makes_one_account_with_its_role(api, deployment, workspace, name):
    code = api.call("CreateInvitation", role="viewer").code
    with pytest.raises(BadInput, match="10 characters"):
        api.call("AcceptInvitation", code=code, name=name, password="short")
    api.call("AcceptInvitation", code=code, name=name, password=PASSWORD)
    with pytest.raises(NotFound, match="used"):
        api.call("AcceptInvitation", code=code, name="another", password=PASSWORD)
    me = sign_in(api, name=name.upper(), password=PASSWORD).call("GetCaller")
    assert (me.name, me.role, me.workspace) == (name, "viewer", workspace)
    assert deployment.rows(select(Account.password_hash).filter_by(name=name))[0].startswith("$argon2id$")


def test_invitations_and_sessions_expire(api, deployment, workspace, name):
    person, code = join(api, name), api.call("CreateInvitation", role="viewer").code
    for table in (Invitation, Token):
        deployment.execute(update(table).filter_by(workspace=workspace).values(expires_at=1))
    assert_signed_out(person)
    with pytest.raises(NotFound, match="expired"):
        api.call("AcceptInvitation", code=code, name="late", password=PASSWORD)


def test_an_invitation_cannot_take_over_a_name(api, name):
    join(api, name, "owner")
    api.member("a program", "owner")
    for taken in (name.lower(), "a program", "Admin"):
        with pytest.raises(BadInput, match="taken"):
            join(api, taken, password="another long password")
    with pytest.raises(BadInput, match="taken"):
        api.member(name)


def test_one_account_moves_between_its_workspaces_only(api, deployment, workspace, name):
    person = join(api, name, "owner")
    with pytest.raises(NotAllowed):
        person.call("SwitchWorkspace", workspace="default")
    join(Api(deployment.server), name, "viewer")
    with pytest.raises(NotAllowed):
        as_token(api, person.call("CreateToken").token).call("SwitchWorkspace", workspace="default")
    me = as_token(api, person.call("SwitchWorkspace", workspace="default").token).call("GetCaller")
    assert (me.role, list(me.workspaces)) == ("viewer", ["default", workspace])


@pytest.mark.parametrize("exists", [True, False])
def test_wrong_passwords_are_limited(api, deployment, name, exists):
    if exists:
        join(api, name)
    for _ in range(5):
        with pytest.raises(NotSignedIn, match="name or the password"):
            sign_in(api, name=name, password="a wrong guess")
    with pytest.raises(TooMany):
        sign_in(api, name=name, password=PASSWORD)
    if exists:
        deployment.execute(update(SignInTries).values(next_at=SignInTries.next_at - 60))
        assert sign_in(api, name=name, password=PASSWORD).call("GetCaller").name == name


def test_a_new_password_ends_the_other_sessions(api, name):
    here = join(api, name, "owner")
    elsewhere = sign_in(api, name=name, password=PASSWORD)
    here.call("ChangePassword", password=PASSWORD, new_password="the second password")
    assert_signed_out(elsewhere)
    with pytest.raises(NotAllowed):
        here.call("CreateInvitation", reset_account=name)
    assert join(api, name, password="the third password", reset_account=name).call("GetCaller").role == "owner"
    assert_signed_out(here)


def test_people_see_and_revoke_their_own_tokens_and_owners_all(api, name):
    person, program = join(api, name), api.member("a program")
    token = person.call("CreateToken", label="laptop")
    linked = sign_in(api, token=token.token)
    assert [(it.label, it.token) for it in person.call("ListTokens").tokens] == [("laptop", "")]
    assert len(api.call("ListTokens").tokens) == 2
    with pytest.raises(NotFound):
        program.call("RevokeTokens", token_id=token.id)
    with pytest.raises(NotAllowed):
        person.call("CreateToken", member="another", role="owner")
    person.call("RevokeTokens", token_id=token.id)
    assert_signed_out(as_token(api, token.token), linked)


def test_roles_change_at_once_and_a_removed_member_is_out(api, name):
    person = join(api, name, "owner")
    code = person.call("CreateInvitation", role="owner").code
    with pytest.raises(WrongState):
        person.call("RemoveMember", member=name)
    api.call("SetRole", member=name, role="viewer")
    with pytest.raises(NotAllowed):
        person.call("ListMembers")
    with pytest.raises(NotFound):
        api.call("AcceptInvitation", code=code, name="way back", password=PASSWORD)
    api.call("RemoveMember", member=name)
    assert_signed_out(person)


def test_the_cookie_is_a_session_that_other_sites_cannot_use(api):
    with httpx2.Client(base_url=api.server.url, trust_env=False) as browser:
        cookie = browser.get("/signin", params={"token": api.server.token}).headers["set-cookie"]
        assert ("HttpOnly" in cookie, "SameSite=lax" in cookie, api.server.token in cookie) == (True, True, False)
        me = browser.get("/api/v1/me")
        assert me.json()["role"] == "admin"
        assert "script-src 'self';" in me.headers["content-security-policy"]
        for origin in ({}, {"origin": "http://127.0.0.1:1"}):
            assert browser.delete("/api/v1/session", headers=origin).status_code == 403
        foreign = browser.post("/api/v1/session", json={"token": api.server.token}, headers={"origin": "null"})
        assert foreign.status_code == 403

        (session,) = browser.cookies.values()
        browser.delete("/api/v1/session", headers={"origin": api.server.url}).raise_for_status()
        assert_signed_out(as_token(api, session))
        secure = browser.get("/signin", params={"token": api.server.token}, headers={"x-forwarded-proto": "https"})
        assert secure.headers["set-cookie"].startswith("__Host-")
        assert "Secure" in secure.headers["set-cookie"]
