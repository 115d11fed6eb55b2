"""Cuts the public sets into strips with inkloop's own detector, so that they look like the strips that it will read.

Usage: python -m training.cut_lines SETS LINES

SETS has a checkout of each source, named OWNER+NAME. LINES gets an archive for each.
"""

import sys
import unicodedata
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from lxml import etree

from inkloop.engines.local import arrays
from inkloop.engines.local.arrays import Floats, Pixels
from inkloop.engines.local.deep.distort import SPARE
from inkloop.engines.local.layout.detect import Fragment, detect, detect_at
from inkloop.engines.local.layout.strips import cut_band
from training.sources import SOURCES, Source

HEIGHT = 48
COVERED = 0.85  # of a baseline must have been found
CROP_SCALE = 0.35  # at which the detector sees a line crop about as large as it sees a line on a page


def transcribed_pages(folder: Path, source: Source) -> list[tuple[Path, Path]]:
    images: dict[str, list[Path]] = {}
    for file in folder.rglob("*"):
        if file.suffix.lower() in (".jpg", ".jpeg", ".png"):
            images.setdefault(file.stem, []).append(file)
    pages: dict[Path, Path] = {}
    for xml in sorted(folder.rglob("*.xml")):
        found = images.get(xml.stem, [])
        beside = [image for image in found if image.parent == xml.parent or len(found) == 1]
        if beside and "TEI" not in xml.parts and source.held_out not in xml.parts:
            pages.setdefault(beside[0], xml)
    chosen = np.unique(np.linspace(0, len(pages) - 1, min(source.most_pages, len(pages))).round())
    return [page for index, page in enumerate(pages.items()) if index in chosen]


def baselines(xml: Path, image_width: int) -> Iterator[tuple[Floats, str]]:
    """Each line of an ALTO or PAGE file, in the image's pixels."""
    root = etree.parse(xml)
    for page in root.iter("{*}Page"):
        scale = image_width / float(page.get("WIDTH") or page.get("imageWidth") or image_width)
        for line in page.iter("{*}TextLine"):
            points = line.get("BASELINE") or "".join(
                baseline.get("points", "") for baseline in line.iter("{*}Baseline")
            )
            words = [word.get("CONTENT", "") for word in line.iter("{*}String")]
            text = " ".join(words) or line.findtext("{*}TextEquiv/{*}Unicode") or ""
            numbers = np.array(points.replace(",", " ").split(), float)
            if len(numbers) >= 4 and text.strip():
                yield numbers.reshape(-1, 2) * scale, unicodedata.normalize("NFC", " ".join(text.split()))


def row_on(baseline: Floats, fragments: list[Fragment]) -> list[Fragment]:
    """The fragments that stand on the baseline, cut to its length, or none if they do not cover it."""
    xs, ys = baseline.T
    row = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.left):
        left, right = max(fragment.left, xs[0]), min(fragment.right, xs[-1])
        if right - left < fragment.height / 2:
            continue
        along = np.linspace(left, right, 9)
        above = (np.interp(along, xs, ys) - np.interp(along, fragment.xs, fragment.ys)) / fragment.height
        if above.min() > -0.15 and above.max() < 0.55:
            margin = fragment.height / 3
            along = np.linspace(max(fragment.left, xs[0] - margin), min(fragment.right, xs[-1] + margin), 12)
            row.append(Fragment(along, np.interp(along, fragment.xs, fragment.ys), fragment.height))
    whole = row and row[0].left < xs[0] + row[0].height / 2 and row[-1].right > xs[-1] - row[-1].height / 2
    return row if whole and sum(fragment.width for fragment in row) > COVERED * (xs[-1] - xs[0]) else []


def cut_page(source: Source, page: tuple[Path, Path]) -> list[tuple[Pixels, str]]:
    image = cv2.imread(str(page[0]))
    if image is None:
        return []
    height, width = image.shape[:2]
    found = detect_at(image, height * width * CROP_SCALE**2) if source.is_line_crops else detect(image)
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    rows = [(row_on(baseline, found.fragments), text) for baseline, text in baselines(page[1], width)]
    return [(cut_band(grey, row, HEIGHT, 1, SPARE)[0], text) for row, text in rows if row]


def main() -> None:
    sets, output = map(Path, sys.argv[1:])
    output.mkdir(exist_ok=True)
    cv2.setNumThreads(1)
    with ProcessPoolExecutor() as pool:
        for source in SOURCES:
            pages = list(pool.map(partial(cut_page, source), transcribed_pages(sets / source.folder, source)))
            lines = [line for page in pages for line in page]
            archive = arrays.pack(
                pixels=np.hstack([strip for strip, _ in lines]),
                widths=np.array([strip.shape[1] for strip, _ in lines]),
                texts=arrays.from_text("\n".join(text for _, text in lines)),
                page_lengths=np.array([len(page) for page in pages]),
            )
            (output / source.folder).write_bytes(archive)
            print(f"{source.repository}: {len(lines)} lines of {len(pages)} pages", flush=True)


if __name__ == "__main__":
    main()
