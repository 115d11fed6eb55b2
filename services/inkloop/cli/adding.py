"""Commands that add pages, scans and transcriptions."""

import sys
from typing import Any

import click

from inkloop.cli import arguments, shortfalls
from inkloop.cli.output import note, progress_bar
from inkloop.core.errors import BadInput, TooLarge
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2, verify_pb2

NUMBER = click.IntRange(1, 2**31 - 1)


@click.command()
@arguments.inputs
@click.option("--title", type=arguments.TEXT, help="Default: the file's or folder's name.")
@click.option("--preset", type=arguments.TEXT, help="Default: plain-text.")
@arguments.engine
@arguments.budget
@click.option("--like", metavar="DOC", type=arguments.TEXT, help="Start from what this document has taught.")
@click.option("--each", is_flag=True, help="Make one document for each PDF, ZIP or subfolder.")
@click.option("--to", metavar="DOC", type=arguments.TEXT, help="Add the pages or transcriptions to this document.")
@click.option("--at", metavar="N", type=NUMBER, help="With --to: the first new page's number. Default: the end.")
@click.option("--only-transcriptions", is_flag=True, help="With --to: pass over the scans, and add no page.")
@click.option("--overwrite", is_flag=True, help="With --to: transcriptions replace verified or proposed text too.")
@arguments.password
@click.option(
    "--transcriptions",
    type=click.Choice(["unverified", "verified", "ignore"]),
    default="unverified",
    show_default=True,
    help="How to take TXT, PAGE and ALTO files that are named like their scans.",
)
def add(
    inputs: tuple[str, ...], each: bool, to: str | None, password: str, transcriptions: str, **settings: Any
) -> None:
    """Add files, folders, ZIPs and IIIF manifests as a document, and print its id. An INPUT may be an address."""
    from inkloop.cli.inputs import gather
    from inkloop.cli.transfer import add_document

    choices = {name: settings.pop(name) for name in ("at", "only_transcriptions", "overwrite")}
    if any(choices.values()) and not to:
        raise click.UsageError("--at, --only-transcriptions and --overwrite go with --to.")
    if to and (each or any(value is not None for value in settings.values())):
        raise click.UsageError("--to adds pages to a document, which keeps its title and settings.")
    uploads = gather(inputs, each=each, lone_transcriptions=bool(to))
    client, refused, title = Client(), 0, settings.pop("title")
    if to:
        return _add_to(client, to, uploads[0], password, transcriptions, **choices)
    for upload in uploads:
        name = f"{title}: {upload.title}" if title and each else title or upload.title
        try:
            with progress_bar() as report:
                document_id = add_document(
                    client, upload, report, password, transcriptions, _tell_of, title=name, **settings
                )
            click.echo(document_id)
            name_left_out(client, document_id)
            _name_duplicates(client, document_id)
        except (BadInput, TooLarge) as error:
            if len(uploads) == 1:
                raise
            note(str(error))
            refused += 1
    if refused:
        raise BadInput(f"{refused} of {len(uploads)} documents were not added, for the reasons above.")


def _tell_of(document_id: str) -> None:
    click.echo(document_id)
    note(f"The files have arrived, and the document goes on. `inkloop delete {document_id}` removes it.")


def _add_to(client: Client, document_id: str, upload: Any, password: str, transcriptions: str, **choices: Any) -> None:
    from inkloop.cli.transfer import add_pages

    before = client.watch(document_id, lambda state: not state.splitting)
    if (choices.get("at") or 0) > before.pages + 1:  # before the upload, not after it
        raise BadInput(f"The first new page can have a number from 1 to {before.pages + 1}.")
    failed = _failures(client, document_id)
    with progress_bar() as report:
        after = add_pages(client, document_id, upload, report, password, transcriptions, **choices)
    _report(client, after, failed)
    click.echo(document_id)


def _failures(client: Client, document_id: str) -> dict[str, str]:
    return {page.id: page.failure for page in shortfalls.failed_pages(client, document_id)}


def _report(client: Client, document: ingest_pb2.Document, failed_before: dict[str, str]) -> None:
    """Says what has come of the last files, and fails if that is nothing."""
    counts = document.last_ingest
    name_left_out(client, document.id)
    for page in shortfalls.failed_pages(client, document.id) if counts.failed else ():
        if failed_before.get(page.id) != page.failure or not (counts.added or page.image_hash):
            note(f"Page {page.number} failed: {page.failure}")
    if not (counts.added or counts.replaced or counts.transcribed):
        raise BadInput(document.reason or "No page was added or changed, for the reasons above.")
    if counts.replaced:
        note("The old scan is in the trash for 30 days. `inkloop trash restore` brings it back.")
    if counts.transcribed:
        note(f"Pages that took a transcription: {counts.transcribed}.")
    if counts.added or counts.replaced:
        _name_duplicates(client, document.id)


def name_left_out(client: Client, document_id: str) -> None:
    for file in shortfalls.left_out(client, document_id, last_ingest=True):
        note(f"Left out {file.name}: {file.reason}")


def _name_duplicates(client: Client, document_id: str) -> None:
    for line in shortfalls.duplicates(client, document_id):
        note(f"Already there: {line}")


@click.command()
@arguments.document
@arguments.page
@click.argument("file", type=str)
@arguments.password
def replace(document_id: str, page: str, file: str, password: str) -> None:
    """Give a page another scan, and keep its text. The old scan goes to the trash."""
    from inkloop.cli.inputs import gather

    (upload,), client = gather([file], each=False), Client()
    named = verify_pb2.ListRevisionsRequest(document_id=document_id, page=page)
    client.rpc.verify.ListRevisions(named)  # so that a wrong number is refused before the upload
    _add_to(client, document_id, upload, password, "", replace=page)


@click.command()
@arguments.document
@arguments.password
def retry(document_id: str, password: str) -> None:
    """Open the files that failed for want of a password. Their pages come in at their places."""
    if not password and sys.stdin.isatty():
        password = click.prompt("The files' password", hide_input=True, err=True)
    client = Client()
    client.watch(document_id, lambda state: not state.splitting)
    failed = _failures(client, document_id)
    client.rpc.ingest.RetryFiles(ingest_pb2.RetryFilesRequest(document_id=document_id, password=password))
    _report(client, document := client.watch(document_id, lambda state: not state.splitting), failed)
    note(f"Pages that came in: {document.last_ingest.added}.")


COMMANDS = [add, replace, retry]
