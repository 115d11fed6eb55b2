"""A script in the place of a training's arithmetic, and documents to train on."""

import json
from contextlib import contextmanager
from unittest.mock import patch

from inkloop.core.layout import Line
from inkloop.core.reading import Transcript
from inkloop.transcribe import training
from tests import scans
from tests.api import eventually

TEXT = "the same words on every page"
STEPS = 3 * training.SLICE_STEPS


@contextmanager
def scripted(script):
    class Trainer:
        """Reads half of a page wrongly, and all of it rightly after training if that `helps`."""

        helps, began_at, texts = True, [], []

        def __init__(self, *_):
            self.done = 0

        async def call(self, function, *arguments):
            match function.__name__:
                case "add_page":
                    self.texts.append(arguments[2])
                case "begin":
                    self.done = json.loads(arguments[2] or "0")
                    self.began_at.append(self.done)
                    return STEPS
                case "train_slice":
                    self.done += training.SLICE_STEPS
                    await script.passing(f"step {self.done}")
                    return json.dumps(self.done).encode()

        async def learn(self, *_):
            return b""

        async def features(self, document, image_hash, columns, extractor):
            return "/checkpoints/" in (extractor.blob_key or "")

        async def decode(self, is_trained, hand, columns):
            return Transcript(lines=[Line(text=TEXT if is_trained and self.helps else TEXT[:14])])

    with patch.object(training, "LocalEngine", Trainer):
        yield Trainer


def verified(api, count=5, pages=6, **fields):
    document = api.add({f"{number}.jpg": scans.encoded(number) for number in range(1, pages + 1)}, **fields)
    for number in range(1, count + 1):
        document.confirm(number, TEXT)
    document.settle()
    return document


def finished(document):
    return eventually(lambda: (it := document.call("GetTraining")).state not in ("waiting", "running") and it)


def trained(api, **fields):
    document = verified(api, **fields)
    document.call("TrainHand")
    assert finished(document).in_use
    return document
