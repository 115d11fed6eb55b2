"""What verified pages have taught about a register. It is part of the hand."""

from collections.abc import Sequence

from pydantic import BaseModel


class Shape(BaseModel):
    """One verified table's columns."""

    widths: list[float]  # in pixels
    ruled: list[bool]  # for its edges and each border between them
    crossed: list[float]  # likewise: see `Profile.crossed`
    page_height: int


class Form(BaseModel):
    names: list[str] = []
    values: list[list[str]] = []  # for each column
    pages: list[list[Shape]] = []  # the tables of the last verified pages, the latest first
    weights: list[float] = []  # see entries.py
    headings: list[str] = []  # as they were read, and as they were typed
    first_rows: list[str] = []  # likewise, the lines with which tables began, and which were no headings
    header_depth: float | None = None  # from a table's top to its first entry, in heights of a line

    def for_columns(self, names: Sequence[str]) -> "Form":
        """Once a column has been added or dropped, the others keep only their values."""
        if not names or len(names) == len(self.names):
            return self
        values = dict(zip(self.names, self.values, strict=True))
        kept = {"names": list(names), "values": [values.get(name, []) for name in names], "pages": [], "weights": []}
        return self.model_copy(update=kept)
