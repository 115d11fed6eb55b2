"""Every release's data, as it wrote it, must open whole. Never make a published release's fixtures again."""

import asyncio
import hashlib
import lzma
import subprocess
from dataclasses import replace

import pytest
from sqlalchemy import update

from inkloop.launch import local
from inkloop.launch.background import in_background
from inkloop.rpc.messages import to_json
from inkloop.store.tables import Task
from tests import servers
from tests.api import Api, Doc
from tests.backups import places

pytestmark = pytest.mark.parametrize("release", places.RELEASES, ids=lambda release: release.name)


@pytest.fixture
def original(release, tmp_path):
    return places.unpack(release, tmp_path / "original")


def within(old, new):
    """`new`, without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: within(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return new


def check_whole(place, release, rows, blobs, restored=False):
    places.migrate(place)
    assert all(rows.values())
    rows = places.as_restored(rows) if restored else rows
    assert within(rows, places.all_rows(place)) == rows
    assert places.all_blobs(place) == blobs

    expected = places.expected(release)
    places.execute(place, update(Task).filter_by(kind="step").values(due_at=0))  # whatever this machine's clock says
    with places.running(place) as (admin, _):
        if restored:
            admin.call("ReinstateTokens", member="owner")
        api = Api(replace(admin.server, token=expected["token"]))
        for name, fields, answer in expected["answers"]:
            assert within(answer, to_json(reply := api.call(name, **fields))) == answer, name
            if name == "GetPage":
                assert hashlib.sha256(api.http("GET", reply.image_url).content).hexdigest() == reply.image_hash
            if name == "GetExport":
                assert "Wind wést" in api.http("GET", reply.url).content.decode()
        checked = api.call("CheckPresets")
        assert (checked.checked > 2, checked.faults) == (True, [])
        assert api.call("SignIn", name=expected["name"], password=expected["password"]).token

        waiting = Doc(api, expected["waiting"])
        waiting.call("ResumeDocument")
        waiting.settle()
        assert waiting.states() == ["transcribed"] * 2


def test_its_data_folder_opens_whole(release, original):
    check_whole(original, release, places.all_rows(original), places.all_blobs(original))


def test_its_postgresql_dump_opens_whole(release, original, cluster):
    async def fill(bucket):
        await bucket.make_bucket()
        await asyncio.gather(*(bucket.put(key, content) for key, content in blobs.items()))

    blobs = places.all_blobs(original)
    psql = [servers.program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", cluster.config.secret("database_url")]
    dump = lzma.decompress((release / "postgresql.sql.xz").read_bytes())
    subprocess.run(psql, input=dump, capture_output=True, check=True)
    asyncio.run(fill(cluster.blobs(read_only=False)))
    check_whole(cluster, release, places.all_rows(original), blobs)


def test_its_backup_is_restored_whole(release, original, target):
    places.restore(target, (release / "backup.tar.zst").read_bytes())
    check_whole(target, release, places.all_rows(original), places.all_blobs(original), restored=True)


def test_the_real_engine_goes_on_with_what_it_had_learned(release, original):
    expected = places.expected(release)
    with in_background(local.running(original.folder, original.config, 0)) as server:
        document = Doc(Api(replace(server, token=expected["token"])), expected["learned"])
        document.call("OpenPage", 3)
        document.settle()
        page = document.call("GetPage", 3)
        assert (page.text, page.failure, page.reading.generation) == (
            expected["lines"][2],
            "",
            document.get().generation,
        )
