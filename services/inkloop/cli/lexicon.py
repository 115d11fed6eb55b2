"""`inkloop lexicon`."""

from itertools import islice
from typing import Any

import click

from inkloop.cli import arguments
from inkloop.cli.output import json_option, note, print_json, print_table
from inkloop.rpc.api_client import Client, listed
from inkloop.v1 import lexicon_pb2


@click.group()
def lexicon() -> None:
    """See and prune the words that a document has taught."""


@lexicon.command("list")
@arguments.document
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True)
@json_option
def list_words(document_id: str, limit: int, as_json: bool) -> None:
    """List the words, those on most pages first."""
    from inkloop.rpc.messages import to_json

    found = list(
        islice(
            listed(
                Client().rpc.lexicon.ListWords,
                lexicon_pb2.ListWordsRequest(document_id=document_id),
                lambda reply: reply.words,
            ),
            limit,
        )
    )
    if as_json:
        return print_json([to_json(word) for word in found])
    rows = [(word.word, word.pages, "struck" if word.struck else "typed" if word.typed else "") for word in found]
    print_table([("WORD", "PAGES", ""), *rows])


@lexicon.command()
@arguments.document
@click.argument("word", type=arguments.TEXT)
@click.option("--restore", is_flag=True, help="Put a struck word back.")
def strike(**fields: Any) -> None:
    """Keep a word out of later prompts."""
    if outdated := Client().rpc.lexicon.StrikeWord(lexicon_pb2.StrikeWordRequest(**fields)).outdated:
        note(f"Pages that saw it: {outdated}. `inkloop reread {fields['document_id']} --outdated` reads them again.")


@lexicon.command()
@arguments.document
@click.argument("wrong", type=arguments.TEXT)
@click.argument("right", type=arguments.TEXT)
def dismiss(**fields: Any) -> None:
    """Stop suggesting RIGHT for WRONG."""
    Client().rpc.lexicon.DismissSuggestion(lexicon_pb2.DismissSuggestionRequest(**fields))


COMMANDS = [lexicon]
