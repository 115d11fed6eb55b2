"""Turns files into page images. It parses what users upload, so it runs only in children, on one thread."""

from dataclasses import replace
from pathlib import Path

from inkloop.core.errors import BadInput
from inkloop.core.page_image import PageImage
from inkloop.ingest.render import image_file, pdf, picture, tiff
from inkloop.ingest.render.editing import cut, rotate

__all__ = ["count_pages", "cut", "release", "render_page", "rotate"]


def count_pages(path: str, kind: str, password: str = "") -> int:
    """`kind` is "pdf", "tiff" or one of `image_file.NAMES`. An image is not decoded until it is rendered."""
    if Path(path).stat().st_size == 0:
        raise BadInput("The file is empty. Copy or scan it again.")
    if kind == "pdf":
        return pdf.count_pages(Path(path), password)
    return tiff.count_pages(Path(path)) if kind == "tiff" else 1


def render_page(path: str, kind: str, index: int, blank_threshold: float, password: str = "") -> PageImage:
    """`index` counts from 0."""
    if not 0 <= index < (pages := count_pages(path, kind, password)):
        raise BadInput(f"The file has no page {index + 1}. Choose one from 1 to {pages}.")
    if kind == "pdf":
        page, label = pdf.read_page(Path(path), index, password)
        return replace(picture.finish(page, blank_threshold), label=label)
    page = tiff.read_page(Path(path), index) if kind == "tiff" else image_file.read(Path(path), kind)
    return picture.finish(page, blank_threshold)


def release() -> None:
    """Closes the PDF that is kept open between calls, since Windows cannot delete an open file."""
    pdf.release()
    tiff.release()
