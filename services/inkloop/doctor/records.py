"""Checks of what is stored, in either size."""

import asyncio
import time

from sqlalchemy import exists, func, select

from inkloop.backup import schema
from inkloop.core.errors import BadInput
from inkloop.doctor.findings import Doubt, Fault
from inkloop.documents import preset_versions
from inkloop.store import keys
from inkloop.store.blobs import Blobs
from inkloop.store.database import Database
from inkloop.store.tables import Document, Page, PresetVersion, Reading, Task, new_id
from inkloop.tasks import engine_holds

STALLED_SECONDS = 600  # a pool at zero replicas has long since started one
SAMPLE_PAGES = 50


async def schema_version(database: Database) -> str:
    async with database.read() as session:
        revision, newest = await schema.revision_of(await session.connection()), schema.revisions()[0]
    if revision != newest:
        state = f"Its schema {revision} is an older release's. Make a backup." if revision else "It has no tables yet."
        raise Doubt(f"{state} inkloop brings it up to date when it next starts.")
    return f"It answers, and has this release's schema, {revision}."


async def preset_hashes(database: Database) -> str:
    async with database.read() as session:
        versions, faulty = (await session.scalars(select(PresetVersion))).all(), []
        for version in versions:
            try:
                await preset_versions.workflow_of(session, version, version.hash, "")
            except BadInput:
                faulty.append(f"{version.workspace}/{version.name} version {version.number}")
    if faulty:
        raise Fault(f"These do not match their hashes: {', '.join(faulty[:10])}. Restore a backup, or apply them anew.")
    return f"All {len(versions)} versions match their hashes."


async def waiting_work(database: Database, remedy: str) -> str:
    """A queue is stalled if pages have long been due, and no transcriber has taken anything since."""
    now = time.time()
    long_ago, transcribing = now - STALLED_SECONDS, Task.queue == "transcribe"
    async with database.read() as session:
        held = await engine_holds.held(session)
        due = select(func.count()).select_from(Task).join(Document)
        due = due.where(transcribing, Task.due_at < long_ago, Task.engine.not_in(held))
        overdue = await session.scalar(due.where(Document.stop.is_(None), Document.served_at < long_ago))
        at_work = await session.scalar(select(exists().where(transcribing, Task.claim > "", Task.due_at > now)))
    if overdue and not at_work:
        raise Fault(f"{overdue:,} steps have been due for over ten minutes, and no transcriber is at work. {remedy}")
    if held:
        raise Doubt(" ".join(f"Pages wait for {name}: {reason}" for name, reason in held.items()))
    return "No page has waited long for a transcriber."


async def stored_files(database: Database, blobs: Blobs) -> str:
    """Ids are random, so the pages after a random one are a fair sample, found through an index."""

    async def sample(start: str) -> dict[str, str]:
        pages = select(Page, Document, Reading.blob_key).select_from(Page).join(Document).order_by(Page.id)
        pages = pages.outerjoin(Reading, Reading.id == Page.reading_id).where(Page.image_hash != "").limit(SAMPLE_PAGES)
        async with database.read() as session:
            found = [
                row for part in (Page.id >= start, Page.id < start) for row in await session.execute(pages.where(part))
            ]
        return {
            key: f"page {page.number} of {document.id}"
            for page, document, reading in found[:SAMPLE_PAGES]
            for key in (
                keys.image(document, page.image_hash),
                keys.thumbnail(document, page.image_hash),
                reading,
                document.hand_key,
                document.recogniser_key,
            )
            if key
        }

    named = await sample(start := new_id())
    sizes = await asyncio.gather(*map(blobs.size, named))
    absent = {key for key, size in zip(named, sizes, strict=True) if size is None}
    if missing := sorted(absent and absent & (await sample(start)).keys()):  # a worker may just have replaced one
        raise Fault(
            f"{len(missing)} of {len(named)} files in a sample are missing, such as one of {named[missing[0]]}. "
            "Check that the files belong with this database, or restore a backup."
        )
    return f"All {len(named)} files in a sample are there."
