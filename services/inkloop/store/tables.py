"""The records. Times are seconds since 1970. Any change here needs a migration."""

import secrets
import time
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, Enum, ForeignKey, Index, MetaData, Text, UniqueConstraint, text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from inkloop.core.roles import Role
from inkloop.core.states import Ingest, Progress, Stop, Verdict
from inkloop.core.steps import Status
from inkloop.core.window import DEFAULT_MAX_CONCURRENCY

# Written out, because SQLite uses a partial index only for a query that repeats its condition to the letter.
PAGE_IS_OPEN = text("verdict IS NULL AND progress NOT IN ('blank', 'failed')")
PAGE_IS_VERIFIED = text("verified_at IS NOT NULL")


def new_id() -> str:
    """Never all digits, so that a page's id cannot be taken for its number."""
    return secrets.choice("abcdef") + secrets.token_hex(8)[1:]


Id = Annotated[str, mapped_column(primary_key=True, default=new_id)]
Now = Annotated[float, mapped_column(default=time.time)]
Count = Annotated[int, mapped_column(default=0)]
Flag = Annotated[bool, mapped_column(default=False)]
Note = Annotated[str, mapped_column(default="")]
Big = Annotated[int, mapped_column(BigInteger, default=0)]
OfWorkspace = Annotated[str, mapped_column(ForeignKey("workspaces.name"))]
OfDocument = Annotated[str, mapped_column(ForeignKey("documents.id", ondelete="CASCADE"))]
OfPage = Annotated[str, mapped_column(ForeignKey("pages.id", ondelete="CASCADE"))]


class Record(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        float: Double,
        dict[str, str]: JSON,
        dict[str, Any]: JSON,
        list[float]: JSON,
        list[dict[str, Any]]: JSON(none_as_null=True),
        StrEnum: Enum(StrEnum, native_enum=False, length=20, values_callable=lambda kind: list(map(str, kind))),
    }


class Workspace(Record):
    __tablename__ = "workspaces"

    name: Mapped[str] = mapped_column(primary_key=True)


class Member(Record):
    __tablename__ = "members"
    __table_args__ = (UniqueConstraint("workspace", "name"),)

    id: Mapped[Id]
    workspace: Mapped[OfWorkspace]
    name: Mapped[str]
    role: Mapped[Role]


class Token(Record):
    __tablename__ = "tokens"

    digest: Mapped[str] = mapped_column(primary_key=True)
    member_id: Mapped[str] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), index=True)
    created_at: Mapped[Now]


class PresetVersion(Record):
    __tablename__ = "preset_versions"
    __table_args__ = (UniqueConstraint("workspace", "name", "number"),)

    id: Mapped[Id]
    workspace: Mapped[OfWorkspace]
    name: Mapped[str]
    number: Mapped[int]
    built_in: Mapped[Flag]
    canonical: Mapped[str]
    hash: Mapped[str]


class Document(Record):
    __tablename__ = "documents"
    __table_args__ = (
        UniqueConstraint("workspace", "request_id"),
        Index(None, "workspace", "created_at"),
        Index(None, "has_tasks"),
    )

    id: Mapped[Id]
    workspace: Mapped[OfWorkspace]
    request_id: Mapped[str | None]
    title: Mapped[Note]
    catalogue: Mapped[dict[str, str]] = mapped_column(default=dict)
    created_at: Mapped[Now]
    deleted: Mapped[Flag]  # then the row is bare, and stays only to carry the last purge

    preset_id: Mapped[str] = mapped_column(ForeignKey("preset_versions.id"))
    preset_hash: Mapped[Note]
    engine: Mapped[Note]
    budget: Mapped[Big]
    spent: Mapped[Big]
    cache_hits: Mapped[Count]
    free: Mapped[Flag]  # none of its engines costs anything, so stale pages are read again unasked
    learns: Mapped[Flag]  # one of its engines is the local one

    ingest: Mapped[Ingest] = mapped_column(default=Ingest.DRAFT)
    stop: Mapped[Stop | None]
    reason: Mapped[Note]
    done: Mapped[Flag]
    pages: Mapped[Count]
    expected_pages: Mapped[Count]
    read_all: Mapped[Flag]  # someone asked for the rest

    pinned_pace: Mapped[dict[str, Any]] = mapped_column(default=dict)
    max_concurrency: Mapped[int] = mapped_column(default=DEFAULT_MAX_CONCURRENCY)  # for claims to filter on
    read_times: Mapped[list[float]] = mapped_column(default=list)
    verify_times: Mapped[list[float]] = mapped_column(default=list)
    warm_until: Mapped[float] = mapped_column(default=0.0, index=True)  # until then, it counts as having a verifier

    generation: Mapped[Count]  # rises whenever the verified text changes
    learned_generation: Mapped[Count]
    retractions: Mapped[Count]  # rises whenever something is taken out of what models may be shown
    hand_key: Mapped[str | None]

    has_tasks: Mapped[Flag]  # keeps idle documents out of every claim
    served_at: Mapped[float] = mapped_column(default=0.0)


class Source(Record):
    """An uploaded file. `pages_split` is the ingest's checkpoint."""

    __tablename__ = "sources"
    __table_args__ = (UniqueConstraint("document_id", "name"),)

    id: Mapped[Id]
    document_id: Mapped[OfDocument]
    position: Mapped[int]
    name: Mapped[str]
    size: Mapped[Big]
    url: Mapped[Note]  # where it is to be fetched from. This and the next are secrets, kept only until then.
    authorization: Mapped[Note]
    pages: Mapped[int | None]
    pages_split: Mapped[Count]


class Page(Record):
    __tablename__ = "pages"
    __table_args__ = (
        UniqueConstraint("document_id", "number"),
        Index(None, "document_id", "verdict", "progress"),
        Index(None, "document_id", "verified_at"),
        Index("ix_pages_open", "document_id", "number", sqlite_where=PAGE_IS_OPEN, postgresql_where=PAGE_IS_OPEN),
        Index(
            "ix_pages_verified",
            "document_id",
            "number",
            sqlite_where=PAGE_IS_VERIFIED,
            postgresql_where=PAGE_IS_VERIFIED,
        ),
    )

    id: Mapped[Id]
    document_id: Mapped[OfDocument]
    number: Mapped[int]
    label: Mapped[Note]
    source_name: Mapped[str]
    image_hash: Mapped[Note]  # empty when the page could not be split
    width: Mapped[Count]
    height: Mapped[Count]

    progress: Mapped[Progress]
    failure: Mapped[Note]
    run: Mapped[Count]  # counts the passes through the preset's steps
    priority: Mapped[Count]
    queued_at: Mapped[float] = mapped_column(default=0.0)
    insisted: Mapped[Flag]  # a person asked for this run, so no earlier reply will do
    outdated: Mapped[Flag]  # its reading saw a word that has been struck
    generation: Mapped[Count]  # what the document had learned when the last run began
    reading_id: Mapped[str | None]

    verdict: Mapped[Verdict | None]
    verified_at: Mapped[float | None]
    revisions: Mapped[Count]
    standing_revision_id: Mapped[str | None]  # the last one that has not been undone


class Reading(Record):
    __tablename__ = "readings"
    __table_args__ = (UniqueConstraint("page_id", "run", "step"),)

    id: Mapped[Id]
    page_id: Mapped[OfPage]
    run: Mapped[int]
    step: Mapped[str]
    text: Mapped[str]
    records: Mapped[list[dict[str, Any]] | None]
    warning: Mapped[Note]
    context_hash: Mapped[Note]
    lexicon: Mapped[Note]  # the words that it was shown, each between line breaks
    blob_key: Mapped[str]  # its lines and words
    engine: Mapped[str]
    image_hash: Mapped[str]
    preset_hash: Mapped[str]
    generation: Mapped[int]
    seen_at: Mapped[float | None]
    created_at: Mapped[Now]


class Revision(Record):
    __tablename__ = "revisions"
    __table_args__ = (UniqueConstraint("page_id", "number"), UniqueConstraint("page_id", "request_id"))

    id: Mapped[Id]
    page_id: Mapped[OfPage]
    number: Mapped[int]
    verdict: Mapped[Verdict | None]  # none for an undo
    text: Mapped[Note]
    records: Mapped[list[dict[str, Any]] | None]  # none unless the person verified them too
    reading_id: Mapped[str | None]
    replaces_id: Mapped[str | None]  # the revision that stood before, which an undo brings back
    author: Mapped[str]
    request_id: Mapped[str | None]
    seconds: Mapped[float | None]
    created_at: Mapped[Now]


class Cursor(Record):
    """Where a verifier is in a document, and the reading that they have open."""

    __tablename__ = "cursors"

    document_id: Mapped[OfDocument] = mapped_column(primary_key=True)
    verifier: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int]
    active_at: Mapped[float] = mapped_column(index=True)
    arrived_at: Mapped[float]  # at this number
    held_page_id: Mapped[str | None]
    held_reading_id: Mapped[str | None]


class StepResult(Record):
    __tablename__ = "step_results"

    page_id: Mapped[OfPage] = mapped_column(primary_key=True)
    run: Mapped[int] = mapped_column(primary_key=True)
    step: Mapped[str] = mapped_column(primary_key=True)
    item: Mapped[Count] = mapped_column(primary_key=True)
    status: Mapped[Status]
    reason: Mapped[Note]
    seconds: Mapped[float | None]  # none when it came from the cache
    blob_key: Mapped[str | None]


class Task(Record):
    __tablename__ = "tasks"
    __table_args__ = (
        UniqueConstraint("document_id", "key"),
        Index(None, "document_id", "queue", "priority", "position"),
        Index(None, "document_id", "claim"),
        Index(None, "page_id"),
        Index(None, "engine", "claim"),
    )

    id: Mapped[Id]
    document_id: Mapped[OfDocument]
    key: Mapped[str]  # the same work is never queued twice
    kind: Mapped[str]
    queue: Mapped[str]
    priority: Mapped[int]
    position: Mapped[Count]
    page_id: Mapped[str | None] = mapped_column(ForeignKey("pages.id", ondelete="CASCADE"))
    subject: Mapped[Note]  # a step's name, or an export's id
    engine: Mapped[Note]
    needs_generation: Mapped[Count]  # it waits until the document has learned this much
    due_at: Mapped[float] = mapped_column(default=0.0)  # while it is claimed, the end of the lease
    claim: Mapped[str | None]
    attempts: Mapped[Count]


class Export(Record):
    __tablename__ = "exports"
    __table_args__ = (UniqueConstraint("document_id", "request_id"),)

    id: Mapped[Id]
    document_id: Mapped[OfDocument]
    request_id: Mapped[str | None]
    format: Mapped[str]
    keep: Mapped[Flag]
    destination_url: Mapped[Note]  # a secret, kept only until the file is sent
    blob_key: Mapped[str | None]
    failure: Mapped[Note]
    pages_written: Mapped[Count]
    created_at: Mapped[Now]


class Occurrence(Record):
    """A word on a verified page."""

    __tablename__ = "occurrences"
    __table_args__ = (Index(None, "document_id", "word"),)

    page_id: Mapped[OfPage] = mapped_column(primary_key=True)
    word: Mapped[str] = mapped_column(primary_key=True)
    document_id: Mapped[OfDocument]
    typed: Mapped[bool]


class LexiconWord(Record):
    """The sums of a word's occurrences, which change in the same transaction, so that no context has to add them up."""

    __tablename__ = "lexicon_words"
    __table_args__ = (Index(None, "document_id", "pages", "typed_pages", "word"), Index(None, "document_id", "struck"))

    document_id: Mapped[OfDocument] = mapped_column(primary_key=True)
    word: Mapped[str] = mapped_column(primary_key=True)
    pages: Mapped[Count]
    typed_pages: Mapped[Count]
    struck: Mapped[Flag]


class Correction(Record):
    __tablename__ = "corrections"
    __table_args__ = (Index(None, "document_id", "wrong"),)

    page_id: Mapped[OfPage] = mapped_column(primary_key=True)
    wrong: Mapped[str] = mapped_column(primary_key=True)
    right: Mapped[str] = mapped_column(primary_key=True)
    document_id: Mapped[OfDocument]
    dismissed: Mapped[Flag]


class Charge(Record):
    __tablename__ = "charges"
    __table_args__ = (Index(None, "document_id", "created_at"), Index(None, "document_id", "open_until"))

    id: Mapped[Id]
    document_id: Mapped[OfDocument]
    page_id: Mapped[str]
    engine: Mapped[str]
    micros: Mapped[Big]
    estimated: Mapped[bool]
    outcome: Mapped[str]
    open_until: Mapped[float]
    input_tokens: Mapped[Count]
    output_tokens: Mapped[Count]
    cached_tokens: Mapped[Count]
    seconds: Mapped[float] = mapped_column(default=0.0)
    created_at: Mapped[Now]


class CachedReply(Record):
    """Any document of the workspace may use it. It goes with the one that paid for it."""

    __tablename__ = "cached_replies"

    id: Mapped[Id]
    document_id: Mapped[OfDocument] = mapped_column(index=True)
    key: Mapped[str] = mapped_column(index=True)
    text: Mapped[str]  # as JSON, since a model can write what a database cannot hold
    finish: Mapped[str]
    created_at: Mapped[Now]


class EngineState(Record):
    __tablename__ = "engine_states"

    name: Mapped[str] = mapped_column(primary_key=True)
    held_until: Mapped[float] = mapped_column(default=0.0)
    held_seconds: Mapped[float] = mapped_column(default=0.0)
    reason: Mapped[Note]
