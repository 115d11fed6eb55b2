"""Turns files into page images. It parses what users upload, so it runs only in children, on one thread."""

import hashlib
from pathlib import Path

from inkloop.core.errors import BadInput
from inkloop.core.page_image import PageImage
from inkloop.ingest.render import image_file, pdf, picture
from inkloop.ingest.render.blank import is_blank


def count_pages(path: str, kind: str) -> int:
    """`kind` is "pdf", "jpeg" or "png". An image is not decoded until it is rendered."""
    if Path(path).stat().st_size == 0:
        raise BadInput("The file is empty. Copy or scan it again.")
    return pdf.count_pages(Path(path)) if kind == "pdf" else 1


def render_page(path: str, kind: str, index: int, blank_threshold: float) -> PageImage:
    """`index` counts from 0."""
    if not 0 <= index < (pages := count_pages(path, kind)):
        raise BadInput(f"The file has no page {index + 1}. Choose one from 1 to {pages}.")
    page = pdf.read_page(Path(path), index) if kind == "pdf" else image_file.read(Path(path), kind)
    master = page.original_jpeg or picture.encode_master(page.pixels)
    return PageImage(
        master=master,
        thumbnail=picture.encode_thumbnail(page.pixels),
        width=page.pixels.width,
        height=page.pixels.height,
        sha256=hashlib.sha256(master).hexdigest(),
        blank=is_blank(page.pixels, blank_threshold),
    )


def release() -> None:
    """Closes the PDF that is kept open between calls, since Windows cannot delete an open file."""
    pdf.release()
