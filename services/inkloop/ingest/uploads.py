"""A draft's files: announcing them, and closing the list."""

from collections.abc import Sequence

from sqlalchemy import select

from inkloop import outside
from inkloop.core import files, limits
from inkloop.core.errors import BadInput, TooLarge, WrongState
from inkloop.core.states import Ingest
from inkloop.core.text import short_name
from inkloop.store import keys, tasks
from inkloop.store.store import Change
from inkloop.store.tables import Source, new_id
from inkloop.store.tasks import Priority
from inkloop.v1.ingest_pb2 import File


async def add_files(change: Change, announced: Sequence[File]) -> dict[str, str]:
    """Gives the key that each file without a URL is to be uploaded to."""
    session, document = change.session, change.document
    if document.ingest != Ingest.DRAFT:
        raise WrongState("This document's ingest has started, so it takes no more files. Make a new document.")
    if len(announced) > limits.FILES_PER_CALL:
        raise TooLarge(f"One call takes at most {limits.FILES_PER_CALL} files. Call again for the rest.")
    names = [short_name(file.name, "file's name") for file in announced]
    known = await session.scalars(select(Source).where(Source.document_id == document.id, Source.name.in_(names)))
    sources = {source.name: source for source in known}
    for file in announced:
        files.check_size(file.name, file.size)
        if file.url:
            outside.check_url(file.url)
        if not (file.authorization.isascii() and file.authorization.isprintable()):
            raise BadInput(f"{file.name}: its authorization is not one line of ASCII. Correct it.")
        if (source := sources.get(file.name)) is None:
            source = Source(id=new_id(), document_id=document.id, name=file.name, position=document.expected_pages)
            session.add(sources.setdefault(file.name, source))
            document.expected_pages += 1
        source.size, source.url, source.authorization = file.size, file.url, file.authorization
    files.check_page_count(document.expected_pages)
    return {file.name: keys.upload(document, sources[file.name].id) for file in announced if not file.url}


async def start_ingest(change: Change, *, keep_order: bool) -> None:
    document = change.document
    if document.ingest != Ingest.DRAFT:
        return
    if not document.expected_pages:
        raise WrongState("This document has no files. Add some first.")
    if not keep_order:
        sources = await change.session.scalars(select(Source).where(Source.document_id == document.id))
        for position, source in enumerate(sorted(sources, key=lambda source: files.natural_key(source.name))):
            source.position = position
    document.ingest = Ingest.RUNNING
    tasks.add(change, "split", Priority.AWAITED)
