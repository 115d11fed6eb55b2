"""The web app in real Chromium, against the small deployment and its scripted engine."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
NO_TRAFFIC_OF_ITS_OWN = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
HEADLESS_SHELL = "chromium-headless-shell"  # the whole browser spends over a second on each new window's own parts
WAIT_MS = 60_000

expect.set_options(timeout=WAIT_MS)


@pytest.fixture
def deployment(small):
    return small


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session: Playwright keeps an event loop running, under which `asyncio.run` fails."""
    program = shutil.which(os.environ.get("CHROMIUM") or shutil.which(HEADLESS_SHELL) or "chromium")
    assert program, "These tests need Chromium. Run: make chromium"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=NO_TRAFFIC_OF_ITS_OWN)
        yield chromium
        chromium.close()


@pytest.fixture
def sign_in(browser, api):
    """Opens a browser of its own, signed in with a token or not at all. Options go to `new_context`."""
    url, contexts, faults = api.server.url, [], []

    def check_message(message):
        # Chromium also logs each refused or dropped call, which the app is meant to deal with.
        # It fetches the icon again when it likes, which may be while a test has cut the connection.
        is_own_file = "/static/" in message.location["url"] and "ERR_INTERNET_DISCONNECTED" not in message.text
        is_call = message.text.startswith("Failed to load resource") and not is_own_file
        if message.type == "error" and not is_call:
            faults.append(f"{message.text} ({message.location['url']})")

    def check_request(request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob") and address.netloc != urlsplit(url).netloc:
            faults.append(f"A request to another host: {request.url}")

    def open_browser(token=None, **options):
        context = browser.new_context(**{"base_url": url, "viewport": {"width": 1366, "height": 768}, **options})
        contexts.append(context)
        context.set_default_timeout(WAIT_MS)
        context.on("console", check_message)
        context.on("request", check_request)
        context.on("weberror", lambda fault: faults.append(fault.error.stack or fault.error.message))
        page = context.new_page()
        page.goto(f"/signin?token={token}" if token else "/")
        page.get_by_role("heading", level=1).wait_for()
        return page

    yield open_browser
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(api, sign_in):
    """On the document list, signed in as `owner`, an owner of the test's workspace."""
    return sign_in(api.member("owner", "owner").server.token)


@pytest.fixture
def axe():
    def check(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        violations = page.evaluate("axe.run({ resultTypes: ['violations'] }).then((found) => found.violations)")
        serious = [
            (violation["id"], node["html"], node["failureSummary"])
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        assert not serious

    return check
