import subprocess
from dataclasses import replace

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from inkloop.core.errors import NotAllowed, NotFound, NotSignedIn
from inkloop.core.roles import Role
from inkloop.rpc.access import ALLOWED, WITHOUT_TOKEN
from inkloop.rpc.client import credentials, plain_errors
from inkloop.rpc.methods import METHODS as ALL_METHODS
from inkloop.rpc.methods import path_of, request_type
from tests.api import Api
from tests.servers import program

METHODS = {name: method for name, method in ALL_METHODS.items() if name not in WITHOUT_TOKEN}
ENOUGH = {"page": "1", "text": "x", "format": "txt", "budget_usd": 1, "export_id": "x"}


def attempt(api, name, **fields):
    """Makes any call, streams too, with whichever of the fields it takes."""
    method = METHODS[name]
    request = request_type(method)(**{k: v for k, v in fields.items() if k in method.input_type.fields_by_name})
    metadata = credentials(api.server.token, api.server.workspace)
    with plain_errors():
        return list(api.channel.unary_stream(path_of(method))(request.SerializeToString(), metadata=metadata))


def test_every_call_has_its_roles():
    assert ALLOWED.keys() == METHODS.keys() | {"ServerReflectionInfo"}


def test_no_call_works_without_a_good_token(api):
    revoked = api.member("gone", "owner")
    api.call("RevokeTokens", member="gone")
    for stranger in (revoked, Api(replace(api.server, token="")), Api(replace(api.server, token="wrong"))):
        for name in METHODS:
            with pytest.raises(NotSignedIn):
                attempt(stranger, name)


@pytest.mark.parametrize(
    ("role", "refused"),
    [
        ("viewer", {"ConfirmPage", "UndoPage", "OpenPage", "RereadPage", "DeleteDocument", "CreateInvitation"}),
        ("verifier", {"DeleteDocument", "SetBudget", "TranscribeRest", "ApplyPreset", "CreateInvitation"}),
        ("owner", {"CreateWorkspace", "StreamLessons"}),
    ],
)
def test_a_lesser_role_is_refused(api, role, refused):
    member = api.member("someone", role)
    for name in refused | {name for name in METHODS if Role(role) not in ALLOWED[name]}:
        with pytest.raises(NotAllowed):
            attempt(member, name)
    assert member.call("GetCaller").role == role


def test_no_call_reaches_another_workspaces_document(api, deployment, workspace):
    document, outsider = api.add(1), Api(deployment.server).member("outsider", "owner")
    for name, method in METHODS.items():
        if "document_id" in method.input_type.fields_by_name and Role.OWNER in ALLOWED[name]:
            with pytest.raises(NotFound, match="no document"):
                attempt(outsider, name, document_id=document.id, **ENOUGH)
    assert document.id not in [it.id for it in outsider.call("ListDocuments").documents]
    with pytest.raises(NotAllowed):
        Api(replace(outsider.server, workspace=workspace)).call("ListDocuments")


def test_a_signed_url_opens_one_object_in_one_way(api):
    page = api.add(1).call("GetPage", 1)
    assert api.http("GET", page.image_url.replace("/images/", "/thumbnails/")).status_code == 403
    assert api.http("GET", page.image_url.partition("?")[0]).status_code == 403
    assert api.http("PUT", page.image_url, content=b"x").status_code == 403


def test_each_service_checks_tokens_itself_but_not_for_health(large):
    for name, call in (("ingest", "GetDocument"), ("verify", "GetPage"), ("export", "GetExport"), ("transcribe", None)):
        direct = Api(replace(large.server, url=f"http://{getattr(large.config.addresses, name)}", token="wrong"))
        health = health_pb2_grpc.HealthStub(direct.channel).Check(health_pb2.HealthCheckRequest(), timeout=5)
        assert health.status == health_pb2.HealthCheckResponse.SERVING
        if call:
            with pytest.raises(NotSignedIn):
                direct.call(call)


def test_a_callers_deadline_ends_the_call(api, script):
    script.held.add(1)
    method = METHODS["GetPage"]
    request = request_type(method)(document_id=api.start(1).id, page="1", wait=True).SerializeToString()
    with pytest.raises(grpc.RpcError) as caught:
        metadata = credentials(api.server.token, api.server.workspace)
        api.channel.unary_unary(path_of(method))(request, metadata=metadata, timeout=0.3)
    assert caught.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED


def test_grpcurl_finds_and_makes_calls_by_reflection(deployment):
    def grpcurl(token, *words):
        command = [program("grpcurl"), "-plaintext", "-H", f"authorization: Bearer {token}", deployment.server.target]
        return subprocess.run([*command, *words], capture_output=True, text=True)

    assert "inkloop.v1.VerifyService" in grpcurl(deployment.server.token, "list").stdout
    assert '"role": "admin"' in grpcurl(deployment.server.token, "inkloop.v1.AccountService/GetCaller").stdout
    assert "Unauthenticated" in grpcurl("wrong", "list").stderr
