"""`inkloop export`."""

from pathlib import Path

import click

from inkloop.cli import arguments
from inkloop.cli.output import Report, note, progress_bar
from inkloop.core import formats
from inkloop.core.errors import BadInput, InkloopError
from inkloop.rpc.api_client import Client, polls


@click.command()
@arguments.document
@arguments.output
@arguments.export_format
def export(document_id: str, output: Path, format_name: str | None) -> None:
    """Write a document as TXT, JSON or CSV."""
    format_name, client = choose_format(output, format_name), Client()
    document = client.watch(document_id, lambda it: not it.splitting)
    with progress_bar() as report:
        save(client, document_id, document.pages, format_name, output, report)
    if unread := document.counts["pending"]:
        note(f"Pages not yet read: {unread}. `inkloop rest {document_id}` reads them.")
    if coming := document.counts["queued"] + document.counts["transcribing"]:
        note(f"Pages still being read: {coming}. `inkloop status {document_id} --wait` waits for them.")


def choose_format(output: Path, format_name: str | None) -> str:
    arguments.check_writable(output)
    if not format_name and not output.suffix:
        raise BadInput(f"{output.name} has no ending to tell its format. Add one, or give --format.")
    return formats.checked(format_name or output.suffix[1:])


def save(client: Client, document_id: str, pages: int, format_name: str, output: Path, report: Report) -> None:
    from inkloop.cli.transfer import download

    export_id = client.call("CreateExport", document_id=document_id, format=format_name).id
    for _ in polls():
        made = client.call("GetExport", document_id=document_id, export_id=export_id)
        if made.state == "failed":
            raise InkloopError(f"The export failed: {made.failure}")
        report("Writing", made.pages_written, pages)
        if made.state == "done":
            return download(client, made.url, output)


COMMANDS = [export]
