"""Which files hold pages, and in what order they come."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from natsort import natsort_keygen, ns

from inkloop.core import limits
from inkloop.core.errors import BadInput, TooLarge

HEAD_BYTES = 1024  # viewers look this far for a PDF's header
ENDINGS = {".pdf", ".jpg", ".jpeg", ".png"}

_natural: Callable[[str], Any] = natsort_keygen(alg=ns.IGNORECASE)


def kind_of(head: bytes) -> str:
    """Content decides the type, not the ending."""
    if not head:
        raise BadInput("the file is empty. Copy or scan it again.")
    if head.startswith(b"\xff\xd8\xff"):
        return "jpeg"
    if head.startswith(b"\x89PNG\r\n\x1a\n"):
        return "png"
    if b"%PDF-" in head:
        return "pdf"
    raise BadInput("this is not a PDF, JPEG or PNG file. Save it as one of those.")


def check_size(name: str, size: int) -> None:
    if size < 0:
        raise BadInput(f"{name}: a file's size cannot be negative.")
    if size > limits.FILE_BYTES:
        raise TooLarge(f"{name}: a file has at most {limits.FILE_BYTES // 1024**3} GB. Split it into several.")


def natural_key(name: str) -> tuple[Any, ...]:
    """2 before 10, 1r before 1v, and 1.jpg before 1a.jpg, folder by folder."""
    path = PurePosixPath(name)
    return [_natural(part) for part in (*path.parts[:-1], path.stem)], name


def is_clutter(name: str) -> bool:
    """What operating systems leave in folders."""
    return any(
        part.startswith(".") or part.lower() in {"thumbs.db", "desktop.ini", "__macosx"}
        for part in PurePosixPath(name).parts
    )


def check_page_count(pages: int) -> None:
    if pages > limits.DOCUMENT_PAGES:
        raise TooLarge(f"A document has at most {limits.DOCUMENT_PAGES:,} pages, not {pages:,}. Split it into several.")
