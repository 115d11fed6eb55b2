"""A benchmark as one HTML page, which needs no script and no other file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape

from rapidfuzz.distance import Levenshtein

from inkloop.core.text import scoring
from inkloop.v1.benchmark_pb2 import Benchmark, BenchmarkPage, BenchmarkRun, Score

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
WIDTH, HEIGHT, MARGIN = 720, 240, 50
SCORES = ("CER", "WER", "Field F1", "USD", "Seconds a page")
STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #8885; text-align: left; font-variant-numeric: tabular-nums }
svg { max-width: 100%; font-size: 12px; fill: currentColor }
li { list-style: none } ul { padding: 0; display: flex; flex-wrap: wrap; gap: 0 1.5rem }
del { background: #d55e0033 } ins { background: #009e7333 }
"""


def summary(benchmark: Benchmark) -> list[Sequence[object]]:
    rows = [
        (
            f"{run.preset} {run.preset_version}",
            run.preset_hash[:12],
            run.engine,
            "on" if run.learning else "off",
            *_cells(run.score),
        )
        for run in benchmark.runs
    ]
    return [("Preset", "Hash", "Engine", "Learning", *SCORES), *rows]


def page(benchmark: Benchmark) -> str:
    title, runs = escape(f"Benchmark: {benchmark.title}"), benchmark.runs
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{STYLE}</style><main><h1>{title}</h1>',
        f"<p>{benchmark.create_time.ToDatetime():%Y-%m-%d %H:%M} UTC, id {escape(benchmark.id)}. ",
        "Each page was read before its truth was given. The first three only teach, and do not count.</p>",
        _table(summary(benchmark)),
        _plot("Character errors by page, %", runs, lambda score: 100 * score.cer),
        _plot("Seconds by page", runs, lambda score: score.seconds),
        *(part for run in runs for part in _details(run)),
    ]
    return "".join(parts) + "</main></html>"


def _cells(score: Score) -> tuple[str, ...]:
    f1 = f"{score.field_f1:.3f}" if score.HasField("field_f1") else "–"
    return f"{score.cer:.2%}", f"{score.wer:.2%}", f1, f"{score.usd:.4f}", f"{score.seconds:.1f}"


def _name(run: BenchmarkRun) -> str:
    return escape(f"{run.preset}, learning {'on' if run.learning else 'off'}")


def _table(rows: Sequence[Sequence[object]]) -> str:
    def row(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{row('th', rows[0])}{''.join(row('td', cells) for cells in rows[1:])}</table>"


def _plot(title: str, runs: Sequence[BenchmarkRun], value: Callable[[Score], float]) -> str:
    top = max((value(page.score) for run in runs for page in run.pages), default=0) or 1
    last = max([2, *(len(run.pages) for run in runs)])

    def at(number: int, height: float) -> tuple[float, float]:
        return round(MARGIN + (number - 1) / (last - 1) * (WIDTH - MARGIN - 15), 1), round(
            10 + (1 - height / top) * (HEIGHT - 35), 1
        )

    marks, legend, presets = [], [], list(dict.fromkeys(run.preset for run in runs))
    for height in (top * step / 4 for step in range(5)):
        x, y = at(1, height)
        marks.append(f'<path d="M{x} {y}H{WIDTH}" stroke="#8885"/>')
        marks.append(f'<text x="{x - 8}" y="{y + 4}" text-anchor="end">{height:.3g}</text>')
    for number in range(1, last + 1, last // 12 + 1):
        marks.append(f'<text x="{at(number, 0)[0]}" y="{HEIGHT - 6}" text-anchor="middle">{number}</text>')
    for run in runs:
        colour, dashes = COLOURS[presets.index(run.preset) % len(COLOURS)], "none" if run.learning else "5 4"
        stroke = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        points = " ".join("{},{}".format(*at(page.number, value(page.score))) for page in run.pages)
        marks.append(f'<polyline points="{points}" {stroke}/>')
        legend.append(
            f'<li><svg width="30" height="10" aria-hidden="true"><path d="M0 5H30" {stroke}/></svg> {_name(run)}</li>'
        )
    picture = (
        f'<svg role="img" aria-label="{title}" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}">{"".join(marks)}</svg>'
    )
    return f"<h2>{title}</h2>{picture}<ul>{''.join(legend)}</ul>"


def _details(run: BenchmarkRun) -> Iterator[str]:
    rows = [
        (page.number, page.source, *_cells(page.score), page.failure or ("" if page.counts else "does not count"))
        for page in run.pages
    ]
    yield f"<h2>{_name(run)}</h2><details><summary>Every page</summary>"
    yield _table([("Page", "File", *SCORES, "Note"), *rows]) + "</details>"
    yield "<p>The worst pages, with <del>what was read</del> and <ins>the truth</ins>:</p>"
    for worst in sorted((page for page in run.pages if page.truth or page.text), key=lambda page: -page.score.cer):
        yield f"<details><summary>Page {worst.number}, {escape(worst.source)}: {worst.score.cer:.1%}</summary>"
        yield f'<p dir="auto">{" ".join(_differences(worst))}</p></details>'


def _differences(scored: BenchmarkPage) -> Iterator[str]:
    read, truth = scoring.normalise(scored.text).split(), scoring.normalise(scored.truth).split()
    for block in Levenshtein.opcodes(read, truth):
        ours, theirs = (
            escape(" ".join(read[block.src_start : block.src_end])),
            escape(" ".join(truth[block.dest_start : block.dest_end])),
        )
        yield (
            ours
            if block.tag == "equal"
            else (f"<del>{ours}</del> " if ours else "") + (f"<ins>{theirs}</ins>" if theirs else "")
        )
