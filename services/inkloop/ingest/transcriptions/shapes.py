"""What PAGE and ALTO have in common."""

import re

from lxml.etree import _Element

from inkloop.core.layout import Line

Polygon = list[tuple[int, int]]
LARGEST_COORDINATE = 10**9


def coordinate(written: str) -> float:
    if not abs(value := float(written)) < LARGEST_COORDINATE:
        raise ValueError(written)
    return value


def polygon(points: str) -> Polygon:
    """From `x,y x,y` or `x y x y`. Fewer than three different points outline nothing."""
    numbers = [round(coordinate(number)) for number in re.findall(r"[^\s,()]+", points)]
    corners = list(zip(numbers[::2], numbers[1::2], strict=True))
    return corners if len(set(corners)) > 2 else []


def size(element: _Element, width: str, height: str) -> tuple[float, float] | None:
    found = coordinate(element.get(width) or "0"), coordinate(element.get(height) or "0")
    return found if min(found) > 0 else None


def lines(text: str, outline: Polygon) -> list[Line]:
    """An outline round several lines is the outline of none of them."""
    texts = re.split(r"\r\n?|\n", text.strip("\r\n"))
    return [Line(text=text, polygon=outline if len(texts) == 1 else []) for text in texts]
