"""`inkloop backup` and `inkloop restore`. They work on the store itself, so they need no running server."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, cast

import click

from inkloop.cli import arguments
from inkloop.cli.output import note, progress_bar
from inkloop.core.data_folder import DATABASE
from inkloop.core.errors import BadInput, InkloopError, WrongState

archive = click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
data = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="A data folder. Default: the `database_url` if one is configured, or else the folder of `inkloop up`.",
)


@click.command()
@archive
@data
@arguments.config
def backup(file: Path, data: Path | None, config_file: Path | None) -> None:
    """Write all workspaces to a new FILE, or with - to standard output. It is safe while inkloop runs."""
    import asyncio

    from inkloop import config
    from inkloop.backup.place import Place
    from inkloop.backup.saving import save

    place = Place.chosen(data, config.load(config_file))
    with _writing(file) as stream, progress_bar() as report:
        saved = asyncio.run(save(place, stream, lambda done, total: report("Backing up", done, total)))
    for document_id, count in saved.lost.items():
        note(f"Warning: document {document_id} has {count:,} missing or damaged files. The backup has the rest.")
    _name_pages(saved.lost_images, "have a missing or damaged image")
    if saved.lost:
        note("`inkloop doctor --all` makes images again from their scans, and so does a restore.")
    note(f"Backed up {place}. Documents: {saved.documents:,}. Pages: {saved.pages:,}.")


@click.command()
@archive
@data
@arguments.config
@click.option("--dry-run", is_flag=True, help="Only check that the backup is whole.")
def restore(file: Path, data: Path | None, config_file: Path | None, dry_run: bool) -> None:
    """Restore FILE, or with - standard input, into a new data folder or a newly installed cluster."""
    import asyncio

    from inkloop import config
    from inkloop.backup import restoring
    from inkloop.backup.place import Place

    with click.open_file(file, "rb") as stream:
        if stream.isatty():
            raise BadInput("Standard input is a terminal. Pipe a backup in, and give kubectl exec -i without -t.")
        reader = restoring.opened(cast(BinaryIO, stream))
        if dry_run:
            if lost_images := restoring.check(reader):
                _name_pages(lost_images, "have a missing or damaged image")
                raise InkloopError("The backup is not whole. A restore makes those images again if their scans allow.")
            return note("The backup is whole, and this inkloop can restore it.")
        place = Place.chosen(data, config.load(config_file))
        with _taken(place.folder) if place.folder else nullcontext():
            restored = asyncio.run(restoring.restore(place, reader))
    _name_pages(restored.lost_images, "keep their text, but their image could not be made again")
    note(f"Restored into {place}. Documents: {restored.documents:,}. Pages: {restored.pages:,}.")


def _name_pages(numbers: dict[str, list[int]], predicate: str) -> None:
    for document_id, pages in numbers.items():
        names = ", ".join(str(number) if number > 0 else "one in the trash" for number in pages)
        note(f"Warning: these pages of document {document_id} {predicate}: {names}.")


@contextmanager
def _writing(file: Path) -> Iterator[BinaryIO]:
    """A file gets its name only when it is whole, and only its owner can read it."""
    from tempfile import mkstemp

    if str(file) == "-":
        if sys.stdout.isatty():
            raise BadInput("Standard output is a terminal. Send it to a file, and give kubectl exec no -t.")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if file.exists():
        raise WrongState(f"{file} exists, and a backup replaces nothing. Choose another name.")
    arguments.check_writable(file)
    descriptor, unfinished = mkstemp(prefix=f"{file.name}.", suffix=".unfinished", dir=file.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(descriptor)
        Path(unfinished).replace(file)
    finally:
        Path(unfinished).unlink(missing_ok=True)


@contextmanager
def _taken(folder: Path) -> Iterator[None]:
    """Keeps `inkloop up` out. After a failure, what was made in the folder is removed."""
    from inkloop.launch.local import lock_folder

    before = set(folder.iterdir()) if folder.is_dir() else None
    lock = lock_folder(folder)
    try:
        yield
    except BaseException:
        for made in set(folder.iterdir()) - (before or set()) - {Path(lock.lock_file)}:
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        raise
    finally:
        lock.release()
        if before is None and not (folder / DATABASE).exists():
            Path(lock.lock_file).unlink(missing_ok=True)
            folder.rmdir()


COMMANDS = [backup, restore]
