"""`inkloop bench` and `inkloop benchmarks`."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import click

from inkloop.cli import arguments
from inkloop.cli.output import json_option, note, print_json, print_table, progress_bar
from inkloop.core.errors import Unavailable, Worse
from inkloop.rpc.api_client import Client, listed
from inkloop.v1 import accounts_pb2, benchmark_pb2

LEARNING = {"both": (True, False), "on": (True,), "off": (False,)}

html_option = click.option("--html", type=arguments.FILE, help="Write a report with plots and the worst pages.")


@click.command()
@click.argument("source", metavar="FOLDER|DOC")
@click.option(
    "--preset", "presets", multiple=True, type=arguments.TEXT, help="A name or a YAML file. Repeat it for more."
)
@arguments.engine
@click.option("--budget", "budget_usd", type=float, metavar="USD", help="The most that each run spends. Default: 10.")
@click.option("--learning", type=click.Choice(list(LEARNING)), default="both", show_default=True)
@click.option("--replay", metavar="ID", type=arguments.TEXT, help="Use this benchmark's engine replies, at no cost.")
@click.option("--baseline", metavar="ID", type=arguments.TEXT, help="Exit with 7 if a score is worse than this one's.")
@click.option("--tolerance", type=click.FloatRange(0, 1), default=0.005, show_default=True, help="As a fraction.")
@html_option
@json_option
@arguments.config
def bench(
    source: str,
    presets: tuple[str, ...],
    learning: str,
    baseline: str | None,
    tolerance: float,
    html: Path | None,
    as_json: bool,
    config_file: Path | None,
    **settings: Any,
) -> None:
    """Measure presets on a folder of scans with their true text, or on a document's verified pages."""
    from tempfile import TemporaryDirectory

    from inkloop.cli.bench import material as materials
    from inkloop.cli.bench import running

    if html:
        arguments.check_writable(html)
    if not Path(source).is_dir() and not source.isalnum():
        raise click.UsageError(f"There is no folder {source}.")
    from_folder = materials.from_folder(Path(source)) if Path(source).is_dir() else None
    with _any_server(config_file) as client, TemporaryDirectory(prefix="inkloop-") as scratch:
        material = from_folder or materials.from_document(client, source, Path(scratch))
        if earlier := baseline and client.rpc.benchmarks.GetBenchmark(
            benchmark_pb2.GetBenchmarkRequest(benchmark_id=baseline)
        ):
            running.check_comparable(earlier, material)
        names = [arguments.preset_name(client, preset) for preset in presets] or [""]
        pages, read = len(material.pages) * len(names) * len(LEARNING[learning]), count(1)
        with progress_bar() as report:
            made = running.run(
                client, material, names, LEARNING[learning], lambda _: report("Reading", next(read), pages), **settings
            )
    _show(made, html, as_json)
    if worse := earlier and list(running.regressions(earlier, made, tolerance)):
        raise Worse(" ".join(worse))


@contextmanager
def _any_server(config_file: Path | None) -> Iterator[Client]:
    """The one that is running, or else one on the data folder for as long as it takes."""
    import os

    try:
        (client := Client()).rpc.accounts.GetCaller(accounts_pb2.GetCallerRequest())
    except Unavailable:
        if os.environ.get("INKLOOP_SERVER"):
            raise
        from inkloop.cli.one_shot import own_server
        from inkloop.rpc.address import data_folder

        with own_server(data_folder(), config_file) as client:
            yield client
    else:
        yield client


def _show(benchmark: Any, html: Path | None, as_json: bool) -> None:
    from inkloop.benchmarks import report
    from inkloop.rpc.messages import to_json

    if html:
        html.write_text(report.page(benchmark), encoding="utf-8")
    if as_json:
        first = to_json(benchmark.runs[0].score) if benchmark.runs else {}
        return print_json(first | to_json(benchmark))
    print_table(report.summary(benchmark))
    note(f"This is benchmark {benchmark.id}.")


@click.group()
def benchmarks() -> None:
    """List, show and delete stored benchmarks."""


@benchmarks.command("list")
def list_benchmarks() -> None:
    """List them, with the best character error rate of each."""
    rows = [
        (
            benchmark.id,
            f"{benchmark.create_time.ToDatetime():%Y-%m-%d %H:%M} UTC",
            best.preset,
            f"{best.score.cer:.2%}",
            benchmark.title,
        )
        for benchmark in listed(
            Client().rpc.benchmarks.ListBenchmarks,
            benchmark_pb2.ListBenchmarksRequest(),
            lambda reply: reply.benchmarks,
        )
        for best in sorted(benchmark.runs, key=lambda run: run.score.cer)[:1]
    ]
    print_table([("ID", "AT", "BEST PRESET", "CER", "TITLE"), *rows])


@benchmarks.command()
@click.argument("benchmark_id", metavar="ID", type=arguments.TEXT)
@html_option
@json_option
def show(benchmark_id: str, html: Path | None, as_json: bool) -> None:
    """Print one's scores."""
    _show(
        Client().rpc.benchmarks.GetBenchmark(benchmark_pb2.GetBenchmarkRequest(benchmark_id=benchmark_id)),
        html,
        as_json,
    )


@benchmarks.command()
@click.argument("benchmark_id", metavar="ID", type=arguments.TEXT)
def delete(benchmark_id: str) -> None:
    """Delete one, with its copies of the pages."""
    Client().rpc.benchmarks.DeleteBenchmark(benchmark_pb2.DeleteBenchmarkRequest(benchmark_id=benchmark_id))


COMMANDS = [bench, benchmarks]
