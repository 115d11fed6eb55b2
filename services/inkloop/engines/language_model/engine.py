"""Reads a page with a language model: build the context, ask, judge, and ask once more if that can help."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from inkloop.core.presets.preset_steps import Enrich
from inkloop.core.presets.steps import Status
from inkloop.core.prompts import context as contexts
from inkloop.core.prompts import extraction, replies
from inkloop.core.prompts import prompt as prompts
from inkloop.core.prompts.context import Context, VerifiedPage
from inkloop.core.prompts.prompt import Prompt
from inkloop.core.prompts.replies import Fault, Judgement, Reply
from inkloop.core.reading import Shown, Transcript
from inkloop.core.text import placing
from inkloop.engines import prices
from inkloop.engines.engine import Job, Result
from inkloop.engines.paid import Paid, PaidCalls
from inkloop.engines.pictures import Picture, prepare
from inkloop.rpc.verify_client import VerifyClient
from inkloop.store import images
from inkloop.v1.verify_pb2 import Lesson

Judge = Callable[[Reply], Judgement]


@dataclass(frozen=True)
class Answer:
    reply: Reply
    judgement: Judgement
    cached: bool


class LanguageModelEngine:
    def __init__(self, calls: PaidCalls, verify: VerifyClient) -> None:
        self.calls, self.verify = calls, verify

    async def read(self, job: Job) -> Result:
        context = await self._context(job)
        prompt = prompts.build(job.preset, context, job.page.image_hash, job.columns)
        judge = partial(replies.judge, schema=job.preset.record_schema, context=context, draft=job.draft)
        first = answer = await self._answer(job, prompt, judge)
        if first.judgement.fault == Fault.REPEATED:
            context = replace(context, neighbours=(), example=None)
            prompt = prompts.build(job.preset, context, job.page.image_hash, job.columns)
        if again := replies.second_try(prompt, first.reply, first.judgement):
            prompt, answer = again, await self._answer(job, again, judge)
        return replace(_result(job, answer.judgement, prompt, context), cached=first.cached or answer.cached)

    async def derive(self, job: Job) -> Result:
        """Extracts or enriches records. An item of a fan-out gives only its own, for the join to collect."""
        step, item, source = job.due.step, job.due.key[1], job.inputs[0]
        records = source.latest_records[item - 1 : item] if item else source.latest_records
        if step.uses == "extract":
            text = source.text.split("\n")[item - 1] if step.for_each == "lines" else source.text
            prompt, judge = (
                extraction.extracting(job.preset, text),
                partial(extraction.judge, schema=job.preset.record_shape or {}),
            )
        else:
            text, fields = source.text if records else "", step.options(Enrich).fields
            prompt, judge = (
                extraction.enriching(job.preset, text, records, fields),
                partial(extraction.judge, schema={}, count=len(records)),
            )

        answer = Answer(Reply("", "stop"), Judgement(Transcript(lines=[], records=[])), cached=False)
        if text.strip():
            answer = await self._answer(job, prompt, judge)
            if again := replies.second_try(prompt, answer.reply, answer.judgement):
                answer = await self._answer(job, again, judge)
        if answer.judgement.transcript is None:
            return Result(Status.FAILED, reason=answer.judgement.explanation, cached=answer.cached)
        found, result = answer.judgement.transcript.latest_records, Transcript(lines=[]) if item else source
        if step.uses == "extract":
            result.records, result.derived_records = found, None
        else:
            result.derived_records = extraction.enriched(records, found, fields) if found else records
        return Result(Status.DONE, result, cached=answer.cached)

    async def _answer(self, job: Job, prompt: Prompt, judge: Judge) -> Answer:
        async def ask() -> Paid[Answer]:
            reply, usage = await model.ask(prompt, pictures)
            answer = Answer(reply, await asyncio.to_thread(judge, reply), cached=False)
            kept = self.calls.reply(job, key, text=json.dumps(reply.text), finish=reply.finish)
            micros = prices.cost(model.settings, usage) if usage else None
            return Paid(answer, answer.judgement.outcome, micros, kept, usage or prices.Usage())

        async with self.calls.connected(job) as model:
            key = self.calls.key_of(prompt.as_text, prompt.reply_tokens)
            pictures: dict[str, Picture] = {}
            if known := await self.calls.cached(job, key):
                return Answer(reply := Reply(json.loads(known.text), known.finish), judge(reply), cached=True)
            for image in prompt.images:
                master = await images.get(self.calls.store.blobs, job.document, image.hash)
                pictures[image.hash] = await asyncio.to_thread(prepare, master, model.settings)
            return await self.calls.pay(job, model.worst_case(prompt, pictures), ask)

    async def _context(self, job: Job) -> Context:
        found = await self.verify.context(job.document, job.page, job.preset.settings)
        context = Context(
            glossary=job.preset.glossary,
            lexicon=tuple(found.lexicon),
            neighbours=tuple(_verified(page, with_image=False) for page in found.neighbours),
            example=_verified(found.example, with_image=True) if found.HasField("example") else None,
            draft=job.draft.text if job.draft else "",
        )
        return contexts.fit(context, job.preset.settings.context_tokens)


def _verified(page: Lesson, *, with_image: bool) -> VerifiedPage:
    return VerifiedPage(page.number, page.text, page.image_hash if with_image else "")


def _result(job: Job, judgement: Judgement, prompt: Prompt, context: Context) -> Result:
    transcript = judgement.transcript
    if judgement.fault not in (None, Fault.INVENTED):
        return Result(Status.FAILED, reason=judgement.explanation)
    # A person who has the page read again may see writing that the local engine does not.
    if transcript is None or (judgement.fault and not job.page.insisted):
        return Result(Status.BLANK, reason=judgement.explanation)
    pages = sorted({page.number for page in (*context.neighbours, context.example) if page})
    transcript.shown = Shown(
        prompt=prompt.as_text, context_hash=context.hash, lexicon=list(context.lexicon), pages=pages
    )
    has_rows = transcript.records is None
    layout = placing.place(transcript.lines, job.draft or placing.NOTHING, job.columns, tables=has_rows)
    transcript = transcript.laid_out(layout)
    transcript.warning = judgement.explanation or transcript.warning
    return Result(Status.DONE, transcript)
