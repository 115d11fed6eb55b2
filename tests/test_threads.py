import asyncio

import pytest
from anyio import from_thread

from inkloop.core.errors import BadInput
from inkloop.runtime.threads import in_own_thread


def test_cancelling_ends_a_thread_that_waits_for_the_loop():
    ended = []

    async def scenario():
        waiting = asyncio.Event()

        async def never():
            waiting.set()
            await asyncio.Event().wait()

        def work():
            try:
                from_thread.run(never)
            finally:
                ended.append(True)

        task = asyncio.create_task(in_own_thread(work))
        await waiting.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert ended

    asyncio.run(scenario())


def test_an_error_arrives_as_it_was_raised():
    def refuse():
        raise BadInput("No.")

    with pytest.raises(BadInput):
        asyncio.run(in_own_thread(refuse))
