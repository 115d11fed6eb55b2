"""Notes that slant across a page or run up its margin. Each is turned level, and its lines are found there."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkloop.engines.local.arrays import Floats
from inkloop.engines.local.layout import reading_order
from inkloop.engines.local.layout.detect import Detection, Fragment, Stick, detect_at
from inkloop.engines.local.layout.reading_order import Row
from inkloop.engines.local.layout.view import View, mapped
from inkloop.engines.local.recognition.glance import Glance

SLANTING = np.radians(20)  # from the page's own lines
PARALLEL = np.radians(15)
UPRIGHT = np.radians(70)  # a steeper note may run either way
NEAR = 5  # thicknesses between the lines of one note
LEGIBLE = 0.55  # as a glance's certainty; a flourish, or the page's edge, is less so
MOST_NOTES = 4  # each costs a look by the detector


@dataclass(frozen=True)
class Note:
    view: View
    rows: list[Row]
    hull: Floats  # in the page's view

    def covers(self, fragment: Fragment) -> bool:
        """Whether it is a piece of this note, as the detector saw it on the unturned page."""
        xs = np.linspace(fragment.left, fragment.right, 9)
        points = zip(xs, np.interp(xs, fragment.xs, fragment.ys), strict=True)
        return bool(np.mean([cv2.pointPolygonTest(self.hull, point, False) >= 0 for point in points]) > 0.6)


def slanting(view: View, found: Detection) -> list[Note]:
    level = [stick.angle for stick in found.sticks if abs(stick.angle) < SLANTING]
    usual = float(np.median(level)) if level else 0
    steep = [stick for stick in found.sticks if _between(stick.angle, usual) > SLANTING]
    return [note for group in _grouped(steep)[:MOST_NOTES] if (note := _looked_at(view, group, found.scale))]


def _grouped(sticks: list[Stick]) -> list[list[Stick]]:
    """The longest of each note comes first."""
    groups: list[list[Stick]] = []
    for stick in sorted(sticks, key=lambda stick: -stick.length):
        group = next((group for group in groups if any(_are_neighbours(stick, other) for other in group)), None)
        if group:
            group.append(stick)
        else:
            groups.append([stick])
    return groups


def _are_neighbours(one: Stick, other: Stick) -> bool:
    reach = (one.length + other.length) / 2 + NEAR * max(one.thickness, other.thickness)
    return _between(one.angle, other.angle) < PARALLEL and bool(np.linalg.norm(one.centre - other.centre) < reach)


def _looked_at(page: View, sticks: list[Stick], scale: float) -> Note | None:
    certainty, angle = max((_legibility(page, sticks[0], angle), angle) for angle in _directions(sticks[0]))
    if certainty < LEGIBLE:
        return None
    margin = 2 * max(stick.thickness for stick in sticks)
    view = page.around(np.vstack([stick.corners for stick in sticks]), angle, margin)
    found = detect_at(view.image, view.grey.size * scale**2).fragments
    # The page's own lines slant in this view.
    level = [
        fragment
        for fragment in found
        if abs(fragment.ys[-1] - fragment.ys[0]) < np.tan(PARALLEL) * fragment.width
        and fragment.width > fragment.height
    ]
    if not (rows := reading_order.chain(level)):
        return None
    outlines = mapped(
        np.vstack([reading_order.outline(row) for row in rows]), np.linalg.inv(page.to_master) @ view.to_master
    )
    return Note(view, rows, np.asarray(cv2.convexHull(outlines.astype(np.float32)), np.float32))


def _directions(stick: Stick) -> list[float]:
    return [stick.angle, stick.angle + np.pi] if abs(stick.angle) > UPRIGHT else [stick.angle]


def _legibility(page: View, stick: Stick, angle: float) -> float:
    line = page.around(stick.corners, angle, stick.thickness / 2).grey
    height, width = line.shape
    return Glance.at(line, [Fragment(np.array([0.0, width]), np.full(2, height / 2), height)]).certainty


def _between(one: float, other: float) -> float:
    return abs((one - other + np.pi / 2) % np.pi - np.pi / 2)
