"""A client that stalls is dropped, and keeps nobody else out."""

import resource
import select
import socket
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx2
import psutil
import pytest

from inkloop.gateway import one_port
from tests.access.program import started
from tests.api import eventually

HALF_A_HEADER = b"GET /healthz HTTP/1.1\r\nHost: a\r\nAccept: "
HALF_A_BODY = b"POST /api/v1/session HTTP/1.1\r\nHost: a\r\nContent-Length: 99999\r\n\r\n{"
STALLS = [b"", b"GE", b"PRI * HT", HALF_A_HEADER, HALF_A_BODY, b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\nGET /"]


@pytest.fixture
def deployment(small, monkeypatch):
    monkeypatch.setattr(one_port, "REQUEST_SECONDS", 0.5)
    return small


def stalled(url, sent):
    client = socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), timeout=20)
    client.sendall(sent)
    return client


def read_until_dropped(client):
    """Raises TimeoutError if the server keeps the connection."""
    with client, suppress(ConnectionResetError):
        while client.recv(65536):
            pass
    return True


def test_a_client_that_stalls_is_dropped_but_not_one_that_waits_for_the_server(deployment, api, script):
    script.held.add(1)
    path = f"/api/v1/documents/{api.start(1).id}/pages/1?wait=true"
    headers = f"Authorization: Bearer {api.server.token}\r\nInkloop-Workspace: {api.server.workspace}"
    with stalled(api.server.url, f"GET {path} HTTP/1.1\r\nHost: a\r\n{headers}\r\n\r\n".encode()) as waiting:
        assert all(map(read_until_dropped, [stalled(api.server.url, sent) for sent in STALLS]))
        script.held.clear()
        assert waiting.recv(12) == b"HTTP/1.1 200"


def test_a_byte_now_and_then_keeps_no_connection(deployment):
    def is_dropped():
        try:
            client.sendall(b" ")
        except ConnectionError:
            return True
        return bool(select.select([client], [], [], 0)[0])

    with stalled(deployment.server.url, HALF_A_BODY) as client:
        assert eventually(is_dropped)


def test_small_whole_requests_keep_a_connection(deployment, monkeypatch):
    def outlasts_the_silent_one():
        polling.request("GET", "/healthz")
        assert polling.getresponse().read() == b'"ok"'
        return select.select([silent], [], [], 0)[0]

    monkeypatch.setattr(one_port, "REQUEST_SECONDS", 2)
    monkeypatch.setattr(one_port, "SLOWEST_BYTES_PER_SECOND", 1e9)
    with closing(HTTPConnection(deployment.server.target)) as polling:
        polling.connect()
        with stalled(deployment.server.url, b"") as silent:
            eventually(outlasts_the_silent_one)
            assert outlasts_the_silent_one()


def test_more_stalled_clients_than_open_files_stop_no_health_check(tmp_path):
    with ExitStack() as stack:
        gateway = stack.enter_context(started(tmp_path / "log", "serve", "gateway", "--port=0"))
        psutil.Process(gateway.pid).rlimit(resource.RLIMIT_NOFILE, (256, 256))  # while it is still importing
        url = gateway.stdout.readline().split()[-1]
        for number in range(300):
            stack.enter_context(stalled(url, STALLS[number % len(STALLS)]))
        assert httpx2.get(f"{url}/healthz", trust_env=False, timeout=20).status_code == 200
    (line,) = (tmp_path / "log").read_text().splitlines()
    assert "connections are in use" in line
