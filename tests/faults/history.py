"""Every call that a run's people make, with each attempt's outcome."""

import time
from dataclasses import dataclass, field

from google.protobuf.json_format import MessageToDict

from inkloop.core import errors
from inkloop.rpc.client import credentials, plain_errors
from inkloop.rpc.methods import METHODS, path_of, reply_type, request_type
from tests.api import Api

UNKNOWN = ("Unavailable", "TimedOut", "InkloopError")  # after one of these, the call may or may not have happened
PATIENCE_SECONDS = 150


@dataclass
class Operation:
    who: str
    name: str
    fields: dict
    began: float = field(default_factory=time.time)
    attempts: list = field(default_factory=list)  # "ok", or an error's kind
    reply: dict | None = None


@dataclass
class History:
    operations: list = field(default_factory=list)
    faults: list = field(default_factory=list)  # (kind, when it began, when it ended)
    pages: dict = field(default_factory=dict)  # how many each document was given
    exports: list = field(default_factory=list)  # (document id, the JSON or the reason for a failure)
    served: dict = field(default_factory=dict)  # by title: what each of the language model's replies cost
    ocr_pages: int = 0  # that the OCR service accepted
    bad_pages: dict = field(default_factory=dict)  # by title: a digest of the one image that the model fails for
    damaged: list = field(default_factory=list)  # blobs' keys
    absences: list = field(default_factory=list)  # of the data folder: the status of /healthz, and what was written


class Person(Api):
    """Repeats a call, request id and all, until it has an answer."""

    def __init__(self, name, server, history):
        super().__init__(server)
        self.name, self.history = name, history

    def call(self, name, /, **fields):
        operation = self.begin(name, **fields)
        return self.finish(operation)

    def begin(self, name, /, **fields):
        self.history.operations.append(operation := Operation(self.name, name, fields))
        return operation

    def finish(self, operation):
        while (reply := self.attempt(operation, seconds=10)) is None:
            assert time.time() < operation.began + PATIENCE_SECONDS, f"{operation.name} met {set(operation.attempts)}"
            time.sleep(0.3)
        return reply

    def attempt(self, operation, seconds):
        """None if the outcome is unknown. A refusal is raised."""
        method, metadata = METHODS[operation.name], credentials(self.server.token)
        request = request_type(method)(**operation.fields).SerializeToString()
        try:
            with plain_errors():
                answer = self.channel.unary_unary(path_of(method))(request, metadata=metadata, timeout=seconds)
        except errors.InkloopError as error:
            operation.attempts.append(type(error).__name__)
            if operation.attempts[-1] in UNKNOWN:
                return None
            raise
        reply = reply_type(method).FromString(answer)
        operation.attempts.append("ok")
        operation.reply = MessageToDict(reply, preserving_proto_field_name=True)
        return reply
