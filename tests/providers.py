"""A loopback server that speaks Anthropic's, OpenAI's and Gemini's wire formats, with their errors."""

import base64
import io
import json
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

KEY = "a-test-key"
MODELS = {"anthropic": "claude-sonnet-4-5", "openai": "gpt-5", "gemini": "gemini-2.5-flash", "compatible": "lab-model"}


@dataclass
class Says:
    text: str = "a reply"
    finish: str = "stop"  # or length, or refusal
    usage: tuple | None = (1000, 100)
    error: str = ""  # a key of ERRORS, "html" or "hang up"
    retry_after: int | None = None
    delay: float = 0


@dataclass
class Request:
    wire: str
    body: dict
    headers: object
    at: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        return "\n".join(value for value in _strings(self.body) if "/9j/" not in value)

    @property
    def images(self):
        encoded = [value.rpartition(",")[2] for value in _strings(self.body) if value.rpartition(",")[2][1:3] == "9j"]
        return [Image.open(io.BytesIO(base64.b64decode(value, altchars=b"-_"))) for value in encoded]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _anthropic_error(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}, "request_id": "req_1"}


def _openai_error(kind, code, message):
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def _gemini_error(code, status, message, *details):
    return code, {"error": {"code": code, "message": message, "status": status, "details": list(details)}}


def _quota(quota_id):
    return {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota_id}]}


BAD_KEY = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID", "domain": "googleapis.com"}
ERRORS = {
    "anthropic": {
        "key": (401, _anthropic_error("authentication_error", "invalid x-api-key")),
        "quota": (402, _anthropic_error("billing_error", "There is an issue with your billing.")),
        "rate": (429, _anthropic_error("rate_limit_error", "Rate limit exceeded.")),
        "overloaded": (529, _anthropic_error("overloaded_error", "Overloaded")),
        "server": (500, _anthropic_error("api_error", "Internal server error")),
        "request": (400, _anthropic_error("invalid_request_error", "Could not process image")),
    },
    "openai": {
        "key": (401, _openai_error("invalid_request_error", "invalid_api_key", f"Incorrect API key provided: {KEY}")),
        "quota": (429, _openai_error("insufficient_quota", "insufficient_quota", "You exceeded your current quota.")),
        "rate": (429, _openai_error("requests", "rate_limit_exceeded", "Rate limit reached.")),
        "overloaded": (503, _openai_error("server_error", None, "The engine is currently overloaded.")),
        "server": (500, _openai_error("server_error", None, "The server had an error.")),
        "gateway": (504, _openai_error("server_error", None, "The upstream server timed out.")),
        "no vision": (
            500,
            _openai_error("server_error", 500, "image input is not supported - hint: provide the mmproj"),
        ),
        "request": (400, _openai_error("invalid_request_error", "invalid_image", "Could not process image")),
    },
    "gemini": {
        "key": _gemini_error(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", BAD_KEY),
        "quota": _gemini_error(429, "RESOURCE_EXHAUSTED", "Quota.", _quota("GenerateRequestsPerDayPerProjectPerModel")),
        "rate": _gemini_error(429, "RESOURCE_EXHAUSTED", "Quota.", _quota("GenerateRequestsPerMinutePerProject")),
        "overloaded": _gemini_error(503, "UNAVAILABLE", "The model is overloaded."),
        "server": _gemini_error(500, "INTERNAL", "An internal error has occurred."),
        "request": _gemini_error(400, "INVALID_ARGUMENT", "Could not process image"),
    },
}


def _anthropic_reply(says, model):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [{"type": "text", "text": says.text}] if says.text else [],
        "stop_reason": {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}[says.finish],
        "stop_sequence": None,
        "usage": {"input_tokens": says.usage[0], "output_tokens": says.usage[1]},
    }


def _openai_reply(says, model):
    refused = says.finish == "refusal"
    message = {"role": "assistant", "content": None if refused else says.text, "refusal": "No." if refused else None}
    choice = {"index": 0, "message": message, "finish_reason": "stop" if refused else says.finish}
    reply = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": model, "choices": [choice]}
    if says.usage:
        reply["usage"] = {
            "prompt_tokens": says.usage[0],
            "completion_tokens": says.usage[1],
            "total_tokens": sum(says.usage),
        }
    return reply


def _gemini_reply(says, model):
    candidate = {
        "index": 0,
        "finishReason": {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "RECITATION"}[says.finish],
    }
    if says.finish != "refusal":
        candidate["content"] = {"role": "model", "parts": [{"text": says.text}]}
    usage = {
        "promptTokenCount": says.usage[0],
        "candidatesTokenCount": says.usage[1],
        "totalTokenCount": sum(says.usage),
    }
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": model, "responseId": "1"}


REPLIES = {"anthropic": _anthropic_reply, "openai": _openai_reply, "gemini": _gemini_reply}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        wire, model = self._wire(), self.path.rpartition("/")[2]
        if not self._has_key():
            self._send(*ERRORS[wire]["key"])
        elif model == "models":
            self._send(200, {"object": "list", "data": [{"id": MODELS["compatible"], "object": "model"}]})
        else:
            self._send(200, {"name": f"models/{model}"} if wire == "gemini" else {"id": model})

    def do_POST(self):
        wire, server = self._wire(), self.server
        request = Request(wire, json.loads(self.rfile.read(int(self.headers["content-length"]))), self.headers)
        with server.lock:
            server.requests.append(request)
            says = server.script.pop(0) if server.script else server.otherwise(request)
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
        server.open.wait()
        time.sleep(says.delay)
        with server.lock:
            server.at_once -= 1
        if not self._has_key():
            self._send(*ERRORS[wire]["key"])
        elif says.error in ERRORS[wire]:
            self._send(*ERRORS[wire][says.error], says.retry_after)
        elif says.error == "html":
            self._send(200, "<html>Sign in to the proxy</html>")
        elif says.error != "hang up":
            self._send(200, REPLIES[wire](says, request.body.get("model", MODELS["gemini"])))

    def _wire(self):
        return "anthropic" if "anthropic-version" in self.headers else "gemini" if "/v1beta/" in self.path else "openai"

    def _has_key(self):
        given = self.headers["x-api-key"] or self.headers["x-goog-api-key"] or self.headers["authorization"]
        return self.path.startswith("/lab/") or given.removeprefix("Bearer ") == KEY

    def _send(self, status, body, retry_after=None):
        encoded = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("content-type", "text/html" if isinstance(body, str) else "application/json")
        self.send_header("content-length", len(encoded))
        if retry_after:
            self.send_header("retry-after", retry_after)
        self.end_headers()
        self.wfile.write(encoded)

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    request_queue_size = 128

    def reset(self):
        """`script` answers the next requests in turn, and `otherwise` the rest. Clearing `open` holds them all."""
        self.requests, self.script, self.otherwise = [], [], lambda request: Says()
        self.at_once = self.most_at_once = 0
        self.open.set()

    def handle_error(self, *_):
        pass  # a client that timed out has gone


@contextmanager
def provider(port=0, tls=None):
    with Provider(("127.0.0.1", port), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.lock, server.open = threading.Lock(), threading.Event()
        server.reset()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.open.set()
            server.shutdown()
