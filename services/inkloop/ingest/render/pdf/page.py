"""Reads a PDF's page as a viewer would show it."""

import math

import pypdfium2 as pdfium
from PIL import Image
from pypdfium2 import raw

from inkloop.ingest.render.pdf.drawing import draw
from inkloop.ingest.render.pdf.own_jpeg import own_jpeg
from inkloop.ingest.render.pdf.watched_file import WatchedFile
from inkloop.ingest.render.picture import LONG_SIDE, THUMBNAIL_SIDE, Picture, check_pixels

DEFAULT_SCALE = 300 / 72  # a scale is in pixels for each point; this one is 300 dpi
TYPE_SCALE = 200 / 72  # type that is drawn has no grain or blur, so it needs less than a scan
# The least for anything but a bare scan. PDFium ignores UserUnit, so a page that seems tiny may be of any size.
LEGIBLE_LONG_SIDE = 2000
ORIENTATIONS = {0: 1, 90: 6, 180: 3, 270: 8}  # EXIF's, for a page's rotation
GREY_SPACES = (raw.FPDF_COLORSPACE_DEVICEGRAY, raw.FPDF_COLORSPACE_CALGRAY)


def read(page: pdfium.PdfPage, file: WatchedFile) -> Picture:
    images = list(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    for image in images:
        check_pixels(*image.get_px_size())
    drawn = (item for item in page.get_objects() if item.type != raw.FPDF_PAGEOBJ_IMAGE and _is_visible(item))
    only_images = bool(images) and next(drawn, None) is None and raw.FPDFPage_GetAnnotCount(page) == 0
    if only_images and len(images) == 1 and (scan := own_jpeg(page, images[0], file)):
        return scan

    # Grey is several times quicker to draw and to encode. A preview tells, unless it would decode a photograph twice.
    preview, grey, bilevel = None, all(map(_is_grey, images)), all(map(_is_bilevel, images))
    if not (grey and only_images) and (grey or bilevel):
        preview = draw(page, THUMBNAIL_SIDE / max(page.get_size()))
        grey = _is_colourless(preview)
    pixels = draw(page, min(_natural_scale(page, images, only_images), LONG_SIDE / max(page.get_size())), grey)
    if images and _looks_empty(pixels):
        for image in images:
            image.get_bitmap()  # fails for a broken image, which drawing passes over in silence
    return Picture(
        pixels, preview=preview, bilevel=bilevel and only_images, orientation=ORIENTATIONS[page.get_rotation()]
    )


def _is_grey(image: pdfium.PdfImage) -> bool:
    return not _is_jpeg2000(image) and image.get_metadata().colorspace in GREY_SPACES


def _is_bilevel(image: pdfium.PdfImage) -> bool:
    return not _is_jpeg2000(image) and image.get_metadata().bits_per_pixel == 1


def _is_jpeg2000(image: pdfium.PdfImage) -> bool:
    """PDFium decodes all of such an image to tell its colours."""
    return "JPXDecode" in image.get_filters()


def _is_colourless(pixels: Image.Image) -> bool:
    red, green, blue = (band.tobytes() for band in pixels.split()[:3])
    return red == green == blue


def _looks_empty(pixels: Image.Image) -> bool:
    return len(set(pixels.resize((32, 32), Image.Resampling.NEAREST).convert("L").tobytes())) == 1


def _is_visible(item: pdfium.PdfObject) -> bool:
    if item.type == raw.FPDF_PAGEOBJ_TEXT:  # a searchable scan has a layer of invisible text
        return bool(raw.FPDFTextObj_GetTextRenderMode(item) != raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    return bool(item.type != raw.FPDF_PAGEOBJ_FORM)  # a mere container; its contents are listed too


def _natural_scale(page: pdfium.PdfPage, images: list[pdfium.PdfImage], only_images: bool) -> float:
    """The resolution of the page's scan, or at least the default if it is not simply a scan."""
    width, height = page.get_size()
    legible = LEGIBLE_LONG_SIDE / max(width, height)
    if not images:
        return max(TYPE_SCALE, legible)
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
        return max(finest, DEFAULT_SCALE, legible)
    return finest if only_images else max(finest, legible)


def _placed_size(image: pdfium.PdfImage) -> tuple[float, float]:
    """The lengths of the image's own two sides on the page, in points."""
    matrix, item = image.get_matrix(), image
    while (item := item.container) is not None:
        matrix = matrix.multiply(item.get_matrix())
    return math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
