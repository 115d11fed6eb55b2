"""What a document lacks: pages that failed, and files that were left out."""

from collections.abc import Iterator

from inkloop.rpc.api_client import Client, listed
from inkloop.v1 import ingest_pb2, verify_pb2


def failed_pages(client: Client, document_id: str) -> Iterator[verify_pb2.Page]:
    request = verify_pb2.ListPagesRequest(document_id=document_id, state="failed")
    return listed(client.rpc.verify.ListPages, request, lambda reply: reply.pages)


def left_out(client: Client, document_id: str) -> list[ingest_pb2.LeftOut]:
    request = ingest_pb2.ListLeftOutRequest(document_id=document_id)
    return list(listed(client.rpc.ingest.ListLeftOut, request, lambda reply: reply.files))
