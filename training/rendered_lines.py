"""Lines set in fonts. They stand in for the hands and languages that the public sets lack, English above all."""

import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from inkloop.engines.local.arrays import Pixels
from inkloop.engines.local.deep.batches import TrainingLine
from inkloop.engines.local.deep.distort import SPARE
from inkloop.engines.local.layout.strips import stretch_for
from inkloop.engines.local.recognition.graph import HEIGHT
from training import prose
from training.cut_lines import HEIGHT as CUT_HEIGHT

KINDS = {"cursive": 0.76, "kurrent": 0.08, "print": 0.11, "fraktur": 0.05}  # the folders of fonts, and their shares
LANGUAGES = {"en": 0.7} | dict.fromkeys(["de", "nl", "es", "it", "pt", "sv", "da", "pl", "cs", "hu"], 0.03)
TALL = 2 * CUT_HEIGHT


@dataclass(frozen=True)
class Font:
    file: Path
    symbols: frozenset[str]
    x_height: float  # these are shares of its size
    ascent: float

    @classmethod
    def read(cls, file: Path) -> "Font":
        face = ImageFont.truetype(file, 200)
        x_height, ascent = (
            -np.median([face.getbbox(letter, anchor="ls")[1] for letter in its]) for its in ("amnou", "bdhlT")
        )
        return cls(file, frozenset(map(chr, TTFont(file).getBestCmap())), x_height / 200, ascent / 200)


class Typesetter:
    def __init__(self, folder: Path) -> None:
        self.fonts = {kind: [Font.read(file) for file in sorted((folder / kind).iterdir())] for kind in KINDS}

    def line(self, random: Generator) -> TrainingLine:
        kind = random.choice(list(KINDS), p=list(KINDS.values()))
        font = self.fonts[kind][random.integers(len(self.fonts[kind]))]
        language = (
            "de" if kind in ("kurrent", "fraktur") else random.choice(list(LANGUAGES), p=list(LANGUAGES.values()))
        )
        text = prose.sentence(language, int(random.integers(3, 45)), random)
        if kind == "print" and random.random() < 0.4:
            text = text.upper()
        if kind in ("kurrent", "fraktur"):
            text = re.sub(r"s(?=[a-zäöü])", "ſ", text)
        text = " ".join(word for word in text.split() if font.symbols.issuperset(word))
        if not text:
            return self.line(random)
        strip = _set(text, font, 0 if kind in ("print", "fraktur") else random.uniform(0.3, 1), random)
        width = strip.shape[1] * HEIGHT * SPARE / len(strip)
        written = text.replace("ſ", "s") if kind == "kurrent" else text  # as in the public sets
        return TrainingLine(strip, width * stretch_for(width, len(text)), written)


def _set(text: str, font: Font, unsteadiness: float, random: Generator) -> Pixels:
    size = TALL * random.uniform(0.30, 0.42) / (0.7 * font.x_height + 0.3 * font.ascent)
    size *= 0.85 if unsteadiness else 1.1
    baseline = TALL / 2 + size * (0.4 * font.x_height + 0.1 * font.ascent)
    canvas = Image.new("L", (round(2 * size * (len(text) + 4)), TALL))
    draw, left, gap = ImageDraw.Draw(canvas), random.uniform(0.1, 0.3) * TALL, random.uniform(0, 0.3) * TALL
    for word in text.split():
        face = ImageFont.truetype(font.file, size * (1 + 0.05 * unsteadiness * random.normal()))
        draw.text((left, baseline + 2 * unsteadiness * random.normal()), word, 255, face, anchor="ls")
        right = left + face.getlength(word)
        left = right + face.getlength(" ") + gap * unsteadiness * random.uniform(0.3, 1.5)
    ink = np.array(canvas)[:, : round(right + random.uniform(0.1, 0.3) * TALL)]
    for direction in (-1, 1):  # the neighbouring lines reach in
        distance = round(TALL * random.uniform(0.7, 1.2))
        move = np.array([[1, 0, random.uniform(-1, 1) * TALL], [0, 1, direction * distance]])
        ink = np.maximum(ink, cv2.warpAffine(ink, move, ink.shape[::-1]))
    ink = _shaken(ink, unsteadiness, random)
    pressure = 1 - unsteadiness * 0.25 * np.abs(_noise(ink, 14, random))
    tones = (220 - ink * pressure.clip(0.3, 1) * 0.75).astype(np.uint8)
    strip: Pixels = cv2.resize(tones, (ink.shape[1] // 2, CUT_HEIGHT), interpolation=cv2.INTER_AREA)
    return strip


def _shaken(ink: Pixels, unsteadiness: float, random: Generator) -> Pixels:
    """No two letters of a hand are alike, and its slant, spacing and stroke are its own."""
    if unsteadiness and random.random() < 0.5:
        nib = np.ones((2, 2), np.uint8)
        ink = (
            cv2.erode(ink, nib) if (cv2.erode(ink, nib, iterations=2).sum() > 0.2 * ink.sum()) else cv2.dilate(ink, nib)
        )
    down, across = np.mgrid[: len(ink), : ink.shape[1]]
    slant = unsteadiness * random.normal(0.05, 0.25)
    xs = (
        across
        + slant * (down - TALL / 2)
        + unsteadiness * (2.2 * _noise(ink, 16, random) + 4 * _noise(ink, 48, random))
    )
    ys = down + unsteadiness * (1.6 * _noise(ink, 18, random) + 2 * _noise(ink, 48, random))
    return cv2.remap(ink, xs.astype(np.float32), ys.astype(np.float32), cv2.INTER_LINEAR)


def _noise(like: Pixels, grain: int, random: Generator) -> Pixels:
    coarse = random.standard_normal([side // grain + 1 for side in like.shape], np.float32)
    return cv2.resize(coarse, like.shape[::-1], interpolation=cv2.INTER_CUBIC)
