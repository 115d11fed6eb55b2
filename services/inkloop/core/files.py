"""Which files hold pages, and in what order they come."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from natsort import natsort_keygen, ns

from inkloop.core import limits
from inkloop.core.errors import BadInput, TooLarge

HEAD_BYTES = 1024  # viewers look this far for a PDF's header
SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "webp": rb"RIFF....WEBP",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "jpeg2000": rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51",
    "heic": rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    "zip": rb"PK\x03\x04.{26}(?!\[Content_Types\]|mimetype|_rels/|docProps/|word/|xl/|ppt/)",  # not an office file
    "iiif": rb"(\xef\xbb\xbf)?\s*\{",
    "pdf": rb".*%PDF-",
}
CONTAINERS = ("zip", "iiif")
VOLUME_ENDINGS = {".pdf", ".zip"}
ENDINGS = VOLUME_ENDINGS | {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".jp2", ".j2k", ".jpx", ".heic", ".heif"}
SCAN_ENDINGS = ENDINGS - {".zip"}
TEXT_ENDINGS = {".txt", ".tsv", ".xml"}
NEAR_FOLDERS = 4  # how far up a transcription's path may differ from its scan's
NOT_A_SCAN = "this is not a PDF, JPEG, PNG, WebP, TIFF, JPEG 2000, HEIC or ZIP file, nor a IIIF manifest."
NO_SCAN_BESIDE = "no single scan has the same name, so it is not imported as a transcription."

_natural: Callable[[str], Any] = natsort_keygen(alg=ns.IGNORECASE)


def kind_of(head: bytes) -> str | None:
    """Content decides the type, not the ending."""
    return next((kind for kind, signature in SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)


def why_no_scan(name: str, head: bytes) -> str:
    if not head:
        return "the file is empty. Copy or scan it again."
    return NO_SCAN_BESIDE if ending(name) in TEXT_ENDINGS else NOT_A_SCAN


def ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def name_in(url: str) -> str:
    """Of the file at an address."""
    path = unquote(re.split(r"[?#]", url)[0].partition("://")[2].partition("/")[2])
    return PurePosixPath(path.replace("\0", "")).name[-limits.NAME_CHARACTERS :].strip() or "download"


def check_size(name: str, size: int) -> None:
    if size < 0:
        raise BadInput(f"{name}: a file's size cannot be negative.")
    if size > limits.FILE_BYTES:
        raise TooLarge(f"{name}: a file has at most {limits.FILE_BYTES // 1024**3} GB. Split it into several.")


def check_page_count(pages: int) -> None:
    if pages > limits.DOCUMENT_PAGES:
        raise TooLarge(f"A document has at most {limits.DOCUMENT_PAGES:,} pages, not {pages:,}. Split it into several.")


def check_file_count(count: int) -> None:
    if count > limits.FILES:
        raise TooLarge(f"At most {limits.FILES:,} files go in at once, not {count:,}. Split them into several.")


def check_transcription(pages: int, of_scan: int) -> None:
    if pages != of_scan:
        raise BadInput(f"it has {pages} pages and its scan has {of_scan}. Divide the pages with form feeds.")


def needs_password(reason: str) -> bool:
    """Whether that is why a file gave no page."""
    return "password" in reason


def least_pages(names: Iterable[str]) -> int:
    """What files count for until they are opened."""
    return sum(ending(name) not in TEXT_ENDINGS for name in names)


def natural_key(name: str) -> tuple[Any, ...]:
    """2 before 10, 1r before 1v, and 1.jpg before 1a.jpg, folder by folder."""
    path = PurePosixPath(name)
    return [_natural(part) for part in (*path.parts[:-1], path.stem)], name


def is_clutter(name: str) -> bool:
    """What operating systems leave in folders."""
    return any(
        (part.startswith(".") and part != "..") or part.lower() in {"thumbs.db", "desktop.ini", "__macosx"}
        for part in PurePosixPath(name).parts
    )


def transcribed_scans(names: Collection[str]) -> dict[str, str]:
    """For each transcription, the one scan that has its name.

    That is in the same folder or, if the folder has no scans, in one that differs by one name: `page/1.xml` goes with
    `1.jpg` or `images/1.jpg`.
    """
    scans = [name for name in names if ending(name) in SCAN_ENDINGS]
    exactly, nearly = defaultdict(list), defaultdict(list)
    for scan in scans:
        exactly[_folder(scan), stem(scan)].append(scan)
        for folder in _shorter(_folder(scan)):
            nearly[folder, stem(scan)].append(scan)

    with_scans, pairs = set(map(_folder, scans)), {}
    for text in (name for name in names if ending(name) in TEXT_ENDINGS):
        own = _folder(text)
        places = [own] if own in with_scans else [own, *_shorter(own)]
        found = [scan for folder in places for scan in exactly.get((folder, stem(text)), [])[:2]]
        if not found and own not in with_scans:
            found = [scan for folder in places for scan in nearly.get((folder, stem(text)), [])[:2]]
        if len(set(found)) == 1:
            pairs[text] = found[0]
    return pairs


def _folder(name: str) -> tuple[str, ...]:
    return PurePosixPath(name).parts[:-1]


def _shorter(folder: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [folder[:at] + folder[at + 1 :] for at in range(len(folder))[-NEAR_FOLDERS:]]


def stem(name: str) -> str:
    """`1.jpg.txt`, `1.gt.txt` and `1.alto.xml` all belong to `1.jpg`."""
    own = PurePosixPath(name).stem.casefold()
    return PurePosixPath(own).stem if ending(own) in ENDINGS | {".gt", ".alto", ".page"} else own


def each(names: Iterable[str]) -> dict[str, list[str]]:
    """Divides a folder's files among documents: each subfolder (`name/`), each PDF or ZIP, and the rest (``)."""
    names = list(names)
    groups: dict[str, list[str]] = {}
    scans = transcribed_scans(names)
    for name in names:
        top, slash, _ = scans.get(name, name).partition("/")
        groups.setdefault(top + slash if slash or ending(top) in VOLUME_ENDINGS else "", []).append(name)
    return groups
