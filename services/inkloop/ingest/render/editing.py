"""Turns and cuts masters."""

import numpy as np
from PIL import Image, ImageChops, ImageStat, JpegImagePlugin

from inkloop.core.errors import BadInput
from inkloop.core.page_image import PageImage
from inkloop.ingest.render.gutter import find_gutter
from inkloop.ingest.render.picture import Picture, encode, finish, open_jpeg

CLOCKWISE = {90: Image.Transpose.ROTATE_270, 180: Image.Transpose.ROTATE_180, 270: Image.Transpose.ROTATE_90}
BLOCK = 8  # pixels


def rotate(master: bytes, degrees: int) -> PageImage:
    if degrees not in CLOCKWISE:
        raise BadInput(f"A page turns by 90, 180 or 270 degrees, not {degrees}.")
    source = open_jpeg(master)
    return _encode_again(source.transpose(CLOCKWISE[degrees]), source, sideways=degrees != 180)


def cut(master: bytes, gutter: float | None) -> tuple[PageImage, PageImage]:
    """The left and the right part. `gutter` is a share of the width; without one, it is looked for."""
    source = open_jpeg(master)
    width, height = source.size
    if width < 2 or not (gutter is None or 0 < gutter < 1):
        raise BadInput("The cut must lie inside the page. Give a share of its width between 0 and 1.")
    at = min(max(1, round(width * (find_gutter(source) if gutter is None else gutter))), width - 1)
    left, right = source.crop((0, 0, at, height)), source.crop((at, 0, width, height))
    return _encode_again(left, source), _encode_again(right, source)


def _encode_again(pixels: Image.Image, source: Image.Image, sideways: bool = False) -> PageImage:
    """Where the blocks still lie on the source's, its own tables lose next to nothing. Elsewhere finer ones win."""
    assert isinstance(source, JpegImagePlugin.JpegImageFile)
    tables = [np.reshape(table, (BLOCK, BLOCK)).clip(1, 255) for table in source.quantization.values()]
    own = [(table.T if sideways else table).ravel().tolist() for table in tables]
    candidates = (
        encode(pixels, qtables=own, subsampling=JpegImagePlugin.get_sampling(source)),
        encode(pixels, quality=97, subsampling="4:4:4"),
    )
    best = min(candidates, key=lambda jpeg: sum(ImageStat.Stat(ImageChops.difference(open_jpeg(jpeg), pixels)).sum2))
    return finish(Picture(pixels, best), blank_threshold=0)
