import asyncio
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from inkloop.core.errors import BadInput, Unavailable
from inkloop.engines.local.deep import api as deep
from inkloop.runtime.children import ChildFailed, Children

pytestmark = pytest.mark.anyio


def refuse():
    raise BadInput("Send another file.")


def stumble():
    raise ValueError("two\nlines")


def hoard(megabytes):
    hoarded = b"x" * (megabytes * 2**20)
    time.sleep(60)
    return len(hoarded)


def stay_busy(pid_file):
    Path(pid_file).write_text(str(os.getpid()))
    while True:
        if sys.platform == "linux":
            re.match("(a+)+b", "a" * 60)  # never lets go of the GIL


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def children():
    children = Children(2)
    yield children
    await children.aclose()


def call(children, function, *args, seconds=30, megabytes=1000):
    return children.call(function, *args, seconds=seconds, megabytes=megabytes)


async def busy_pid(pid_file):
    async with asyncio.timeout(30):
        while not (pid_file.exists() and pid_file.read_text()):
            await asyncio.sleep(0.01)
    return int(pid_file.read_text())


async def ends(pid):
    with suppress(psutil.NoSuchProcess):
        for _ in range(3000):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
            await asyncio.sleep(0.01)
        return False
    return True


async def test_a_child_that_trains_takes_the_lowest_priority(children):
    await call(children, deep.give_way, seconds=120)
    assert await call(children, os.nice, 0, seconds=120) == 19


async def test_large_values_travel_both_ways(children):
    data = os.urandom(5_000_000)
    assert await call(children, bytes, data) == data


async def test_children_start_on_demand_and_the_latest_is_reused(children):
    assert len(set(await asyncio.gather(*(call(children, os.getpid) for _ in range(6))))) == 2
    assert len({await call(children, os.getpid) for _ in range(4)}) == 1


async def test_errors_cross_over_and_the_child_lives_on(children):
    pid = await call(children, os.getpid)
    with pytest.raises(BadInput, match=r"^Send another file\.$"):
        await call(children, refuse)
    with pytest.raises(ChildFailed, match=r"^ValueError: two lines$"):
        await call(children, stumble)
    with pytest.raises(ChildFailed, match="cannot pickle"):
        await call(children, threading.Lock)
    assert await call(children, os.getpid) == pid


@pytest.mark.parametrize(
    ("function", "argument", "limits", "reason"),
    [
        (time.sleep, 60, {"seconds": 0.2}, "more than 0.2 seconds"),
        (hoard, 200, {"megabytes": 150}, "more than 150 MB"),
        (os._exit, 7, {}, r"crashed \(exit code 7\)"),
    ],
)
async def test_a_failed_child_is_replaced(children, function, argument, limits, reason):
    pid = await call(children, os.getpid)
    with pytest.raises(ChildFailed, match=reason):
        await call(children, function, argument, **limits)
    assert not psutil.pid_exists(pid)
    assert await call(children, os.getpid) != pid


async def test_a_child_that_died_while_idle_costs_no_call(children):
    pid = await call(children, os.getpid)
    psutil.Process(pid).kill()
    assert await ends(pid)
    await asyncio.sleep(0.2)
    assert await call(children, os.getpid) != pid


async def test_cancelling_kills_the_child(children, tmp_path):
    work = asyncio.create_task(call(children, stay_busy, tmp_path / "pid"))
    pid = await busy_pid(tmp_path / "pid")
    work.cancel()
    with pytest.raises(asyncio.CancelledError):
        await work
    assert not psutil.pid_exists(pid)


async def test_closing_kills_busy_and_idle_children(children, tmp_path):
    work = asyncio.create_task(call(children, stay_busy, tmp_path / "pid"))
    pids = [await busy_pid(tmp_path / "pid"), await call(children, os.getpid)]
    await children.aclose()
    assert not any(map(psutil.pid_exists, pids))
    with pytest.raises(Unavailable):
        await work


async def test_printing_does_not_corrupt_the_reply(children):
    assert await call(children, os.write, 1, b"noise\n") == 6


async def test_a_child_inherits_no_token_or_key(children, monkeypatch):
    secrets = ("INKLOOP_ADMIN_TOKEN", "INKLOOP_S3__SECRET_KEY", "OPENAI_API_KEY", "HTTPS_PROXY", "OUR_OWN_NAME")
    for name in secrets:
        monkeypatch.setenv(name, "secret")
    assert [name for name in secrets if await call(children, os.getenv, name)] == []
    assert await call(children, os.getenv, "PATH") == os.environ["PATH"]


async def test_numeric_libraries_get_one_thread(children):
    assert await call(children, os.getenv, "OMP_NUM_THREADS") == "1"


@pytest.mark.skipif(sys.platform == "win32", reason="there, these signals cannot be sent to one process")
async def test_stop_signals_are_left_to_the_parent(children):
    pid = await call(children, os.getpid)
    os.kill(pid, signal.SIGINT)
    os.kill(pid, signal.SIGTERM)
    assert await call(children, os.getpid) == pid


async def test_a_busy_child_dies_with_its_parent(tmp_path):
    script = (
        "import asyncio, sys; from inkloop.runtime.children import Children;"
        "from tests.test_children import stay_busy;"
        "asyncio.run(Children(1).call(stay_busy, sys.argv[1], seconds=60, megabytes=1000))"
    )
    root = Path(__file__).parents[1]
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "pid"], cwd=root) as parent:
        try:
            pid = await busy_pid(tmp_path / "pid")
        finally:
            parent.kill()
    assert await ends(pid)
