"""Small models that ketos trains on typeset lines.

Two are committed, and `python -m tests.kraken.ketos` makes them again. They have seen only short lines of common
English words (from wordfreq) in DejaVu Sans, and are of no use outside these tests.

- typeset.safetensors reads most such characters.
- boxes.mlmodel reads nothing, but is as old models are: recurrent, trained on boxes, and stored as Core ML.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from kraken.lib.segmentation import calculate_polygonal_environment
from lxml import etree
from PIL import Image

from tests.local_engine.typeset import FONT, column, draw, jpeg, prose

TYPESET = Path(__file__).with_name("typeset.safetensors")
BOXES = Path(__file__).with_name("boxes.mlmodel")
PAGE_XML = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
NOT_COMPILED = os.environ | {"TORCHDYNAMO_DISABLE": "1"}  # compiling PP-OCRv6 takes minutes
SMALL_VGSL = "[1,32,0,1 Cr3,3,16 Mp2,2 Cr3,3,32 Mp2,2 S1(1x0)1,3 Cr1,5,96]"


def page_xml(file, lines):
    """With the polygons that kraken's segmenter would draw."""

    def element(parent, name, points=(), **attributes):
        attributes |= {"points": " ".join(f"{x},{y}" for x, y in points)} if points else {}
        return etree.SubElement(parent, f"{{{PAGE_XML}}}{name}", attributes)

    baselines = [[(x - 4, y + 23), (x + 4 + round(FONT.getlength(text)), y + 23)] for x, y, text in column(lines)]
    root = etree.Element(f"{{{PAGE_XML}}}PcGts")
    page = element(root, "Page", imageFilename=file.name, imageWidth="400", imageHeight="760")
    element(region := element(page, "TextRegion", id="r"), "Coords", [(1, 1), (398, 1), (398, 758), (1, 758)])
    for index, polygon in enumerate(calculate_polygonal_environment(Image.open(file), baselines)):
        line = element(region, "TextLine", id=f"l{index}")
        element(line, "Coords", np.array(polygon).tolist())
        element(line, "Baseline", baselines[index])
        element(element(line, "TextEquiv"), "Unicode").text = lines[index]
    return etree.tostring(root)


def write_pages(folder, count):
    for seed in range(count):
        lines = prose("en", 16, 100 + seed, width=8 + seed)
        (folder / f"{seed}.jpg").write_bytes(jpeg(draw(column(lines), (400, 760))))
        (folder / f"{seed}.xml").write_bytes(page_xml(folder / f"{seed}.jpg", lines))


def train(folder, name, *options):
    command = [Path(sys.executable).with_name("ketos"), "--device", "cpu", "--workers", "0", "--threads", "1"]
    command += ["--seed", "1", "train", "-f", "page", "-o", name, "-q", "fixed", "--no-augment", *options]
    done = subprocess.run([*command, *sorted(folder.glob("*.xml"))], cwd=folder, env=NOT_COMPILED, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    (model,) = (folder / name).glob("best_*")
    return model


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        write_pages(folder := Path(scratch), 1)
        old = "--spec", SMALL_VGSL.replace("]", " Lbx16]"), "--linetype", "bbox", "--weights-format", "coreml"
        shutil.copy(train(folder, "boxes", *old, "--epochs", "1"), BOXES)
        write_pages(folder, 12)
        rough = train(folder, "rough", "--spec", SMALL_VGSL, "--epochs", "9", "--lrate", "0.002", "-B", "1")
        shutil.copy(train(folder, "fine", "--load", rough, "--epochs", "13", "--lrate", "0.001", "-B", "1"), TYPESET)
