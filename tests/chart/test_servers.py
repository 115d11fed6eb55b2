"""The bundled servers, started with the chart's own commands and environment, admit no one without credentials.

Only folders, ports and addresses are changed. POD stands for the pod's address, which other pods can reach.
"""

import asyncio
import base64
import os
import re
import signal
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx2
import psutil
import pytest
from minio import Minio

from inkloop.config import S3
from inkloop.store.s3_blobs import S3Blobs
from tests import servers
from tests.api import eventually
from tests.chart.test_chart import render

POD = "127.0.0.2"


@pytest.fixture(scope="module")
def chart():
    return render()


def secret(chart, name, key):
    return base64.b64decode(chart["Secret"][name.removeprefix("ink-")]["data"][key]).decode()


@contextmanager
def running(chart, spec, folder, changes, more=(), stop=signal.SIGKILL, **popen):
    def local(text):
        for old, new in changes.items():
            text = text.replace(old, new)
        return re.sub(r"/(data|tmp)\b", str(folder), text)

    def start(container, more=()):
        environment = {"PATH": f"{servers.program('initdb').parent}:{servers.TOOLS}:{os.defpath}"}
        for each in container.get("env", []):
            given = local(each["value"]) if "value" in each else secret(chart, **each["valueFrom"]["secretKeyRef"])
            environment[each["name"]] = given
        command = [*map(local, container["command"]), *more]
        return subprocess.Popen(command, env=environment, stdout=log, stderr=log, **{"cwd": folder} | popen)

    pod = spec["spec"]["template"]["spec"]
    with (folder / "log").open("w") as log:
        for container in pod.get("initContainers", []):
            assert start(container).wait() == 0
        with start(pod["containers"][0], more) as process:
            try:
                yield psutil.Process(process.pid)
            finally:
                process.send_signal(stop)


def listening(process):
    return {tuple(it.laddr) for it in process.net_connections("tcp") if it.status == psutil.CONN_LISTEN}


def test_postgresql(chart, tmp_path):
    port, password = servers.free_port(), secret(chart, "postgresql", "password")

    def psql(credentials, statement="SELECT 1"):
        url = f"postgresql://{credentials}@{POD}:{port}/postgres"
        command = [servers.program("psql"), "--no-psqlrc", "--no-password", url, "--command", statement]
        return subprocess.run(command, capture_output=True, text=True, env={})

    with servers.postgres_home(tmp_path, None) as as_owner:
        folder, changes = Path(as_owner["cwd"]), {"'*'": f"{POD} --port={port}", "initdb ": "initdb --no-sync "}
        with running(
            chart, chart["StatefulSet"]["postgresql"], folder, changes, stop=signal.SIGQUIT, **as_owner
        ) as run:
            eventually(lambda: psql(f"inkloop:{password}").returncode == 0, servers.START_SECONDS)
            assert listening(run) == {(POD, port)}
            assert not [it for it in run.net_connections("unix") if it.laddr]
            for credentials in ("inkloop", "inkloop:wrong", "postgres", "postgres:postgres"):
                assert re.search("no password supplied|password authentication failed", psql(credentials).stderr)
            failing = "CREATE TABLE t (a text CHECK (false)); INSERT INTO t VALUES (reverse('trowlliuq'))"
            assert "quillwort" in psql(f"inkloop:{password}", failing).stderr
            assert not re.search(f"quillwort|{password}", (folder / "log").read_text())


def test_nats(chart, tmp_path):
    port, password = servers.free_port(), secret(chart, "nats", "password")

    def answer(credentials):
        with socket.create_connection((POD, port), timeout=30) as connection, connection.makefile("rb") as lines:
            lines.readline()
            connection.sendall(f'CONNECT {{{credentials}"verbose":false}}\r\nPING\r\n'.encode())
            return lines.readline().strip()

    with running(chart, chart["Deployment"]["nats"], tmp_path, {"--port 4222": f"--addr {POD} --port {port}"}) as run:
        assert eventually(lambda: listening(run)) == {(POD, port)}
        assert answer(f'"user":"inkloop","pass":"{password}",') == b"PONG"
        for credentials in ("", '"user":"inkloop",', '"user":"inkloop","pass":"wrong",'):
            assert answer(credentials) == b"-ERR 'Authorization Violation'"
    assert password not in (tmp_path / "log").read_text()


@pytest.fixture(scope="module")
def seaweedfs(chart, tmp_path_factory):
    folder, parts = tmp_path_factory.mktemp("seaweedfs"), ("master", "volume", "filer", "s3")
    ports = {f"{part}.{kind}": servers.free_port() for part in parts for kind in ("port", "port.grpc")}
    options = ports | {"filer.localSocket": "filer.sock", "s3.localSocket": "s3.sock", "volume.minFreeSpace": "50MiB"}
    more = [f"-{name}={value}" for name, value in options.items()]
    with running(chart, chart["StatefulSet"]["s3"], folder, {"0.0.0.0": POD}, more) as run:
        keys = {"access_key": secret(chart, "s3", "accessKey"), "secret_key": secret(chart, "s3", "secretKey")}
        client = Minio(endpoint=f"{POD}:{ports['s3.port']}", secure=False, region="us-east-1", **keys)
        run.ports, run.folder, run.client = ports, folder, client
        eventually(lambda: (POD, ports["s3.port"]) in listening(run), servers.START_SECONDS)
        client.make_bucket(bucket_name="inkloop")
        url = client.presigned_put_object(bucket_name="inkloop", object_name="page")
        eventually(lambda: httpx2.put(url, content=b"quillwort" * 500, trust_env=False, timeout=60).is_success, 60)
        yield run
    for part in parts:
        Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(missing_ok=True)


def test_seaweedfs_shows_other_pods_only_its_s3_ports(seaweedfs):
    beyond_loopback = {address for address in listening(seaweedfs) if address[0] != "127.0.0.1"}
    assert beyond_loopback == {(POD, seaweedfs.ports["s3.port"]), (POD, seaweedfs.ports["s3.port.grpc"])}
    assert {port for _, port in listening(seaweedfs)} == set(seaweedfs.ports.values())


def test_seaweedfs_does_all_that_inkloop_needs(chart, seaweedfs, tmp_path):
    keys = {"access_key": secret(chart, "s3", "accessKey"), "secret_key": secret(chart, "s3", "secretKey")}
    url = f"http://{POD}:{seaweedfs.ports['s3.port']}"
    blobs = S3Blobs(S3(url=url, public_url=url, **keys))

    async def use(content):
        await blobs.put("a/first", content)
        await blobs.move("a/first", "a/second")
        assert [it.key for it in await blobs.listed("a/")] == ["a/second"]
        assert (await blobs.local_file("a/second", tmp_path / "copy")).read_bytes() == content
        assert httpx2.get(blobs.signed_url("GET", "a/second"), trust_env=False).content == content
        await blobs.delete_all("a/")
        assert await blobs.size("a/second") is None

    for size in (0, 10, 12_000_000):  # the last goes in parts
        asyncio.run(use(os.urandom(size)))


def test_seaweedfs_s3_needs_the_keys(chart, seaweedfs):
    assert seaweedfs.client.get_object(bucket_name="inkloop", object_name="page").read() == b"quillwort" * 500
    with httpx2.Client(base_url=f"http://{POD}:{seaweedfs.ports['s3.port']}", trust_env=False) as http:
        for request in [
            "GET /",
            "GET /inkloop",
            "GET /inkloop/page",
            "PUT /inkloop/new",
            "PUT /new",
            "DELETE /inkloop/page",
        ]:
            assert http.request(*request.split()).status_code == 403, request
        for action in ("ListUsers", "CreateUser", "CreateAccessKey"):
            assert http.post("/", data={"Action": action, "UserName": "a"}).is_client_error, action
        assert http.post("/inkloop", data={"key": "new"}, files={"file": b"x"}).is_client_error
    assert secret(chart, "s3", "secretKey") not in (seaweedfs.folder / "log").read_text()


@pytest.mark.parametrize("part", ["s3", "filer", "volume", "master"])
def test_seaweedfs_grpc_needs_the_pods_certificate(seaweedfs, part):
    tls = ssl.create_default_context(cafile=seaweedfs.folder / "grpc.crt")
    tls.check_hostname = False
    address = POD if part == "s3" else "127.0.0.1", seaweedfs.ports[f"{part}.port.grpc"]
    with (
        tls.wrap_socket(socket.create_connection(address, timeout=30)) as connection,
        pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"),
    ):
        connection.recv(1)


def test_seaweedfs_gives_nothing_to_a_forwarded_port(seaweedfs):
    def get(part, path):
        return httpx2.get(f"http://127.0.0.1:{seaweedfs.ports[f'{part}.port']}{path}", trust_env=False)

    assert get("filer", "/buckets/inkloop/page").status_code in (401, 404)
    assert get("volume", "/1,0100000000").status_code == 401
    for path in ("/dir/assign", "/dir/lookup?volumeId=1", "/col/delete?collection=none"):
        assert get("master", path).status_code == 404
