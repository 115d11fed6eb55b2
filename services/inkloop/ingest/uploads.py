"""Announcing a batch of files, and closing the list."""

import time
from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, delete, exists, func, select

from inkloop.core import files, limits
from inkloop.core.errors import BadInput, TooLarge, WrongState
from inkloop.core.states import Ingest, Transcriptions
from inkloop.core.text.typed import short, short_name
from inkloop.documents.pages import find_page
from inkloop.ingest import places
from inkloop.runtime import safe_http
from inkloop.runtime.encryption import Encryption
from inkloop.store import keys
from inkloop.store.store import Change
from inkloop.store.tables import Document, Page, Source, new_id
from inkloop.tasks import tasks
from inkloop.tasks.tasks import Priority
from inkloop.v1.ingest_pb2 import File, StartIngestRequest


async def add_files(
    change: Change, announced: Sequence[File], encryption: Encryption, *, start_over: bool
) -> dict[str, str]:
    """Gives the key that each file without a URL is to be uploaded to."""
    session, document = change.session, change.document
    if document.ingest == Ingest.RUNNING:
        raise WrongState("This document's files are still being split. Add more when that has ended.")
    if len(announced) > limits.FILES_PER_CALL:
        raise TooLarge(f"One call takes at most {limits.FILES_PER_CALL} files. Call again for the rest.")
    document.served_at = time.time()  # so it is not abandoned
    if start_over:
        forgotten = await session.scalars(delete(Source).where(*_unstarted(document)).returning(Source.id))
        change.blobs_to_delete += [keys.upload(document, source_id) for source_id in forgotten]
    totals = select(func.count(), func.coalesce(func.sum(Source.pages), 0)).where(*_unstarted(document))
    count, pages = (await session.execute(totals)).one()

    names = [short_name(file.name, "file's name") for file in announced]
    known = await session.scalars(select(Source).where(*_unstarted(document), Source.name.in_(names)))
    sources = {source.name: source for source in known}
    for file in announced:
        _check(file)
        if (source := sources.get(file.name)) is None:
            source = Source(id=new_id(), document_id=document.id, batch=document.batches, position=count)
            source.name, source.pages = file.name, files.least_pages([file.name])
            session.add(sources.setdefault(file.name, source))
            count, pages = count + 1, pages + source.pages
        source.size = file.size
        source.url = encryption.encrypt(file.url)
        source.authorization = encryption.encrypt(file.authorization)
        source.password = encryption.encrypt(file.password)
    files.check_file_count(count)
    files.check_page_count(document.pages + pages)
    return {file.name: keys.upload(document, sources[file.name].id) for file in announced if not file.url}


async def start_ingest(change: Change, request: StartIngestRequest, by: str) -> None:
    session, document = change.session, change.document
    _check_choices(request)
    replaced = await find_page(session, document, request.replace) if request.replace else None
    sources = (await session.scalars(select(Source).where(*_unstarted(document)))).all()
    if not sources or document.ingest == Ingest.RUNNING:
        if document.ingest == Ingest.DRAFT:
            raise WrongState("This document has no files. Add some first.")
        return
    if not request.keep_order:
        for position, source in enumerate(sorted(sources, key=lambda source: files.natural_key(source.name))):
            source.position = position
    document.added_by, document.transcriptions = by, Transcriptions(request.transcriptions or Transcriptions.UNVERIFIED)
    document.only_transcriptions, document.overwrites = request.only_transcriptions, request.overwrite
    pair(sources)
    if replaced:
        await places.replace(change, sources, replaced)
    elif request.at:
        await places.insert_at(change, sources, request.at)
    elif not request.only_transcriptions:
        if document.ingest == Ingest.FAILED:
            await _forget_failure(change)
        await places.replace_failed(change, sources)
    begin(change, sum(source.pages for source in sources))


def begin(change: Change, pages: int) -> None:
    """For the files of the next batch, which count for that many pages."""
    document = change.document
    if document.ingest == Ingest.FAILED:
        document.reason = ""
    document.expected_pages, document.batch_counts = document.pages + pages, {}
    document.ingest, document.batches, document.done = Ingest.RUNNING, document.batches + 1, False
    tasks.add(change, "split", Priority.AWAITED)


def _check_choices(request: StartIngestRequest) -> None:
    if request.transcriptions not in ("", *Transcriptions):
        raise BadInput(f"`transcriptions` is one of: {', '.join(Transcriptions)}.")
    if sum(map(bool, (request.at, request.replace, request.only_transcriptions))) > 1:
        raise BadInput("Files are inserted at a place, replace a scan, or are only transcriptions. Choose one.")
    if request.only_transcriptions and request.transcriptions == Transcriptions.IGNORE:
        raise BadInput("With neither scans nor transcriptions, nothing would be added. Choose one.")


async def _forget_failure(change: Change) -> None:
    """A second try, such as one with a password, does not come after the first one's failed pages."""
    document = change.document
    worth_keeping = exists().where(Page.document_id == document.id, (Page.image_hash != "") | (Page.revisions > 0))
    if not await change.session.scalar(select(worth_keeping)):
        await change.session.execute(delete(Page).filter_by(document_id=document.id))
        await change.session.execute(
            delete(Source).where(Source.document_id == document.id, Source.batch < document.batches)
        )
        document.pages = document.left_out = 0


def pair(sources: Iterable[Source]) -> None:
    by_name = {source.name: source for source in sources}
    for text, scan in files.transcribed_scans(by_name).items():
        by_name[text].beside_id = by_name[scan].id


def _unstarted(document: Document) -> list[ColumnElement[bool]]:
    return [Source.document_id == document.id, Source.batch == document.batches]


def _check(file: File) -> None:
    files.check_size(file.name, file.size)
    short(file.password, "password")
    if file.url:
        safe_http.check_url(file.url)
    if not (file.authorization.isascii() and file.authorization.isprintable()):
        raise BadInput(f"{file.name}: its authorization is not one line of ASCII. Correct it.")
