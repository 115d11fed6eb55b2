"""Reads a page with a language model: build the context, ask, judge, and ask once more if that can help."""

from dataclasses import replace
from functools import partial

from inkloop.core import alignment, replies
from inkloop.core import context as contexts
from inkloop.core import prompt as prompts
from inkloop.core.context import Context, VerifiedPage
from inkloop.core.prompt import Prompt
from inkloop.core.reading import Shown
from inkloop.core.replies import Fault, Judgement
from inkloop.core.steps import Status
from inkloop.rpc.verify_client import VerifyClient
from inkloop.transcribe.engines.engine import Job, Result
from inkloop.transcribe.engines.language_model.calls import Calls
from inkloop.v1.verify_pb2 import Lesson


class LanguageModelEngine:
    def __init__(self, calls: Calls, verify: VerifyClient) -> None:
        self.calls, self.verify = calls, verify

    async def read(self, job: Job) -> Result:
        context = await self._context(job)
        prompt = prompts.build(job.preset, context, job.page.image_hash)
        judge = partial(replies.judge, schema=job.preset.record_shape, context=context, draft=job.draft)
        first = answer = await self.calls.answer(job, prompt, judge)
        if first.judgement.fault == Fault.REPEATED:
            context = replace(context, neighbours=(), example=None)
            prompt = prompts.build(job.preset, context, job.page.image_hash)
        if again := replies.second_try(prompt, first.reply, first.judgement):
            prompt, answer = again, await self.calls.answer(job, again, judge)
        return replace(_result(job, answer.judgement, prompt, context), cached=first.cached or answer.cached)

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
    transcript.lines = alignment.place(transcript.lines, job.draft.lines if job.draft else [])
    transcript.warning = judgement.explanation or transcript.warning
    return Result(Status.DONE, transcript)
