"""Commands that add and arrange pages."""

from typing import Any

import click

from inkloop.cli import arguments, shortfalls
from inkloop.cli.output import note, progress_bar
from inkloop.core.errors import BadInput, TooLarge
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2

NUMBER = click.IntRange(1, 2**31 - 1)


@click.command()
@arguments.inputs
@click.option("--title", type=arguments.TEXT, help="Default: the file's or folder's name.")
@click.option("--preset", type=arguments.TEXT, help="Default: plain-text.")
@arguments.engine
@arguments.budget
@click.option("--like", metavar="DOC", type=arguments.TEXT, help="Start from what this document has taught.")
@click.option("--each", is_flag=True, help="Make one document for each PDF, ZIP or subfolder.")
@click.option("--to", metavar="DOC", type=arguments.TEXT, help="Add the pages to the end of this document.")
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

    if to and (each or any(value is not None for value in settings.values())):
        raise click.UsageError("--to adds pages to a document, which keeps its title and settings.")
    uploads, client, refused, title = gather(inputs, each=each), Client(), 0, settings.pop("title")
    if to:
        return _add_to(client, to, uploads[0], password, transcriptions)
    for upload in uploads:
        name = f"{title}: {upload.title}" if title and each else title or upload.title
        try:
            with progress_bar() as report:
                document_id = add_document(
                    client, upload, report, password, transcriptions, _tell_of, title=name, **settings
                )
            click.echo(document_id)
            name_left_out(client, document_id)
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


def _add_to(client: Client, document_id: str, upload: Any, password: str, transcriptions: str) -> None:
    from inkloop.cli.transfer import add_pages

    before = client.watch(document_id, lambda state: not state.splitting)
    with progress_bar() as report:
        after = add_pages(client, document_id, upload, report, password, transcriptions)
    name_left_out(client, document_id, before.left_out)
    for page in shortfalls.failed_pages(client, document_id):
        if page.number > before.pages:
            note(f"Page {page.number} failed: {page.failure}")
    if after.pages == before.pages:
        raise BadInput(after.reason or "No page was added, for the reasons above.")
    click.echo(document_id)


def name_left_out(client: Client, document_id: str, after: int = 0) -> None:
    for file in shortfalls.left_out(client, document_id)[after:]:
        note(f"Left out {file.name}: {file.reason}")


@click.command(context_settings={"ignore_unknown_options": True})
@arguments.document
@arguments.page
@click.argument("degrees", type=click.IntRange(-270, 270))
def rotate(**fields: Any) -> None:
    """Turn a page clockwise by 90, 180 or 270 degrees."""
    Client().rpc.ingest.RotatePage(ingest_pb2.RotatePageRequest(**fields))


@click.command()
@arguments.document
@arguments.page
@click.option("--gutter", type=float, help="Where to cut, as a share of the width. Default: where the gutter is found.")
@click.option("--right-to-left", is_flag=True, help="The right half is read first.")
def split(**fields: Any) -> None:
    """Cut a two-page spread into two pages, and divide its text."""
    note(f"The document has {Client().rpc.ingest.SplitPage(ingest_pb2.SplitPageRequest(**fields)).pages} pages.")


@click.command()
@arguments.document
@arguments.page
@click.argument("to", type=NUMBER)
@click.option("--count", type=NUMBER, default=1, help="Move this many pages, from N on.")
def move(**fields: Any) -> None:
    """Make page N page number TO."""
    Client().rpc.ingest.MovePages(ingest_pb2.MovePagesRequest(**fields))


COMMANDS = [add, rotate, split, move]
