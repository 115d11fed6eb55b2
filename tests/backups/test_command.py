import subprocess

import pytest
from sqlalchemy import text

from inkloop.cli.main import inkloop
from inkloop.core.errors import BadInput, WrongState
from tests.backups import places
from tests.processes import COMMAND, Shell

BACKUP = places.RELEASE / "backup.tar.zst"


def run(*words):
    """In this process, which saves the imports."""
    inkloop(list(map(str, words)), standalone_mode=False)


def variables(cluster):
    s3 = cluster.config.s3
    return {
        "INKLOOP_DATABASE_URL": cluster.config.secret("database_url"),
        "INKLOOP_S3__URL": s3.url,
        "INKLOOP_S3__BUCKET": s3.bucket,
        "INKLOOP_S3__ACCESS_KEY": s3.access_key,
        "INKLOOP_S3__SECRET_KEY": s3.secret_key.get_secret_value(),
    }


def test_a_folder_in_use_is_backed_up_privately_and_never_restored_into(laptop, tmp_path, capsys):
    file = tmp_path / "backup.tar.zst"
    with places.running(laptop) as (api, _):
        api.draft({"1.jpg": b"an upload"})
        (upload := laptop.folder / "blobs" / ".unfinished" / "upload").touch()
        run("backup", file, "--data", laptop.folder)
        assert upload.exists()
        with pytest.raises(WrongState, match="already running"):
            run("restore", file, "--data", laptop.folder)
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(WrongState, match="replaces nothing"):
        run("backup", file, "--data", laptop.folder)
    run("restore", file, "--data", tmp_path / "new")
    assert capsys.readouterr().err.count("Documents: 1. Pages: 0.") == 2


def test_a_failed_restore_leaves_no_folder_and_a_dry_run_finds_the_damage(tmp_path):
    (cut := tmp_path / "cut").write_bytes(BACKUP.read_bytes()[:-1])
    for more in ([], ["--dry-run"]):
        with pytest.raises(BadInput, match="cut short or damaged"):
            run("restore", cut, "--data", tmp_path / "new", *more)
    run("restore", BACKUP, "--data", tmp_path / "new", "--dry-run")
    assert list(tmp_path.iterdir()) == [cut]


def test_a_backup_is_piped_into_a_cluster(cluster, tmp_path):
    original = places.unpack(places.RELEASE, tmp_path / "data")
    with Shell(**variables(cluster)) as shell:
        backup = shell.start("backup", "-", "--data", original.folder)
        subprocess.run([*COMMAND, "restore", "-"], stdin=backup.stdout, env=shell.environment, check=True)
        assert backup.wait() == 0
    assert places.all_blobs(cluster) == places.all_blobs(original)


def test_newer_data_is_refused(target, tmp_path, monkeypatch):
    places.migrate(target)
    places.execute(target, text("UPDATE alembic_version SET version_num = '9999'"))
    settings = {"INKLOOP_DATA": str(target.folder)} if target.folder else variables(target)
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    for words in (["backup", tmp_path / "file"], ["restore", BACKUP]):
        with pytest.raises(WrongState, match="newer inkloop"):
            run(*words)
    assert not list(tmp_path.glob("file*"))
    with Shell(**settings, INKLOOP_NATS_URL="unused") as shell:
        refusal = shell.refusal(*(["up"] if target.folder else ["serve", "verify"]), "--port", 0)
    assert refusal == "inkloop: This data was written by a newer inkloop. Upgrade inkloop to open it."
