"""The `inkloop` command for fault runs. The local engine keeps its features and hands, but runs no model."""

import hashlib
import sys

from inkloop.cli.main import main
from inkloop.core.layout import Line
from inkloop.core.reading import Transcript
from inkloop.engines.local import api, arrays, integrity
from inkloop.engines.local.engine import LearningLost, LocalEngine
from inkloop.ingest import sources
from inkloop.runtime.children import ChildFailed
from inkloop.transcribe import run

PAGE_SECONDS = 15  # so that a suspension can outlast it
HAND_LOST = "A reading found its hand lost."


class QuickEngine(LocalEngine):
    async def read(self, job, extractor=None):
        try:
            return await super().read(job, extractor)
        except LearningLost:
            print(HAND_LOST, job.document.hand_key, file=sys.stderr, flush=True)
            raise

    async def call(self, function, *arguments):
        try:
            return STAND_INS[function](*arguments)
        except Exception as error:
            raise ChildFailed(type(error).__name__) from None


def extract(image, *_):
    return arrays.pack(text=arrays.from_text(hashlib.sha256(image).hexdigest()))


def decode(features, hand, *_):
    if hand is not None:
        arrays.unpack(hand)
    return Transcript(lines=[Line(text=f"the page {arrays.to_text(arrays.unpack(features)['text'])[:8]}")])


def fit(pages, texts):
    for features, *_ in pages:
        arrays.unpack(features)
    return arrays.pack(text=arrays.from_text("\n".join(texts)))


STAND_INS = {
    api.extract: extract,
    api.extract_closely: extract,
    api.decode: decode,
    api.fit: fit,
    integrity.is_whole: integrity.is_whole,
}

if __name__ == "__main__":
    run.LocalEngine, sources.PAGE_SECONDS = QuickEngine, PAGE_SECONDS
    main()
