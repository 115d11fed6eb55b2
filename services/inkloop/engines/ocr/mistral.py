"""Mistral OCR, which answers at once, in Markdown."""

import base64
import html
import re
from urllib.parse import quote

from inkloop.core.layout import Line
from inkloop.engines.ocr.service import OcrService, Recognised, with_confidences

_PICTURE = re.compile(r"!\[[^][]*\]\([^()]*\)")
_TABLE_RULE = re.compile(r"\|(\s*:?-+:?\s*\|)+")
_EMPHASIS = re.compile(r"(?<![\w*\\])(\*{1,3})([^\s*](?:[^*]*[^\s*\\])?)\1(?![\w*])")


class Mistral(OcrService):
    async def submit(self, jpeg: bytes) -> Recognised:
        image = {"type": "image_url", "image_url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}
        body = {"confidence_scores_granularity": "word", **self.settings.parameters}
        body |= {"model": self.settings.model, "document": dict(image)}
        reply = await self.request("POST", "/v1/ocr", self._key(), json=body)
        with self.parsing():
            (page,) = reply.json()["pages"]
            scores = (page.get("confidence_scores") or {}).get("word_confidence_scores") or ()
            lines = [Line(text=text) for text in written_lines(page["markdown"])]
            return Recognised(with_confidences(lines, [(word["text"], word["confidence"]) for word in scores]))

    async def check(self) -> None:
        await self.request("GET", f"/v1/models/{quote(self.settings.model, safe='')}", self._key())

    def _key(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"}


def written_lines(markdown: str) -> list[str]:
    """Without the markup that is not on the page. A list's numbers are on it, so this is no Markdown rendering."""
    lines = []
    for line in (line.strip() for line in _PICTURE.sub("", markdown).splitlines()):
        if not line or _TABLE_RULE.fullmatch(line):
            continue
        if line.startswith("|") and line.endswith("|"):
            line = "\t".join(cell.strip() for cell in re.split(r"(?<!\\)\|", line[1:-1])).replace("<br>", " ")
        line = _EMPHASIS.sub(r"\2", re.sub(r"^#{1,6} +", "", line))
        line = re.sub(r"&(amp|lt|gt|quot|nbsp);", lambda match: html.unescape(match[0]), line)
        lines.append(re.sub(r"\\([\\`*_{}\[\]()#+\-.!|$%&])", r"\1", line))
    return lines
