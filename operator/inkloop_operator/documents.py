"""What a job does to its documents: makes or adopts them, gives them its settings, and deletes them."""

from collections.abc import Iterable
from contextlib import suppress

from inkloop.core import limits
from inkloop.core.errors import NotFound
from inkloop.rpc.api_client import Client
from inkloop.v1 import ingest_pb2, verify_pb2
from inkloop.v1.ingest_pb2 import Document
from inkloop_operator.job import FailedPage, Job, Spec, digest
from inkloop_operator.sources import Group

AT_WORK = ("ingesting", "ready", "processing")


def find_or_create(api: Client, job: Job, group: Group) -> Document:
    """The request id leaves out the job's uid, so a job that is made again finds the same document."""
    spec, s3 = job.spec, job.spec.source.s3
    place = [s3.endpoint.rstrip("/"), s3.bucket, s3.key, s3.folder, s3.each] if s3 else spec.source.url
    document: Document = api.rpc.ingest.CreateDocument(
        ingest_pb2.CreateDocumentRequest(
            title=spec.title or group.name,
            preset=spec.preset,
            engine=spec.engine,
            budget_usd=spec.budget_usd,
            request_id=digest(job.metadata.namespace, job.metadata.name, place, group.path),
        )
    )
    return document


def prepare(api: Client, job: Job, group: Group) -> str:
    """Leaves a new document as a draft, so that nothing is read before it has the job's settings."""
    document = find_or_create(api, job, group)
    if is_worthless(document):  # its job was deleted while no operator ran
        delete(api, [document.id])
        document = find_or_create(api, job, group)
    if document.state == "draft":
        for start in range(0, len(group.files), limits.FILES_PER_CALL):
            api.rpc.ingest.AddFiles(
                ingest_pb2.AddFilesRequest(
                    document_id=document.id, files=group.files[start : start + limits.FILES_PER_CALL]
                )
            )
    return document.id


def fetch(api: Client, ids: Iterable[str]) -> list[Document]:
    """Those that still exist."""
    found = []
    for document_id in ids:
        with suppress(NotFound):
            found.append(api.document(document_id))
    return found


def apply_settings(api: Client, spec: Spec, document_id: str) -> None:
    """Once for each generation: SetPace warms the workers, and resuming would end a person's own pause."""
    with suppress(NotFound):
        if spec.suspend:
            api.rpc.ingest.PauseDocument(ingest_pb2.PauseDocumentRequest(document_id=document_id))
        if spec.budget_usd is not None:
            api.rpc.ingest.SetBudget(ingest_pb2.SetBudgetRequest(document_id=document_id, budget_usd=spec.budget_usd))
        api.rpc.ingest.SetPace(
            ingest_pb2.SetPaceRequest(
                document_id=document_id,
                read_seconds=spec.concurrency.read_seconds,
                verify_seconds=spec.concurrency.verify_seconds,
                window=spec.window,
                max_concurrency=spec.concurrency.max,
            )
        )
        if spec.unattended:
            api.rpc.verify.TranscribeRest(verify_pb2.TranscribeRestRequest(document_id=document_id))
        if not spec.suspend:
            api.rpc.ingest.ResumeDocument(ingest_pb2.ResumeDocumentRequest(document_id=document_id))


def steer(api: Client, spec: Spec, document: Document) -> Document:
    """On every pass: starts the job's own drafts, and keeps a suspended job's documents paused."""
    if document.state == "draft" and not spec.source.document:
        document = api.rpc.ingest.StartIngest(ingest_pb2.StartIngestRequest(document_id=document.id))
    if spec.suspend and document.state in AT_WORK:
        document = api.rpc.ingest.PauseDocument(ingest_pb2.PauseDocumentRequest(document_id=document.id))
    return document


def is_finished(document: Document, spec: Spec) -> bool:
    if document.state in ("draft", "failed") or document.splitting or document.following_up:
        return False
    unread = sum(document.counts[state] for state in ("pending", "queued", "transcribing"))
    return document.state == "done" or (spec.unattended and not unread)


def is_worthless(document: Document) -> bool:
    """It failed, and nobody ever verified any of it. RetainingSession it would only stop its job from trying again."""
    return document.state == "failed" and document.generation == 0


def failed_pages(api: Client, documents: Iterable[Document], most: int) -> list[FailedPage]:
    found: list[FailedPage] = []
    for document in documents:
        if document.counts["failed"] and len(found) < most:
            pages = api.rpc.verify.ListPages(
                verify_pb2.ListPagesRequest(document_id=document.id, state="failed", page_size=most - len(found))
            ).pages
            found += [FailedPage(document=document.id, number=page.number, reason=page.failure[:300]) for page in pages]
    return found


def delete(api: Client, ids: Iterable[str]) -> None:
    for document_id in ids:
        with suppress(NotFound):
            api.rpc.ingest.DeleteDocument(ingest_pb2.DeleteDocumentRequest(document_id=document_id, forever=True))
