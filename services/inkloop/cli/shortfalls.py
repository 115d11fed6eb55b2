"""What a document lacks: pages that failed, files that were left out, and scans that are there twice."""

from collections import defaultdict
from collections.abc import Iterator

from inkloop.rpc.api_client import Client, listed
from inkloop.v1 import ingest_pb2, verify_pb2


def failed_pages(client: Client, document_id: str) -> Iterator[verify_pb2.Page]:
    request = verify_pb2.ListPagesRequest(document_id=document_id, state="failed")
    return listed(client.rpc.verify.ListPages, request, lambda reply: reply.pages)


def left_out(client: Client, document_id: str, *, last_ingest: bool = False) -> list[ingest_pb2.LeftOut]:
    request = ingest_pb2.ListLeftOutRequest(document_id=document_id, last_ingest=last_ingest)
    return list(listed(client.rpc.ingest.ListLeftOut, request, lambda reply: reply.files))


def listed_duplicates(client: Client, document_id: str) -> Iterator[ingest_pb2.Duplicate]:
    request = ingest_pb2.ListDuplicatesRequest(document_id=document_id)
    return listed(client.rpc.ingest.ListDuplicates, request, lambda reply: reply.duplicates)


def duplicates(client: Client, document_id: str) -> Iterator[str]:
    """A line for each page that repeats one of its own document, and one for each other document."""
    by_document = defaultdict(list)
    for page in listed_duplicates(client, document_id):
        by_document[page.other_document_id].append(page)
    for page in by_document.pop(document_id, ()):
        yield f"page {page.number} ({page.source}) is the same scan as page {page.other_number} ({page.other_source})."
    for other_id, (first, *others) in by_document.items():
        more = f" and {len(others):,} more are" if others else " is"
        yield f"page {first.number}{more} also in {first.other_title} ({other_id})."
