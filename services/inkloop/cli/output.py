"""What the command prints. Results go to standard output, and all else to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from inkloop.core.text.typed import INVISIBLE, REORDERING, plain_line

Report = Callable[[str, float, float], None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def one_line(text: str) -> str:
    """Titles and file names must not steer the terminal."""
    return plain_line(text)


def note(message: str) -> None:
    click.echo(one_line(message), err=True)


def print_json(value: object) -> None:
    """What could steer a terminal is escaped, which leaves the value as it is."""
    text = json.dumps(value, ensure_ascii=False, indent=2)
    click.echo(re.sub(rf"[\x7f-\x9f\u2028\u2029{INVISIBLE}]", lambda found: f"\\u{ord(found[0]):04x}", text))


def print_text(text: str) -> None:
    """Verbatim, except to a terminal, where control characters are made visible."""
    if sys.stdout.isatty():
        text = re.sub(rf"[\x00-\x08\x0b-\x1f\x7f-\x9f{REORDERING}]", "\N{REPLACEMENT CHARACTER}", text)
    sys.stdout.write(text + "\n")


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress_bar(*, keep: bool = False) -> Iterator[Report]:
    """Yields what takes a stage's name, the amount done and the total. With `keep`, logs get the last state too."""
    if not keep and not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=not keep, refresh_per_second=4) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(task, description=one_line(stage), completed=done, total=total)
