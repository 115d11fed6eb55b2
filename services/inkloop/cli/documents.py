"""Commands on whole documents."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

from inkloop.cli import arguments, shortfalls, waiting
from inkloop.cli.output import json_option, note, print_json, print_table
from inkloop.rpc.api_client import Client, listed
from inkloop.v1 import ingest_pb2, verify_pb2

FAILURES_SHOWN = 10


@click.command("list")
@json_option
def list_documents(as_json: bool) -> None:
    """List the documents."""
    from inkloop.rpc.messages import to_json

    found = list(
        listed(Client().rpc.ingest.ListDocuments, ingest_pb2.ListDocumentsRequest(), lambda reply: reply.documents)
    )
    if as_json:
        return print_json([to_json(document) for document in found])
    rows = [
        (
            document.id,
            document.state,
            document.pages,
            document.counts["confirmed"] + document.counts["corrected"],
            document.counts["transcribed"],
            document.counts["failed"],
            document.title,
        )
        for document in found
    ]
    print_table([("ID", "STATE", "PAGES", "VERIFIED", "READ", "FAILED", "TITLE"), *rows])


@click.command()
@arguments.document
@json_option
@click.option("--wait", is_flag=True, help="Wait until no task of the document is due or running.")
def status(document_id: str, as_json: bool, wait: bool) -> None:
    """Show a document's state, page counts and spending."""
    from inkloop.core.states import PAGE_STATES
    from inkloop.rpc.messages import to_json

    client = Client()
    document = waiting.watch(client, document_id, lambda state: not (wait and state.busy))
    usage = client.rpc.ingest.GetUsage(ingest_pb2.GetUsageRequest(document_id=document_id))
    training = client.rpc.verify.GetTraining(verify_pb2.GetTrainingRequest(document_id=document_id))
    left_out = shortfalls.left_out(client, document_id) if document.left_out else []
    if as_json:
        more = {"usage": to_json(usage), "training": to_json(training), "left_out_files": list(map(to_json, left_out))}
        more["duplicates"] = list(map(to_json, shortfalls.listed_duplicates(client, document_id)))
        return print_json(to_json(document) | more)
    counts = ", ".join(f"{document.counts[state]} {state}" for state in PAGE_STATES if document.counts[state])
    failed = shortfalls.failed_pages(client, document_id)
    print_table(
        [
            ("Title", document.title),
            ("State", f"{document.state}: {document.reason}" if document.reason else document.state),
            ("Progress", document.summary),
            ("Pages", f"{document.pages} ({counts})" if counts else 0),
            ("Preset", f"{document.preset}, version {document.preset_version}"),
            ("Engine", document.engine),
            ("Pace", _pace_line(document.pace)),
            ("Spent", f"${document.spent_usd:.4f} of ${document.budget_usd:.2f}"),
            *_usage_rows(usage),
            *([("Learning", document.learning_failure)] if document.learning_failure else []),
            *([("Learning", training.summary)] if training.state else []),
            *((f"Page {page.number}", page.failure) for page in islice(failed, FAILURES_SHOWN)),
            *(("Left out", f"{file.name}: {file.reason}") for file in left_out),
            *(("Twice", line) for line in shortfalls.duplicates(client, document_id)),
        ]
    )


def _usage_rows(usage: Any) -> Iterator[tuple[str, str]]:
    if usage.calls or usage.cache_hits:
        yield "Calls", f"{usage.calls}, of {usage.call_seconds:.1f} s each; {usage.cache_hits} readings from the cache"
        yield "Tokens", f"{usage.input_tokens:,} in ({usage.cached_tokens:,} cached), {usage.output_tokens:,} out"
    if usage.HasField("verify_seconds"):
        yield "Verifying", f"{usage.verify_seconds:.1f} s a page"
    estimates = {
        "usd_to_finish": f"${usage.usd_to_finish:.2f}",
        "read_seconds_to_finish": f"{usage.read_seconds_to_finish / 60:.1f} min of reading",
        "verify_seconds_to_finish": f"{usage.verify_seconds_to_finish / 60:.1f} min of verifying",
    }
    if known := [estimate for field, estimate in estimates.items() if getattr(usage, field)]:
        yield "To finish", f"about {', '.join(known)}"


@click.command()
@arguments.document
def rest(document_id: str) -> None:
    """Transcribe all remaining pages. None is confirmed."""
    request = verify_pb2.TranscribeRestRequest(document_id=document_id)
    note(f"Pages queued: {Client().rpc.verify.TranscribeRest(request).queued}.")


@click.command()
@arguments.document
def pause(document_id: str) -> None:
    """Start no more readings."""
    Client().rpc.ingest.PauseDocument(ingest_pb2.PauseDocumentRequest(document_id=document_id))


@click.command()
@arguments.document
def resume(document_id: str) -> None:
    """Go on after a pause."""
    Client().rpc.ingest.ResumeDocument(ingest_pb2.ResumeDocumentRequest(document_id=document_id))


@click.command(context_settings={"ignore_unknown_options": True})
@arguments.document
@click.argument("usd", type=float)
def budget(document_id: str, usd: float) -> None:
    """Set the most that a document may spend."""
    Client().rpc.ingest.SetBudget(ingest_pb2.SetBudgetRequest(document_id=document_id, budget_usd=usd))


@click.command()
@arguments.document
@click.option("--read-seconds", type=float, help="L: what one reading takes.")
@click.option("--verify-seconds", type=float, help="H: what a person takes for a page.")
@click.option("--window", type=click.IntRange(0, 2**31 - 1), help="N: pages kept read ahead.")
@click.option("--max", "max_concurrency", type=click.IntRange(0, 2**31 - 1), help="The most readings at once.")
def pace(**fields: Any) -> None:
    """Pin a document's pace. What you leave out follows the measurements."""
    note(_pace_line(Client().rpc.ingest.SetPace(ingest_pb2.SetPaceRequest(**fields)).pace))


def _pace_line(pace: Any) -> str:
    line = f"{pace.window} pages ahead, {pace.concurrency} at once"
    line += f" (capped by the {pace.capped_by})" if pace.capped_by else ""
    line += f"; a reading takes {pace.read_seconds:.1f} s" if pace.HasField("read_seconds") else ""
    return line + (f"; verifying takes {pace.verify_seconds:.1f} s" if pace.HasField("verify_seconds") else "")


COMMANDS = [list_documents, status, rest, pause, resume, budget, pace]
