"""Turns the paths that a user names into documents' lists of files."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from inkloop.cli.output import note
from inkloop.core import files
from inkloop.core.errors import BadInput

# How shells sort what a wildcard finds: by code, ignoring case, or ignoring punctuation too.
WILDCARD_ORDERS: tuple[Callable[[str], str], ...] = (
    str,
    str.casefold,
    lambda name: "".join(filter(str.isalnum, name.casefold())),
)


@dataclass(frozen=True)
class Upload:
    title: str
    files: dict[str, Path]  # by name, in order


def gather(paths: Sequence[Path], *, each: bool) -> list[Upload]:
    paths = list(dict.fromkeys(Path(os.path.abspath(path)) for path in _ordered(paths)))  # noqa: PTH100 (keeps links)
    if each:
        return [upload for path in paths for upload in _each(path)]
    return [_upload(paths, [file for path in paths for file in _files(path)])]


def _ordered(paths: Sequence[Path]) -> Sequence[Path]:
    """As typed, unless they look like a wildcard's, which puts 10 before 2."""
    names = [path.as_posix() for path in paths]
    if any(names == sorted(names, key=order) for order in WILDCARD_ORDERS):
        return _natural(paths)
    return paths


def _natural(paths: Sequence[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: files.natural_key(path.as_posix()))


def _each(path: Path) -> Iterator[Upload]:
    """One for each PDF and each subfolder, and one for the folder's own images."""
    groups: dict[Path, list[Path]] = {}
    for file in _files(path):
        top = path.joinpath(*file.relative_to(path).parts[:1])
        groups.setdefault(top if top.is_dir() or _kind(file) == "pdf" else path, []).append(file)
    return (_upload([top], group) for top, group in groups.items())


def _upload(named: Sequence[Path], found: Sequence[Path]) -> Upload:
    try:
        root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in named]))
        by_name = {_printable(file.relative_to(root).as_posix()): file for file in found}
    except ValueError:  # they are on different drives
        root, by_name = named[0].parent, {_printable(file.as_posix()): file for file in found}
    if len(by_name) < len(set(found)):
        raise BadInput("Two files have names that differ only in bytes that are not UTF-8. Rename one.")
    files.check_page_count(len(by_name))
    for name, file in by_name.items():
        files.check_size(name, file.stat().st_size)
    title = named[0].stem if len(named) == 1 and named[0].is_file() else root.name
    return Upload(_printable(title) or "Untitled", by_name)


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        inside = _natural(list(_walk(path, set())))
        # A damaged scan keeps its place, and shows as a failed page.
        found = [file for file in inside if file.suffix.lower() in files.ENDINGS or _kind(file)]
        if not found:
            raise BadInput(f"{path} holds no PDF, JPEG or PNG file. Name a folder of scans.")
        for file in sorted(set(inside) - set(found)):
            note(f"Left out {file}: it is not a PDF, JPEG or PNG file.")
        return found
    if not path.is_file():
        raise BadInput(f"There is no file or folder {path}. Check the path.")
    try:
        files.kind_of(_head(path))
    except BadInput as error:
        raise BadInput(f"{path.name}: {error}") from None
    return [path]


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    """Follows links, but not round a circle."""
    if folder.resolve() not in above:
        for entry in folder.iterdir():
            if not files.is_clutter(entry.name):
                yield from _walk(entry, above | {folder.resolve()}) if entry.is_dir() else [entry]


def _kind(file: Path) -> str | None:
    try:
        return files.kind_of(_head(file)) if file.is_file() else None
    except BadInput:
        return None


def _head(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(files.HEAD_BYTES)


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
