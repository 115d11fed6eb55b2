"""Page images at the size that suits each model. All take JPEG."""

import io
import re
from dataclasses import dataclass

from PIL import Image

from inkloop.config import EngineSettings


@dataclass(frozen=True)
class ImageLimits:
    long_side: int
    pixels: int
    pixels_per_token: int  # at the dearest
    least_tokens: int  # some models charge as much for any image


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    most_tokens: int


def image_limits(settings: EngineSettings) -> ImageLimits:
    match settings.provider:
        case "anthropic" if re.search(r"claude-(3|\w+-4(-[0-6])?(-\d{8})?$)", settings.model):
            return ImageLimits(1568, 1_200_000, 700, 100)
        case "anthropic":
            return ImageLimits(2576, 3_700_000, 700, 100)
        case "openai":
            return ImageLimits(2048, 2_500_000, 400, 50_000 if "4o-mini" in settings.model else 2000)
        case "azure" | "mistral":
            return ImageLimits(4000, 10_000_000, 1, 0)
        case "gemini":
            return ImageLimits(3072, 5_000_000, 1000, 2300)
    return ImageLimits(1568, 1568**2, 14 * 14, 4096)


def prepare(master: bytes, settings: EngineSettings) -> Picture:
    wants = image_limits(settings)
    with Image.open(io.BytesIO(master)) as image:
        long_side = max(image.size)
        fitting = min(wants.long_side, int(long_side * (wants.pixels / (image.width * image.height)) ** 0.5))
        side = settings.image_pixels or fitting
        image.thumbnail((side, side), Image.Resampling.LANCZOS, reducing_gap=1.5)
        image.convert("RGB").save(encoded := io.BytesIO(), "JPEG", quality=88)
        padded = (image.width + 32) * (image.height + 32)
    return Picture(encoded.getvalue(), max(padded // wants.pixels_per_token, wants.least_tokens))
