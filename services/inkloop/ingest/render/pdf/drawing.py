"""Draws a page."""

from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image


def draw(page: pdfium.PdfPage, scale: float, grey: bool = False) -> Image.Image:
    # `render` rounds sizes up, and one pixel too many would blur a scan by resampling it.
    exact_scale = min((max(1, round(side * scale)) - 1e-6) / side for side in page.get_size())
    with closing(page.render(scale=exact_scale, grayscale=grey, rev_byteorder=not grey, prefer_bgrx=True)) as bitmap:
        pixels: Image.Image = bitmap.to_pil()  # no copy: Python owns the buffer, so it outlives the bitmap
    return pixels
