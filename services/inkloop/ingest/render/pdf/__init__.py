"""Opens PDFs. Only this package calls PDFium, which allows one thread."""

from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pypdfium2 as pdfium
from pypdfium2 import raw

from inkloop.core import limits
from inkloop.core.errors import BadInput
from inkloop.ingest.render.pdf.page import read
from inkloop.ingest.render.picture import Picture

# PDFium keeps what it has read until the file is closed. Opening takes longer the more pages there are, so it is
# repeated only when memory has grown by this much.
GROWTH_BYTES = 100_000_000
DAMAGED = "The PDF is damaged or cut short. Download or export it again."
NO_PASSWORD = "The PDF is protected by a password. Give it when you add the file (--password)."
WRONG_PASSWORD = "The password does not open the PDF. Check it, and add the file again."
OTHER_LOCK = "The PDF is locked by a certificate or a rights manager. Save an unlocked copy, and add that."


@dataclass
class _OpenFile:
    identity: tuple[Path, int, int, str]
    document: pdfium.PdfDocument
    least_memory: int


_open_file: _OpenFile | None = None


def count_pages(path: Path, password: str) -> int:
    return len(_open(path, password).document)


def read_page(path: Path, index: int, password: str) -> tuple[Picture, str]:
    """The page and its label."""
    file, memory = _open(path, password), _memory()
    file.least_memory = min(file.least_memory, memory)
    if memory > file.least_memory + GROWTH_BYTES:
        release()
        file = _open(path, password)
    try:
        with closing(file.document[index]) as page:
            return read(page), _label(file.document, index)
    except pdfium.PdfiumError as error:
        raise BadInput("This page of the PDF is damaged. Export or scan it again.") from error


def release() -> None:
    global _open_file
    if _open_file:
        _open_file.document.close()
    _open_file = None


def _memory() -> int:
    return psutil.Process().memory_info().rss


def _open(path: Path, password: str) -> _OpenFile:
    global _open_file
    status = path.stat()
    identity = (path, status.st_size, status.st_mtime_ns, password)
    if not _open_file or _open_file.identity != identity:
        release()
        _open_file = _OpenFile(identity, _load(path, password), _memory())
    return _open_file


def _load(path: Path, password: str) -> pdfium.PdfDocument:
    try:
        document = _unlock(path, password)
        document.init_forms()
    except pdfium.PdfiumError as error:
        reasons = {
            raw.FPDF_ERR_PASSWORD: WRONG_PASSWORD if password else NO_PASSWORD,
            raw.FPDF_ERR_SECURITY: OTHER_LOCK,
        }
        raise BadInput(reasons.get(error.err_code, DAMAGED)) from error
    # PDFium opens some truncated files, and shows their lost pages as empty.
    if not raw.FPDF_DocumentHasValidCrossReferenceTable(document) and not _has_end_marker(path):
        document.close()
        raise BadInput(DAMAGED)
    return document


def _unlock(path: Path, password: str) -> pdfium.PdfDocument:
    if password:
        with suppress(pdfium.PdfiumError):  # it may be meant for other files, while this one's is empty
            return pdfium.PdfDocument(path, password)
    return pdfium.PdfDocument(path)


def _has_end_marker(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 4096))
        return b"%%EOF" in file.read()


def _label(document: pdfium.PdfDocument, index: int) -> str:
    try:
        label = "".join(filter(str.isprintable, " ".join(document.get_page_label(index).split())))
    except UnicodeError:
        return ""
    return "" if label == str(index + 1) else label[: limits.NAME_CHARACTERS]
