import asyncio
import threading

import pytest

from inkloop.store import images


@pytest.fixture
def rest_of_split(monkeypatch):
    """Splitting stops after the first page, until this event is set."""
    go_on, put, stored = threading.Event(), images.put, []

    async def held(*arguments):
        while stored and not go_on.is_set():
            await asyncio.sleep(0.01)
        stored.append(await put(*arguments))

    monkeypatch.setattr(images, "put", held)
    yield go_on
    go_on.set()
