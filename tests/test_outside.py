"""The address check is tested by itself, and on this test's own loopback server."""

import asyncio
import json
import os
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update

from inkloop.config import Config
from inkloop.core.errors import BadInput, NotAllowed, TooLarge, Unavailable
from inkloop.launch.background import in_background
from inkloop.runtime import running_time, safe_http
from inkloop.store.tables import Export, Source
from tests import deployments, scans
from tests.api import Api, eventually

NOT_PUBLIC = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.192 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:7f00:1::"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused_even_beside_one_that_is(address):
    with pytest.raises(BadInput, match="allowed_hosts"):
        safe_http.check_addresses("scans.example", ["8.8.8.8", address], [], secure=True)


def test_public_hosts_need_https_and_allowed_ones_do_not():
    safe_http.check_addresses("scans.example", ["8.8.8.8", "2600::1"], [], secure=True)
    safe_http.check_addresses("Scans.Example.", ["10.0.0.1"], ["scans.example"], secure=False)
    safe_http.check_addresses("scans.example", ["10.0.0.1"], ["other.example", "10.0.0.0/8"], secure=False)
    with pytest.raises(BadInput, match="HTTPS"):
        safe_http.check_addresses("scans.example", ["8.8.8.8"], [], secure=False)


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["authorization"]))
        self.server.before_answering()
        body = self.server.files.get(self.path, scans.pdf(2))
        self.send_response(302 if self.path == "/moved" else 404 if "/missing" in self.path else 200)
        self.send_header("location", f"http://127.0.0.1:{self.server.server_port}/scan")
        self.send_header("content-length", {"/huge": 2**33, "/cut": len(body) + 1}.get(self.path, len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_PUT(self):
        self.server.requests.append((self.path, self.rfile.read(int(self.headers["content-length"]))))
        self.server.before_answering()
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.requests, server.files, server.url = [], {}, f"http://localhost:{server.server_port}"
        server.before_answering = lambda: None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(tmp_path):
    return lambda url, allowed: asyncio.run(safe_http.fetch(url, "Bearer secret", tmp_path / "file", allowed))


@pytest.mark.parametrize("host", ["http://localhost", "https://127.0.0.1", "http://2130706433", "http://0x7f.1"])
def test_no_spelling_of_loopback_is_reached(site, fetch, host):
    with pytest.raises(BadInput, match="not a public address"):
        fetch(f"{host}:{site.server_port}/scan", [])
    assert site.requests == []


def test_a_redirect_is_checked_again_and_gets_no_credentials(site, fetch):
    with pytest.raises(BadInput, match="not a public address"):
        fetch(f"{site.url}/moved", ["localhost"])
    fetch(f"{site.url}/moved", ["localhost", "127.0.0.1"])
    assert site.requests == [("/moved", "Bearer secret"), ("/moved", "Bearer secret"), ("/scan", None)]


def test_a_name_is_resolved_once_for_the_check_and_the_connection(site, fetch, monkeypatch):
    resolve, asked = socket.getaddrinfo, []

    def recording(host, *args, **options):
        asked.append(host)
        return resolve("127.0.0.1", *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", recording)
    fetch(f"http://scans.example:{site.server_port}/scan", ["127.0.0.1"])
    assert asked.count("scans.example") == 1


@pytest.mark.parametrize(("path", "error"), [("/missing", BadInput), ("/cut", BadInput), ("/huge", TooLarge)])
def test_a_failed_download_is_not_taken_for_the_file(site, fetch, path, error):
    with pytest.raises(error):
        fetch(site.url + path, ["localhost"])


def test_a_download_that_breaks_during_a_suspension_is_an_outage(site, fetch, monkeypatch):
    an_hour_later = SimpleNamespace(time=lambda: time.time() + 3600)
    site.before_answering = lambda: monkeypatch.setattr(running_time, "time", an_hour_later)
    with pytest.raises(Unavailable, match="suspended"):
        fetch(f"{site.url}/cut", ["localhost"])


def test_a_download_that_takes_too_long_ends(site, fetch, monkeypatch):
    monkeypatch.setattr(safe_http, "TRANSFER_SECONDS", 0.01)
    site.before_answering = (answer := threading.Event()).wait
    with pytest.raises(BadInput, match="took over"):
        fetch(f"{site.url}/scan", ["localhost"])
    answer.set()


def test_slow_transfers_keep_no_page_waiting_and_their_secrets_wait_encrypted(site, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)  # asyncio's own pool then has six threads
    config = Config(**deployments.settings(allowed_hosts=["localhost"]))
    with in_background(deployments.one_process(tmp_path, config)) as deployment:
        api = Api(deployment.server)
        ready = api.add(1)
        site.before_answering = (answer := threading.Event()).wait
        try:
            for _ in range(2):
                ready.call("CreateExport", format="txt", destination_url=f"{site.url}/out?signature=secret")
            for document in (fetching := [api.draft({}) for _ in range(4)]):
                remote = {"url": f"{site.url}/scan?signature=secret", "authorization": "Bearer secret"}
                document.call("AddFiles", files=[{"name": "scan.pdf", **remote}])
                document.call("StartIngest")
            eventually(lambda: len(site.requests) == 6)
            assert ready.call("GetPage", 1).reading.lines
            stored = deployment.rows(
                select(Source.url + Source.authorization).union_all(select(Export.destination_url))
            )
            assert (sum(map(bool, stored)), "secret" in "".join(stored)) == (6, False)
        finally:
            answer.set()
        assert [document.settle().pages for document in fetching] == [2] * 4


def test_a_source_that_an_older_release_stored_in_clear_is_still_fetched(site, tmp_path):
    config = Config(**deployments.settings(allowed_hosts=["localhost"]))
    with in_background(deployments.one_process(tmp_path, config)) as deployment:
        document = Api(deployment.server).draft({})
        document.call("AddFiles", files=[{"name": "scan.pdf", "url": site.url}])
        deployment.execute(update(Source).values(url=f"{site.url}/scan", authorization="Bearer secret"))
        document.call("StartIngest")
        assert (document.settle().pages, site.requests) == (2, [("/scan", "Bearer secret")])


def test_the_server_fetches_sources_sends_exports_and_forgets_their_secrets(site, tmp_path):
    (tmp_path / "mine.yaml").write_text("name: mine")
    config = Config(**deployments.settings(allowed_hosts=["localhost"], presets_folder=tmp_path))
    with in_background(deployments.one_process(tmp_path / "data", config)) as deployment:
        api = Api(deployment.server)
        document = api.draft({}, preset="mine")
        files = [
            {"name": path, "url": f"{site.url}/{path}", "authorization": "Bearer secret"} for path in ("a", "moved")
        ]
        assert not document.call("AddFiles", files=files).uploads
        document.call("StartIngest")
        document.settle()
        assert document.states() == ["transcribed", "transcribed", "failed"]
        assert deployment.rows(select(Source.url + Source.authorization)) == ["", ""]

        with pytest.raises(NotAllowed):
            document.seen_by(api.member("reader", "viewer")).call(
                "CreateExport", format="txt", destination_url=site.url
            )
        document.call("CreateExport", format="txt", destination_url=f"{site.url}/out")
        assert eventually(lambda: dict(site.requests).get("/out")) == document.export("txt")


def test_iiif_manifests_give_their_canvases_with_their_labels(site, tmp_path):
    other_host = site.url.replace("localhost", "127.0.0.1")
    old_service = {"@id": f"{site.url}/a", "profile": "http://iiif.io/api/image/2/level1.json"}
    old_images = [
        {"@id": f"{site.url}/missing", "service": old_service},
        {"@type": "oa:Choice", "default": {"@id": f"{other_host}/b.jpg"}},
    ]
    new_images = [
        {"id": f"{site.url}/missing", "service": [{"id": f"{site.url}/c", "type": "ImageService3"}]},
        {"id": f"{site.url}/b.jpg", "service": [{"id": f"{site.url}/missing", "type": "ImageService3"}]},
        {"id": "file:///etc/hostname"},
        {},
    ]
    old = [{"label": f"{at}r", "images": [{"resource": it}]} for at, it in enumerate(old_images, 1)]
    new = [{"label": {"none": [f"{at}v"]}, "items": [{"items": [{"body": it}]}]} for at, it in enumerate(new_images, 1)]
    manifests = {
        "/2/manifest": {"@type": "sc:Manifest", "label": [{"@value": "Psalter"}], "sequences": [{"canvases": old}]},
        "/3/manifest": {"type": "Manifest", "rights": "CC0", "items": new},
    }
    site.files = {path: json.dumps(manifest).encode() for path, manifest in manifests.items()}
    site.files |= dict.fromkeys(("/a/full/full/0/default.jpg", "/b.jpg", "/c/full/max/0/default.jpg"), scans.encoded(1))

    config = Config(**deployments.settings(allowed_hosts=["localhost", "127.0.0.1"]))
    with in_background(deployments.one_process(tmp_path, config)) as deployment:
        document = Api(deployment.server).draft({}, title="manifest")
        files = [{"name": path, "url": site.url + path, "authorization": "Bearer secret"} for path in manifests]
        document.call("AddFiles", files=files)
        document.call("StartIngest")
        assert (document.settle().title, document.get().catalogue.rights) == ("Psalter", "CC0")
        assert [(page.label, page.state) for page in document.pages()] == [
            *((label, "transcribed") for label in ("1r", "2r", "1v", "2v")),
            *((label, "failed") for label in ("3v", "4v")),
        ]
        assert [token for path, token in site.requests if path == "/b.jpg"] == [None, "Bearer secret"]
