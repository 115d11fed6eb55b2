"""Reads a JPEG or PNG as a viewer would show it."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path

from PIL import ExifTags, Image, ImageCms, ImageOps

from inkloop.core.errors import BadInput
from inkloop.ingest.render.picture import LONG_SIDE, Picture, check_pixels, shrink

# Encoding a JPEG again loses a little, so one that is somewhat over LONG_SIDE is kept: a 24-megapixel camera's is.
KEPT_LONG_SIDE = 6100
KEPT_BYTES = 25_000_000
DECODING_ERRORS = (OSError, SyntaxError, ValueError, EOFError)

Image.MAX_IMAGE_PIXELS = None  # check_pixels takes the place of Pillow's lower limit


def read(path: Path, kind: str) -> Picture:
    with path.open("rb") as file:
        try:
            image = Image.open(file, formats=[kind.upper()])
            check_pixels(*image.size)
            if kind == "jpeg" and can_be_master(image, path.stat().st_size):
                image.load()  # finds truncation
                return Picture(image, path.read_bytes())
            if (scale := LONG_SIDE / max(image.size)) < 1:  # a JPEG can be decoded at a fraction of its size
                image.draft(None, (max(1, int(image.width * scale)), max(1, int(image.height * scale))))
            ImageOps.exif_transpose(image, in_place=True)
            return Picture(shrink(_to_rgb_or_grey(image), LONG_SIDE))
        except DECODING_ERRORS as error:
            raise BadInput(f"The {kind.upper()} image is damaged or cut short. Copy or scan it again.") from error


def can_be_master(jpeg: Image.Image, size_in_bytes: int) -> bool:
    upright = jpeg.getexif().get(ExifTags.Base.Orientation, 1) == 1
    return upright and jpeg.mode in ("RGB", "L") and max(jpeg.size) <= KEPT_LONG_SIDE and size_in_bytes <= KEPT_BYTES


def _to_rgb_or_grey(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        return _from_16_bit_grey(image)
    if image.mode == "CMYK":
        return _from_cmyk(image)
    if image.has_transparency_data:
        return _on_white(image)
    if image.mode in ("RGB", "L"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _from_16_bit_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns nearly everything white."""
    levels = [round(level / 257) for level in range(2**16)]
    if (transparent := image.info.get("transparency")) is not None:
        levels[transparent] = 255
    return image.convert("I").point(levels, "L")


def _from_cmyk(image: Image.Image) -> Image.Image:
    if profile := image.info.pop("icc_profile", None):
        with suppress(ImageCms.PyCMSError):  # a broken profile is no reason to lose the page
            srgb = ImageCms.createProfile("sRGB")
            if converted := ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB"):
                converted.info.clear()  # the new profile holds the time, which would change the master's hash
                return converted
    return image.convert("RGB")


def _on_white(image: Image.Image) -> Image.Image:
    layer = image if image.mode in ("RGBA", "LA") else image.convert("RGBA")
    paper = Image.new(layer.mode.removesuffix("A"), layer.size, "white")
    paper.paste(layer, mask=layer)
    if layer is image:
        paper.info["icc_profile"] = image.info.get("icc_profile")
    return paper
