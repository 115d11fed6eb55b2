"""Brings any image to 8-bit sRGB or grey on white paper. The engines ignore profiles, so none may be needed."""

from functools import lru_cache
from io import BytesIO
from itertools import product

import numpy as np
from PIL import Image, ImageCms

UNSEEN_DIFFERENCE = 3  # levels: the many profiles that are called sRGB differ by this much
DEEP_MODES = ("I", "F", "I;16", "I;16B", "I;16L", "I;16N")
ROWS_AT_ONCE = 256


def flatten(image: Image.Image, white_is_zero: bool = False) -> Image.Image:
    """To 8 bits a channel, with no palette or transparency."""
    if image.mode in DEEP_MODES:
        return _from_deep_grey(image, white_is_zero)
    if image.has_transparency_data:
        return _on_white(image)
    if image.mode in ("RGB", "L", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def to_srgb(flat: Image.Image, profile: object) -> Image.Image:
    if not (transform := _transform(profile, flat.mode)):
        return flat.convert("RGB") if flat.mode == "CMYK" else flat
    if flat.mode == "L":
        return flat.point(list(transform.apply(_samples("L")).convert("L").tobytes()))
    return transform.apply(flat)


def changes_colours(profile: object, mode: str) -> bool:
    return _transform(profile, mode) is not None


def _transform(profile: object, mode: str) -> ImageCms.ImageCmsTransform | None:
    return _built_transform(profile, mode) if profile and isinstance(profile, bytes) else None


@lru_cache(maxsize=4)  # a scanner gives every page the same profile
def _built_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        transform = ImageCms.buildTransform(BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None  # a broken profile is no reason to lose the page
    if mode == "CMYK":
        return transform
    samples = _samples(mode)
    change = np.asarray(transform.apply(samples), dtype=np.int16) - np.asarray(samples.convert("RGB"))
    return transform if np.abs(change).max() > UNSEEN_DIFFERENCE else None


def _samples(mode: str) -> Image.Image:
    levels = [range(256)] if mode == "L" else [list(product(range(40, 256, 50), repeat=3))]
    return Image.fromarray(np.array(levels, dtype=np.uint8))


def _from_deep_grey(image: Image.Image, white_is_zero: bool) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns nearly everything white."""
    boxes = [
        (0, top, image.width, min(top + ROWS_AT_ONCE, image.height)) for top in range(0, image.height, ROWS_AT_ONCE)
    ]
    peak = max(float(np.nan_to_num(np.asarray(image.crop(box)), posinf=0).max()) for box in boxes)
    scale = np.float32(255 / _full_level(peak, image.mode))
    grey = Image.new("L", image.size)
    for box in boxes:
        levels = np.asarray(image.crop(box))
        strip = np.nan_to_num(levels * scale).clip(0, 255).round().astype(np.uint8)
        if (transparent := image.info.get("transparency")) is not None:
            strip[levels == transparent] = 255
        grey.paste(Image.fromarray(255 - strip if white_is_zero else strip), box)
    return grey


def _full_level(peak: float, mode: str) -> float:
    """Scanners put 8, 10 or 12 bits into 16 without saying so, and such a page would be black."""
    if mode == "F" and peak < 2:
        return 1
    return next((2.0**bits - 1 for bits in (8, 10, 12, 16) if peak < 2**bits), peak)


def _on_white(image: Image.Image) -> Image.Image:
    layer = image if image.mode in ("RGBA", "LA") else image.convert("LA" if image.mode in ("1", "L") else "RGBA")
    paper = Image.new(layer.mode.removesuffix("A"), layer.size, "white")
    paper.paste(layer, mask=layer)
    return paper
