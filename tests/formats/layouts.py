"""Layouts made at random from a seed, with all that a person or an import can put in one."""

from random import Random

from inkloop.core.layout import Cell, Column, Layout, Line, Region, RegionKind, Tag

WORDS = ["Ann", "Smith,", "exam-", "𐌰𐌱", "<&>", "שלום", "a\\u0041", "]]>", "", "'\"", "[illegible]", "[lost]"]
MARKS = [
    "[del: ten]",
    "[ins: [nine?]]",
    "[del: [lost]]",
    "Sm[it?]h",
    "[del: over",
    "lines]",
    "[[so?]?]",
    "[",
    "[del: a ]",
]
NAMES = ["", "", "MainZone:a b", "heading", "stamp", "marginalia", "GraphicRegion", "x; {y}", " é\\u0041\t", "ignored"]
KINDS = ["person", "place", "date", "abbreviation", "note", "unclear", "gap", "structure", "my kind: {é}"]
VALUES = ["", "", "1742", "1742-05-03", "1742-02-31", "Smith, Ann", 'a; b: {"c"}\n𐌰\\u0041']
IDS = ["page", "order_1", "page_1", "cell_1", "tag_1", "export_1", "unplaced_1", "line_2", "region_1", "_a.b-c"]


def random_layout(seed):
    dice = Random(seed)
    ids = iter([*dice.sample(IDS, len(IDS)), *(f"id{number}" for number in range(200))])
    lines, regions = [], []
    for _ in range(dice.randint(1, 4)):
        region = Region(id=next(ids), kind=dice.choice(list(RegionKind)), label=dice.choice(NAMES))
        region.polygon = _points(dice, 3)
        places = [(0, 0)] * dice.randint(0 if region.polygon else 1, 4)
        if region.kind == RegionKind.TABLE:
            places = sorted((dice.choice([0, 1, 2, 7]), dice.randrange(3)) for _ in places)
            region.columns = [Column(name=name, border=_points(dice, 2)) for name in ("a: b", "column 2", "é;", "d")]
            region.cells = [
                Cell(row=row, column=column, polygon=[(1, row), (1, 30), (40, 30), (40, row)])
                for row, column in sorted(dice.sample([(0, 0), (1, 1), (4, 0)], dice.randint(0, 3)))
            ] + dice.choice([[], [Cell(row=7, column=3, row_span=2, polygon=[(5, 5), (5, 9), (9, 9), (9, 5)])]])
        regions.append(region)
        for row, column in places:
            line = _line(dice, [*WORDS, *MARKS, *([] if region.kind == RegionKind.TABLE else ["\t"])])
            lines.append(line.model_copy(update={"id": next(ids), "region": region.id, "row": row, "column": column}))
    return Layout(lines=lines, regions=regions).tidied()


def _line(dice, words):
    line = Line(text=" ".join(dice.choices(words, k=dice.randint(0, 5))), label=dice.choice(NAMES))
    line.polygon = _points(dice, 3)
    line.baseline = _points(dice, 2) if line.polygon else []
    for _ in range(dice.choice([0, 0, 1, 2, 5]) if line.text else 0):
        start, end = sorted(dice.sample(range(len(line.text) + 1), 2))
        tag = Tag(kind=dice.choice(KINDS), start=start, end=end, value=dice.choice(VALUES))
        tag.continued, tag.attributes = dice.random() < 0.3, dice.choice([{}, {}, {"a key": "x;y"}])
        line.tags.append(tag)
    return line


def _points(dice, fewest):
    count = dice.choice([0, fewest, fewest + 2])
    return list(zip(dice.sample(range(121), count), dice.sample(range(161), count), strict=True))
