"""Reads a PDF's pages as a viewer would show them. The only module that calls PDFium, which allows one thread."""

import math
from contextlib import closing
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageChops
from pypdfium2 import raw

from inkloop.core.errors import BadInput
from inkloop.ingest.render.image_file import DECODING_ERRORS, can_be_master
from inkloop.ingest.render.picture import LONG_SIDE, Picture, check_pixels

DEFAULT_SCALE = 300 / 72  # a scale is in pixels for each point; this one is 300 dpi
LEGIBLE_LONG_SIDE = 2000  # the least for type that is set over a coarse image
PAGES_PER_OPENING = 25  # PDFium keeps what it has parsed until the file is closed
DAMAGED = "The PDF is damaged or cut short. Download or export it again."


@dataclass
class _OpenFile:
    identity: tuple[Path, int, int]
    document: pdfium.PdfDocument
    pages_read: int = 0


_open_file: _OpenFile | None = None


def count_pages(path: Path) -> int:
    return len(_open(path).document)


def read_page(path: Path, index: int) -> Picture:
    file = _open(path)
    file.pages_read += 1
    try:
        with closing(file.document[index]) as page:
            return _read(page)
    except pdfium.PdfiumError as error:
        raise BadInput("This page of the PDF is damaged. Export or scan it again.") from error


def release() -> None:
    global _open_file
    if _open_file:
        _open_file.document.close()
    _open_file = None


def _open(path: Path) -> _OpenFile:
    global _open_file
    status = path.stat()
    identity = (path, status.st_size, status.st_mtime_ns)
    if not _open_file or _open_file.identity != identity or _open_file.pages_read >= PAGES_PER_OPENING:
        release()
        _open_file = _OpenFile(identity, _load(path))
    return _open_file


def _load(path: Path) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(path)
        document.init_forms()
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise BadInput("The PDF is protected by a password. Save a copy without one, and add that.") from error
        raise BadInput(DAMAGED) from error
    # PDFium opens some truncated files, and shows their lost pages as empty.
    if not raw.FPDF_DocumentHasValidCrossReferenceTable(document) and not _has_end_marker(path):
        document.close()
        raise BadInput(DAMAGED)
    return document


def _has_end_marker(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 4096))
        return b"%%EOF" in file.read()


def _read(page: pdfium.PdfPage) -> Picture:
    visible = [item for item in page.get_objects() if _is_visible(item)]
    images = [item for item in visible if item.type == raw.FPDF_PAGEOBJ_IMAGE]
    for image in images:
        check_pixels(*image.get_px_size())
    only_images = len(images) == len(visible) and raw.FPDFPage_GetAnnotCount(page) == 0
    if only_images and len(images) == 1 and (scan := _own_jpeg(page, images[0])):
        return scan
    scale = min(_natural_scale(page, images, only_images), LONG_SIDE / max(page.get_size()))
    return Picture(_render(page, scale))


def _is_visible(item: pdfium.PdfObject) -> bool:
    if item.type == raw.FPDF_PAGEOBJ_TEXT:  # a searchable scan has a layer of invisible text
        return bool(raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    return bool(item.type != raw.FPDF_PAGEOBJ_FORM)  # a mere container; its contents are listed too


def _natural_scale(page: pdfium.PdfPage, images: list[pdfium.PdfImage], only_images: bool) -> float:
    """The resolution of the page's scan, or at least the default if it is not simply a scan."""
    width, height = page.get_size()
    coverage = finest = 0.0
    for image in images:
        (across, down), (columns, rows) = _placed_size(image), image.get_px_size()
        share = across * down / (width * height)
        coverage += share
        if share > 0.02:  # a logo does not set the page's resolution
            finest = max(finest, columns / across, rows / down)

    # Layered scans can keep their sharpest layer in a mask, whose resolution PDFium does not tell.
    layered = len(images) > 1 and coverage > 1.5
    if coverage < 0.3 or layered or not finest:
        return max(finest, DEFAULT_SCALE)
    return finest if only_images else max(finest, min(DEFAULT_SCALE, LEGIBLE_LONG_SIDE / max(width, height)))


def _placed_size(image: pdfium.PdfImage) -> tuple[float, float]:
    """The lengths of the image's own two sides on the page, in points."""
    matrix, item = image.get_matrix(), image
    while (item := item.container) is not None:
        matrix = matrix.multiply(item.get_matrix())
    return math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)


def _own_jpeg(page: pdfium.PdfPage, image: pdfium.PdfImage) -> Picture | None:
    """The page's one image as it is stored, if that is a JPEG and is just what the page shows."""
    if image.get_filters() != ["DCTDecode"] or not _fills_upright(page, image):
        return None
    jpeg = bytes(image.get_data())
    try:
        pixels = Image.open(BytesIO(jpeg), formats=["JPEG"])
        if not can_be_master(pixels, len(jpeg)):
            return None
        pixels.load()
    except DECODING_ERRORS:
        return None  # PDFium may still make something of it
    return Picture(pixels, jpeg) if _looks_like(page, pixels) else None


def _fills_upright(page: pdfium.PdfPage, image: pdfium.PdfImage) -> bool:
    left, bottom, right, top = page.get_bbox()
    filling = (right - left, 0, 0, top - bottom, left, bottom)
    columns, rows = image.get_px_size()
    return (
        page.get_rotation() == 0
        and image.container is None
        and all(abs(actual - wanted) < 0.5 for actual, wanted in zip(image.get_matrix().get(), filling, strict=True))
        and math.isclose(columns * (top - bottom), rows * (right - left), rel_tol=0.01)
    )


def _looks_like(page: pdfium.PdfPage, pixels: Image.Image) -> bool:
    """Masks, clipping and colour maps change how an image looks. A small rendering finds them all."""
    preview = _render(page, 400 / max(page.get_size()))
    shown, stored = (each.resize((40, 40), Image.Resampling.BILINEAR).convert("RGB") for each in (preview, pixels))
    return max(ImageChops.difference(shown, stored).tobytes()) <= 12


def _render(page: pdfium.PdfPage, scale: float) -> Image.Image:
    # `render` rounds sizes up, and one pixel too many would blur a scan by resampling it.
    exact_scale = min((max(1, round(side * scale)) - 1e-6) / side for side in page.get_size())
    with closing(page.render(scale=exact_scale, rev_byteorder=True)) as bitmap:
        pixels: Image.Image = bitmap.to_pil()  # a copy, as it always is for RGB
    return pixels
