"""Each service in a process of its own, on the real servers, with the instant engine."""

import os
import secrets
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import tomli_w

from inkloop.rpc.address import Server
from tests import deployments, servers
from tests.api import Api

SERVICES = ("gateway", "ingest", "verify", "export", "transcribe")


class Cluster:
    def __init__(self, folder, postgres, nats, seaweedfs, **settings):
        self.folder, self.postgres, self.nats, self.seaweedfs = folder, postgres, nats, seaweedfs
        self.ports, self.processes = {name: servers.free_port() for name in SERVICES}, {}
        self.settings = {"admin_token": secrets.token_hex(), "service_token": secrets.token_hex(), "start_seconds": 120}
        self.settings["train_after_pages"] = 0  # the instant engine has nothing to train
        self.settings |= deployments.cluster_settings(postgres, nats, seaweedfs) | settings
        self.settings["addresses"] = {name: f"{servers.HOST}:{self.ports[name]}" for name in SERVICES[1:]}
        (folder / "config.toml").write_text(tomli_w.dumps(self.settings))
        self.api = Api(Server(f"http://{servers.HOST}:{self.ports['gateway']}", self.settings["admin_token"]))

    def start(self, *names, wait=True, **variables):
        """`transcribe-2` is a second transcriber."""
        for name in names:
            service = name.partition("-")[0]
            command = [
                sys.executable,
                "-m",
                "tests.instant" if service == "transcribe" else "inkloop",
                "serve",
                service,
            ]
            command += ["--port", str(self.ports.get(name, 0)), "--config", self.folder / "config.toml"]
            with (self.folder / f"{name}.log").open("ab") as log:
                self.processes[name] = subprocess.Popen(
                    command,
                    cwd=Path(__file__).parents[1],
                    env=os.environ | variables,
                    stdout=subprocess.PIPE,
                    stderr=log,
                )
        if wait:
            self.wait_for(*names)

    def wait_for(self, *names):
        for name in names:
            assert b"listening" in self.processes[name].stdout.readline(), (self.folder / f"{name}.log").read_text()

    def kill(self, *names):
        for name in names:
            with self.processes.pop(name) as process:
                process.kill()

    def sql(self, statement):
        """The rows, each a list of texts."""
        command = [
            servers.program("psql"),
            "--no-psqlrc",
            "-qAt",
            "-v",
            "ON_ERROR_STOP=1",
            self.settings["database_url"],
        ]
        result = subprocess.run(command, input=statement, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return [line.split("|") for line in result.stdout.splitlines()]


@contextmanager
def on(folder, postgres, nats, seaweedfs, **settings):
    cluster = Cluster(folder, postgres, nats, seaweedfs, **settings)
    try:
        cluster.start(*SERVICES)
        yield cluster
    finally:
        cluster.kill(*list(cluster.processes))


@contextmanager
def with_own_servers(folder, **settings):
    with ExitStack() as stack:
        started = [
            stack.enter_context(it(folder / it.__name__)) for it in (servers.postgres, servers.nats, servers.seaweedfs)
        ]
        yield stack.enter_context(on(folder, *started, **settings))
