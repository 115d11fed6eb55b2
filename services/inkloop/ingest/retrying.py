"""Opens again the kept files that failed for want of a password, as a batch of their own."""

from sqlalchemy import select, update

from inkloop.core.errors import BadInput, WrongState
from inkloop.core.files import needs_password
from inkloop.core.states import Ingest, Transcriptions
from inkloop.core.text.typed import short
from inkloop.ingest import places, uploads
from inkloop.runtime.encryption import Encryption
from inkloop.store.store import Change
from inkloop.store.tables import Source


async def retry(change: Change, password: str, encryption: Encryption, by: str) -> None:
    session, document = change.session, change.document
    if document.ingest == Ingest.RUNNING:
        raise WrongState("This document's files are still being split. Try again when that has ended.")
    if not (locked := await _locked_files(change)):
        raise WrongState("None of this document's files waits for a password. A damaged one has to be sent again.")
    if not short(password, "password"):
        raise BadInput("Give the files' password.")

    ours, ids = select(Source).filter_by(document_id=document.id), [source.id for source in locked]
    beside = (await session.scalars(ours.where(Source.beside_id.in_(ids)))).all()
    around = (await session.scalars(ours.where(Source.id.in_({source.container_id for source in locked})))).all()
    if any(source.batch != document.batches - 1 for source in locked):  # only the last batch's choice is known
        document.added_by, document.transcriptions = by, Transcriptions.UNVERIFIED
    document.only_transcriptions = document.overwrites = False
    announced = update(Source).filter_by(document_id=document.id, batch=document.batches)  # by an upload under way
    await session.execute(announced.values(batch=document.batches + 1))
    for source in (*locked, *beside, *around):
        document.left_out -= bool(source.left_out)
        source.batch, source.password = document.batches, encryption.encrypt(password)
        source.pages, source.pages_split, source.finished, source.left_out = int(source in locked), 0, False, ""
    uploads.begin(change, len(locked))


async def _locked_files(change: Change) -> list[Source]:
    """Each is told where its pages go. A PDF has left a failed page there, and a ZIP has not."""
    session, locked = change.session, []
    started = select(Source).where(Source.document_id == change.document.id, Source.batch < change.document.batches)
    for page in await places.failed_files(change):
        if needs_password(page.failure.removeprefix(page.source_name)):
            own = started.filter_by(id=page.source_id) if page.source_id else started.filter_by(name=page.source_name)
            if source := await session.scalar(own.order_by(Source.batch.desc()).limit(1)):
                await places.take_place_of(change, source, page)
                locked.append(source)
    left_out = started.where(Source.left_out != "", Source.container_id.is_(None), Source.replaces_id.is_(None))
    for source in (await session.scalars(left_out)).all():
        later = started.where(Source.name == source.name, Source.batch > source.batch)  # it has been sent again
        if needs_password(source.left_out) and not await session.scalar(select(later.exists())):
            await places.among_its_batch(change, source)
            locked.append(source)
    return locked
