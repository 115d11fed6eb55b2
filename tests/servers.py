"""Real PostgreSQL, NATS and SeaweedFS servers for the tests, on loopback. `make tools` installs the programs."""

import os
import random
import secrets
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import urllib3
from minio import Minio
from minio.error import MinioException

HOST = "127.0.0.1"
PORTS = range(20_000, 32_000)  # below those that the system hands to outgoing connections and to port 0
START_SECONDS = 90
TOOLS = Path(__file__).resolve().parents[1] / ".tools" / "bin"

_port_claims = []


def program(name):
    if not (TOOLS / name).exists():
        raise FileNotFoundError(f"{name} is not installed. Run: make tools")
    return (TOOLS / name).resolve()


def free_port():
    """A TCP port that no other test process will pick: this one holds the same UDP port until it exits."""
    while True:
        address = (HOST, random.SystemRandom().choice(PORTS))
        with suppress(OSError), ExitStack() as unless_free, socket.socket() as trial:
            claim = unless_free.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            claim.bind(address)
            trial.bind(address)
            _port_claims.append(unless_free.pop_all())
            return address[1]


@dataclass(frozen=True)
class Postgres:
    url: str  # without a database

    def create_database(self):
        name = f"test_{secrets.token_hex(6)}"
        _run([program("psql"), "--no-psqlrc", f"{self.url}/postgres", "--command", f"CREATE DATABASE {name}"])
        return f"{self.url}/{name}"


@dataclass(frozen=True)
class Nats:
    url: str


@dataclass(frozen=True)
class SeaweedFS:
    url: str
    access_key: str
    secret_key: str


@contextmanager
def postgres(folder):
    port = free_port()
    server = Postgres(f"postgresql://inkloop@{HOST}:{port}")
    settings = {
        "listen_addresses": HOST,
        "port": port,
        "unix_socket_directories": "",
        "max_connections": 300,
        "fsync": "off",
    }

    def ready():
        return subprocess.run([program("pg_isready"), "--quiet", "--dbname", f"{server.url}/postgres"]).returncode == 0

    with _postgres_home(folder) as as_owner:
        options = ["--username=inkloop", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        _run([program("initdb"), "--pgdata=data", *options], **as_owner)
        command = [program("postgres"), "-D", "data", *(f"--{name}={value}" for name, value in settings.items())]
        # SIGQUIT is its immediate shutdown. SIGKILL would leave its shared memory behind.
        with _running(command, folder, ready, stop=signal.SIGQUIT, **as_owner):
            yield server


@contextmanager
def nats(folder):
    port = free_port()

    def ready():
        with suppress(OSError), socket.create_connection((HOST, port), timeout=1) as connection:
            return connection.recv(4) == b"INFO"

    command = [program("nats-server"), "--addr", HOST, "--port", str(port), "--jetstream", "--store_dir", folder]
    with _running(command, folder, ready):
        yield Nats(f"nats://{HOST}:{port}")


@contextmanager
def seaweedfs(folder):
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.{kind}": free_port() for part in parts for kind in ("port", "port.grpc")}
    address = f"{HOST}:{ports['s3.port']}"
    server = SeaweedFS(f"http://{address}", access_key="inkloop", secret_key=secrets.token_hex(16))
    options = ports | {
        "dir": ".",
        "ip": HOST,
        "ip.bind": HOST,
        "filer.localSocket": "filer.sock",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 5000,  # every bucket takes a volume of its own
        "volume.minFreeSpace": "50MiB",
    }
    environment = os.environ | {
        "AWS_ACCESS_KEY_ID": server.access_key,
        "AWS_SECRET_ACCESS_KEY": server.secret_key,
        "WEED_MASTER_VOLUME_GROWTH_COPY_1": "1",  # and would take seven
    }
    http = urllib3.PoolManager(retries=False, timeout=30)
    client = Minio(
        endpoint=address,
        access_key=server.access_key,
        secret_key=server.secret_key,
        secure=False,
        region="us-east-1",
        http_client=http,
    )

    def writes(name):
        url = client.presigned_put_object(bucket_name="ready", object_name=name)
        return http.request("PUT", url, body=bytes(4096)).status == 200

    def ready():
        """The port answers early. Even after a first write, the next ones stall until the master is 15 seconds old."""
        with suppress(urllib3.exceptions.HTTPError, MinioException):
            if not client.bucket_exists(bucket_name="ready"):
                client.make_bucket(bucket_name="ready")
            return writes("first") and writes("second")

    command = [program("weed"), "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    try:
        with _running(command, folder, ready, env=environment, cwd=folder):
            yield server
    finally:  # it is killed, since a graceful stop takes half a minute, and no option moves these sockets
        for part in parts:
            Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(missing_ok=True)


@contextmanager
def _postgres_home(folder):
    """Popen's options for where PostgreSQL runs, and as whom. It refuses root, and others may not reach `folder`."""
    if os.geteuid() != 0:
        folder.mkdir(parents=True, exist_ok=True)
        yield {"cwd": folder}
        return
    with TemporaryDirectory(prefix="inkloop-postgres-", dir="/tmp") as home:
        shutil.chown(home, "nobody")
        yield {"cwd": home, "user": "nobody", "extra_groups": []}


@contextmanager
def _running(command, folder, ready, stop=signal.SIGKILL, **popen_options):
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / f"{command[0].name}.log"
    deadline = time.monotonic() + START_SECONDS
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output, **popen_options) as process:
        try:
            while not ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0].name} did not start:\n{log.read_text()[-3000:]}")
                time.sleep(0.05)
            yield
        finally:
            process.send_signal(stop)


def _run(command, **popen_options):
    result = subprocess.run(command, capture_output=True, text=True, **popen_options)
    if result.returncode != 0:
        raise RuntimeError(f"{command[0].name} failed:\n{result.stderr}")
