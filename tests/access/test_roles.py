"""Who may use each call and each route. A new one fails here until it is listed."""

from dataclasses import replace

import pytest
from fastapi.routing import iter_route_contexts

from inkloop.gateway import app, blobs, web
from inkloop.gateway.upstream import Upstream
from inkloop.rpc.calls import ROUTES
from inkloop.rpc.methods import METHODS
from tests.access.ways import LINKS, Ways

TABLE = {
    "anyone": "SignIn AcceptInvitation",
    "viewer verifier owner admin operator service monitor": "GetCaller",
    "viewer verifier owner admin operator": "GetDocument ListLeftOut ListPages CreateExport GetExport",
    "viewer verifier owner admin service": "StreamPages",
    "viewer verifier owner admin": """
        SignOut SwitchWorkspace ChangePassword CreateToken ListTokens RevokeTokens ListDocuments GetPage ListRevisions
        GetRun GetPrompt GetUsage ListCharges Search GetGuide GetLearningCurve ListWords ListWordPages ListPresets
        GetPreset ListBenchmarks GetBenchmark GetTraining FindWorkspace FindSources ListNames
        ListDuplicates ListColumnValues""",
    "verifier owner admin": """
        OpenPage ConfirmPage ConfirmLines UpdatePage SkipPage UndoPage RereadPage RotatePage StrikeWord
        DismissSuggestion SetColumns ReadLines ReadTable""",
    "owner admin operator": """
        CreateDocument AddFiles StartIngest PauseDocument ResumeDocument SetBudget SetPace TranscribeRest
        DeleteDocument""",
    "owner admin": """
        CreateInvitation ListMembers SetRole RemoveMember UpdateDocument SplitPage MovePages RereadPages ReopenPages
        GetProgress ListEngines ApplyPreset CheckPresets SetPreset CreateBenchmark FinishBenchmark DeleteBenchmark
        TrainHand ListInvitations WithdrawInvitation ReinstateTokens RemovePages ListTrash RestoreFromTrash
        EmptyTrash RetryFiles UndoSplit""",
    "admin": "CreateSignInLink",
    "admin operator": "CreateWorkspace GetDemand",
    "admin monitor": "GetMetrics",
    "service": "GetContext StreamLessons",
}
ADMITTED = {name: roles.split() for roles, names in TABLE.items() for name in names.split()}
WITH_TOKEN = [name for name, roles in ADMITTED.items() if roles != ["anyone"]]

# The same for everyone, since they hold nobody's data.
APP = """
    / /signin /join /new /search /people /account /benchmarks /presets /presets/{rest:path} /documents/{rest:path}
    /trash
"""
PUBLIC = {"/healthz": "", "/api/v1/openapi.json": "", "/static": "/main.js"}
SIGNED = {("GET", "/blobs/{key:path}"), ("PUT", "/blobs/{key:path}")}  # see test_signed_urls.py

PROGRAMS = {"operator": "operator_token", "service": "service_token", "monitor": "metrics_token"}
NOTHING_REAL = dict.fromkeys(
    ("document_id", "page", "export_id", "benchmark_id", "backup_id", "item_id", "name"), "no_such"
)


@pytest.fixture
def deployment(relayed):
    return relayed


@pytest.fixture
def ways(api):
    with Ways(api) as ways:
        yield ways


@pytest.mark.parametrize("blob_routes", [blobs.folder_router(None), blobs.s3_router(None, None)], ids=["folder", "s3"])
def test_every_call_and_route_is_listed(blob_routes):
    assert ADMITTED.keys() == METHODS.keys()
    routes = iter_route_contexts(app.routed(Upstream({}), blob_routes).routes)
    served = {(verb, route.path) for route in routes for verb in route.methods or ["GET"] if verb != "HEAD"}
    calls = {(verb, f"/api/v1{path}") for verb, path in ROUTES.values()}
    assert served == calls | SIGNED | {("GET", path) for path in (*APP.split(), *PUBLIC, *LINKS.values())}


@pytest.mark.parametrize("stranger", ["no token", "wrong", "revoked", "removed", "signed out"])
def test_no_call_works_without_a_good_token(api, ways, stranger):
    token = {"no token": "", "wrong": "ink_wrong"}.get(stranger, api.member("gone", "owner").server.token)
    if stranger == "signed out":
        token = api.call("SignIn", token=token).token
        ways.attempts(replace(api.server, token=token), "SignOut")
    else:
        api.call("RemoveMember" if stranger == "removed" else "RevokeTokens", member="gone")
    for name in WITH_TOKEN if stranger in ("no token", "revoked") else ["GetCaller"]:
        for way, (status, _) in ways.attempts(replace(api.server, token=token), name, **NOTHING_REAL).items():
            assert status == 401, f"{name} by {way}"
    assert {status for status, _ in ways.attempts(api.server, "SignIn", token=token).values()} == {401}
    assert "set-cookie" not in ways.get("/signin", params={"token": token}).headers


@pytest.mark.parametrize("role", ["viewer", "verifier", "owner", "admin", "operator", "service", "monitor"])
def test_a_role_gets_its_calls_and_no_others(api, deployment, ways, role):
    if role in PROGRAMS:
        server = replace(api.server, token=deployment.config.secret(PROGRAMS[role]))
        assert {status for status, _ in ways.attempts(server, "SignIn", token=server.token).values()} == {403}
    else:
        server = api.server if role == "admin" else api.member("someone", role).server
    for name in WITH_TOKEN:
        for way, (status, text) in ways.attempts(server, name, **NOTHING_REAL).items():
            refused = status == 403 and f"The role {role} may not call {name}." in text
            assert refused == (role not in ADMITTED[name]), f"{name} by {way}: {text}"
            assert status != 401 and status < 500, f"{name} by {way}: {text}"


def test_the_calls_for_anyone_need_a_secret_of_their_own(api, ways):
    guess = {"code": "ink_wrong", "name": "nobody", "password": "a wrong password"}
    for name, refusal in (("SignIn", 401), ("AcceptInvitation", 404)):
        attempts = ways.attempts(replace(api.server, token=""), name, **guess | {"name": api.server.workspace})
        assert {status for status, _ in attempts.values()} == {refusal}


def test_only_owners_keep_an_export_or_make_tokens_for_others(api, ways):
    asking = {"document_id": "no_such", "format": "txt", "member": "other", "role": "owner"}
    for role in ("viewer", "verifier"):
        server = api.member(role, role).server
        for name, more in (
            ("CreateExport", {"keep": True}),
            ("CreateExport", {"destination_url": api.server.url}),
            ("CreateToken", {}),
        ):
            assert {status for status, _ in ways.attempts(server, name, **asking, **more).values()} == {403}


def test_the_public_routes_hold_only_the_app(api, ways):
    document = api.draft({})
    for path in APP.split():
        assert ways.get(path.replace("{rest:path}", document.id)).content == (web.STATIC / "index.html").read_bytes()
    for path, file in PUBLIC.items():
        assert ways.get(path + file).status_code == 200
    assert ways.get("/static/%2e%2e/config.py").status_code == 404
