"""A loopback server that speaks the wire formats of Azure Document Intelligence and Mistral OCR."""

import base64
import io
import json
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from PIL import Image

from tests.providers import KEY

MODELS = "/documentintelligence/documentModels/prebuilt-read"
WORDS = [("Anno", 0.99), ("1742", 0.4)]


def _azure_error(code, message):
    return {"error": {"code": code, "message": message}}


def _analysis(width, height):
    box = [0, 0, width, 0, width, height / 2, 0, height / 2]
    words = [
        {"content": text, "polygon": box, "confidence": confidence, "span": {"offset": 5 * at, "length": 4}}
        for at, (text, confidence) in enumerate(WORDS)
    ]
    spans = [{"offset": 0, "length": 9}]
    lines = [{"content": "Anno 1742", "polygon": box, "spans": spans}]
    page = {"pageNumber": 1, "width": width, "height": height, "unit": "pixel", "words": words, "lines": lines}
    about = {"apiVersion": "2024-11-30", "modelId": "prebuilt-read", "stringIndexType": "textElements"}
    return about | {"content": "Anno 1742", "pages": [page | {"spans": spans}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self._refused():
            return
        if server.errors:
            return self._send(server.errors.pop(0), _azure_error("Error", "Not now."), {"retry-after": 1})
        if self.path == "/v1/ocr":
            return self._mistral(body)
        assert urlsplit(self.path).path == f"{MODELS}:analyze"
        operation = secrets.token_hex(8)
        server.submitted[operation] = Image.open(io.BytesIO(base64.b64decode(body["base64Source"]))).size
        location = f"{server.url}{MODELS}/analyzeResults/{operation}?api-version=2024-11-30"
        self._send(202, None, {"operation-location": location, "retry-after": server.retry_after})

    def do_GET(self):
        server, name = self.server, urlsplit(self.path).path.rpartition("/")[2]
        if self._refused():
            return
        if "/analyzeResults/" not in self.path:
            return self._send(200, {"modelId": name, "id": name})
        if name not in server.submitted:
            return self._send(404, _azure_error("NotFound", "Resource not found."))
        server.polls.append(name)
        status = server.statuses.pop(0) if server.statuses else server.status
        reply = {
            "status": status,
            "createdDateTime": "2027-01-01T00:00:00Z",
            "lastUpdatedDateTime": "2027-01-01T00:00:01Z",
        }
        reply |= {"analyzeResult": _analysis(*server.submitted[name])} if status == "succeeded" else {}
        self._send(200, reply | (_azure_error("InternalServerError", "It broke.") if status == "failed" else {}))

    def _mistral(self, body):
        url = body["document"]["image_url"]
        width, height = Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/jpeg;base64,")))).size
        self.server.submitted[secrets.token_hex(8)] = body
        page = {
            "index": 0,
            "markdown": "# Anno 1742",
            "images": [],
            "dimensions": {"dpi": 200, "height": height, "width": width},
        }
        if body.get("confidence_scores_granularity") == "word":
            words = [{"text": text, "confidence": it, "start_index": 2 + 5 * at} for at, (text, it) in enumerate(WORDS)]
            scores = {"average_page_confidence_score": 0.7, "minimum_page_confidence_score": 0.4}
            page["confidence_scores"] = scores | {"word_confidence_scores": words}
        self._send(200, {"pages": [page], "model": body["model"], "usage_info": {"pages_processed": 1}})

    def _refused(self):
        if self.path.startswith("/v1/"):
            allowed = self.headers["authorization"] == f"Bearer {KEY}"
        else:
            assert parse_qs(urlsplit(self.path).query)["api-version"] == ["2024-11-30"]
            allowed = self.headers["ocp-apim-subscription-key"] == KEY
        if not allowed:
            self._send(401, _azure_error("401", "Access denied due to invalid subscription key."))
        return not allowed

    def _send(self, status, body, headers=None):
        encoded = json.dumps(body).encode() if body else b""
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(encoded),
            **(headers or {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(encoded)

    def log_message(self, *_):
        pass


class Service(ThreadingHTTPServer):
    request_queue_size = 128

    def reset(self):
        """`errors` answer the next submissions and `statuses` the next polls. After those, a poll gets `status`."""
        self.submitted, self.polls, self.errors, self.statuses = {}, [], [], []
        self.status, self.retry_after = "succeeded", 1


@contextmanager
def service():
    with Service(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.reset()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
