import asyncio
import json
import time
from collections import namedtuple
from unittest.mock import AsyncMock

import pytest
import tomli_w
from sqlalchemy import text

from inkloop.backup.place import Place
from inkloop.config import Config
from inkloop.doctor import cluster, engines, files, folder
from inkloop.doctor.examination import Examination
from inkloop.doctor.findings import finding
from tests import deployments, ocr_services, providers, servers
from tests.backups import places


@pytest.fixture
def examine(tmp_path, monkeypatch):
    """In this process, and without the local engine's slow trial. Gives what is not ok."""

    def examine(settings, data=None, all_files=False):
        (file := tmp_path / "inkloop.toml").write_text(tomli_w.dumps(settings))
        examine.all = asyncio.run(Examination(data, file, lambda _: None, all_files).run())
        return {it.check: f"{it.status}: {it.detail}" for it in examine.all if it.status != "ok"}

    monkeypatch.setenv("INKLOOP_DATA", str(tmp_path / "data"))
    monkeypatch.delenv("INKLOOP_SERVER", raising=False)
    monkeypatch.setattr(engines, "local", AsyncMock(return_value=""))
    monkeypatch.setattr(folder, "LITTLE_FREE_BYTES", 0)
    return examine


@pytest.fixture
def laptop(tmp_path):
    place = places.unpack(places.RELEASE, tmp_path / "data")
    places.migrate(place)
    return place


def test_each_fault_of_a_folder_is_named_and_nothing_changes(shell, laptop, tmp_path):
    places.execute(laptop, text("UPDATE preset_versions SET canonical = '{}' WHERE name = 'tidy'"))
    places.execute(laptop, text("UPDATE documents SET stop = NULL, served_at = 0"))
    places.execute(laptop, text("UPDATE tasks SET due_at = 0"))
    next(laptop.folder.glob("blobs/*/*/images/*")).unlink()
    for path in (laptop.folder, laptop.folder / "inkloop.db"):
        path.chmod(0o755)
    (tmp_path / "bad.toml").write_text("slots = 0")
    before = places.all_rows(laptop), sorted(laptop.folder.rglob("*"))

    result = shell.attempt("doctor", "--json", "--config", tmp_path / "bad.toml")
    found = {it["check"]: it for it in json.loads(result.stdout)}
    remedies = {
        "configuration": "slots",
        "permissions": "chmod 700",
        "presets": "default/tidy version 1",
        "waiting work": "2 steps",
        "stored files": "missing",
    }
    assert (result.returncode, result.stderr) == (1, f"inkloop: Mend these: {', '.join(remedies)}.\n")
    assert all(words in found[check]["detail"] for check, words in remedies.items())
    assert (found["server"]["status"], found["local engine"]["status"]) == ("warning", "ok")
    assert (places.all_rows(laptop), sorted(laptop.folder.rglob("*"))) == before


def test_a_folder_that_is_new_running_newer_damaged_or_full(examine, tmp_path, monkeypatch):
    assert list(examine({})) == ["server"]
    assert not (tmp_path / "data").exists()

    with places.running(laptop := places.folder(tmp_path / "data")) as (api, _):
        api.add(1)
        assert examine({}) == {}
        monkeypatch.setenv("INKLOOP_TOKEN", "wrong")
        assert examine({})["server"].startswith("fault: The token is missing, wrong or revoked.")

    places.execute(laptop, text("UPDATE alembic_version SET version_num = '9999'"))
    assert "newer inkloop" in examine({})["database"]
    (laptop.folder / "inkloop.db").write_bytes(b"rubbish" * 1000)
    monkeypatch.setattr(folder, "LITTLE_FREE_BYTES", 10**9)
    monkeypatch.setattr(folder.shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(10**6))
    found = examine({})
    assert "damaged" in found["integrity"]
    assert found["free space"].startswith("fault")


def test_damaged_images_are_named_and_with_all_made_again(examine, laptop, monkeypatch):
    whole = places.all_blobs(laptop)
    first, *_, last = sorted(
        (page for page in places.all_rows(laptop)["pages"] if page["image_hash"]), key=lambda page: page["number"]
    )
    for page, part in ((first, "images"), (last, "thumbnails")):
        (file,) = laptop.folder.glob(f"blobs/*/{page['document_id']}/{part}/{page['image_hash']}.jpg")
        file.write_bytes(bytes(file.stat().st_size))
    assert examine({})["stored files"].startswith("fault: 2 of")

    monkeypatch.setattr(files, "SAMPLE_PAGES", 2)
    found = examine({}, all_files=True)["stored files"]
    assert found.startswith("fault: Missing or damaged, and now made again")
    assert f"the image of page 1 of {first['document_id']}" in found
    assert f"the thumbnail of page {last['number']} of {last['document_id']}" in found
    assert "stored files" not in examine({}, all_files=True)
    assert [
        key for key, content in places.all_blobs(laptop).items() if content != whole[key] and "/images/" in key
    ] == []


def test_engines_keys_and_tokens_that_are_the_same(examine):
    with ocr_services.service() as stand_in:
        right = {"provider": "mistral", "url": stand_in.url}
        given = {"right": right | {"api_key": providers.KEY}, "wrong": right | {"api_key": "other"}}
        found = examine({"engines": given, "admin_token": "x" * 16, "service_token": "x" * 16})
    assert found["other engines"].startswith("fault: wrong: ")
    assert "tokens are the same" in found["configuration"]


def test_a_sound_cluster_passes_and_each_broken_part_is_named(examine, large, monkeypatch, postgres, nats, seaweedfs):
    settings = deployments.settings(**deployments.cluster_settings(postgres, nats, seaweedfs))
    settings["addresses"] = large.config.addresses.model_dump()
    assert list(examine(settings)) == ["database", "S3"]  # no service has made the tables and the bucket

    places.restore(place := Place(Config(**settings), None), (places.RELEASE / "backup.tar.zst").read_bytes())
    before = places.all_blobs(place)
    assert examine(settings) == {}
    assert {"clock", "NATS", "signed URLs", "CORS", "stored files", "export"} < {it.check for it in examine.all}
    assert places.all_blobs(place) == before

    nowhere = f"127.0.0.1:{servers.free_port()}"
    settings["s3"]["public_url"], settings["addresses"]["verify"] = f"http://{nowhere}", nowhere
    settings["nats_url"] = f"nats://user:a-secret@{nowhere}"
    assert list(examine(settings)) == ["NATS", "signed URLs", "CORS", "verify"]

    monkeypatch.setenv("INKLOOP_SERVER", large.server.url)
    monkeypatch.setenv("INKLOOP_TOKEN", large.server.token)
    settings["database_url"], settings["s3"]["secret_key"] = f"postgresql://user:a-secret@{nowhere}/db", "a-secret"
    found = examine(settings)
    assert list(found) == ["database", "NATS", "S3"]
    assert "a-secret" not in str(found)


def test_a_clock_that_is_off(postgres, monkeypatch):
    place = Place(Config(database_url=postgres.create_database()), None)
    monkeypatch.setattr(cluster, "time", namedtuple("Clock", "time")(lambda: time.time() + 3600))
    found = places.with_database(place, lambda database: finding("clock", cluster.clock(database, 30)))
    assert (found.status, "NTP" in found.detail) == ("fault", True)


def test_a_store_that_does_not_let_browsers_upload(monkeypatch):
    monkeypatch.setenv("INKLOOP_SERVER", "https://inkloop.example.org")
    with providers.provider() as knows_no_cors:
        settings = Config(
            s3={"url": knows_no_cors.url, "public_url": knows_no_cors.url, "access_key": "a", "secret_key": "b"}
        ).s3
        found = asyncio.run(finding("CORS", cluster.cors(settings)))
    assert (found.status, "from https://inkloop.example.org" in found.detail) == ("fault", True)
