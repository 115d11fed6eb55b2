"""Checks of the database's records, in either size."""

import time

from sqlalchemy import exists, func, select

from inkloop.backup import schema
from inkloop.core.errors import BadInput
from inkloop.doctor.findings import Doubt, Fault
from inkloop.documents import preset_versions
from inkloop.store.database import Database
from inkloop.store.tables import Document, PresetVersion, Task
from inkloop.tasks import engine_holds

STALLED_SECONDS = 600  # a pool at zero replicas has long since started one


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
        overdue = await session.scalar(
            due.where(Document.stop.is_(None), ~Document.is_gone, Document.served_at < long_ago)
        )
        at_work = await session.scalar(select(exists().where(transcribing, Task.claim > "", Task.due_at > now)))
    if overdue and not at_work:
        raise Fault(f"{overdue:,} steps have been due for over ten minutes, and no transcriber is at work. {remedy}")
    if held:
        raise Doubt(" ".join(f"Pages wait for {name}: {reason}" for name, reason in held.items()))
    return "No page has waited long for a transcriber."
