"""Waits for a document, and says what holds it up."""

from collections.abc import Callable

from inkloop.cli.output import note
from inkloop.rpc.api_client import Client
from inkloop.v1.ingest_pb2 import Document


def watch(client: Client, document_id: str, until: Callable[[Document], bool]) -> Document:
    told = {""}

    def is_over(document: Document) -> bool:
        if until(document):
            return True
        if document.reason not in told:
            told.add(document.reason)
            note(document.reason)
        return False

    return client.watch(document_id, is_over)
