"""Commands that delete documents and pages, and bring them back."""

import click

from inkloop.cli import arguments
from inkloop.cli.output import json_option, note, print_json, print_table
from inkloop.rpc.api_client import Client, listed
from inkloop.rpc.messages import to_json
from inkloop.v1 import ingest_pb2


@click.command()
@arguments.document
@click.option("--forever", is_flag=True, help="Delete it for good, with its verified text.")
@arguments.yes
def delete(document_id: str, forever: bool, yes: bool) -> None:
    """Move a document to the trash, where it stays for 30 days."""
    if forever:
        arguments.ask(f"Delete {document_id} for good, with its verified text?", yes)
    request = ingest_pb2.DeleteDocumentRequest(document_id=document_id, forever=forever)
    if Client().rpc.ingest.DeleteDocument(request).in_trash:
        note(f"It is in the trash for 30 days. `inkloop trash restore {document_id}` brings it back.")
    else:
        note("It is deleted for good.")


@click.command("remove-pages")
@arguments.document
@click.argument("pages", metavar="N...", nargs=-1, required=True, type=arguments.TEXT)
def remove_pages(document_id: str, pages: tuple[str, ...]) -> None:
    """Move pages to the trash. Those after them move up."""
    document = Client().rpc.ingest.RemovePages(ingest_pb2.RemovePagesRequest(document_id=document_id, pages=pages))
    note(f"Pages left: {document.pages}. `inkloop trash list` shows the removed ones for 30 days.")


@click.group()
def trash() -> None:
    """List, restore or empty what has been deleted."""


@trash.command("list")
@json_option
def list_items(as_json: bool) -> None:
    """List the documents, pages and replaced scans in the trash."""
    items = list(listed(Client().rpc.ingest.ListTrash, ingest_pb2.ListTrashRequest(), lambda reply: reply.items))
    if as_json:
        return print_json([to_json(item) for item in items])
    rows = [
        (
            item.id,
            _what(item),
            "" if item.is_scan else f"{item.verified_pages} of {item.pages}",
            item.deleted_by,
            f"{item.expire_time.ToDatetime():%Y-%m-%d}",
            item.title,
        )
        for item in items
    ]
    print_table([("ID", "WHAT", "VERIFIED", "DELETED BY", "KEPT UNTIL", "TITLE"), *rows])


def _what(item: ingest_pb2.TrashItem) -> str:
    if item.is_scan:
        return f"scan of page {item.page_number}"
    return f"page {item.page_number}" if item.page_number else "document"


@trash.command()
@click.argument("item_ids", metavar="ID...", nargs=-1, required=True, type=arguments.TEXT)
def restore(item_ids: tuple[str, ...]) -> None:
    """Put documents, pages or scans back as they were."""
    client = Client()
    for item_id in item_ids:
        document = client.rpc.ingest.RestoreFromTrash(ingest_pb2.RestoreFromTrashRequest(item_id=item_id))
        note(f"Restored {item_id}. {document.title}: {document.summary}.")


@trash.command()
@arguments.yes
def empty(yes: bool) -> None:
    """Delete for good all that is in the trash."""
    arguments.ask("Delete for good all that is in the trash?", yes)
    gone = Client().rpc.ingest.EmptyTrash(ingest_pb2.EmptyTrashRequest())
    note(f"Deleted for good. Documents: {gone.documents}. Single pages: {gone.pages}.")


COMMANDS = [delete, remove_pages, trash]
