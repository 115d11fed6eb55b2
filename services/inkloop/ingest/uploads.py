"""A draft's files: announcing them, and closing the list."""

from collections.abc import Mapping

from sqlalchemy import select

from inkloop.core import files, limits
from inkloop.core.errors import TooLarge, WrongState
from inkloop.core.states import Ingest
from inkloop.core.text import short_name
from inkloop.store import keys, tasks
from inkloop.store.store import Change
from inkloop.store.tables import Source, new_id
from inkloop.store.tasks import Priority


async def add_files(change: Change, sizes: Mapping[str, int]) -> dict[str, str]:
    """Gives the key that each file is to be uploaded to."""
    session, document = change.session, change.document
    if document.ingest != Ingest.DRAFT:
        raise WrongState("This document's ingest has started, so it takes no more files. Make a new document.")
    if len(sizes) > limits.FILES_PER_CALL:
        raise TooLarge(f"One call takes at most {limits.FILES_PER_CALL} files. Call again for the rest.")
    for name, size in sizes.items():
        files.check_size(short_name(name, "file's name"), size)

    known = await session.scalars(select(Source).where(Source.document_id == document.id, Source.name.in_(sizes)))
    sources = {source.name: source for source in known}
    for name, size in sizes.items():
        if name not in sources:
            sources[name] = Source(id=new_id(), document_id=document.id, name=name, position=document.expected_pages)
            session.add(sources[name])
            document.expected_pages += 1
        sources[name].size = size
    files.check_page_count(document.expected_pages)
    return {name: keys.upload(document, source.id) for name, source in sources.items()}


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
