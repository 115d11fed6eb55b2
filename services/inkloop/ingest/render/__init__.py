"""Turns files into page images. It parses what users upload, so it runs only in children, on one thread."""

from dataclasses import replace
from pathlib import Path

from inkloop.core.errors import BadInput
from inkloop.core.page_image import PageImage


def count_pages(path: str, kind: str, password: str = "") -> int:
    """`kind` is "pdf", "tiff" or one of `image_file.NAMES`. An image is not decoded until it is rendered."""
    from inkloop.ingest.render import pdf, tiff

    if Path(path).stat().st_size == 0:
        raise BadInput("The file is empty. Copy or scan it again.")
    if kind == "pdf":
        return pdf.count_pages(Path(path), password)
    return tiff.count_pages(Path(path)) if kind == "tiff" else 1


def render_page(path: str, kind: str, index: int, blank_threshold: float, password: str = "") -> PageImage:
    """`index` counts from 0."""
    from inkloop.ingest.render import image_file, pdf, picture, tiff

    if not 0 <= index < (pages := count_pages(path, kind, password)):
        raise BadInput(f"The file has no page {index + 1}. Choose one from 1 to {pages}.")
    if kind == "pdf":
        page, label = pdf.read_page(Path(path), index, password)
        return replace(picture.finish(page, blank_threshold), label=label)
    page = tiff.read_page(Path(path), index) if kind == "tiff" else image_file.read(Path(path), kind)
    return picture.finish(page, blank_threshold)


def release() -> None:
    """Closes the PDF that is kept open between calls, since Windows cannot delete an open file."""
    from inkloop.ingest.render import pdf, tiff

    pdf.release()
    tiff.release()


def describe(master: bytes) -> PageImage:
    """A stored master, with a new thumbnail."""
    from inkloop.ingest.render import picture

    return picture.finish(picture.Picture(picture.open_jpeg(master), master), blank_threshold=0)


def rotate(master: bytes, degrees: int) -> PageImage:
    from inkloop.ingest.render import editing

    return editing.rotate(master, degrees)


def cut(master: bytes, gutter: float | None) -> tuple[PageImage, PageImage]:
    from inkloop.ingest.render import editing

    return editing.cut(master, gutter)
