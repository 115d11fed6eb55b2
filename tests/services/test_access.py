"""What every gRPC server does around a call. Who may call what is in tests/access."""

import subprocess
from dataclasses import replace

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from inkloop.cli.accounts import sign_in_link
from inkloop.core.errors import NotSignedIn
from inkloop.rpc.client import credentials
from inkloop.rpc.methods import METHODS, path_of, request_type
from tests.api import Api
from tests.servers import program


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


def test_ingest_gives_a_sign_in_link_at_its_own_port_as_the_charts_notes_expect(large):
    direct = Api(replace(large.server, url=f"http://{large.config.addresses.ingest}"))
    assert direct.http("GET", sign_in_link(direct, large.server.url)).headers["location"] == "/"
