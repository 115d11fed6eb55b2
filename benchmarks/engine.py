"""The local engine's accuracy and speed, beside its peers.

Usage: python -m benchmarks.engine CORPUS [--plot FILE] [--peers NAME...] [--no-loop]

The peers need `tesseract` on PATH, with the languages that peers.py names.
"""

import argparse
import json
import multiprocessing
import os
import statistics
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from rapidfuzz.distance import Levenshtein

from benchmarks import corpus, peers
from benchmarks.command import inkloop, server
from benchmarks.corpus import Page
from inkloop.cli.bench import material, running
from inkloop.core.text.scoring import errors, normalise
from inkloop.rpc.api_client import Client
from inkloop.rpc.messages import to_json
from inkloop.runtime.children import ONE_THREAD, REUSE_MEMORY

GOOD_PAGE = 0.2  # the share of its words that may be wrong

Seen = list[tuple[Page, dict[str, Any]]]


def verify(pages: list[Page]) -> tuple[Seen, float]:
    """As `inkloop bench` does it: take what inkloop shows, then confirm the page with its truth."""
    shown: list[Any] = []
    made = running.run(Client(), material.from_folder(pages[0].image.parents[1]), [""], [True], shown.append)
    inkloop("benchmarks", "delete", made.id)
    return list(zip(pages, map(to_json, shown), strict=True)), made.runs[0].score.cer


def judged_words(page: Page, shown: dict[str, Any]) -> list[tuple[float, bool]]:
    """Each word's confidence and whether it is wrong, the least confident first."""
    words = [word for line in shown.get("reading", {}).get("lines", ()) for word in line["words"]]
    changes = Levenshtein.editops([normalise(word["text"]) for word in words], normalise(page.truth).split())
    wrong = {change.src_pos for change in changes if change.tag != "insert"}
    return sorted(((word["confidence"], at in wrong) for at, word in enumerate(words)), key=lambda entry: entry[0])


def report_doubt(seen: Seen) -> None:
    pages = [words for page, shown in seen if page.is_scored and (words := judged_words(page, shown))]
    good = [words for words in pages if statistics.mean(wrong for _, wrong in words) < GOOD_PAGE]
    for name, these in (("all pages", pages), (f"the {len(good)} good pages", good)):
        caught = sum(wrong for words in these for _, wrong in words[: round(len(words) / 5)])
        total = sum(wrong for words in these for _, wrong in words)
        print(f"Wrong words that are among a page's least confident fifth, on {name}: {caught / max(total, 1):.0%}")
    for low, high in ((0, 0.3), (0.3, 0.7), (0.7, 0.95), (0.95, 1.01)):
        if band := [word for words in pages for word in words if low <= word[0] < high]:
            stated, right = (
                statistics.mean(first for first, _ in band),
                1 - statistics.mean(second for _, second in band),
            )
            print(f"  {len(band):6} words with a mean confidence of {stated:.2f}: {right:.0%} are right")


def report_blanks(folder: Path) -> None:
    for kind in ("blank", "not-blank"):
        document = inkloop("add", folder / kind).strip()
        inkloop("rest", document)
        status = json.loads(inkloop("status", document, "--wait", "--json"))
        print(f"Called blank in {folder.name}/{kind}: {status['counts']['blank']} of {status['pages']}")


def report_peers(documents: dict[str, list[Page]], chosen: list[str]) -> None:
    os.environ.update(ONE_THREAD | REUSE_MEMORY, OMP_THREAD_LIMIT="1", ORT_DISABLE_TELEMETRY="1")
    names, everything = ("inkloop", *chosen), []
    print(f"\n{'Without learning: CER and CPU s a page':38}", *(f"{name:>14}" for name in names))
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        for title, pages in documents.items():
            everything += (read := list(pool.map(partial(peers.read_with, chosen), [page.image for page in pages])))
            rates = (
                corpus.error_rate(zip(pages, (figures[name][0] for figures in read), strict=True)) for name in names
            )
            times = (statistics.mean(figures[name][1] for figures in read) for name in names)
            print(
                f"{title:38}",
                *(f"{rate:8.1%} {time:5.2f}" for rate, time in zip(rates, times, strict=True)),
                flush=True,
            )
    means = {name: statistics.mean(figures[name][1] for figures in everything) for name in (*names, "again")}
    print(f"{'All pages':38}", *(f"{means[name]:14.2f}" for name in names))
    for name in chosen:
        print(f"inkloop is {means[name] / means['inkloop']:.2f} times as fast as {name}.")
    print(f"Reading a page again takes {means['again'] / means['inkloop']:.0%} of a first reading.")


def plot(results: dict[str, Seen], file: Path) -> None:
    from matplotlib.figure import Figure

    axes = (figure := Figure(figsize=(8, 4.4), layout="constrained")).subplots()
    for title, seen in results.items():
        scored = [(page, shown) for page, shown in seen if page.is_whole]
        rates = [
            max(100 * wrong / length, 0.05)
            for wrong, length in (errors(reading["text"], page.truth) for page, reading in scored)
        ]
        axes.plot([page.number - 1 for page, _ in scored], rates, marker=".", label=title)
    axes.set(yscale="log", xlabel="Pages confirmed before", ylabel="Character errors, %", xticks=range(0, 24, 4))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    figure.savefig(file, dpi=100)


def report_loop(folder: Path) -> dict[str, Seen]:
    documents, results, most_bytes = corpus.documents(folder), {}, 0
    with server() as pid, ThreadPoolExecutor(2) as pool:
        verifying = {title: pool.submit(verify, pages) for title, pages in documents.items()}
        for title, future in verifying.items():
            while not wait([future], timeout=0.05).done:
                with suppress(psutil.Error):
                    most_bytes = max(
                        [most_bytes, *(child.memory_info().rss for child in psutil.Process(pid).children())]
                    )
            results[title], rate = future.result()
            print(f"{title:38} in-loop CER {rate:6.2%}", flush=True)
        print(f"The largest worker took {most_bytes / 1e6:.0f} MB.")
        report_doubt([page for seen in results.values() for page in seen])
        if (folder / "blank-pages").is_dir():
            report_blanks(folder / "blank-pages")
    return results


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--peers", nargs="*", choices=peers.NAMES, default=peers.NAMES)
    parser.add_argument("--no-loop", action="store_true")
    arguments = parser.parse_args()
    if not arguments.no_loop:
        results = report_loop(arguments.corpus)
        if arguments.plot:
            plot(results, arguments.plot)
    if arguments.peers:
        report_peers(corpus.documents(arguments.corpus), arguments.peers)


if __name__ == "__main__":
    main()
