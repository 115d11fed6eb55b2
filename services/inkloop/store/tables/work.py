"""Tasks, their results and what they cost."""

from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from inkloop.core.learning import TrainingState
from inkloop.core.presets.conditions import Outputs
from inkloop.core.presets.steps import Status
from inkloop.store.tables.base import Big, Count, Flag, Id, Note, Now, OfDocument, OfPage, Record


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
    outputs: Mapped[dict[str, Any]] = mapped_column(default=dict)  # the few figures that conditions see

    def keep(self, outputs: Outputs) -> None:
        self.outputs = {name: value for name, value in vars(outputs).items() if value != getattr(Outputs, name)}


class FollowUp(Record):
    """The run after a page's verification, and what it has made of the verified text."""

    __tablename__ = "follow_ups"

    page_id: Mapped[OfPage] = mapped_column(primary_key=True)
    preset_id: Mapped[str]
    preset_hash: Mapped[str]
    failure: Mapped[Note]
    records: Mapped[list[dict[str, Any]] | None]
    layers: Mapped[dict[str, Any]] = mapped_column(default=dict)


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
    item: Mapped[Count]
    engine: Mapped[Note]
    needs_generation: Mapped[Count]  # it waits until the document has learned this much
    due_at: Mapped[float] = mapped_column(default=0.0)  # while it is claimed, the end of the lease
    claim: Mapped[str | None]
    trace: Mapped[Note]  # of the call that it follows from
    attempts: Mapped[Count]
    retries: Mapped[int] = mapped_column(default=2)
    setback: Mapped[str | None]  # why its last try came to nothing


class Training(Record):
    """Of a recogniser, on a document's verified pages."""

    __tablename__ = "trainings"

    id: Mapped[Id]
    document_id: Mapped[OfDocument] = mapped_column(index=True)
    created_at: Mapped[Now]
    state: Mapped[TrainingState]
    reason: Mapped[Note]  # why it failed
    asked: Mapped[Flag]  # by a person
    engine_version: Mapped[Count]
    pages: Mapped[Count]  # that were verified when it began
    held_out: Mapped[list[str]] = mapped_column(default=list)  # the ids of the pages that judge it
    page_ids: Mapped[list[str]] = mapped_column(default=list)  # of those that it has learned from
    revisions: Mapped[list[str]] = mapped_column(default=list)  # and of their revisions
    steps: Mapped[Count]
    steps_done: Mapped[Count]
    blob_key: Mapped[str | None]  # its last checkpoint, which is a whole recogniser
    errors_before: Mapped[float | None]  # as rates, on the held-out pages
    errors_after: Mapped[float | None]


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
    preset_hash: Mapped[str]
    text: Mapped[Note]  # a model's, as JSON, since it can write what a database cannot hold; or an operation's id
    blob_key: Mapped[Note]  # an OCR service's reading
    finish: Mapped[str]
    created_at: Mapped[Now]


class EngineState(Record):
    __tablename__ = "engine_states"

    name: Mapped[str] = mapped_column(primary_key=True)
    held_until: Mapped[float] = mapped_column(default=0.0)
    held_seconds: Mapped[float] = mapped_column(default=0.0)
    reason: Mapped[Note]
    failed_page_id: Mapped[str | None]  # the last that it gave an error for
    failed_at: Mapped[float | None]


class Tally(Record):
    """A metric that only rises."""

    __tablename__ = "tallies"

    name: Mapped[str] = mapped_column(primary_key=True)
    reason: Mapped[str] = mapped_column(primary_key=True)
    total: Mapped[float]
