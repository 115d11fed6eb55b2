"""Azure Document Intelligence: submit, then poll."""

import base64
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2

from inkloop.core.failures import CallFailed, FailureKind
from inkloop.core.layout import Line
from inkloop.engines.ocr.service import OcrService, Operation, Recognised, retry_after, with_confidences

API_VERSION = "2024-11-30"


class Azure(OcrService):
    async def submit(self, jpeg: bytes) -> Operation:
        body = {"base64Source": base64.b64encode(jpeg).decode()}
        reply = await self._call("POST", ":analyze", self.settings.parameters, json=body)
        with self.parsing():  # only the id is taken from the address, so that the key goes to no other host
            return _operation(urlsplit(reply.headers["operation-location"]).path.rpartition("/")[2], reply)

    async def poll(self, operation_id: str) -> Operation | Recognised:
        reply = await self._call("GET", f"/analyzeResults/{quote(operation_id, safe='')}", {})
        with self.parsing():
            operation = reply.json()
            if operation["status"] in ("notStarted", "running"):
                return _operation(operation_id, reply)
            if operation["status"] != "succeeded":
                raise self.rejection(operation.get("error", {}).get("message", operation["status"]))
            return _extract(operation["analyzeResult"]["pages"][0])

    async def check(self) -> None:
        await self._call("GET", "", {})

    async def _call(self, method: str, action: str, query: dict[str, Any], **options: Any) -> httpx2.Response:
        if not self.settings.url:
            raise CallFailed(
                FailureKind.UNUSABLE, f"{self.name} has no address. Set AZURE_DOCUMENT_INTELLIGENCE_ENDPOINT."
            )
        path = f"/documentintelligence/documentModels/{quote(self.settings.model, safe='')}{action}"
        key = {"Ocp-Apim-Subscription-Key": self.key}
        return await self.request(method, path, key, params={"api-version": API_VERSION, **query}, **options)


def _operation(operation_id: str, reply: httpx2.Response) -> Operation:
    return Operation(operation_id, max(retry_after(reply) or 1, 1))


def _extract(page: dict[str, Any]) -> Recognised:
    lines = [Line(text=line["content"], polygon=_points(line.get("polygon") or [])) for line in page.get("lines") or ()]
    words = [(word["content"], word["confidence"]) for word in page.get("words") or ()]
    return Recognised(with_confidences(lines, words), float(page.get("width") or 1), float(page.get("height") or 1))


def _points(flat: list[float]) -> list[tuple[int, int]]:
    return [(round(x), round(y)) for x, y in zip(flat[::2], flat[1::2], strict=True)]
