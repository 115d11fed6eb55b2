"""inkloop in either size, as processes that a run can start, kill and look into."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import tomli_w
from sqlalchemy import create_engine

from inkloop.backup.place import Place
from inkloop.config import Config
from inkloop.rpc.address import Server
from inkloop.store.tables import Record
from tests import deployments, servers
from tests.api import Api
from tests.cluster import Cluster
from tests.faults import records
from tests.faults.proxies import PostgresProxy

TRANSCRIBERS = ("transcribe", "transcribe-2")
WITH_DATABASE = ("verify", "ingest", "export", *TRANSCRIBERS)


class Services(Cluster):
    """Each service is a process, and reaches PostgreSQL through a proxy. `disks` holds the servers' own."""

    def __init__(self, folder, postgres, nats, seaweedfs, disks=None, **settings):
        super().__init__(folder, postgres, nats, seaweedfs, **settings)
        self.disks, self.port, self.place = disks, self.ports["gateway"], Place(Config(**self.settings), None)
        self.to_postgres = PostgresProxy(urlsplit(postgres.url).port)

    def open(self):
        self.start("gateway", *WITH_DATABASE)
        self.sql(records.POSTGRESQL_JOURNAL)

    def close(self):
        self.kill(*list(self.processes))
        self.to_postgres.close()

    def start(self, *names):
        direct = urlsplit(self.settings["database_url"])
        url = direct.geturl().replace(f"{direct.hostname}:{direct.port}", self.to_postgres.address)
        for name in names:
            words = ["serve", name.partition("-")[0], "--port", self.ports.get(name, 0)]
            self.processes[name] = _run(self.folder, name, words, INKLOOP_DATABASE_URL=f"{url}?application_name={name}")
        self.wait_for(*names)

    def rows(self, table):
        return [json.loads("|".join(row)) for row in self.sql(f"SELECT to_jsonb(found) FROM {table} found")]


class Laptop:
    """`inkloop up`, with its data folder on `disk`."""

    def __init__(self, folder, disk, **settings):
        self.folder, self.disk, self.data = folder, disk, disk / "data"
        self.port, self.processes, settings = servers.free_port(), {}, deployments.settings(**settings)
        (folder / "config.toml").write_text(tomli_w.dumps(settings))
        self.api = Api(Server(f"http://{servers.HOST}:{self.port}", settings["admin_token"]))
        self.place = Place(Config(**settings), self.data)

    def open(self):
        self.start("up")
        for statement in records.SQLITE_JOURNAL:
            self.sql(statement)

    def close(self):
        self.kill(*list(self.processes))

    def start(self, name):
        self.processes[name] = process = _run(self.folder, name, ["up", "--data", self.data, "--port", self.port])
        has_started = any(line.startswith(b"Sign in") for line in process.stdout)
        assert has_started, (self.folder / f"{name}.log").read_text()[-3000:]

    kill = Cluster.kill

    def sql(self, statement):
        try:
            with closing(sqlite3.connect(f"file:{self.data}/inkloop.db?mode=rw", uri=True)) as connection, connection:
                return connection.execute(statement).fetchall()
        except sqlite3.OperationalError as error:
            raise AssertionError(error) from None  # as a cluster does while its database is away

    def rows(self, table):
        if table == "journal":
            found = self.sql('SELECT rowid, "table", change, "row" FROM journal')
            return [
                {"number": number, "who": "up", "table": name, "change": change, "row": json.loads(row)}
                for number, name, change, row in found
            ]
        engine = create_engine(f"sqlite:///{self.data}/inkloop.db")
        try:
            with engine.connect() as connection:
                return [row._asdict() for row in connection.execute(Record.metadata.tables[table].select())]
        finally:
            engine.dispose()


def _run(folder, name, words, **variables):
    command = [sys.executable, "-m", "tests.faults.server", *map(str, words), "--config", folder / "config.toml"]
    with (folder / f"{name}.log").open("ab") as log:
        return subprocess.Popen(
            command, cwd=Path(__file__).parents[2], env=os.environ | variables, stdout=subprocess.PIPE, stderr=log
        )
