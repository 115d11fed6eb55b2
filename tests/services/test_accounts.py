import httpx2
import pytest
from sqlalchemy import select, update

from inkloop.core.errors import BadInput, NotAllowed, NotFound, NotSignedIn, TooMany, WrongState
from inkloop.store.tables import Account, Invitation, SignInTries, Token
from tests.api import Api
from tests.people import PASSWORD, as_token, assert_signed_out, join, new_name, sign_in


@pytest.fixture
def name():
    return new_name()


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
    token = here.call("CreateToken").token
    by_token = sign_in(api, token=token)
    here.call("ChangePassword", password=PASSWORD, new_password="the second password")
    assert_signed_out(elsewhere, by_token)
    by_token = sign_in(api, token=token)
    with pytest.raises(NotAllowed):
        here.call("CreateInvitation", reset_account=name)
    assert join(api, name, password="the third password", reset_account=name).call("GetCaller").role == "owner"
    assert_signed_out(here, by_token)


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


def test_a_reset_changes_only_the_password(api, deployment, workspace, name):
    join(api, name, "viewer")
    in_default = Api(deployment.server)
    me = join(in_default, name, "owner", "a new long password", reset_account=name).call("GetCaller")
    assert (me.workspace, list(me.workspaces), me.role) == (workspace, [workspace], "viewer")


def test_a_reset_link_ends_with_a_newer_one_a_new_password_or_the_membership(api, deployment, name):
    def reset(admin=api):
        return admin.call("CreateInvitation", reset_account=name).code

    def assert_ended(code):
        with pytest.raises(NotFound):
            api.call("AcceptInvitation", code=code, name=name, password="a thief's password")

    person = join(api, name)
    older, newer = reset(), reset()
    assert_ended(older)
    person.call("ChangePassword", password=PASSWORD, new_password="the second password")
    assert_ended(newer)
    code = reset()
    api.call("RemoveMember", member=name)
    assert_ended(code)
    with pytest.raises(NotAllowed, match="in no workspace"):
        api.call("AcceptInvitation", code=reset(), name=name, password=PASSWORD)
    assert not api.call("ListMembers").members


def test_invitations_are_listed_and_withdrawn_in_their_own_workspace(api, deployment, name):
    owner = join(api, name, "owner")
    made, reset = owner.call("CreateInvitation", role="viewer"), api.call("CreateInvitation", reset_account=name)
    listed = [(one.id, one.role, one.made_by, one.code) for one in api.call("ListInvitations").invitations]
    assert listed == [(made.id, "viewer", name, ""), (reset.id, "", "admin", "")]
    assert [one.id for one in owner.call("ListInvitations").invitations] == [made.id]
    for outsider, invitation in ((Api(deployment.server), made), (owner, reset)):
        with pytest.raises(NotFound):
            outsider.call("WithdrawInvitation", id=invitation.id)
    owner.call("WithdrawInvitation", id=made.id)
    with pytest.raises(NotFound, match="withdrawn"):
        api.call("AcceptInvitation", code=made.code, name="late", password=PASSWORD)


def test_an_invitation_raises_a_members_role_and_never_lowers_it(api, name):
    join(api, name, "viewer")
    assert [join(api, name, role).call("GetCaller").role for role in ("owner", "verifier")] == ["owner", "owner"]


def test_each_token_has_its_own_role_and_maker(api):
    owner = api.member("olga", "owner")
    first, second = api.member("backup", "viewer"), owner.member("backup", "owner")
    child, browser = as_token(api, first.call("CreateToken").token), sign_in(api, token=first.server.token)
    roles = [client.call("GetCaller").role for client in (first, second, child, browser)]
    assert roles == ["viewer", "owner", "viewer", "viewer"]
    listed = [(token.role, token.made_by) for token in api.call("ListTokens").tokens if token.member == "backup"]
    assert listed == [("viewer", "admin"), ("owner", "olga"), ("viewer", "backup")]
    assert {member.name: member.role for member in api.call("ListMembers").members}["backup"] == "owner"
    first.call("RevokeTokens", member="backup")
    assert second.call("GetCaller").role == "owner"


def test_what_an_owner_handed_out_neither_outranks_nor_outlasts_them(api, name):
    program = join(api, name, "owner").member("program", "owner")
    descendant, browser = program.member("descendant", "owner"), sign_in(api, token=program.server.token)
    unrelated = api.member("program", "owner")
    descendant.call("CreateInvitation", role="owner")
    api.call("SetRole", member=name, role="verifier")
    assert {client.call("GetCaller").role for client in (program, descendant, browser)} == {"verifier"}
    assert not api.call("ListInvitations").invitations
    api.call("RemoveMember", member=name)
    assert_signed_out(program, descendant, browser)
    assert unrelated.call("GetCaller").role == "owner"


def test_a_sign_in_link_works_once_and_briefly_and_is_no_token(api, deployment, workspace):
    code, late = (api.call("CreateSignInLink").code for _ in range(2))
    assert_signed_out(as_token(api, code))
    me = sign_in(api, token=code).call("GetCaller")
    assert (me.role, me.workspace) == ("admin", workspace)
    deployment.execute(update(Token).filter_by(workspace=workspace).values(expires_at=Token.expires_at - 901))
    for refused in (code, late):
        with pytest.raises(NotSignedIn):
            sign_in(api, token=refused)


def test_a_session_acts_in_any_of_its_workspaces_but_only_as_its_person(api, deployment, workspace, name):
    document = api.draft({})
    join(api, name, "owner")
    session = join(Api(deployment.server), name, "viewer")

    def me(workspace, person):
        cookie = f"inkloop{httpx2.URL(api.server.url).port}={session.server.token}"
        headers = {"cookie": cookie, "inkloop-workspace": workspace, "inkloop-person": person}
        return api.http("GET", "/api/v1/me", headers=headers)

    assert [me(place, name).json()["role"] for place in (workspace, "default")] == ["owner", "viewer"]
    assert [me(workspace, "V%C3%A9ra").status_code, me("elsewhere", name).status_code] == [401, 401]
    assert session.call("FindWorkspace", id=document.id).name == workspace
    with pytest.raises(NotFound):
        as_token(api, session.call("CreateToken").token).call("FindWorkspace", id=document.id)


def test_no_new_name_may_pass_for_another(api, workspace):
    join(api, f"anna {workspace}")
    api.member("Bepa")
    lookalikes = ["ad\u200bmin", "admin\u200c", "adm\u0456n", "admin\u3164", "\u202enimda", "\u0412\u0435\u0440\u0430"]
    for lookalike in (*lookalikes, f"\u0430nna {workspace}", f"\u0410NNA  {workspace}"):
        with pytest.raises(BadInput, match=r"invisible|looks like"):
            api.member(lookalike)
    with pytest.raises(BadInput, match="looks like"):
        join(api, f"\u0430nna {workspace}")
    for fine in ("Анна", "Véra", "Vera", "علی\u200cرضا", "田中"):
        assert api.member(fine).call("GetCaller").name == fine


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
