"""Turns the paths that a user names into documents' lists of files."""

import os
import re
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
    files: dict[str, Path | str]  # by name, in order: a file, or an address for the server to fetch


def gather(inputs: Sequence[Path | str], *, each: bool, lone_transcriptions: bool = False) -> list[Upload]:
    """Addresses come after the files. `lone_transcriptions` keeps those that have no scan beside them."""
    addresses = [str(given) for given in inputs if re.match(r"https?://", str(given), re.IGNORECASE)]
    named = _ordered([Path(given) for given in inputs if given not in addresses])
    paths = list(dict.fromkeys(Path(os.path.abspath(path)) for path in named))  # noqa: PTH100 (keeps links)
    if each:
        uploads = [upload for path in paths for upload in _each(path)]
    else:
        uploads = [_upload(paths, lone_transcriptions)] if paths else []
    uploads += [Upload(files.name_in(address), {files.name_in(address): address}) for address in addresses]
    if each:
        return uploads
    together: dict[str, Path | str] = {}
    for number, upload in enumerate(uploads, 1):
        together |= {f"{number}/{name}" if name in together else name: file for name, file in upload.files.items()}
    return [Upload(uploads[0].title, together)]


def _ordered(paths: Sequence[Path]) -> Sequence[Path]:
    """As typed, unless they look like a wildcard's, which puts 10 before 2."""
    names = [path.as_posix() for path in paths]
    if any(names == sorted(names, key=order) for order in WILDCARD_ORDERS):
        return _natural(paths)
    return paths


def _natural(paths: Sequence[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: files.natural_key(path.as_posix()))


def _each(path: Path) -> list[Upload]:
    whole = _upload([path])
    if not path.is_dir():
        return [whole]
    return [
        Upload(
            top.rstrip("/") if top.endswith("/") else Path(top).stem or whole.title,
            {name.removeprefix(top) if top.endswith("/") else name: whole.files[name] for name in names},
        )
        for top, names in files.each(whole.files).items()
    ]


def _upload(named: Sequence[Path], lone_transcriptions: bool = False) -> Upload:
    found = [file for path in named for file in files_in(path)]
    try:
        root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in named]))
        by_name = {_printable(file.relative_to(root).as_posix()): file for file in found}
    except ValueError:  # they are on different drives
        root, by_name = named[0].parent, {_printable(file.as_posix()): file for file in found}
    if len(by_name) < len(set(found)):
        raise BadInput("Two files have names that differ only in bytes that are not UTF-8. Rename one.")
    title = named[0].stem if len(named) == 1 and named[0].is_file() else root.name
    return Upload(_printable(title) or "Untitled", dict(_usable(by_name, set(named), lone_transcriptions)))


def _usable(by_name: dict[str, Path], named: set[Path], lone_transcriptions: bool) -> dict[str, Path]:
    """What cannot be used is refused if the user named it, and left out if it only lies in a folder."""
    transcriptions, left_out = files.transcribed_scans(by_name), {}
    for name, file in by_name.items():
        is_damaged_scan = files.ending(name) in files.ENDINGS and file not in named  # it keeps its place, as failed
        is_kept_text = name in transcriptions or (lone_transcriptions and files.ending(name) in files.TEXT_ENDINGS)
        if is_kept_text or is_damaged_scan:
            continue
        kind = files.kind_of(head := _head(file))
        if kind is None and file in named:
            raise BadInput(f"{file.name}: {files.why_no_scan(name, head)}")
        if kind is None or (kind == "iiif" and file not in named):
            left_out[name] = files.why_no_scan(name, head) if kind is None else "name it, if it is a IIIF manifest."
    if len(left_out) == len(by_name):
        raise BadInput(f"{next(iter(named))} holds no PDF, image or ZIP file. Name a folder of scans.")
    for name, reason in left_out.items():
        note(f"Left out {by_name[name]}: {reason}")
    return {name: file for name, file in by_name.items() if name not in left_out}


def files_in(path: Path) -> list[Path]:
    if path.is_dir():
        return _natural(list(_walk(path, set())))
    if not path.is_file():
        raise BadInput(f"There is no file or folder {path}. Check the path.")
    return [] if files.is_clutter(path.name) and not files.kind_of(_head(path)) else [path]


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    """Follows links, but not round a circle."""
    if folder.resolve() not in above:
        for entry in folder.iterdir():
            if not files.is_clutter(entry.name):
                yield from _walk(entry, above | {folder.resolve()}) if entry.is_dir() else [entry]


def _head(file: Path) -> bytes:
    if not file.is_file():  # a pipe would never answer
        return b""
    with file.open("rb") as opened:
        return opened.read(files.HEAD_BYTES)


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="replace")
