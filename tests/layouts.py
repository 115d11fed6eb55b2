"""Short ways to write layouts."""

from inkloop.core.layout import Column, Layout, Line, Region


def line_at(row, text, left=0, **fields):
    """Ten pixels wide for each character."""
    right, top = left + 10 * max(len(text), 1), 20 * row
    polygon = [(left, top), (right, top), (right, top + 15), (left, top + 15)]
    return Line(text=text, polygon=polygon, baseline=[(left, top + 12), (right, top + 12)], **fields)


def prose(*texts):
    return Layout(lines=[line_at(row, text) for row, text in enumerate(texts)]).tidied()


def register(heading, columns, *entries):
    """A `/` in a cell begins its next written line."""
    lines, written = [line_at(0, heading, region="head")], 1
    for row, entry in enumerate(entries):
        cells = [cell.split("/") for cell in entry.split("\t")]
        for column, cell in enumerate(cells):
            for below, text in enumerate(filter(None, cell)):
                own = line_at(written + below, text, 200 * column, region="table", column=column)
                lines.append(own.model_copy(update={"row": row}))
        written += max(map(len, cells))
    table = Region(id="table", kind="table", columns=[Column(name=name) for name in columns])
    return Layout(lines=lines, regions=[Region(id="head", kind="heading"), table]).tidied()
