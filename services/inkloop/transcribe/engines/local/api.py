"""The local engine's CPU work: synchronous functions from bytes to bytes or text, meant for child processes."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from inkloop.core.reading import Transcript
from inkloop.transcribe.engines.local.decode import read_page
from inkloop.transcribe.engines.local.features import Features
from inkloop.transcribe.engines.local.hand import Hand
from inkloop.transcribe.engines.local.learn import learn
from inkloop.transcribe.engines.local.version import TRAINING_PAGES

__all__ = ["TRAINING_PAGES", "decode", "extract", "fit"]

cv2.setNumThreads(1)


def extract(image: bytes, is_table: bool = False) -> bytes:
    """The features of a JPEG or PNG."""
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = cv2.imdecode(np.frombuffer(image, np.uint8), flags) if image else None
    if pixels is None:
        raise ValueError("The page's image is not a readable JPEG or PNG.")
    return Features.from_image(pixels, is_table=is_table).to_bytes()


def decode(features: bytes, hand: bytes | None) -> Transcript:
    """A page's lines in reading order, read with what `fit` learned if there is a hand."""
    return read_page(Features.from_bytes(features), _load_hand(hand))


def fit(pages: Sequence[tuple[bytes, str]], texts: Sequence[str]) -> bytes:
    """A hand, from the features and confirmed text of some pages, and the confirmed texts of all."""
    return learn(pages, texts).to_bytes()


@lru_cache(maxsize=2)
def _load_hand(blob: bytes | None) -> Hand:
    return Hand.untrained() if blob is None else Hand.from_bytes(blob)
