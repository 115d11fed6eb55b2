"""Cuts inkloop's rows out of a page as kraken cut the lines that a model was trained on."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import cv2
import numpy as np
from kraken.binarization import nlbin
from kraken.containers import BaselineLine, Segmentation
from kraken.lib.segmentation import calculate_polygonal_environment, extract_polygons
from PIL import Image

from inkloop.engines.kraken.model import Model
from inkloop.engines.local.arrays import Floats, Pixels
from inkloop.engines.local.layout import reading_order, strips
from inkloop.engines.local.layout.baselines import drop
from inkloop.engines.local.layout.reading_order import Row, whole
from inkloop.engines.local.page import PlacedRow

POLYGON_HEIGHT = 1800  # of the page as kraken's segmenter sees it, and draws its polygons on
BASELINE_POINTS = 6

Points = list[list[int]]


def cut(rows: Sequence[PlacedRow], model: Model) -> Iterator[Image.Image]:
    for view, placed in groupby(rows, key=lambda row: row.view):
        level = [placed_row.row for placed_row in placed]
        pixels = _bitonal(view.grey) if model.is_bitonal else cv2.cvtColor(view.image, cv2.COLOR_BGR2RGB)
        if model.takes_boxes:
            yield from (_box(pixels, row) for row in level)
        else:
            yield from _by_baselines(Image.fromarray(pixels), view.grey, level, model)


def _box(pixels: Pixels, row: Row) -> Image.Image:
    band = whole(row)
    return Image.fromarray(strips.cut_strip(pixels, [band], max(round(band.height), 8))[0])


def _by_baselines(image: Image.Image, grey: Pixels, rows: list[Row], model: Model) -> Iterator[Image.Image]:
    """kraken's own polygoniser finds the ink that belongs to each. Where it fails, the row's band stands in."""
    baselines = [_inside(_baseline(grey, row), image) for row in rows]
    scale = (POLYGON_HEIGHT, 0) if image.height > POLYGON_HEIGHT else None
    polygons = calculate_polygonal_environment(image, baselines, scale=scale)
    for row, baseline, polygon in zip(rows, baselines, polygons, strict=True):
        boundary = _inside(reading_order.outline(row) if polygon is None else np.array(polygon), image)
        line = BaselineLine(id="line", baseline=baseline, boundary=boundary)
        page = Segmentation("baselines", "page", "horizontal-lr", script_detection=False, lines=[line])
        try:
            found, _ = next(extract_polygons(image, page, legacy=model.has_legacy_polygons))
        except ValueError:  # the baseline is only a few pixels long
            found = None
        yield found if found and min(found.size) > 2 else _box(np.asarray(image), row)


def _baseline(grey: Pixels, row: Row) -> Floats:
    band = whole(row)
    xs = np.linspace(band.left, band.right, BASELINE_POINTS if len(band.xs) > 2 else 2)
    return np.column_stack([xs, np.interp(xs, band.xs, band.ys) + drop(grey, row)])


def _inside(points: Floats, image: Image.Image) -> Points:
    inside: Points = points.clip(1, np.subtract(image.size, 2)).round().astype(int).tolist()
    return inside


def _bitonal(grey: Pixels) -> Pixels:
    return np.asarray(nlbin(Image.fromarray(grey)).convert("L"))
