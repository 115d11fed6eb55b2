"""Judges a language model's reply, and says how to ask once more when it is bad."""

import json
import math
import re
import zlib
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from rapidfuzz.distance import Indel

from inkloop.core import limits, records
from inkloop.core.prompts.context import Context
from inkloop.core.prompts.prompt import BLANK, Prompt
from inkloop.core.reading import Transcript
from inkloop.core.text import marks
from inkloop.core.text.typed import storable

LOOP = re.compile(r"(.{4,200}?)\1{9,}", re.DOTALL)
LOOP_CHARACTERS = 150
LOOP_COMPRESSION = 0.06  # a table of ditto marks still compresses to more than this
SAME_PAGE = 0.9
COMPARED = 20_000  # characters, since comparing takes quadratic time
PLENTY = 40  # characters in words that the local engine is sure of
REFUSAL = re.compile(
    r"(I['’]m sorry|I am sorry|I apologi[sz]e|Sorry|Unfortunately)?[ ,.]*(but )?I ?(can['’]?t|cannot|won['’]t"
    r"|(am|['’]m) (unable|not able))\b.{0,40}\b(transcri|help with|assist with|(this|that|the) (image|request))",
    re.IGNORECASE,
)


class Fault(StrEnum):
    REFUSED = "refused"
    LOOPING = "looping"
    TRUNCATED = "truncated"
    EMPTY = "empty"
    INVALID = "invalid"
    REPEATED = "repeated"
    INVENTED = "invented"


EXPLANATIONS = {
    Fault.REFUSED: "The model refused the page. Another engine may read it.",
    Fault.LOOPING: "The model was looping, writing the same text over and over.",
    Fault.TRUNCATED: "The model's reply was truncated. Raise the preset's `reply_tokens`.",
    Fault.EMPTY: "The model's reply was empty, or called a written page blank.",
    Fault.INVALID: "The model's reply was invalid",
    Fault.REPEATED: "The model repeated another page's text.",
    Fault.INVENTED: "The model gave text, but the local engine sees no writing on the page.",
}


@dataclass(frozen=True)
class Reply:
    text: str
    finish: str  # stop, length or content_filter


@dataclass(frozen=True)
class Judgement:
    """With neither a transcript nor a fault, the page is blank."""

    transcript: Transcript | None = None
    fault: Fault | None = None
    detail: str = ""

    @property
    def outcome(self) -> str:
        return self.fault or ("read" if self.transcript else "blank")

    @property
    def explanation(self) -> str:
        return "" if self.fault is None else EXPLANATIONS[self.fault] + (f": {self.detail}." if self.detail else "")


def judge(reply: Reply, schema: records.Schema | None, context: Context, draft: Transcript | None) -> Judgement:
    """`draft` is the local engine's reading, if there is one. It is the only other witness of the page."""
    body = unwrapped(reply.text)
    if reply.finish == "content_filter" or (len(body) < 400 and REFUSAL.match(body) and not _agrees(body, draft)):
        return Judgement(fault=Fault.REFUSED)
    if reply.finish == "length":
        return Judgement(fault=Fault.LOOPING if _is_looping(body) else Fault.TRUNCATED)
    try:
        text, found = (body, None) if schema is None or not body or _says_blank(body) else _parsed(body, schema)
    except (ValueError, RecursionError) as error:
        return Judgement(fault=Fault.INVALID, detail=str(error))

    if _says_blank(text):
        return Judgement(fault=Fault.EMPTY if _sure_characters(draft) >= PLENTY else None)
    if not marks.plain(text).strip():
        return Judgement(fault=Fault.EMPTY)
    if len(text) > limits.PAGE_TEXT_CHARACTERS or (_is_looping(text) and not _agrees(text, draft)):
        return Judgement(fault=Fault.LOOPING)
    transcript = Transcript(lines=marks.lines_of(text), records=found)
    if _repeats_another_page(transcript.text, context, draft):
        return Judgement(fault=Fault.REPEATED)
    if _sure_characters(draft) >= max(PLENTY, 2 * len(transcript.text)):
        transcript.warning = "The model gave far less text than the local engine sees on the page."
    return Judgement(
        transcript, Fault.INVENTED if draft is not None and not (draft.sees_writing and draft.lines) else None
    )


def second_try(prompt: Prompt, reply: Reply, judgement: Judgement) -> Prompt | None:
    """A refusal would only be paid for again. For a repeated page, the caller also takes the other pages away."""
    match judgement.fault:
        case Fault.INVALID:
            return replace(prompt, repair=(reply.text, f"That is invalid: {judgement.detail}. Send all of it, mended."))
        case Fault.TRUNCATED:
            return replace(prompt, reply_tokens=2 * prompt.reply_tokens)
        case Fault.LOOPING:
            return replace(prompt, changing=(*prompt.changing, "Write each line once, and stop at the page's end."))
        case Fault.EMPTY | Fault.REPEATED:
            return replace(prompt, changing=(*prompt.changing, "Look closely, and copy only what this page has."))
    return None


def unwrapped(text: str) -> str:
    text = storable(re.sub(r"\r\n?", "\n", text)).rstrip()
    fenced = re.fullmatch(r"\s*```\w*\n(.*?)\n?```", text, re.DOTALL)
    return (fenced[1] if fenced else text).strip("\n")


def _says_blank(text: str) -> bool:
    return text.strip().lower().replace(" ", "") in (BLANK, "<blank>", "[blank]", "blank")


def _parsed(body: str, schema: records.Schema) -> tuple[str, list[records.Record]]:
    reply = json_object(body)
    if not isinstance(reply.get("text"), str):
        raise ValueError("it is not an object with a string `text`")
    return unwrapped(reply["text"]), records_in(reply, schema)


def json_object(body: str) -> dict[str, Any]:
    def finite(written: str) -> float:
        if not math.isfinite(number := float(written)):
            raise ValueError(f"{written[:20]} is not JSON")
        return number

    try:
        reply = json.loads(body, strict=False, parse_constant=finite, parse_float=finite)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON ({error.msg}, line {error.lineno})") from None
    if not isinstance(reply, dict):
        raise ValueError("it is not an object")
    return reply


def records_in(reply: dict[str, Any], schema: records.Schema) -> list[records.Record]:
    found: list[records.Record] = records.with_strings(
        reply.get("records"), lambda reply: marks.plain(unwrapped(reply))
    )
    if records.fault(found, schema) and not records.fault(found, {}):
        found = records.without_nulls(found)
    if fault := records.fault(found, schema):
        raise ValueError(fault)
    return found


def _is_looping(text: str) -> bool:
    text = " ".join(marks.without_gaps(marks.plain(text[-COMPARED:])).split())
    if len(text) > 1000 and len(zlib.compress(text.encode())) < LOOP_COMPRESSION * len(text.encode()):
        return True
    return any(len(match[0]) >= LOOP_CHARACTERS and any(map(str.isalpha, match[1])) for match in LOOP.finditer(text))


def _likeness(one: str, other: str) -> float:
    return Indel.normalized_similarity(*(" ".join(text.split())[:COMPARED] for text in (one, other)))


def _agrees(text: str, draft: Transcript | None) -> bool:
    """Some pages really do repeat themselves, or open with an apology."""
    return draft is not None and _likeness(text, draft.text) > 0.75


def _sure_characters(draft: Transcript | None) -> int:
    sure = (word.text for line in (draft.lines if draft else ()) for word in line.words if not word.doubtful)
    return sum(map(len, sure))


def _repeats_another_page(text: str, context: Context, draft: Transcript | None) -> bool:
    """Forms and duplicate scans are alike too, so a close copy passes when the draft bears it out."""
    for page in filter(None, (*context.neighbours, context.example)):
        likeness = _likeness(text, page.text)
        if len(text) >= PLENTY and likeness >= SAME_PAGE and not _agrees(text, draft):
            nearer_this_page = draft is not None and _likeness(text, draft.text) > _likeness(page.text, draft.text)
            if likeness > 0.98 or not nearer_this_page:
                return True
    return False
