"""Draws the pages of a burial register: narrow columns, empty cells, dittos, entries of two lines, a printed header."""

import io
import random
from dataclasses import dataclass
from importlib.metadata import distribution

from PIL import Image, ImageDraw, ImageFont

TYPE = str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"))
COLUMNS = {
    "No.": 70,
    "Day": 60,
    "Month": 95,
    "Name": 290,
    "Sex": 55,
    "Age": 65,
    "Abode": 170,
    "Fee": 75,
    "Remarks": 230,
}
WORDS = {
    "first": "Mary John Sarah Thomas Ann William Hannah George Jane Robert Ellen Joseph Martha Edward",
    "last": "Holt Barker Whitlow Pickering Ashworth Dyson Kershaw Ogden Sutcliffe Greenwood Haigh Lumb Firth Crabtree",
    "place": "Midgley Sowerby Warley Ovenden Elland Norland Skircoat",
    "cause": "fever dropsy measles decline smallpox drowned",
    "trade": "weaver farmer collier mason carter",
    "month": "Jan. Feb. March April May June July Aug. Sept. Oct. Nov. Dec.",
}
LEFT, TOP, PITCH = 60, 110, 36


@dataclass(frozen=True)
class Style:
    font: str = TYPE
    size: int = 22
    upright_rules: bool = True
    level_rules: bool = True
    entries: int = 18


def page(number: int, style: Style) -> tuple[bytes, list[list[str]]]:
    """A JPEG that is shifted, scaled and turned a little, and its rows."""
    chance = random.Random(number)
    entries = _entries(number, style.entries, chance)
    left, width = LEFT + 70 * (number % 2), sum(COLUMNS.values())
    image = Image.new("L", (width + 2 * LEFT + 70, TOP + 150 + round(1.65 * PITCH * style.entries)), 232)
    draw, hand, printed = (
        ImageDraw.Draw(image),
        ImageFont.truetype(style.font, style.size),
        ImageFont.truetype(TYPE, 19),
    )
    borders = [left + sum(list(COLUMNS.values())[:at]) for at in range(len(COLUMNS) + 1)]
    title = f"BURIALS in the Parish of Halifax in the Year {1820 + number}"
    draw.text((left + width / 2, TOP - 40), title, 20, ImageFont.truetype(TYPE, 28), anchor="ms")
    for x, (name, room) in zip(borders, COLUMNS.items(), strict=False):
        draw.text((x + room / 2, TOP + 32), name, 20, printed, anchor="ms")
    y = TOP + 50
    for rule in (TOP, y):
        draw.line([(left, rule), (left + width, rule)], 50, 2)
    for entry in entries:
        for x, cell in zip(borders, entry, strict=False):
            for at, line in enumerate(cell.split("\n")):
                place = x + chance.uniform(7, 13) + 20 * (line == '"'), y + PITCH * (at + 0.85) + chance.uniform(-2, 2)
                draw.text(place, line, chance.randint(20, 60), hand, anchor="ls")
        y += PITCH * (1 + max(cell.count("\n") for cell in entry)) + 8
        if style.level_rules:
            draw.line([(left, y), (left + width, y)], 110, 1)
    for x in borders if style.upright_rules else ():
        draw.line([(x, TOP), (x, image.height - 40)], 70, 2)
    image = image.rotate(chance.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=232)
    scale = chance.uniform(0.95, 1.05)
    image.resize((round(image.width * scale), round(image.height * scale))).save(
        file := io.BytesIO(), "JPEG", quality=85
    )
    return file.getvalue(), [[cell.replace("\n", " ") for cell in entry] for entry in entries]


def _entries(number: int, count: int, chance: random.Random) -> list[list[str]]:
    def some(kind: str) -> str:
        return chance.choice(WORDS[kind].split())

    def either(share: float, one: str, other: str) -> str:
        return one if chance.random() < share else other

    days = sorted(chance.randint(1, 28) for _ in range(count))
    return [
        [
            str(number * count + at + 1),
            str(day),
            either(0.75 * bool(at), '"', some("month")),
            f"{some('first')} {some('last')}" + either(0.25, f"\nchild of {some('first')}", ""),
            chance.choice("MF"),
            either(0.85, str(chance.randint(1, 89)), ""),
            either(0.3 * bool(at), "do.", some("place")),
            either(0.5, f"{chance.randint(1, 9)}/{chance.choice('0369')}", ""),
            either(0.4, some("cause") + either(0.3, f"\na {some('trade')}", ""), ""),
        ]
        for at, day in enumerate(days)
    ]
