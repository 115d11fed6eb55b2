import subprocess
import sys
import tempfile

from inkloop.runtime import scratch
from tests.backups import places

WRITER = """
from inkloop.runtime import scratch
with scratch.folder() as folder:
    (folder / "export").touch()
    print(flush=True)
    input()
"""


def test_a_server_removes_what_a_killed_process_left_and_nothing_that_is_in_use(tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with subprocess.Popen([sys.executable, "-c", WRITER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        scratch.remove_abandoned()
        assert len(list(temporary.glob("*/export"))) == 1
        writer.kill()
    with places.running(places.folder(tmp_path / "data")):
        assert list(temporary.iterdir()) == []
