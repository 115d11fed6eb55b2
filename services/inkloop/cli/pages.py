"""Commands on one page."""

import secrets
from pathlib import Path
from typing import Any

import click
from google.protobuf import json_format

from inkloop.cli import arguments
from inkloop.cli.output import json_option, note, print_json, print_table, print_text
from inkloop.core.errors import BadInput, WrongState
from inkloop.rpc.api_client import Client
from inkloop.rpc.messages import from_records, to_json
from inkloop.v1 import verify_pb2

NEGATIVE_NUMBERS = {"ignore_unknown_options": True}  # so that page -1 is told the range, like page 0

base_revision = click.option(
    "--base-revision", type=click.IntRange(0, 2**31 - 1), help="The revision that you saw. Needed to change another's."
)


@click.command(context_settings=NEGATIVE_NUMBERS)
@arguments.document
@arguments.page
@json_option
@click.option("--wait", is_flag=True, help="Wait until the page is read, afresh if that is free.")
@click.option("--image", type=arguments.FILE, help="Save the page's image, a JPEG, here.")
@click.option("--clean", is_flag=True, help="Print what a clean-up step made of the text.")
@arguments.yes
def page(document_id: str, page: str, as_json: bool, wait: bool, clean: bool, image: Path | None, yes: bool) -> None:
    """Print a page's text."""
    client = Client()
    if image:
        arguments.check_writable(image)
        arguments.check_not_source(client, document_id, image)
        arguments.ask_to_replace(image, yes)
    request = verify_pb2.GetPageRequest(document_id=document_id, page=page, wait=wait)
    while not (shown := client.rpc.verify.GetPage(request)).settled and wait:
        if reason := client.document(document_id).reason:
            note(reason)
    if image:
        from inkloop.cli.transfer import download

        if not shown.image_url:
            raise WrongState(f"Page {shown.number} has no image: {shown.failure}")
        download(client, shown.image_url, image)
    if as_json:
        print_json(to_json(shown) | {"reading_id": shown.reading.id})
    elif clean and not shown.HasField("clean_text"):
        raise WrongState(f"Page {shown.number} has no clean text. `inkloop steps` shows whether a step will make one.")
    elif clean:
        print_text(shown.clean_text)
    elif shown.verified or shown.proposed_by or shown.imported or shown.HasField("reading"):
        print_text(shown.text)
        for remark in _remarks(shown):
            note(remark)
    elif shown.state == "failed":
        raise WrongState(f"Page {shown.number} failed: {shown.failure}")
    else:
        hint = shown.failure if shown.settled else "Add --wait."
        note(f"Page {shown.number} is {shown.state}, and has no text. {hint}")


def _remarks(shown: verify_pb2.Page) -> list[str]:
    remarks = [f"Suggested: {suggestion.right} for {suggestion.wrong}" for suggestion in shown.suggestions]
    remarks += ["This text was imported, and is not verified."] if shown.imported else []
    remarks += [shown.reading.warning] if not shown.verified else [shown.failure]
    remarks += ["It was read with a word that has been struck from the lexicon."] if shown.outdated else []
    return list(filter(None, dict.fromkeys(remarks)))


@click.command(context_settings=NEGATIVE_NUMBERS)
@arguments.document
@arguments.page
@click.option("--text-file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path), help="The right text.")
@click.option("--layout-file", type=arguments.FILE, help="The right `lines` and `regions`, as JSON.")
@click.option("--reading", type=arguments.TEXT, metavar="ID", help="The reading that is right, from `page --json`.")
@click.option("--records-file", type=arguments.FILE, help="The right records, as a JSON list.")
@base_revision
def confirm(
    text_file: Path | None, layout_file: Path | None, reading: str | None, records_file: Path | None, **fields: Any
) -> None:
    """Record a page's text as verified."""
    if not (text_file or layout_file or reading):
        raise click.UsageError("Give --text-file, --layout-file or --reading.")
    text = arguments.read_text(text_file) if text_file else None
    if text is not None and not text.strip():
        raise BadInput(f"{text_file} is empty. To set aside a page that has no text, use `inkloop skip`.")
    request = verify_pb2.ConfirmPageRequest(request_id=_request_id(), text=text, reading_id=reading or "", **fields)
    if layout_file:
        _add_layout(request, layout_file)
    if records_file:
        request.records.CopyFrom(from_records(arguments.read_records(records_file)))
    _tell(Client().rpc.verify.ConfirmPage(request))


def _add_layout(request: verify_pb2.ConfirmPageRequest, file: Path) -> None:
    """From what `page --json` printed, or just its lines and regions."""
    shown = verify_pb2.Page()
    try:
        json_format.Parse(arguments.read_text(file), shown, ignore_unknown_fields=True)
    except json_format.ParseError as error:
        raise BadInput(f"{file} is no layout: {str(error)[:200]}") from None
    placed = shown if shown.lines else shown.reading
    if not placed.lines:
        raise BadInput(f"{file} has no `lines`. Begin from what `inkloop page --json` prints.")
    request.layout.lines.extend(placed.lines)
    request.layout.regions.extend(placed.regions)
    request.image_hash, request.reading_id = shown.image_hash, request.reading_id or shown.reading.id


@click.command(context_settings=NEGATIVE_NUMBERS)
@arguments.document
@arguments.page
@base_revision
def skip(**fields: Any) -> None:
    """Close a page without verifying it."""
    _tell(Client().rpc.verify.SkipPage(verify_pb2.SkipPageRequest(request_id=_request_id(), **fields)))


@click.command(context_settings=NEGATIVE_NUMBERS)
@arguments.document
@arguments.page
@base_revision
def undo(**fields: Any) -> None:
    """Take back a page's last confirmation or skip."""
    _tell(Client().rpc.verify.UndoPage(verify_pb2.UndoPageRequest(request_id=_request_id(), **fields)))


@click.command(context_settings=NEGATIVE_NUMBERS)
@arguments.document
@click.argument("page", metavar="[N]", type=arguments.TEXT, required=False)
@click.option("--failed", is_flag=True, help="All failed pages.")
@click.option("--outdated", is_flag=True, help="All pages that saw a word which has been struck.")
@click.option("--verified", is_flag=True, help="Run the steps after verification again, on all verified pages.")
def reread(document_id: str, page: str | None, **which: bool) -> None:
    """Read a page again, even one called blank. A paid engine is paid again."""
    if (page is None) != any(which.values()):
        raise click.UsageError("Give a page's number, or else --failed, --outdated or --verified.")
    if page is None:
        request = verify_pb2.RereadPagesRequest(document_id=document_id, **which)
        note(f"Pages queued: {Client().rpc.verify.RereadPages(request).queued}.")
    else:
        _tell(Client().rpc.verify.RereadPage(verify_pb2.RereadPageRequest(document_id=document_id, page=page)))


@click.command(context_settings=NEGATIVE_NUMBERS)
@arguments.document
@arguments.page
@json_option
def history(as_json: bool, **fields: Any) -> None:
    """List a page's revisions. The JSON has their texts."""
    found = Client().rpc.verify.ListRevisions(verify_pb2.ListRevisionsRequest(**fields)).revisions
    if as_json:
        return print_json([to_json(revision) for revision in found])
    rows = [
        (revision.number, revision.action, revision.author, f"{revision.create_time.ToDatetime():%Y-%m-%d %H:%M} UTC")
        for revision in found
    ]
    print_table([("REVISION", "ACTION", "BY", "AT"), *rows])


def _request_id() -> str:
    return secrets.token_hex(16)


def _tell(shown: verify_pb2.Page) -> None:
    note(f"Page {shown.number} " + ("awaits another person's approval." if shown.proposed_by else f"is {shown.state}."))


COMMANDS = [page, confirm, skip, undo, reread, history]
