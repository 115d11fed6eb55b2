"""A page, or a part of it, turned so that its writing runs level."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inkloop.engines.local.arrays import Floats, Integers, Pixels


@dataclass(frozen=True, eq=False)
class View:
    image: Pixels
    to_master: Floats  # an affine map, of 3 by 3
    master_size: tuple[int, int]

    @classmethod
    def of(cls, master: Pixels) -> "View":
        return cls(master, np.eye(3), (master.shape[1], master.shape[0]))

    @cached_property
    def grey(self) -> Pixels:
        return cv2.cvtColor(self.image, cv2.COLOR_BGR2GRAY)

    def in_master(self, points: Floats) -> Integers:
        return mapped(points, self.to_master).clip(0, np.subtract(self.master_size, 1)).round().astype(np.int32)

    def turned(self, quarters: int) -> "View":
        """Anticlockwise."""
        image, to_master = self.image, self.to_master
        for _ in range(quarters):
            to_master = to_master @ np.array([[0, -1, image.shape[1] - 1], [1, 0, 0], [0, 0, 1]])
            image = np.rot90(image)
        return View(np.ascontiguousarray(image), to_master, self.master_size)

    def around(self, points: Floats, angle: float, margin: float) -> "View":
        """The part that holds the points, in which lines at `angle` (radians, clockwise) run level."""
        to_this = np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
        level = mapped(points, to_this.T)
        to_this[:2, 2] = to_this[:2, :2] @ (level.min(axis=0) - margin)
        size = (np.ptp(level, axis=0) + 2 * margin).round().astype(int).tolist()
        paper = np.median(self.image[::16, ::16], axis=(0, 1)).tolist()
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        image = cv2.warpAffine(self.image, to_this[:2], size, flags=flags, borderValue=paper)
        return View(image, self.to_master @ to_this, self.master_size)


def mapped(points: Floats, affine: Floats) -> Floats:
    return points @ affine[:2, :2].T + affine[:2, 2]
