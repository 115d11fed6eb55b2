"""What a document learns from, and for which engines."""

from dataclasses import dataclass

from inkloop.core.tables import columns_of
from inkloop.documents import preset_versions
from inkloop.engines.local.engine import Columns, Lessons
from inkloop.rpc.verify_client import VerifyClient
from inkloop.store.store import Store
from inkloop.store.tables import Document


@dataclass(frozen=True)
class Curriculum:
    columns: Columns
    engines: list[str]  # that read its pages and learn
    teachers: list[Document]  # itself, and the one that it is like
    lessons: Lessons

    @classmethod
    async def of(cls, store: Store, verify: VerifyClient, document: Document, with_layouts: int) -> "Curriculum":
        """So many of each teacher's latest lessons come with their lines' places."""
        async with store.database.read() as session:
            workflow = await preset_versions.workflow_for(session, document)
            like = await session.get(Document, document.like_id) if document.like_id else None
        teachers = [document, like] if like and not like.is_gone else [document]
        lessons = [(teacher, lesson) for teacher in teachers for lesson in await verify.lessons(teacher, with_layouts)]
        engines = sorted(workflow.before_verifying.engines & document.learning_engines)
        return cls(columns_of(workflow.preset, document.columns), engines, teachers, lessons)
