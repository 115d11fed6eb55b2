"""Pages set in DejaVu Sans, which matplotlib ships, and which has Cyrillic, Greek and Hebrew."""

import io
import random
from importlib.metadata import distribution
from itertools import islice

import wordfreq
from PIL import Image, ImageDraw, ImageFont

from inkloop.core.text.scoring import errors

FONT_FILE = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")
FONT = ImageFont.truetype(str(FONT_FILE), 24, layout_engine=ImageFont.Layout.BASIC)


def prose(language, count, seed, width=36):
    """Lines of common words, the last of each paragraph shorter."""
    chance, words = (
        random.Random(seed),
        [it for it in islice(wordfreq.iter_wordlist(language, "small"), 1500) if it.isalpha()],
    )
    lines = []
    for number in range(count):
        line = chance.choice(words)
        while len(line) < (width // 2 if number % 7 == 6 else width) - 5:
            line += " " + chance.choice(words)
        lines.append(line)
    return lines


def column(lines, x=40, y=40):
    return [(x, y + 42 * row, line) for row, line in enumerate(lines)]


def draw(placed, size=(700, 760), ink=20):
    image = Image.new("L", size, 235)
    for x, y, text in placed:
        ImageDraw.Draw(image).text((x, y), text, font=FONT, fill=ink)
    return image


def jpeg(image):
    image.save(encoded := io.BytesIO(), "JPEG", quality=90)
    return encoded.getvalue()


def error_rate(shown, lines):
    distance, length = errors(shown, "\n".join(lines))
    return distance / length
