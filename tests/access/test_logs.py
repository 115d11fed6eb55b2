"""Keys and page text reach no log, whatever fails."""

import secrets
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from urllib.parse import parse_qsl, urlsplit

import pytest
import tomli_w

from inkloop.core.errors import InkloopError, NotSignedIn
from inkloop.rpc.address import Server
from tests import deployments, providers, scans, servers
from tests.access.program import TEXT, started, url_of
from tests.api import Api, eventually

PASSWORD = f"password-{secrets.token_hex(4)}"
ONE_TRY = "name: once\nsteps: {read: {retries: 0}}"


@pytest.fixture
def provider(monkeypatch):
    """Its rejections quote the request, as those of servers that validate with pydantic do."""
    error = {"message": f"Bad input {TEXT} for {providers.KEY}", "type": "invalid_request_error", "code": None}
    monkeypatch.setitem(providers.ERRORS["openai"], "request", (400, {"error": error}))
    with providers.provider() as server:
        server.otherwise = lambda request: providers.Says(error="request")
        yield server


@pytest.fixture
def settings(provider):
    engine = {"provider": "openai", "model": "gpt-5", "url": f"{provider.url}/v1", "api_key": providers.KEY}
    return deployments.settings(
        log_level="info", engines={"rejecting": engine, "wrong-key": engine | {"api_key": PASSWORD}}
    )


def configured(folder, settings):
    (folder / "inkloop.toml").write_text(tomli_w.dumps(settings))
    return "--config", folder / "inkloop.toml"


def provoke(api, break_database):
    """Gives the secrets that came up on the way."""
    code = api.call("CreateInvitation", role="owner").code
    session = api.call("AcceptInvitation", code=code, name="ann", password=PASSWORD).token
    token = api.member("program", "owner").server.token
    with pytest.raises(NotSignedIn):
        api.call("SignIn", name="ann", password=f"{PASSWORD}?")
    assert api.http("GET", f"/signin?token={token}").status_code == 303
    assert api.http("POST", "/api/v1/session", json={"password": [PASSWORD]}).status_code == 400

    api.call("ApplyPreset", yaml=ONE_TRY)
    files = {f"{name}.jpg": scans.encoded(name) for name in ("a-good-page", "child", "invalid", "raises")}
    document = api.draft(files | {"a-good-page.xml": f"<{TEXT}>".encode()}, preset="once")
    document.upload({"locked.pdf": scans.locked_pdf("another")}, password=PASSWORD)
    document.call("StartIngest")
    rejected, stopped = (api.start(1, preset="once", engine=name) for name in ("rejecting", "wrong-key"))
    document.settle()
    assert document.states() == ["transcribed", *["failed"] * 4]
    eventually(lambda: TEXT in "".join(page.failure for page in rejected.pages()))
    eventually(lambda: stopped.get().state == "paused")

    urls = [document.uploads[0].url, document.confirm(1, f"{TEXT} mended").image_url]
    assert api.http("GET", urls[0]).status_code == 403
    break_database()
    with pytest.raises(InkloopError, match="The server failed"):
        document.confirm(1, f"{TEXT} again")
    signatures = [value for url in urls for name, value in parse_qsl(urlsplit(url).query) if "ignature" in name]
    return [code, session, token, *signatures]


def check(log, settings, *more):
    output = log.read_text()
    for sign in ("RuntimeError", "ValidationError", "IntegrityError", "A wrong password for 'ann' came from 127.0.0.1"):
        assert sign in output, "the failure was not logged at all"
    for secret in (TEXT, PASSWORD, providers.KEY, settings["admin_token"], settings["service_token"], *more):
        assert [line for line in output.splitlines() if secret in line] == []


def test_one_process(tmp_path, settings):
    def break_database():
        with closing(sqlite3.connect(tmp_path / "data" / "inkloop.db", timeout=30)) as database:
            database.execute(f"CREATE TRIGGER no BEFORE INSERT ON revisions BEGIN SELECT RAISE(ABORT, '{TEXT}'); END")

    log = tmp_path / "log"
    with started(log, "up", "--port=0", "--data", tmp_path / "data", *configured(tmp_path, settings)) as up:
        seen = provoke(Api(Server(url_of(up), settings["admin_token"])), break_database)
    check(log, settings, *seen)


@pytest.mark.slow
def test_the_services_of_a_cluster(tmp_path, settings, postgres, nats, seaweedfs):
    settings |= deployments.cluster_settings(postgres, nats, seaweedfs)
    settings["database_url"] = database = settings["database_url"].replace("@", f":{PASSWORD}@")
    settings["nats_url"] = nats.url.replace("//", f"//inkloop:{PASSWORD}@")
    ports = {name: servers.free_port() for name in ("ingest", "verify", "transcribe", "export", "gateway")}
    settings["addresses"] = {name: f"127.0.0.1:{port}" for name, port in ports.items() if name != "gateway"}

    def break_database():
        """PostgreSQL's error quotes the whole row."""
        statement = "ALTER TABLE revisions ADD CHECK (false) NOT VALID"
        subprocess.run([servers.program("psql"), "--no-psqlrc", database, "--command", statement], check=True)

    log, config = tmp_path / "log", configured(tmp_path, settings)
    with ExitStack() as stack:
        needed = [(name, port) for name, port in ports.items() if name != "export"]
        for run in [stack.enter_context(started(log, "serve", name, "--port", port, *config)) for name, port in needed]:
            assert "is listening" in run.stdout.readline(), log.read_text()
        seen = provoke(Api(Server(f"http://127.0.0.1:{ports['gateway']}", settings["admin_token"])), break_database)
    check(log, settings, seaweedfs.secret_key, *seen)


@pytest.mark.parametrize(
    "fault",
    [
        lambda here: {"database_url": f"postgresql://inkloop:{PASSWORD}@{here}/inkloop"},
        lambda here: {"database_url": f"postgresql://inkloop:{PASSWORD}/x@{here}/inkloop"},
        lambda here: {"admin_token": PASSWORD[:15], "engines": {"a": {"provider": "openai", "api_key": PASSWORD}}},
    ],
    ids=["no database", "unescaped password", "invalid"],
)
def test_a_service_that_cannot_start(tmp_path, fault):
    here = f"127.0.0.1:{servers.free_port()}"
    settings = deployments.settings(nats_url=f"nats://{here}", s3={"url": f"http://{here}"}) | fault(here)
    with started(tmp_path / "log", "serve", "verify", "--port=0", *configured(tmp_path, settings)) as run:
        assert run.wait() != 0
    (line,) = (tmp_path / "log").read_text().splitlines()
    assert PASSWORD[:15] not in line
