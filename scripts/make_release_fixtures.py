"""Makes the data that every later release must open: `python -m scripts.make_release_fixtures`, once for a release.

A real `inkloop up` does the work, on generated pages, with the local engine and a stand-in for a language model. The
PostgreSQL dump is of that work restored into a real server, so the data folder's blobs are its blobs too.
"""

import io
import json
import lzma
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomli_w
from PIL import Image, ImageDraw

from inkloop.core.errors import NotSignedIn
from inkloop.core.states import Action
from inkloop.rpc.address import Server
from inkloop.rpc.messages import to_json
from inkloop.store.tables import Record
from tests import deployments, providers, scans, servers
from tests.api import Api
from tests.processes import Shell

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "backups" / "releases" / version("inkloop")
MOST_BYTES = 400_000
NAME, PASSWORD = "verifier", "a fixture's password"
LINES = ["Lit the lamp", "Fog at noon", "Oil at ten"]
CHILD = "name: tidy\nsteps: {clean: {uses: clean-up}}"
PARENT = "name: parent\nsteps: {read: {}, verify: {uses: verify}, tidy: {uses: preset, with: {name: tidy}}}"
PASSING = ("url", "image_url", "thumbnail_url", "held_by")  # these change with the time

Question = tuple[str, dict[str, Any]]


def main() -> None:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        (made := scratch / "made").mkdir()
        with Shell(INKLOOP_DATA=scratch / "data") as shell:
            expected = work(shell, scratch)
            (made / "expected.json.xz").write_bytes(lzma.compress(json.dumps(expected, indent=1).encode()))
            check_complete(scratch / "data" / "inkloop.db")
            drop_cancelled_results(scratch / "data")
            with tarfile.open(made / "data.tar.xz", "w:xz") as tar:
                for part in ("inkloop.db", "blobs"):
                    tar.add(scratch / "data" / part, part, filter=without_owner)
            shell.run("backup", made / "backup.tar.zst")
            (made / "postgresql.sql.xz").write_bytes(lzma.compress(dump(shell, made / "backup.tar.zst", scratch)))
        if (size := sum(file.stat().st_size for file in made.iterdir())) > MOST_BYTES:
            raise SystemExit(f"The fixtures take {size:,} bytes, and may take {MOST_BYTES:,}.")
        shutil.copytree(made, FOLDER, dirs_exist_ok=True, copy_function=shutil.copyfile)
    print(f"Wrote {size:,} bytes to {FOLDER}")


def work(shell: Any, scratch: Path) -> dict[str, Any]:
    """Gives what the tests need: ways in, and the API's answers."""
    with providers.provider() as stand_in:
        stand_in.otherwise = lambda _: providers.Says("Wind west\nand rain")
        lab = {"provider": "openai-compatible", "model": "lab-model", "url": f"{stand_in.url}/lab/v1"}
        settings = deployments.settings(engines={"lab": lab | {"usd_per_million_tokens": 3, "max_concurrency": 2}})
        (scratch / "up.toml").write_text(tomli_w.dumps(settings | {"lease_seconds": 30}))
        process = shell.up("--config", scratch / "up.toml")
        admin = Api(Server(process.link.partition("/signin")[0], settings["admin_token"]))
        owner, verifier = people(admin)
        learned, revised, waiting = learn(owner), revise(owner, verifier), wait(owner)
        shell.run("bench", learned.id, "--engine", "lab", "--preset", "plain-text")
        owner.add(1, engine="lab").call("DeleteDocument")
        export = revised.call("CreateExport", format="txt", keep=True)
        revised.export("json")
        revised.settle()

        questions: list[Question] = [
            ("ListMembers", {}),
            ("GetPreset", {"name": "parent"}),
            ("Search", {"query": "lamp"}),
            ("GetBenchmark", {"benchmark_id": owner.call("ListBenchmarks").benchmarks[0].id}),
            ("GetExport", {"document_id": revised.id, "export_id": export.id}),
            ("GetPrompt", {"document_id": revised.id, "page": "1"}),
        ]
        for document in (learned, revised, waiting):
            questions += [(name, {"document_id": document.id}) for name in ("ListPages", "ListWords", "ListCharges")]
            for page in document.pages() if document is not waiting else ():
                of_page = {"document_id": document.id, "page": page.id}
                questions += [(name, of_page) for name in ("GetPage", "ListRevisions", "GetRun")]
        answers = [[name, fields, lasting(to_json(owner.call(name, **fields)))] for name, fields in questions]
        process.terminate()
        process.wait()
    ways_in = {"token": owner.server.token, "name": NAME, "password": PASSWORD}
    return ways_in | {"learned": learned.id, "lines": LINES, "waiting": waiting.id, "answers": answers}


def people(admin: Any) -> tuple[Any, Any]:
    admin.call("CreateWorkspace", name="second")
    admin.call("CreateInvitation", role="viewer")
    code = admin.call("CreateInvitation", role="verifier").code
    session = admin.call("AcceptInvitation", code=code, name=NAME, password=PASSWORD)
    with suppress(NotSignedIn):
        admin.call("SignIn", name="nobody", password="a wrong password")
    return admin.member("owner", "owner"), Api(Server(admin.server.url, session.token))


def learn(api: Any) -> Any:
    """The local engine reads, and learns a hand. The last page stays open."""
    document = api.add({f"{number}.png": printed(line) for number, line in enumerate(LINES)}, title="Learned")
    document.confirm(1, LINES[0])
    document.confirm(2, LINES[1].replace("Fog", "Fogg"))
    document.settle()
    return document


def revise(owner: Any, verifier: Any) -> Any:
    """A paid engine, a preset with a child, and each kind of revision."""
    for preset in (CHILD, PARENT):
        owner.call("ApplyPreset", yaml=preset)
    files = {"scan.pdf": scans.pdf(5), "typed.png": scans.encoded(6, "PNG"), "typed.txt": "Æ ſ 字".encode()}
    document = owner.add(files, title="Revised", engine="lab", preset="parent", catalogue={"shelfmark": "MS 1"})
    theirs = document.seen_by(verifier)
    document.confirm(1, document.text(1))
    document.confirm(2, "Wind wést\nand rain")
    document.call("SkipPage", 3)
    document.call("UndoPage", 3)
    document.call("ConfirmLines", 3, lines=[{"index": 0, "text": "Wind west"}])
    theirs.confirm(4, "Wind east")
    document.call("ReopenPages", person=NAME)
    document.call("UpdateDocument", require_approval=True)
    theirs.confirm(5, "Wind north")
    document.settle()
    return document


def wait(api: Any) -> Any:
    """Its pages are queued."""
    document = api.draft({"scan.pdf": scans.pdf(2)}, title="Waiting")
    document.call("PauseDocument")
    document.call("StartIngest")
    document.settle()
    return document


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def printed(line: str) -> bytes:
    image, encoded = Image.new("RGB", (220, 64), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((16, 12), line, fill="black", font_size=32)
    image.save(encoded, "PNG")
    return encoded.getvalue()


def lasting(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: lasting(inner) for name, inner in value.items() if name not in PASSING}
    return list(map(lasting, value)) if isinstance(value, list) else value


def check_complete(file: Path) -> None:
    with closing(sqlite3.connect(file)) as database:
        empty = [table for table in Record.metadata.tables if not database.execute(f"SELECT 1 FROM {table}").fetchall()]
        actions = {action for (action,) in database.execute("SELECT action FROM revisions")}
    if lacking := [*empty, *set(Action) - actions]:
        raise SystemExit(f"The fixtures lack: {', '.join(lacking)}. Have this script make some.")


def drop_cancelled_results(data: Path) -> None:
    """As the sweep would in a day. The tests take every other file for one that a backup must hold."""
    with closing(sqlite3.connect(data / "inkloop.db")) as database:
        named = {data / "blobs" / key for (key,) in database.execute("SELECT blob_key FROM step_results") if key}
    for file in set(data.glob("blobs/*/*/steps/*")) - named:
        file.unlink()


def dump(shell: Any, archive: Path, scratch: Path) -> bytes:
    with servers.postgres(scratch / "postgres") as postgres, servers.seaweedfs(scratch / "s3") as s3:
        url = postgres.create_database()
        keys = {"INKLOOP_S3__ACCESS_KEY": s3.access_key, "INKLOOP_S3__SECRET_KEY": s3.secret_key}
        shell.run("restore", archive, INKLOOP_DATABASE_URL=url, INKLOOP_S3__URL=s3.url, **keys)
        return subprocess.check_output([servers.program("psql").with_name("pg_dump"), "--no-owner", url])


if __name__ == "__main__":
    main()
