"""What each kind of step does."""

from collections.abc import Callable

from inkloop.core.errors import BadInput
from inkloop.core.finishing import clean_up, doubt, fields, spelling
from inkloop.core.presets import field_types
from inkloop.core.presets import preset_steps as options
from inkloop.core.presets.preset import Settings
from inkloop.core.presets.steps import Status
from inkloop.core.reading import Transcript
from inkloop.engines.engine import Job, Result
from inkloop.engines.registry import Engines
from inkloop.rpc.verify_client import VerifyClient
from inkloop.runtime.children import Arguments, Children, Returned

WHOLE_LEXICON = Settings(lexicon_words=2000, neighbours=0)


class StepDispatch:
    def __init__(self, engines: Engines, verify: VerifyClient, children: Children) -> None:
        self.engines, self.verify, self.children = engines, verify, children

    async def perform(self, job: Job) -> Result:
        step = job.due.step
        if step.uses == "read":
            result = await (await self.engines.get(step.engine or "")).read(job)
            if result.transcript:
                result.transcript.engine = step.engine or ""
            return result
        if step.uses in ("extract", "enrich"):
            return await (await self.engines.language_model(step.engine or "")).derive(job)
        if step.uses == "join":
            return _join(job)
        return await self._finish(job, job.inputs[0])

    async def _finish(self, job: Job, text: Transcript) -> Result:
        step, changes, at_least = job.due.step, 0, doubt.USUAL.at_least
        match step.uses:
            case "compare":
                changes = doubt.compare(text, job.inputs[1:])
                text.warning = text.warning if job.inputs[1:] else "There was no second reading to compare it with."
            case "check-confidence":
                check = step.options(options.CheckConfidence)
                at_least = check.at_least
                text.first_in_review = check.review_first and doubt.outputs_of(text, 0, at_least).in_doubt
            case "clean-up":
                text.clean_text = clean_up.cleaned(text.text, step.options(options.CleanUp))
            case "spell-check":
                lexicon = (await self.verify.context(job.document, job.page, WHOLE_LEXICON)).lexicon
                own = [word for entry in (*job.preset.glossary, *lexicon) for word in entry.split()]
                text, changes = await self._in_child(
                    spelling.checked, text, step.options(options.SpellCheck).languages, own
                )
            case "repair-numbers":
                before, types = (
                    text.latest_records,
                    field_types.typed(job.preset.record_shape, step.options(options.TypedFields)),
                )
                text.derived_records = fields.repaired(before, types)
                changes = fields.changes(before, text.derived_records)
            case "normalise":
                before, given = text.latest_records, step.options(options.Normalise)
                types = field_types.typed(job.preset.record_shape, given)
                text.derived_records = await self._in_child(fields.normalised, before, types, given)
                changes = fields.changes(before, text.latest_records)
        return Result(Status.DONE, text, outputs=doubt.outputs_of(text, changes, at_least))

    async def _in_child(self, function: Callable[[*Arguments], Returned], *args: *Arguments) -> Returned:
        """For the steps that load word lists and calendars."""
        return await self.children.call(function, *args, seconds=120, megabytes=1000)


def _join(job: Job) -> Result:
    """Keeps a reference to each item's result, and their records in order."""
    parts = list(job.items.values())
    if not parts or (job.due.some_items_failed and not parts[0].lines):
        raise BadInput("Some of its items failed, so the records would be incomplete.")
    joined = (parts[0] if parts[0].lines else job.inputs[0]).model_copy(update={"parts": list(job.items)})
    if not parts[0].lines and parts[0].records is not None:
        joined.records, joined.derived_records = [record for part in parts for record in part.records or ()], None
    elif not parts[0].lines:
        joined.derived_records = [derived_record for part in parts for derived_record in part.derived_records or ()]
    return Result(Status.DONE, joined)
