"""The generated stubs of every service, on one blocking channel to the gateway."""

from collections.abc import Callable
from typing import Any

import grpc

from inkloop.rpc.address import Server
from inkloop.rpc.client import ANY_REPLY, CALL_SECONDS, NEAR, RECONNECT_SOON, credentials, plain_errors
from inkloop.v1.accounts_pb2_grpc import AccountServiceStub
from inkloop.v1.benchmark_pb2_grpc import BenchmarkServiceStub
from inkloop.v1.export_pb2_grpc import ExportServiceStub
from inkloop.v1.ingest_pb2_grpc import IngestServiceStub
from inkloop.v1.lexicon_pb2_grpc import LexiconServiceStub
from inkloop.v1.presets_pb2_grpc import PresetServiceStub
from inkloop.v1.review_pb2_grpc import ReviewServiceStub
from inkloop.v1.verify_pb2_grpc import VerifyServiceStub


class Stubs:
    def __init__(self, server: Server, unreachable: str) -> None:
        options = [*ANY_REPLY, *RECONNECT_SOON, *(NEAR if server.is_near else [])]
        if server.secure:
            self.channel = grpc.secure_channel(server.target, grpc.ssl_channel_credentials(), options)
        else:
            self.channel = grpc.insecure_channel(server.target, options)
        signed = grpc.intercept_channel(self.channel, _Credentials(server, unreachable))
        self.accounts = AccountServiceStub(signed)
        self.benchmarks = BenchmarkServiceStub(signed)
        self.export = ExportServiceStub(signed)
        self.ingest = IngestServiceStub(signed)
        self.lexicon = LexiconServiceStub(signed)
        self.presets = PresetServiceStub(signed)
        self.review = ReviewServiceStub(signed)
        self.verify = VerifyServiceStub(signed)


class _Credentials(grpc.UnaryUnaryClientInterceptor):
    """Gives each call the token and a deadline, and raises its failure as one of inkloop's errors."""

    def __init__(self, server: Server, unreachable: str) -> None:
        self.server, self.unreachable = server, unreachable

    def intercept_unary_unary(self, continuation: Callable[..., Any], client_call_details: Any, request: Any) -> Any:
        metadata = credentials(self.server.token, self.server.workspace)
        outcome = continuation(client_call_details._replace(metadata=metadata, timeout=CALL_SECONDS), request)
        with plain_errors(self.unreachable):
            outcome.result()
        return outcome
