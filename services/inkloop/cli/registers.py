"""`inkloop columns` and `inkloop names`."""

import click

from inkloop.cli import arguments
from inkloop.cli.output import json_option, note, print_json, print_table, print_text
from inkloop.core.text.typed import plain_line
from inkloop.rpc.api_client import Client, listed
from inkloop.rpc.messages import to_json
from inkloop.v1 import review_pb2, verify_pb2


@click.command()
@arguments.document
@click.argument("names", metavar="[NAME]...", nargs=-1, type=arguments.TEXT)
@click.option(
    "--rename", "renames", type=arguments.TEXT, multiple=True, metavar="OLD=NEW", help="Verified values follow."
)
@click.option("--reset", is_flag=True, help="Go back to the preset's columns, or to none.")
def columns(document_id: str, names: tuple[str, ...], renames: tuple[str, ...], reset: bool) -> None:
    """Show or name a register's columns, from the left. Its pages are then read as tables."""
    if any("=" not in rename for rename in renames) or (reset and (names or renames)):
        raise click.UsageError("Give names, renames as OLD=NEW, or else --reset.")
    client, renamed = Client(), dict(rename.split("=", 1) for rename in renames)
    now = client.rpc.review.GetGuide(review_pb2.GetGuideRequest(document_id=document_id)).columns
    if renamed and not names and (unknown := renamed.keys() - set(now)):
        raise click.UsageError(f"No column is named {min(unknown)!r}. Give all the columns' names, from the left.")
    if names or renamed or reset:
        wanted = () if reset else names or [renamed.get(name, name) for name in now]
        request = verify_pb2.SetColumnsRequest(document_id=document_id, names=wanted, renames=renamed)
        now = client.rpc.verify.SetColumns(request).names
    if now:
        print_text("\n".join(map(plain_line, now)))
    else:
        note("The document has no named columns.")


@click.command()
@arguments.document
@json_option
def names(document_id: str, as_json: bool) -> None:
    """List the people and places that are tagged on verified pages."""
    request = review_pb2.ListNamesRequest(document_id=document_id)
    found = list(listed(Client().rpc.review.ListNames, request, lambda reply: reply.names))
    if as_json:
        return print_json([to_json(name) for name in found])
    print_table(
        [("NAME", "KIND", "PAGES"), *((name.name, name.kind, ", ".join(map(str, name.pages))) for name in found)]
    )


COMMANDS = [columns, names]
