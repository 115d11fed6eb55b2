"""`inkloop hand`."""

import time
from typing import Any

import click

from inkloop.cli import arguments
from inkloop.cli.output import note
from inkloop.core.errors import InkloopError, WrongState
from inkloop.core.learning import UNFINISHED, TrainingState
from inkloop.rpc.api_client import Client
from inkloop.v1 import verify_pb2

POLL_SECONDS = 1


@click.group()
def hand() -> None:
    """Work with what a document has learned."""


@hand.command()
@arguments.document
@click.option("--wait", is_flag=True, help="Show its progress, and wait for its result.")
def train(document_id: str, wait: bool) -> None:
    """Train a recogniser on the verified pages now, in the background."""
    client = Client()
    training = client.rpc.verify.TrainHand(verify_pb2.TrainHandRequest(document_id=document_id))
    if not wait:
        return note(f"Training has been queued. `inkloop status {document_id}` shows its progress.")
    shown = ""
    while True:
        if training.summary != shown:
            note(shown := training.summary)
        if training.state not in UNFINISHED:
            break
        _check_not_stopped(client.document(document_id))
        time.sleep(POLL_SECONDS)
        training = client.rpc.verify.GetTraining(verify_pb2.GetTrainingRequest(document_id=document_id))
    if training.state == TrainingState.FAILED:
        raise InkloopError("Pages are read as before.")


def _check_not_stopped(document: Any) -> None:
    if document.state in ("paused", "budget_stop"):
        raise WrongState(f"The document is stopped ({document.state}). Training goes on when the document does.")


COMMANDS = [hand]
