"""What the OCR services have in common."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from rapidfuzz.distance import Levenshtein

from inkloop.config import EngineSettings
from inkloop.core import limits
from inkloop.core.failures import CallFailed, FailureKind
from inkloop.core.layout import Line
from inkloop.core.text import marks
from inkloop.engines import http


@dataclass(frozen=True)
class Operation:
    id: str
    retry_after: float


@dataclass(frozen=True)
class Recognised:
    lines: list[Line]
    width: float = 1  # of the image that the lines' polygons are on
    height: float = 1


class OcrService:
    def __init__(self, name: str, settings: EngineSettings) -> None:
        self.name, self.settings, self.key = name, settings, http.required_key(name, settings)
        self.http = http.client(name, settings)

    async def submit(self, jpeg: bytes) -> Operation | Recognised:
        raise NotImplementedError

    async def poll(self, operation_id: str) -> Operation | Recognised:
        raise NotImplementedError

    async def check(self) -> None:
        """Costs nothing."""
        raise NotImplementedError

    async def aclose(self) -> None:
        await self.http.aclose()

    async def request(self, method: str, path: str, headers: Mapping[str, str], **options: Any) -> httpx2.Response:
        name, url = self.name, f"{(self.settings.url or '').rstrip('/')}{path}"
        try:
            reply = await self.http.request(method, url, headers=headers, **options)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout):
            raise CallFailed(FailureKind.DOWN, f"{name} is down or overloaded.", unreachable=True) from None
        except httpx2.TimeoutException:
            raise CallFailed(FailureKind.TIMED_OUT, f"{name} did not answer in time.", maybe_billed=True) from None
        except httpx2.HTTPError:
            raise CallFailed(FailureKind.SERVER_ERROR, f"{name} failed to answer.", maybe_billed=True) from None
        if reply.is_success:
            return reply
        status, wait = reply.status_code, retry_after(reply)
        if status in (401, 402, 403):
            raise CallFailed(
                FailureKind.UNUSABLE, f"{name} refuses its key, or has no quota left. Mend that, then resume."
            )
        if status == 404 and method == "POST":
            raise CallFailed(
                FailureKind.UNUSABLE, f"{name} has no model {self.settings.model}. Check it and the address."
            )
        if status == 429:
            raise CallFailed(FailureKind.RATE_LIMITED, f"{name} asks for a pause.", retry_after=wait)
        if status == 503:
            raise CallFailed(FailureKind.DOWN, f"{name} is down or overloaded.", retry_after=wait)
        if status >= 500 or status == 408:
            raise CallFailed(
                FailureKind.SERVER_ERROR, http.failed(name, reply.text, self.key), status in (408, 504), wait
            )
        raise self.rejection(reply.text)

    def rejection(self, words: str) -> CallFailed:
        return CallFailed(FailureKind.REJECTED, f"{self.name} rejected the request: {http.quoted(words, self.key)}")

    @contextmanager
    def parsing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            raise CallFailed(
                FailureKind.REJECTED, f"The reply of {self.name} is not what it documents.", True
            ) from None


def retry_after(reply: httpx2.Response) -> float | None:
    given = reply.headers.get("retry-after", "")
    return min(float(given), 3600) if given.isdecimal() else None


def with_confidences(lines: Sequence[Line], scored: Sequence[tuple[str, float]]) -> list[Line]:
    """`scored` are the page's words in order, though not always divided as the lines divide them."""
    lines = [
        line.model_copy(update={"text": " ".join(line.text.replace("\0", "").splitlines())}).with_words()
        for line in lines
    ]
    if sum(len(line.text) + 1 for line in lines) > limits.PAGE_TEXT_CHARACTERS:
        raise ValueError
    words = [word for line in lines for word in line.words]
    for block in Levenshtein.opcodes([word.text for word in words], [text.strip() for text, _ in scored]):
        if block.tag in ("equal", "replace"):
            for word, (_, confidence) in zip(
                words[block.src_start : block.src_end], scored[block.dest_start :], strict=False
            ):
                word.confidence, word.doubtful = float(confidence), confidence < marks.DOUBTFUL_BELOW
    return lines
