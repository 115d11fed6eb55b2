"""Whether writing is upside down."""

import numpy as np

from inkloop.engines.local.arrays import Pixels
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.recognition import scripts
from inkloop.engines.local.recognition.glance import CERTAIN, CLEARLY, MORE_LINES, Glance
from inkloop.engines.local.recognition.recogniser import HANDWRITING, PRINT

UPRIGHT = 0.8  # nothing that is upside down is read this surely


def is_upside_down(grey: Pixels, fragments: list[Fragment], glance: Glance, *, was_sideways: bool) -> bool:
    """Writing that lay sideways is as likely one way as the other. Any other stays as it lies, if in doubt."""
    if glance.certainty > CERTAIN or not fragments:
        return False
    if not was_sideways and _is_clearly_upright(glance):
        return False
    height, width = grey.shape
    on_their_heads = [
        Fragment(width - fragment.xs[::-1], height - fragment.ys[::-1], fragment.height) for fragment in fragments
    ]
    close = Glance.at(grey, fragments, MORE_LINES)
    turned = Glance.at(np.ascontiguousarray(np.flip(grey)), on_their_heads, MORE_LINES)
    if was_sideways:
        return turned.certainty > close.certainty
    # Hebrew on its head looks like Latin letters, but makes no words. A script that cannot be read stays as it lies.
    makes_sense = turned.words > close.words + 2 or turned.certainty > CERTAIN or scripts.is_beyond_latin(turned.text)
    return turned.certainty > close.certainty and makes_sense


def _is_clearly_upright(glance: Glance) -> bool:
    if glance.recogniser.kind == HANDWRITING and glance.certainty > UPRIGHT:
        return True
    return all(
        glance.changed(np.flip, kind).certainty < glance.certainty - CLEARLY / 2 for kind in (HANDWRITING, PRINT)
    )
