"""Which checks a set-up gets, in order. One is left out only when another has shown that it cannot be made."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from inkloop import config as configuration
from inkloop.backup.place import Place
from inkloop.config import Config, missing
from inkloop.core.data_folder import DATABASE
from inkloop.core.errors import Unavailable
from inkloop.doctor import cluster, engines, files, folder, records, server
from inkloop.doctor.findings import CHECK_SECONDS, Doubt, Fault, Finding, finding
from inkloop.presets import declared
from inkloop.rpc.api_client import Client
from inkloop.store.database import Database


@dataclass
class Examination:
    data: Path | None
    config_file: Path | None
    on_finding: Callable[[Finding], None]
    all_files: bool = False
    findings: list[Finding] = field(default_factory=list)
    config: Config = field(default_factory=Config.model_construct)  # until the real one is loaded
    client: Client | None = None

    async def run(self) -> list[Finding]:
        await self.check("configuration", self._configuration())
        place = Place.chosen(self.data, self.config)
        is_elsewhere = bool(os.environ.get("INKLOOP_SERVER"))
        if place.folder is None:
            await self._cluster(place)
        elif self.data or not is_elsewhere or place.folder.exists():
            await self._folder(place, place.folder)

        if (place.folder or is_elsewhere) and await self.check("server", self._server(place, is_elsewhere)):
            assert self.client
            for name in server.SERVICES:
                await self.check(name, server.service(self.client, name))
        elif place.folder is None:
            for name in server.SERVICES:
                await self.check(name, cluster.service(name, getattr(self.config.addresses, name)))
        await self.check("local engine", engines.local())
        await self.check("other engines", engines.keys(self.config, self.client))
        return self.findings

    async def check(self, name: str, check: Awaitable[str], seconds: float | None = CHECK_SECONDS) -> bool:
        self.findings.append(found := await finding(name, check, seconds))
        self.on_finding(found)
        return found.status == "ok"

    async def _configuration(self) -> str:
        self.config = config = configuration.load(self.config_file)
        declared.load(config)
        tokens = [token for token in (config.admin_token, config.service_token, config.operator_token) if token]
        if len(set(tokens)) < len(tokens):
            raise Fault("Two of the tokens are the same, so one holder gets the other's role. Make them differ.")
        if config.database_url and not self.data:
            config.secret("service_token")
            if config.s3 is None:
                raise missing("s3.url")
        return f"{self.config_file or 'The environment'} can be used."

    async def _folder(self, place: Place, path: Path) -> None:
        await self.check("data folder", folder.writable(path))
        await self.check("free space", folder.free_space(path))
        if os.path.exists(path / DATABASE):  # noqa: PTH110, since Path raises where it may not look
            await self.check("permissions", folder.private(path))
            await self.check("integrity", folder.integrity(place, path))
            if await self.check("database", _with_database(place, records.schema_version)):
                await self._records(place, "Start `inkloop up`.", with_files=True)

    async def _cluster(self, place: Place) -> None:
        config = self.config
        is_current = await self.check("database", _with_database(place, records.schema_version))
        if self.findings[-1].status != "fault":
            await self.check(
                "clock", _with_database(place, lambda session: cluster.clock(session, config.lease_seconds))
            )
        await self.check("NATS", cluster.nats(config))
        has_files = False
        if config.s3 and (has_files := await self.check("S3", cluster.bucket(config.s3))):
            await self.check("signed URLs", cluster.signed_urls(config.s3))
            await self.check("CORS", cluster.cors(config.s3))
        if is_current:
            await self._records(place, "Start one, or look at the operator's log.", with_files=has_files)

    async def _records(self, place: Place, remedy: str, *, with_files: bool) -> None:
        await self.check("presets", _with_database(place, records.preset_hashes))
        await self.check("waiting work", _with_database(place, lambda session: records.waiting_work(session, remedy)))
        if with_files:
            await self.check("stored files", self._files(place), None if self.all_files else CHECK_SECONDS)

    async def _files(self, place: Place) -> str:
        check = files.check_and_remake_all if self.all_files else files.sample
        async with place.database() as database:
            return await check(database, place.blobs(read_only=not self.all_files))

    async def _server(self, place: Place, is_elsewhere: bool) -> str:
        try:
            client = Client()
            detail = await server.token(client)
        except Unavailable:
            if is_elsewhere:
                raise
            raise Doubt(f"No inkloop is running on {place}. `inkloop up` starts it.") from None
        self.client = client
        return detail


async def _with_database(place: Place, check: Callable[[Database], Awaitable[str]]) -> str:
    async with place.database() as database:
        return await check(database)
