"""Tells what a job's documents are doing, as a phase, conditions and counts. No I/O."""

from collections import Counter
from collections.abc import Sequence

from inkloop.v1.ingest_pb2 import Document
from inkloop_operator.documents import is_finished
from inkloop_operator.exports import Outcome
from inkloop_operator.job import Condition, Job, Pace, Spec, Status

MOST_LISTED = 20  # exports and failed pages, so that the status stays small
WARNINGS = {"SourceUnusable", "ServerUnavailable", "Refused", "DocumentMissing", "DocumentFailed", "SettingsDiffer"}
WARNINGS |= {"BudgetStop", "ExportFailed", "ExportedWithFailures"}


def describe(job: Job, documents: Sequence[Document], exports: Outcome, public_url: str, now: str) -> None:
    """Brings `job.status` up to date. `documents` are those of the job that still exist."""
    status, spec = job.status, job.spec
    status.pages = count_pages(documents)
    status.spent_usd = round(sum(document.spent_usd for document in documents), 6)
    status.pace = _pace([document for document in documents if not is_finished(document, spec)] or documents)
    status.link = f"{public_url}/documents/{status.documents[0]}" if len(status.documents) == 1 else f"{public_url}/"
    status.exports, status.exported_hash = exports.files[:MOST_LISTED], exports.hash

    sound = [document for document in documents if document.state != "failed"]
    unfinished = [document for document in sound if not is_finished(document, spec)]
    loss = _loss(status, documents)
    if loss and not sound:
        status.phase, (reason, message) = "Failed", loss
    elif unfinished or not exports.hash:
        status.phase, message = _progress(spec, unfinished)
        reason = status.phase
        if exports.failure:
            reason, message = "ExportFailed", f"{exports.failure} The export is tried again later."
    else:
        status.phase = "Complete"
        reason, message = _result(status, len(exports.files), loss)

    stopped = status.phase in ("Suspended", "BudgetStop")
    set_condition(job, "Ready", *(loss or _in_force(spec, documents)), now, holds=bool(sound))
    set_condition(job, "Suspended", *((status.phase, message) if stopped else ("Running", "")), now, holds=stopped)
    set_condition(job, "Complete", reason, message, now, holds=status.phase == "Complete")
    set_condition(job, "Failed", *(("NotFailed", "") if sound else (reason, message)), now, holds=not sound)


def set_condition(job: Job, kind: str, reason: str, message: str, now: str, *, holds: bool) -> None:
    by_kind = {condition.type: condition for condition in job.status.conditions}
    earlier = by_kind.get(kind)
    by_kind[kind] = Condition(
        type=kind,
        status=str(holds),
        reason=reason,
        message=message[:1000],
        observed_generation=job.metadata.generation,
        last_transition_time=earlier.last_transition_time if earlier and earlier.status == str(holds) else now,
    )
    job.status.conditions = list(by_kind.values())
    job.status.observed_generation = job.metadata.generation


def news(before: Status, after: Status) -> list[Condition]:
    """What deserves an event. Suspended and Failed only repeat what these two say."""
    known, fresh = {(condition.type, condition.reason) for condition in before.conditions}, {}
    for condition in after.conditions:
        if condition.type in ("Ready", "Complete") and (condition.type, condition.reason) not in known:
            fresh[condition.reason] = condition
    return list(fresh.values())


def count_pages(documents: Sequence[Document]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for document in documents:
        counts.update(dict(document.counts))
    verified = counts["confirmed"] + counts["corrected"]
    return {
        "total": sum(max(document.pages, document.expected_pages) for document in documents),
        "read": counts["transcribed"] + counts["blank"] + verified,
        "verified": verified,
        **{state: counts[state] for state in ("skipped", "blank", "failed")},
    }


def _pace(documents: Sequence[Document]) -> Pace | None:
    if not documents:
        return None
    pace = max((document.pace for document in documents), key=lambda pace: pace.concurrency)
    return Pace(
        read_seconds=pace.read_seconds or None,
        verify_seconds=pace.verify_seconds or None,
        window=pace.window,
        concurrency=pace.concurrency,
        capped_by=pace.capped_by or None,
    )


def _loss(status: Status, documents: Sequence[Document]) -> tuple[str, str] | None:
    total, failed = len(status.documents), [document for document in documents if document.state == "failed"]
    told = []
    if missing := total - len(documents):
        told.append(f"{'The document was' if total == 1 else f'{missing} of {total} documents were'} deleted.")
    if failed:
        which = "The document" if total == 1 else f"{len(failed)} of {total} documents"
        told.append(f"{which} failed. {failed[0].reason}")
    if not told:
        return None
    message = " ".join([*told, "To try again, delete the job and apply it again."])
    return "DocumentMissing" if missing else "DocumentFailed", message


def _in_force(spec: Spec, documents: Sequence[Document]) -> tuple[str, str]:
    for document in documents:
        if spec.preset not in ("", document.preset) or spec.engine not in ("", document.engine):
            return "SettingsDiffer", (
                f"The job adopted a document, which keeps the preset {document.preset} and the engine "
                f"{document.engine}. For a new document, give the job another name."
            )
    return "DocumentsReady", f"The job has {_counted(len(documents), 'document')}."


def _progress(spec: Spec, unfinished: Sequence[Document]) -> tuple[str, str]:
    states = {document.state for document in unfinished}
    if not unfinished:
        return "Exporting", "The exports are being written."
    if spec.suspend:
        return "Suspended", "No more pages are read until spec.suspend is false."
    if "budget_stop" in states:
        return "BudgetStop", "A document has spent its budget. Raise spec.budgetUSD to go on."
    if states == {"paused"}:
        return "Suspended", "Someone paused the work in inkloop. Resume it there, or edit the job."
    if states == {"draft"}:
        return "Pending", "The document is a draft. Its upload has not been finished."
    if any(document.splitting for document in unfinished):
        return "Ingesting", "The files are being fetched and split into pages."
    if spec.unattended:
        return "Transcribing", "Every page is being read."
    return "Verifying", "The pages are ready for people to verify, at status.link."


def _result(status: Status, files: int, loss: tuple[str, str] | None) -> tuple[str, str]:
    told = [f"Wrote {_counted(files, 'export')}."]
    if failed := status.pages["failed"]:
        told.append(f"{_counted(failed, 'page')} failed: see status.failedPages.")
    if loss:
        told.append(loss[1])
    return "ExportedWithFailures" if len(told) > 1 else "Exported", " ".join(told)


def _counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
