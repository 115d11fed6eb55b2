import asyncio

import pytest

from inkloop.export.bridge import Bridge


def test_cancelling_ends_a_thread_that_waits_for_a_page():
    ended = []

    async def scenario():
        bridge, waiting = Bridge(), asyncio.Event()

        async def never():
            waiting.set()
            await asyncio.Event().wait()

        def work():
            try:
                bridge.wait_for(never)
            finally:
                ended.append(True)

        task = asyncio.create_task(bridge.run(work))
        await waiting.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert ended

    asyncio.run(scenario())
