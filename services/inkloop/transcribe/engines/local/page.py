"""Finds a page's rows, whichever way it lies."""

from dataclasses import dataclass

import numpy as np

from inkloop.transcribe.engines.local import columns, layout, vocabulary
from inkloop.transcribe.engines.local.arrays import Floats, Integers, Pixels
from inkloop.transcribe.engines.local.columns import Block
from inkloop.transcribe.engines.local.detect import Fragment, detect
from inkloop.transcribe.engines.local.glance import CLEARLY, Glance

CERTAIN = 0.95


@dataclass(frozen=True)
class Upright:
    image: Pixels
    turns: int  # quarters, anticlockwise, from the master
    blocks: list[Block]
    glance: Glance
    shows_through: bool

    def in_master(self, points: Floats) -> Integers:
        height, width = self.image.shape[:2]
        points = points.clip(0, (width - 1, height - 1))
        for _ in range(self.turns):
            points, height, width = np.column_stack([height - 1 - points[:, 1], points[:, 0]]), width, height
        return points.round().astype(np.int32)


def find_rows(image: Pixels, *, is_table: bool) -> Upright:
    turns, found = 0, detect(image)
    if found.is_sideways:
        turns, image = 1, _turned(image, 1)
        found = detect(image)
    glance = Glance.at(image, found.fragments)
    shows_through = glance.shows_through()
    if not shows_through and _is_upside_down(image, found.fragments, glance, was_sideways=turns > 0):
        turns, image = turns + 2, _turned(image, 2)
        found = detect(image)
        glance = Glance.at(image, found.fragments)
    blocks = [
        block for side in _sides(image, found.fragments, is_table) for block in columns.arrange(side, is_table=is_table)
    ]
    return Upright(image, turns, blocks, glance, shows_through)


def _is_upside_down(image: Pixels, fragments: list[Fragment], glance: Glance, *, was_sideways: bool) -> bool:
    if glance.certainty > CERTAIN or glance.turned().certainty < glance.certainty - CLEARLY * was_sideways:
        return False
    close = Glance.at(image, fragments, closely=True)
    turned = close.turned()
    if was_sideways:
        return turned.certainty > close.certainty
    # Hebrew on its head looks like Latin letters, but makes no words. A script that cannot be read stays as it lies.
    makes_words = vocabulary.common_words(turned.text) > vocabulary.common_words(close.text) + 1
    return turned.certainty > close.certainty and (makes_words or turned.certainty > CERTAIN)


def _sides(image: Pixels, fragments: list[Fragment], is_table: bool) -> list[list[Fragment]]:
    height, width = image.shape[:2]
    gutter = columns.gutter(fragments, width, is_table) if width > height else None
    if gutter is None:
        return [layout.without_slivers(fragments, width)]
    # Each half of a spread is a page, and is looked at again with a whole page's resolution.
    right = [Fragment(it.xs + gutter, it.ys, it.height) for it in detect(image[:, gutter:]).fragments]
    return [detect(image[:, :gutter]).fragments, right]


def _turned(image: Pixels, turns: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(image, turns))
