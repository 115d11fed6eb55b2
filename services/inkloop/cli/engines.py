"""Commands about engines: which there are, what they cost, and what they are shown."""

from typing import Any

import click

from inkloop.cli import arguments
from inkloop.cli.output import json_option, print_json, print_table, print_text
from inkloop.core.errors import WrongState
from inkloop.rpc.api_client import Client, listed
from inkloop.v1 import ingest_pb2, verify_pb2


@click.command()
@click.argument("names", metavar="[ENGINE]...", nargs=-1, type=arguments.TEXT)
@json_option
def engines(names: tuple[str, ...], as_json: bool) -> None:
    """List the engines and check them, at no cost. A named one that does not work is an error."""
    from inkloop.rpc.messages import to_json

    found = Client().rpc.ingest.ListEngines(ingest_pb2.ListEnginesRequest(names=names, check=True)).engines
    if as_json:
        print_json([to_json(engine) for engine in found])
    else:
        rows = [
            (
                engine.name,
                engine.model,
                _price(engine),
                engine.max_concurrency or "",
                engine.problem or _verdict(engine),
            )
            for engine in found
        ]
        print_table([("ENGINE", "MODEL", "USD/M TOKENS", "CAP", "CHECK"), *rows])
    if broken := [engine.name for engine in found if names and engine.problem]:
        raise WrongState(f"These engines cannot be used: {', '.join(broken)}.")


def _price(engine: Any) -> str:
    if engine.HasField("page_usd"):
        return f"{engine.page_usd:g} a page"
    return f"{engine.input_usd:g} in, {engine.output_usd:g} out" if engine.HasField("input_usd") else ""


def _verdict(engine: Any) -> str:
    return "has a key" if not engine.model and engine.provider != "local" else "ok"


@click.command()
@arguments.document
@json_option
def charges(document_id: str, as_json: bool) -> None:
    """List a document's paid calls, failed ones included."""
    from inkloop.rpc.messages import to_json

    found = list(
        listed(
            Client().rpc.ingest.ListCharges,
            ingest_pb2.ListChargesRequest(document_id=document_id),
            lambda reply: reply.charges,
        )
    )
    if as_json:
        return print_json([to_json(charge) for charge in found])
    rows = [
        (
            charge.page_id,
            charge.engine,
            charge.outcome,
            charge.input_tokens,
            charge.output_tokens,
            f"{charge.usd:.6f}",
            "yes" if charge.estimated else "",
        )
        for charge in found
    ]
    print_table([("PAGE", "ENGINE", "OUTCOME", "IN", "OUT", "USD", "ESTIMATE"), *rows])


@click.command()
@arguments.document
@arguments.page
def prompt(**fields: Any) -> None:
    """Print what a language model was shown for a page."""
    print_text(Client().rpc.verify.GetPrompt(verify_pb2.GetPromptRequest(**fields)).text)


COMMANDS = [engines, charges, prompt]
