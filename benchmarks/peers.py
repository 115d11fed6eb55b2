"""A page's first reading by inkloop, Tesseract and stock RapidOCR, one after another in one process, on one thread."""

import os
import subprocess
import time
from collections.abc import Callable
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from inkloop.engines.local import api
from inkloop.engines.local.features import HIGH_STRIP
from inkloop.engines.local.language import vocabulary
from inkloop.engines.local.layout import detect
from inkloop.engines.local.recognition.graph import HEIGHT
from inkloop.engines.local.recognition.recogniser import HANDWRITING, PRINT, built_in

NAMES = ["Tesseract", "RapidOCR"]
# By the beginning of a document's name.
TESSERACT_LANGUAGES = {"de-print": "frk", "de": "deu", "fr": "fra", "": "eng"}


def read_with(names: list[str], image: Path) -> dict[str, tuple[str, float]]:
    """Each one's text and CPU seconds. `again` is inkloop's decode alone."""
    _warm_up()
    features, extracting = _timed(lambda: api.extract(image.read_bytes()))
    text, decoding = _timed(lambda: api.decode(features, None).text)
    read = {"inkloop": (text, extracting + decoding), "again": (text, decoding)}
    if "Tesseract" in names:
        read["Tesseract"] = _timed(lambda: _tesseract(image))
    if "RapidOCR" in names:
        reader = _rapidocr()
        read["RapidOCR"] = _timed(lambda: "\n".join(reader(str(image)).txts or ()))
    return read


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    def cpu_seconds() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    started, result = cpu_seconds(), work()
    return result, cpu_seconds() - started


def _tesseract(image: Path) -> str:
    language = next(
        language for start, language in TESSERACT_LANGUAGES.items() if image.parents[1].name.startswith(start)
    )
    command = ["tesseract", str(image), "-", "-l", language]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


@cache
def _rapidocr() -> Any:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    return RapidOCR(params=threads | {"Global.log_level": "error"})


@cache
def _warm_up() -> None:
    """A worker loads its models once, so that is no part of a page's time."""
    for (kind, height), quick in product([(HANDWRITING, HEIGHT), (PRINT, HEIGHT), (PRINT, HIGH_STRIP)], (True, False)):
        built_in(kind).frames(np.zeros((height, 64), np.uint8), quick=quick)
    detect.detect(np.zeros((64, 64, 3), np.uint8))
    vocabulary.common_words("")
