"""Commands that turn, cut and move pages."""

from typing import Any

import click

from inkloop.cli import arguments
from inkloop.cli.adding import NUMBER
from inkloop.cli.output import note
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2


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
@click.option("--undo", is_flag=True, help="Make a spread of page N and its other half again.")
def split(document_id: str, page: str, undo: bool, **fields: Any) -> None:
    """Cut a two-page spread into two pages, and divide its text."""
    if undo and (fields["gutter"] is not None or fields["right_to_left"]):
        raise click.UsageError("--undo takes no other option.")
    ingest = Client().rpc.ingest
    if undo:
        document = ingest.UndoSplit(ingest_pb2.UndoSplitRequest(document_id=document_id, page=page))
    else:
        document = ingest.SplitPage(ingest_pb2.SplitPageRequest(document_id=document_id, page=page, **fields))
    note(f"{document.summary}.")


@click.command()
@arguments.document
@arguments.page
@click.argument("to", type=NUMBER)
@click.option("--count", type=NUMBER, default=1, help="Move this many pages, from N on.")
def move(**fields: Any) -> None:
    """Make page N page number TO."""
    Client().rpc.ingest.MovePages(ingest_pb2.MovePagesRequest(**fields))


COMMANDS = [rotate, split, move]
