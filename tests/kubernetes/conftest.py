import secrets
import ssl
from contextlib import contextmanager
from dataclasses import replace
from http.server import ThreadingHTTPServer
from threading import Thread

import pytest

from inkloop.config import Config
from inkloop.launch.background import in_background
from tests import deployments, scans
from tests.api import Api, eventually
from tests.engines import SCRIPTS
from tests.kubernetes.control_plane import control_plane
from tests.kubernetes.jobs import Folder, Job, Operator, Site
from tests.servers import HOST

WORKSPACES = {"archive": "archive", "library": "library"}  # the namespace `outside` is not watched


@pytest.fixture(scope="package")
def plane(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("kubernetes")) as plane:
        for namespace in ("inkloop", "outside", *WORKSPACES):
            plane.create_namespace(namespace)
        yield plane


@pytest.fixture(scope="package")
def deployment(tmp_path_factory):
    config = Config(**deployments.settings(operator_token=secrets.token_hex(), allowed_hosts=[HOST]))
    with in_background(deployments.one_process(tmp_path_factory.mktemp("data"), config)) as running:
        yield running


@pytest.fixture(scope="package")
def operator(plane, deployment):
    operator = Operator(plane, deployment, "inkloop", WORKSPACES)
    operator.start()
    yield operator
    operator.kill()


@pytest.fixture
def workspace():
    yield "archive"
    SCRIPTS.pop("archive", None)


@pytest.fixture
def new_job(plane, deployment, api, operator):
    jobs = []

    def new_job(namespace="archive", name=None, **spec):
        its_api = Api(replace(deployment.server, workspace=namespace))
        jobs.append(Job(plane, its_api, namespace, spec, name).create())
        return jobs[-1]

    yield new_job
    for job in jobs:
        job.delete()
    # The operator removes these just after their jobs, and `api` removes the rest.
    eventually(lambda: all(document.state != "failed" for document in api.listed("ListDocuments", "documents")))
    assert "Traceback" not in operator.log.read_text()


@pytest.fixture
def new_secret(plane):
    def new_secret(data, namespace="archive", name=None, label="true"):
        name = name or f"secret-{secrets.token_hex(4)}"
        labels = {"inkloop.dev/credentials": label} if label else {}
        secret = {"metadata": {"name": name, "labels": labels}, "stringData": data}
        plane.request("POST", f"/api/v1/namespaces/{namespace}/secrets", json=secret).raise_for_status()
        return {"name": name}

    return new_secret


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer((HOST, 0), Site) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.files, server.seen = {}, []
        server.url = f"{'https' if tls else 'http'}://{HOST}:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def plain_site():
    with serving() as server:
        yield server


@pytest.fixture
def site(plane, monkeypatch):
    """HTTPS, with the certificate that the API server made for loopback. Ingest runs in this process, and trusts it."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(plane.certificate, plane.key)
    monkeypatch.setenv("SSL_CERT_FILE", str(plane.certificate))
    with serving(tls) as server:
        yield server


@pytest.fixture
def pdf(site):
    """Gives a source of so many pages."""

    def pdf(pages):
        site.files[f"/register-{pages}.pdf"] = scans.pdf(pages)
        return {"url": f"{site.url}/register-{pages}.pdf"}

    return pdf


@pytest.fixture
def folder(seaweedfs):
    return Folder(seaweedfs)
