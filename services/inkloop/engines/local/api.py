"""The local engine's CPU work: synchronous functions from bytes to bytes or text, meant for child processes."""

from collections.abc import Sequence
from functools import lru_cache

import cv2

from inkloop.core.reading import Transcript
from inkloop.engines.local import page
from inkloop.engines.local.decoding.decode import read_page
from inkloop.engines.local.features import Features
from inkloop.engines.local.hand import Hand
from inkloop.engines.local.learning.learn import learn
from inkloop.engines.local.recognition.recogniser import Recogniser

cv2.setNumThreads(1)


def extract(image: bytes, is_table: bool = False) -> bytes:
    """The features of a JPEG or PNG, for a document that has learned nothing."""
    return Features.from_page(page.find_rows(page.decoded(image), is_table=is_table)).to_bytes()


def extract_closely(image: bytes, is_table: bool = False, trained: bytes | None = None) -> bytes:
    """Its features for learning, and for reading with a hand. `trained` is the document's own recogniser."""
    upright = page.find_rows(page.decoded(image), is_table=is_table)
    return Features.from_page(upright, _load_trained(trained), closely=True).to_bytes()


def decode(features: bytes, hand: bytes | None) -> Transcript:
    """A page's lines in reading order, read with what `fit` learned if there is a hand."""
    return read_page(Features.from_bytes(features), load_hand(hand))


def fit(pages: Sequence[tuple[bytes, str]], texts: Sequence[str]) -> bytes:
    """A hand, from the features and confirmed text of some pages, and the confirmed texts of all."""
    return learn(pages, texts).to_bytes()


@lru_cache(maxsize=2)
def load_hand(blob: bytes | None) -> Hand:
    return Hand() if blob is None else Hand.from_bytes(blob)


@lru_cache(maxsize=2)
def _load_trained(blob: bytes | None) -> Recogniser | None:
    return None if blob is None else Recogniser.from_bytes(blob)
