"""What a register's features hold beside the frames: its rules, and where each piece lies on the upright page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from inkloop.core.layout import Point
from inkloop.engines.local.arrays import Floats, Integers
from inkloop.engines.local.layout.detect import Fragment
from inkloop.engines.local.layout.view import mapped


@dataclass(frozen=True)
class Ruling:
    pieces: list[Fragment]  # the first rows of the features; any others are slanting notes
    is_mark: list[bool]  # for each: the detector passed over it
    upright: Floats  # see `Rules`
    level: Floats
    line_height: float
    size: tuple[int, int]  # of the upright page
    to_master: Floats

    def in_master(self, points: Floats) -> list[Point]:
        inside = np.clip(points, 0, np.subtract(self.size, 1))
        return [(x, y) for x, y in mapped(inside, self.to_master).round().astype(int).tolist()]

    def on_page(self, points: list[Point] | Integers) -> Floats:
        return mapped(np.array(points, float).reshape(-1, 2), np.linalg.inv(self.to_master))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "piece_points": np.hstack([np.empty((2, 0)), *([piece.xs, piece.ys] for piece in self.pieces)]),
            "piece_counts": np.array([len(piece.xs) for piece in self.pieces], np.int32),
            "piece_heights": np.array([piece.height for piece in self.pieces]),
            "is_mark": np.array(self.is_mark, bool),
            "upright_rules": self.upright,
            "level_rules": self.level,
            "line_height": np.array(self.line_height),
            "page_size": np.array(self.size),
            "to_master": self.to_master,
        }

    @classmethod
    def from_arrays(cls, stored: Mapping[str, NDArray[Any]]) -> Self | None:
        if "piece_points" not in stored:
            return None
        points = np.split(stored["piece_points"], stored["piece_counts"].cumsum(), axis=1)[:-1]
        width, height = stored["page_size"].tolist()
        return cls(
            [Fragment(xs, ys, high) for (xs, ys), high in zip(points, stored["piece_heights"].tolist(), strict=True)],
            stored["is_mark"].tolist(),
            stored["upright_rules"],
            stored["level_rules"],
            float(stored["line_height"]),
            (width, height),
            stored["to_master"],
        )
