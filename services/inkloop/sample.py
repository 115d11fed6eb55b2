"""A small generated document to try: an invented lighthouse log, in letters uneven enough to be misread at times."""

from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

PAGES = [
    """\
Log of the Skerrow Light, 3 March
Wind south west, fresh, with rain at dusk.
Lit the lamp at ten minutes past six.
The supply boat landed oil and flour,
but no letters and no new wicks.
Two colliers passed, bound north.
Wound the clockwork at midnight.
Oil burned this night: 11 pints.""",
    """\
Log of the Skerrow Light, 4 March
Wind west, rising to a gale by noon.
Spray reached the gallery all evening.
Wiped the salt from the lantern panes
and found one cracked at the corner.
No vessels seen beyond the Garvel reef.
Wound the clockwork at midnight.
Oil burned this night: 12 pints.""",
    """\
Log of the Skerrow Light, 5 March
The gale blew itself out before dawn.
Mended the cracked pane with putty.
A barrel of apples came in on the tide,
and half of them are fit to eat.
One schooner passed, her jib in rags.
Lit the lamp at a quarter past six.
Oil burned this night: 11 pints.""",
    """\
Log of the Skerrow Light, 6 March
No wind. Thick fog from the Garvel reef.
Rang the fog bell for fourteen hours.
A steamer answered twice, very near,
but nothing was seen from the gallery.
Trimmed the wicks and cleaned the lens.
Wound the clockwork at midnight.
Oil burned this night: 15 pints.""",
    """\
Log of the Skerrow Light, 7 March
Wind north, light, and the fog is gone.
Starlings flew round the lantern all night.
Counted ninety on the gallery rail.
Painted the boat and the landing steps.
Two colliers passed, bound south.
Lit the lamp at twenty past six.
Oil burned this night: 10 pints.""",
    """\
Log of the Skerrow Light, 8 March
Wind south west, gentle, with a clear sky.
The supply boat landed the new wicks,
a pane for the lantern and five letters.
Sent back a dozen of the apples.
One schooner anchored off the reef.
Wound the clockwork at midnight.
Oil burned this night: 10 pints.""",
]

WIDTH, HEIGHT, MARGIN, LINE_HEIGHT, LETTER_SIZE = 1120, 1000, 100, 98, 44
PAPER, INK = (236, 226, 200), (58, 44, 38)
SLANT = 0.3  # sideways for each step up


def write_sample(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"lighthouse-log-{number}.jpg" for number in range(1, len(PAGES) + 1)]
    for seed, (path, text) in enumerate(zip(paths, PAGES, strict=True)):
        draw_page(text, seed).save(path, quality=85)
    return paths


def draw_page(text: str, seed: int) -> Image.Image:
    """The same text and seed give the same page. About 42 letters fit on a line; the page grows to fit more lines."""
    random, lines = Random(seed), text.splitlines()
    strokes = Image.new("L", (WIDTH, max(HEIGHT, 2 * MARGIN + len(lines) * LINE_HEIGHT)))
    for number, line in enumerate(lines):
        _write_line(strokes, line, MARGIN + LETTER_SIZE + number * LINE_HEIGHT, random)
    page = _paper(strokes.size, seed)
    page.paste(INK, mask=strokes.filter(ImageFilter.GaussianBlur(0.8)))
    return page


def _write_line(strokes: Image.Image, line: str, baseline: float, random: Random) -> None:
    font = ImageFont.load_default(LETTER_SIZE)
    left, drift = MARGIN + random.uniform(-8, 8), random.uniform(-0.3, 0.3)
    for letter in line:
        baseline += drift
        shape = _shape(letter, font, random)
        corner = round(left) - LETTER_SIZE, round(baseline + random.gauss(0, 1.5)) - 2 * LETTER_SIZE
        strokes.paste(random.randint(170, 255), corner, mask=shape)
        left += font.getlength(letter) * (random.uniform(2, 2.7) if letter == " " else random.uniform(0.87, 1.02))


def _shape(letter: str, font: ImageFont.FreeTypeFont | ImageFont.ImageFont, random: Random) -> Image.Image:
    """The letter in a square three times its size, leaning and stretched about the start of its baseline."""
    x, y = LETTER_SIZE, 2 * LETTER_SIZE
    square = Image.new("L", (3 * LETTER_SIZE, 3 * LETTER_SIZE))
    ImageDraw.Draw(square).text((x, y), letter, fill=255, font=font, anchor="ls")
    slant, tilt, squash = random.gauss(SLANT, 0.11), random.gauss(0, 0.12), random.uniform(0.85, 1.13)
    matrix = (1, slant, -slant * y, tilt, squash, y - tilt * x - squash * y)
    return square.transform(square.size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC)


def _paper(size: tuple[int, int], seed: int) -> Image.Image:
    noise = np.random.default_rng(seed)
    stains = Image.fromarray(noise.integers(0, 14, (6, 7), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    grain = Image.fromarray(noise.integers(0, 6, size[::-1], np.uint8))
    return ImageChops.subtract(Image.new("RGB", size, PAPER), ImageChops.add(stains, grain).convert("RGB"))
