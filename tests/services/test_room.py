"""Deleting makes room, even on a disk that has none."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from inkloop.config import Config
from inkloop.core.errors import Unavailable
from inkloop.launch.background import in_background
from tests import deployments
from tests.api import Api, Doc
from tests.faults import disks

OWN_MOUNTS = ["unshare", "--mount", "--map-root-user"]
WORDS = " ".join(f"word{number}" for number in range(5000))


@contextmanager
def running(folder):
    with in_background(deployments.one_process(folder, Config(**deployments.settings()))) as deployment:
        yield Api(deployment.server)


def long_document(api):
    document = api.add(3)
    for number in (1, 2, 3):
        document.confirm(number, WORDS)
    document.settle()
    return document


@pytest.mark.parametrize("was_shrinkable", [True, False])
def test_the_database_shrinks(tmp_path, was_shrinkable):
    with running(tmp_path) as api:
        document_id = long_document(api).id
    if not was_shrinkable:
        with closing(sqlite3.connect(tmp_path / "inkloop.db")) as records:
            records.executescript("PRAGMA auto_vacuum=NONE; VACUUM")
    before = (tmp_path / "inkloop.db").stat().st_size
    with running(tmp_path) as api:
        Doc(api, document_id).call("DeleteDocument", forever=True)
        assert (tmp_path / "inkloop.db").stat().st_size < before / 4


def start_and_delete_on_a_full_disk(folder):
    with disks.small(Path(folder) / "disk") as disk:
        with running(disk / "data") as api:
            doomed, kept = long_document(api).id, api.add(1).id
        with disks.full(disk):
            assert shutil.disk_usage(disk).free == 0
            with running(disk / "data") as api:
                (disk / "more").mkdir()
                with disks.full(disk / "more"):
                    with pytest.raises(Unavailable):
                        Doc(api, kept).confirm(1, WORDS)
                    Doc(api, doomed).call("DeleteDocument")
                    assert api.call("EmptyTrash").documents == 1
                    assert Doc(api, kept).confirm(1, "There is room again").verified


def test_on_a_full_disk_it_starts_and_deletes(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "true"]).returncode:
        pytest.skip("a small disk needs a mount namespace")
    program = f"from {__name__} import *; start_and_delete_on_a_full_disk(sys.argv[1])"
    subprocess.run([*OWN_MOUNTS, sys.executable, "-c", program, tmp_path], cwd=Path(__file__).parents[2], check=True)
