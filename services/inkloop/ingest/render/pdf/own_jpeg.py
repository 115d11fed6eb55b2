"""Keeps the JPEG of a page that is one scan, where that is just what the page shows.

Masks, clipping, blending and colour maps change how an image looks, and a small drawing finds them all. But PDFium
decodes the whole JPEG for it. So if the image's own dictionary changes nothing, a small copy is drawn in its place.
"""

import ctypes
import math
import re
from contextlib import closing
from io import BytesIO

import pypdfium2 as pdfium
from PIL import Image, ImageChops
from pypdfium2 import raw

from inkloop.ingest.render import colour
from inkloop.ingest.render.image_file import DECODING_ERRORS, keep
from inkloop.ingest.render.pdf.drawing import draw
from inkloop.ingest.render.pdf.watched_file import WatchedFile
from inkloop.ingest.render.picture import THUMBNAIL_SIDE, Picture, fitted, open_jpeg

PLAIN_SPACES = (raw.FPDF_COLORSPACE_DEVICEGRAY, raw.FPDF_COLORSPACE_DEVICERGB, raw.FPDF_COLORSPACE_ICCBASED)
CHANGES_NOTHING = re.compile(rb"/Decode\s*\[(\s*0\s+1)+\s*\]|/ImageMask\s+false")
MAY_CHANGE_THE_LOOK = re.compile(rb"/Decode|Mask|/OC|#")  # a # can spell any of them
UNSEEN_DIFFERENCE = 12


def own_jpeg(page: pdfium.PdfPage, image: pdfium.PdfImage, file: WatchedFile) -> Picture | None:
    if image.get_filters(skip_simple=True) != ["DCTDecode"] or not _fills_upright(page, image):
        return None
    jpeg = bytes(image.get_data(decode_simple=True))
    try:
        if not (scan := keep(jpeg)):
            return None
    except DECODING_ERRORS:
        return None  # PDFium may still make something of it

    stored, scale = open_jpeg(jpeg), THUMBNAIL_SIDE / max(page.get_size())
    reduction = round(max(stored.size) / max(scan.pixels.size))
    box = (0, 0, stored.width / reduction, stored.height / reduction)  # a reduced decode rounds its size up
    small = scan.pixels.resize(fitted(stored.size, THUMBNAIL_SIDE), Image.Resampling.BICUBIC, box)
    if _has_plain_dictionary(image, file) and _has_plain_colours(page, image, stored):
        with closing(pdfium.PdfBitmap.from_pil(small)) as stand_in:
            image.set_bitmap(stand_in)
        shown = draw(page, scale)
        image.load_jpeg(BytesIO(jpeg), pages=[page], inline=True)  # this page or another may yet be drawn with it
    else:
        shown = draw(page, scale)
    return scan._replace(preview=small) if _look_alike(shown, small) else None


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


def _has_plain_dictionary(image: pdfium.PdfImage, file: WatchedFile) -> bool:
    found = file.dictionaries_of(bytes(image.get_data()))
    return bool(found) and not any(MAY_CHANGE_THE_LOOK.search(CHANGES_NOTHING.sub(b"", each)) for each in found)


def _has_plain_colours(page: pdfium.PdfPage, image: pdfium.PdfImage, stored: Image.Image) -> bool:
    declared, length = image.get_metadata(), ctypes.c_size_t()
    raw.FPDFImageObj_GetIccProfileDataDecoded(image, page, None, 0, length)
    profile = (ctypes.c_uint8 * length.value)()
    raw.FPDFImageObj_GetIccProfileDataDecoded(image, page, profile, len(profile), length)
    return (
        declared.colorspace in PLAIN_SPACES
        and (declared.width, declared.height, declared.bits_per_pixel) == (*stored.size, 8 * len(stored.getbands()))
        and not colour.changes_colours(bytes(profile), stored.mode)
    )


def _look_alike(*images: Image.Image) -> bool:
    coarse = (each.resize((40, 40), Image.Resampling.BILINEAR).convert("RGB") for each in images)
    return max(ImageChops.difference(*coarse).tobytes()) <= UNSEEN_DIFFERENCE
