"""Runs a benchmark's passes, stores it, and holds it against a baseline."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import Any

from inkloop.cli.bench.loop import Pass
from inkloop.cli.bench.material import Material
from inkloop.cli.output import note
from inkloop.core.errors import BadInput, InkloopError
from inkloop.rpc.api_client import Client
from inkloop.v1 import benchmark_pb2, ingest_pb2
from inkloop.v1.benchmark_pb2 import Benchmark
from inkloop.v1.verify_pb2 import Page

PASSES_AT_ONCE = 2


def run(
    client: Client,
    material: Material,
    presets: Sequence[str],
    learning: Sequence[bool],
    on_page: Callable[[Page], object],
    replay: str | None = None,
    **settings: Any,
) -> Benchmark:
    def unless_stopped(page: Page) -> None:
        if stopped.is_set():
            raise KeyboardInterrupt
        on_page(page)

    made = client.rpc.benchmarks.CreateBenchmark(
        benchmark_pb2.CreateBenchmarkRequest(
            title=material.upload.title, document_id=material.document_id, replay=replay or ""
        )
    )
    stopped, passes = Event(), list[Pass]()
    with ThreadPoolExecutor(PASSES_AT_ONCE) as pool:
        try:
            for preset in presets:
                passes += (
                    Pass.create(client, material, learning=learning, preset=preset, benchmark_id=made.id, **settings)
                    for learning in learning
                )
            runs = list(pool.map(lambda one_pass: one_pass.run(unless_stopped), passes))
        except BaseException:
            stopped.set()
            with suppress(InkloopError):
                _give_up(client, made.id, passes)
            raise
    finished: Benchmark = client.rpc.benchmarks.FinishBenchmark(
        benchmark_pb2.FinishBenchmarkRequest(benchmark_id=made.id, material_hash=material.hash(), runs=runs)
    )
    return finished


def _give_up(client: Client, benchmark_id: str, passes: Sequence[Pass]) -> None:
    paused = [
        client.rpc.ingest.PauseDocument(ingest_pb2.PauseDocumentRequest(document_id=one_pass.document.id))
        for one_pass in passes
    ]
    if any(document.spent_usd for document in paused):
        note(f"What was paid for is kept for a week. `--replay {benchmark_id}` uses it.")
    else:
        client.rpc.benchmarks.DeleteBenchmark(benchmark_pb2.DeleteBenchmarkRequest(benchmark_id=benchmark_id))


def check_comparable(baseline: Benchmark, material: Material) -> None:
    if baseline.material_hash != material.hash():
        raise BadInput("The baseline is unfinished, or was measured on other pages or another truth. Choose another.")


def regressions(baseline: Benchmark, benchmark: Benchmark, tolerance: float) -> Iterator[str]:
    """A run is held against the baseline's of the same preset, or else against the baseline's best."""
    for run in benchmark.runs:
        alike = [earlier for earlier in baseline.runs if earlier.learning == run.learning]
        if not alike:
            raise BadInput(f"The baseline has no run with learning {'on' if run.learning else 'off'}. Choose another.")
        old, new = min(alike, key=lambda earlier: (earlier.preset != run.preset, earlier.score.cer)).score, run.score
        worse = {"CER": new.cer - old.cer, "WER": new.wer - old.wer, "Field F1": old.field_f1 - new.field_f1}
        for name in (measure for measure in worse if worse[measure] > tolerance):
            yield f"{name} of {run.preset}, learning {'on' if run.learning else 'off'}, is worse by {worse[name]:.2%}."
