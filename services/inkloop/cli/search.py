"""`inkloop search`."""

from itertools import islice

import click

from inkloop.cli.arguments import TEXT
from inkloop.cli.output import json_option, print_json, print_table
from inkloop.rpc.api_client import Client, listed
from inkloop.v1 import review_pb2


@click.command()
@click.argument("words", nargs=-1, required=True, type=TEXT)
@click.option("--document", "document_id", metavar="DOC", type=TEXT, help="Default: the whole workspace.")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True)
@json_option
def search(words: tuple[str, ...], document_id: str | None, limit: int, as_json: bool) -> None:
    """Find lines on pages that have all the words, forgiving case, accents and small misreadings."""
    from inkloop.rpc.messages import to_json

    hits = list(
        islice(
            listed(
                Client().rpc.review.Search,
                review_pb2.SearchRequest(query=" ".join(words), document_id=document_id or ""),
                lambda reply: reply.hits,
            ),
            limit,
        )
    )
    if as_json:
        return print_json([to_json(hit) for hit in hits])
    rows = [(hit.document_id, hit.title, hit.number, "yes" if hit.verified else "no", hit.text) for hit in hits]
    print_table([("DOC", "TITLE", "PAGE", "VERIFIED", "LINE"), *rows])


COMMANDS = [search]
