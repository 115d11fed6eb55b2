"""Opens PDFs. Only this package calls PDFium, which allows one thread."""

from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from io import SEEK_END
from pathlib import Path

import psutil
import pypdfium2 as pdfium
from pypdfium2 import raw

from inkloop.core import limits
from inkloop.core.errors import BadInput
from inkloop.ingest.render.pdf.page import read
from inkloop.ingest.render.pdf.watched_file import WatchedFile
from inkloop.ingest.render.picture import Picture
from inkloop.runtime.child_loop import give_back_memory

# PDFium keeps what it has read until the file is closed. Opening takes longer the more pages there are, so it is
# repeated only when memory has grown by this much.
GROWTH_BYTES = 100_000_000
DAMAGED = "The PDF is damaged or cut short. Download or export it again."
NO_PASSWORD = "The PDF is protected by a password. Give it (--password)."
WRONG_PASSWORD = "The password does not open the PDF. Check it, and try again."
OTHER_LOCK = "The PDF is locked by a certificate or a rights manager. Save an unlocked copy, and add that."


@dataclass
class _OpenFile:
    identity: tuple[Path, int, int, str]
    file: WatchedFile
    document: pdfium.PdfDocument
    least_memory: int


_open_file: _OpenFile | None = None


def count_pages(path: Path, password: str) -> int:
    return len(_open(path, password).document)


def read_page(path: Path, index: int, password: str) -> tuple[Picture, str]:
    """The page and its label."""
    opened, memory = _open(path, password), _memory()
    opened.least_memory = min(opened.least_memory, memory)
    if memory > opened.least_memory + GROWTH_BYTES:
        release()
        give_back_memory()  # or the next opening would count from what this one left
        opened = _open(path, password)
    try:
        with closing(opened.document[index]) as page:
            return read(page, opened.file), _label(opened.document, index)
    except pdfium.PdfiumError as error:
        raise BadInput("This page of the PDF is damaged. Export or scan it again.") from error


def release() -> None:
    global _open_file
    if _open_file:
        _open_file.document.close()
        _open_file.file.close()
    _open_file = None


def _memory() -> int:
    return psutil.Process().memory_info().rss


def _open(path: Path, password: str) -> _OpenFile:
    global _open_file
    status = path.stat()
    identity = (path, status.st_size, status.st_mtime_ns, password)
    if not _open_file or _open_file.identity != identity:
        release()
        with ExitStack() as on_failure:
            file = on_failure.enter_context(WatchedFile(path))
            _open_file = _OpenFile(identity, file, _load(file, password), _memory())
            on_failure.pop_all()
    return _open_file


def _load(file: WatchedFile, password: str) -> pdfium.PdfDocument:
    try:
        document = _unlock(file, password)
        document.init_forms()
    except pdfium.PdfiumError as error:
        reasons = {
            raw.FPDF_ERR_PASSWORD: WRONG_PASSWORD if password else NO_PASSWORD,
            raw.FPDF_ERR_SECURITY: OTHER_LOCK,
        }
        raise BadInput(reasons.get(error.err_code, DAMAGED)) from error
    # PDFium opens some truncated files, and shows their lost pages as empty.
    if not raw.FPDF_DocumentHasValidCrossReferenceTable(document) and not _has_end_marker(file):
        document.close()
        raise BadInput(DAMAGED)
    return document


def _unlock(file: WatchedFile, password: str) -> pdfium.PdfDocument:
    if password:
        with suppress(pdfium.PdfiumError):  # it may be meant for other files, while this one's is empty
            return pdfium.PdfDocument(file, password)
    return pdfium.PdfDocument(file)


def _has_end_marker(file: WatchedFile) -> bool:
    file.seek(max(0, file.seek(0, SEEK_END) - 4096))
    return b"%%EOF" in file.read()


def _label(document: pdfium.PdfDocument, index: int) -> str:
    try:
        label = "".join(filter(str.isprintable, " ".join(document.get_page_label(index).split())))
    except UnicodeError:
        return ""
    return "" if label == str(index + 1) else label[: limits.NAME_CHARACTERS]
