"""What every engine does."""

from typing import Protocol

from inkloop.core.reading import Transcript
from inkloop.store.tables import Document, Page


class Engine(Protocol):
    async def read(self, document: Document, page: Page) -> Transcript: ...
