"""Time in which the server did not run counts against no limit."""

import asyncio
from pathlib import Path

import pytest

from inkloop.runtime import running_time
from inkloop.runtime.children import Children
from tests.api import eventually

LIMIT_SECONDS = 3600


def wait_for_file(folder):
    Path(folder, "started").touch()
    eventually(Path(folder, "go on").exists)
    return "done"


class JumpingLoop(asyncio.SelectorEventLoop):
    """Its clock jumps, as one does for a process that was suspended."""

    lost = 0

    def time(self):
        return super().time() + self.lost


def test_a_child_outlasts_a_suspension_longer_than_its_limit(tmp_path):
    async def scenario():
        children = Children(1)
        call = asyncio.create_task(children.call(wait_for_file, tmp_path, seconds=LIMIT_SECONDS, megabytes=1000))
        await asyncio.to_thread(eventually, (tmp_path / "started").exists)
        asyncio.get_running_loop().lost += 2 * LIMIT_SECONDS
        await asyncio.to_thread((tmp_path / "go on").touch)
        try:
            return await call
        finally:
            await children.aclose()

    with asyncio.Runner(loop_factory=JumpingLoop) as runner:
        assert runner.run(scenario()) == "done"


def test_a_limit_still_ends_work_that_runs_too_long():
    async def scenario():
        async with running_time.timeout(0.01):
            await asyncio.Event().wait()

    with pytest.raises(TimeoutError):
        asyncio.run(scenario())
