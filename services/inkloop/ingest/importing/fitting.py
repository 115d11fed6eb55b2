"""Moves a transcription's outlines from the image that they were drawn on to the one that its scan has become."""

import math
from itertools import pairwise

from inkloop.core import geometry
from inkloop.core.imported import ImportedPage
from inkloop.core.layout import Layout
from inkloop.core.page_image import FIRST_SIDEWAYS, Shape

SAME_SHAPE = 0.02  # how far two images' proportions may differ
OVERHANG = 1.02  # how far outlines may pass the edge of an image whose size their file does not give


def fitted(text: ImportedPage, shape: Shape) -> Layout:
    """With no places, if it was drawn on an image of another shape.

    Some programs draw on a file's pixels as they are stored, and others turn them upright first. Where the shape fits
    both, the lines tell: on the upright image, they follow one another downwards.
    """
    layout, master = Layout(lines=text.lines, regions=text.regions), (shape.width, shape.height)
    given = text.size if text.size and min(text.size) > 0 else None
    found = []
    for orientation in dict.fromkeys([1, shape.orientation]):
        step = -1 if orientation >= FIRST_SIDEWAYS else 1
        drawn = given or (shape.file_size or master)[::step]
        across, down = drawn[::step]
        is_alike = any(_is_alike((across, down), size) for size in (master, shape.file_size or master))
        if is_alike and (given or _lies_within(layout, *drawn)):
            scale = geometry.scale(shape.width / across, shape.height / down)
            found.append(geometry.moved(layout, geometry.after(geometry.upright(orientation, *drawn), scale), *master))
    return max(found, key=_uprightness) if found else geometry.without_places(layout)


def _is_alike(size: tuple[float, float], other: tuple[float, float]) -> bool:
    return math.isclose(size[0] * other[1], size[1] * other[0], rel_tol=SAME_SHAPE)


def _lies_within(layout: Layout, width: float, height: float) -> bool:
    return all(x <= width * OVERHANG and y <= height * OVERHANG for line in layout.lines for x, y in line.polygon)


def _uprightness(layout: Layout) -> int:
    """Counts the lines that lie below the one before them, those that are wide, and baselines that run to the right."""
    boxes = [geometry.Box.around(line.polygon) for line in layout.lines if line.polygon]
    return (
        sum(lower.top > upper.top for upper, lower in pairwise(boxes))
        + sum(box.right - box.left > box.bottom - box.top for box in boxes)
        + sum(line.baseline[-1][0] > line.baseline[0][0] for line in layout.lines if line.baseline)
    )
