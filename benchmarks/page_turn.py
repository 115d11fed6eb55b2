"""Milliseconds from Enter to the next page painted, at the start and at the end of a long document.

Usage: python -m benchmarks.page_turn

The tests' scripted engine stands in for a real one, so that the figures are the screen's own. The pages that are
timed are scans of 2,400 by 3,400 pixels with 35 lines. Those between them are small.
"""

import io
import os
import shutil
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw
from playwright.sync_api import Page, sync_playwright

from inkloop.config import Config
from inkloop.core.layout import Line, Word
from inkloop.launch.background import in_background
from inkloop.rpc.address import Server
from tests import api as apis
from tests import deployments, engines, scans

PAGES, TURNS = 2000, 40
PAUSE_MS = 700  # far quicker than anyone checks a page
TEXT = "A line of a page, about as long as a written one."
TOPS = range(120, 3270, 90)

# A task that is queued from an animation frame runs once that frame is painted.
TIME_THE_NEXT_TURN = """(number) => {
  window.turned = new Promise((resolve) => addEventListener("keydown", (event) => {
    const shown = () => document.querySelector(".verify").dataset.page === String(number)
      && document.querySelector("textarea").value && document.querySelector(".viewer > canvas:not(.empty)");
    const check = () => shown()
      ? scheduler.postTask(() => resolve(performance.now() - event.timeStamp), { priority: "user-blocking" })
      : requestAnimationFrame(check);
    requestAnimationFrame(check);
  }, { once: true, capture: true }));
}"""


def scan(number: int) -> bytes:
    image, buffer = Image.new("RGB", (2400, 3400), "antiquewhite"), io.BytesIO()
    for top in TOPS:
        ImageDraw.Draw(image).text((200, top), f"{number} {TEXT}", fill="black", font_size=72)
    image.save(buffer, "JPEG")
    return buffer.getvalue()


def reading() -> list[Line]:
    words = [Word(text=word, doubtful=word == "about") for word in TEXT.split()]
    return [
        Line(text=TEXT, words=words, polygon=[(190, top), (2100, top), (2100, top + 85), (190, top + 85)])
        for top in TOPS
    ]


def turn(page: Page, to: int) -> float:
    page.wait_for_timeout(PAUSE_MS)
    page.evaluate(TIME_THE_NEXT_TURN, to)
    page.keyboard.press("Enter")
    return float(page.evaluate("window.turned"))


def measure(server: Server, page: Page) -> None:
    api = apis.Api(server)
    starts = (1, PAGES - TURNS)
    timed = [number for start in starts for number in range(start, start + TURNS + 1)]
    engines.SCRIPTS["default"].lines = dict.fromkeys(timed, reading())
    files = {f"{number}.jpg": scan(number) for number in timed}
    document = api.start({**files, f"{TURNS + 2}.pdf": scans.pdf(PAGES - len(timed))})
    apis.eventually(lambda: not document.get().splitting, seconds=900)

    page.goto(f"{api.server.url}/signin?token={api.member('verifier').server.token}")
    page.get_by_role("heading", level=1).wait_for()
    print("| Pages | Median | 95th percentile | Slowest |\n|---|---|---|---|")
    for start in starts:
        page.goto(f"{api.server.url}/documents/{document.id}/pages/{start}")
        page.locator(".viewer > canvas:not(.empty)").wait_for()
        page.wait_for_timeout(2000)
        times = [turn(page, start + step) for step in range(1, TURNS + 1)]
        figures = (statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1], max(times))
        print(f"| {start + 1:,} to {start + TURNS:,} | " + " | ".join(f"{figure:.0f} ms" for figure in figures) + " |")


def main() -> None:
    with (
        TemporaryDirectory() as folder,
        in_background(deployments.one_process(Path(folder), Config(**deployments.settings()))) as deployment,
        sync_playwright() as playwright,
    ):
        program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        measure(deployment.server, browser.new_page(viewport={"width": 1366, "height": 768}))


if __name__ == "__main__":
    main()
