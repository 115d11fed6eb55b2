import httpx2
import pytest

from inkloop.config import Config
from inkloop.core import limits
from inkloop.launch.background import in_background
from inkloop.rpc.calls import ROUTES
from inkloop.rpc.methods import METHODS
from tests import deployments, scans
from tests.api import Api, eventually


@pytest.fixture
def rest(api):
    headers = {"authorization": f"Bearer {api.member('owner', 'owner').server.token}"}
    with httpx2.Client(base_url=f"{api.server.url}/api/v1", headers=headers, trust_env=False, timeout=30) as client:
        yield client


def test_the_whole_loop_works_over_rest(api, rest):
    scan = scans.pdf(2)
    document = f"/documents/{rest.post('/documents', json={'title': 'REST', 'budget_usd': 2.5}).json()['id']}"
    (upload,) = rest.post(f"{document}/files", json={"files": [{"name": "a.pdf", "size": len(scan)}]}).json()["uploads"]
    api.http("PUT", upload["url"], content=scan).raise_for_status()
    rest.post(f"{document}/ingest").raise_for_status()
    assert rest.get(f"{document}/pages/1", params={"wait": True}).json()["text"] == "page 1"
    assert rest.post(f"{document}/pages/1/confirm", json={"text": "ſ"}).json()["state"] == "corrected"
    assert rest.get(f"{document}/pages/2?wait=true").json()["text"] == "page 2\nſ"
    rest.post(f"{document}/pages/2/skip").raise_for_status()
    eventually(lambda: rest.get(document).json()["state"] == "done")
    export = rest.post(f"{document}/exports", json={"format": "json"}).json()["id"]
    url = eventually(lambda: rest.get(f"{document}/exports/{export}").json()["url"])
    assert api.http("GET", url).json()["pages"][0]["text"] == "ſ"
    assert rest.get("/documents").json()["documents"][0]["budget_usd"] == 2.5


def test_openapi_describes_every_call_but_the_streams(rest):
    paths = rest.get("/openapi.json").json()["paths"]
    described = {operation["operationId"] for path in paths.values() for operation in path.values()}
    unary = {name for name, method in METHODS.items() if not method.server_streaming}
    assert described == ROUTES.keys() == unary - {"GetContext", "GetMetrics"}


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 400),
        (b'{"titel": "A"}', 400),
        (b'{"title": 5}', 400),
        (b'{"title": "\\ud800"}', 400),
        (b" " * 4_000_000, 413),
    ],
    ids=["broken", "misspelt", "wrong type", "surrogate", "huge"],
)
def test_a_bad_body_gets_one_message(rest, body, status):
    reply = rest.post("/documents", content=body, headers={"content-type": "application/json"})
    assert (reply.status_code, list(reply.json())) == (status, ["error"])


def test_errors_keep_their_meaning(api, rest):
    assert rest.get("/documents/none").status_code == 404
    assert rest.get("/documents", headers={"authorization": "Bearer wrong"}).status_code == 401
    assert api.http("GET", "/api/v1/documents").status_code == 401


def test_a_folders_signed_url_expires(small, monkeypatch):
    monkeypatch.setattr(limits, "LINK_SECONDS", -1)
    assert Api(small.server).http("PUT", small.store.blobs.signed_url("PUT", "a"), content=b"x").status_code == 403


def test_the_gateway_can_relay_to_a_store_that_clients_cannot_reach(postgres, nats, seaweedfs):
    config = Config(**deployments.settings(**deployments.cluster_settings(postgres, nats, seaweedfs)))
    config.s3.public_url = ""
    with in_background(deployments.five_services(config)) as deployment:
        api = Api(deployment.server)
        url = api.add({"1.jpg": scans.encoded(1)}).call("GetPage", 1).image_url
        assert url.startswith("/blobs/")
        assert api.http("GET", url).content == scans.encoded(1)
        assert api.http("GET", url.replace("/images/", "/thumbnails/")).status_code == 403


@pytest.mark.parametrize("deployment", ["large"], indirect=True)  # only S3 names the file
def test_a_downloads_name_has_no_direction_characters(api):
    document = api.add(1, title="will\u202etxt.exe")
    export_id = document.call("CreateExport", format="txt").id
    url = eventually(lambda: document.call("GetExport", export_id=export_id).url)
    assert api.http("GET", url).headers["content-disposition"].endswith("willtxt.exe.txt")
