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
from dataclasses import dataclass, replace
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


class Process:
    """A server that can be stopped, and started again on the same data and ports."""

    def __init__(self, command, folder, ready, stop_signal=signal.SIGKILL, **popen_options):
        folder.mkdir(parents=True, exist_ok=True)
        self.command, self.log, self.ready = command, folder / f"{command[0].name}.log", ready
        self.stop_signal, self.popen_options = stop_signal, popen_options

    def start(self):
        with self.log.open("ab") as output:
            self.running = subprocess.Popen(self.command, stdout=output, stderr=output, **self.popen_options)
        deadline = time.monotonic() + START_SECONDS
        try:
            while not self.ready():
                if self.running.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{self.command[0].name} did not start:\n{self.log.read_text()[-3000:]}")
                time.sleep(0.05)
        except BaseException:
            self.stop()
            raise

    def stop(self):
        self.running.send_signal(self.stop_signal)
        self.running.wait()


@dataclass(frozen=True)
class Postgres:
    url: str  # without a database
    process: Process | None = None

    def create_database(self):
        name = f"test_{secrets.token_hex(6)}"
        _run([program("psql"), "--no-psqlrc", f"{self.url}/postgres", "--command", f"CREATE DATABASE {name}"])
        return f"{self.url}/{name}"


@dataclass(frozen=True)
class Nats:
    url: str
    process: Process | None = None


@dataclass(frozen=True)
class SeaweedFS:
    url: str
    access_key: str
    secret_key: str
    process: Process | None = None


@contextmanager
def postgres(folder, home=None):
    """Its data is under `home`, if one is given."""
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

    with postgres_home(folder, home) as as_owner:
        options = ["--username=inkloop", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        _run([program("initdb"), "--pgdata=data", *options], **as_owner)
        command = [program("postgres"), "-D", "data", *(f"--{name}={value}" for name, value in settings.items())]
        # SIGQUIT is its immediate shutdown. SIGKILL would leave its shared memory behind.
        with _running(command, folder, ready, signal.SIGQUIT, **as_owner) as process:
            yield replace(server, process=process)


@contextmanager
def nats(folder):
    port = free_port()

    def ready():
        with suppress(OSError), socket.create_connection((HOST, port), timeout=1) as connection:
            return connection.recv(4) == b"INFO"

    command = [program("nats-server"), "--addr", HOST, "--port", str(port), "--jetstream", "--store_dir", folder]
    with _running(command, folder, ready) as process:
        yield Nats(f"nats://{HOST}:{port}", process)


@contextmanager
def seaweedfs(folder, home=None):
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.{kind}": free_port() for part in parts for kind in ("port", "port.grpc")}
    address = f"{HOST}:{ports['s3.port']}"
    server = SeaweedFS(f"http://{address}", access_key="inkloop", secret_key=secrets.token_hex(16))
    options = ports | {
        "dir": home or ".",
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
        with _running(command, folder, ready, env=environment, cwd=folder) as process:
            yield replace(server, process=process)
    finally:  # it is killed, since a graceful stop takes half a minute, and no option moves these sockets
        for part in parts:
            Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(missing_ok=True)


@contextmanager
def postgres_home(folder, home):
    """Popen's options for where PostgreSQL runs, and as whom. It refuses root, and others may not reach `folder`."""
    if os.geteuid() != 0:
        folder.mkdir(parents=True, exist_ok=True)
        yield {"cwd": home or folder}
        return
    with TemporaryDirectory(prefix="inkloop-postgres-", dir=home or "/tmp") as own:
        shutil.chown(own, "nobody")
        yield {"cwd": own, "user": "nobody", "extra_groups": []}


@contextmanager
def _running(*arguments, **options):
    process = Process(*arguments, **options)
    process.start()
    try:
        yield process
    finally:
        process.stop()


def _run(command, **popen_options):
    result = subprocess.run(command, capture_output=True, text=True, **popen_options)
    if result.returncode != 0:
        raise RuntimeError(f"{command[0].name} failed:\n{result.stderr}")
