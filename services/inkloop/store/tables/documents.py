"""Documents, and what they are made from and into."""

from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column

from inkloop.core.learning import ENGINE_VERSION
from inkloop.core.presets.preset import LOCAL
from inkloop.core.states import Ingest, Stop, Transcriptions
from inkloop.core.window import DEFAULT_MAX_CONCURRENCY
from inkloop.store.tables.base import Big, Count, Flag, Id, Note, Now, OfDocument, OfWorkspace, Record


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
    trashed_at: Mapped[float | None] = mapped_column(index=True)
    trashed_by: Mapped[str | None]
    deleted: Mapped[Flag]  # for good. The row stays only to carry the last purge.

    preset_id: Mapped[str] = mapped_column(ForeignKey("preset_versions.id"))
    preset_hash: Mapped[Note]
    engine: Mapped[Note]
    budget: Mapped[Big]
    spent: Mapped[Big]
    cache_hits: Mapped[Count]
    free: Mapped[Flag]  # none of its engines costs anything, so stale pages are read again unasked
    learns: Mapped[Flag]  # one of its engines is the local one, or a kraken model
    kraken_engines: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    follows_up: Mapped[Flag]  # its preset has steps after verification
    columns: Mapped[list[str]] = mapped_column(default=list, server_default="[]")  # in the place of its preset's
    renamed_fields: Mapped[dict[str, str]] = mapped_column(default=dict, server_default="{}")  # to today's names
    kept_fields: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")  # from earlier presets
    benchmark_id: Mapped[str | None] = mapped_column(index=True)  # if it is one's scratch copy
    replays: Mapped[list[str]] = mapped_column(default=list)  # that benchmark's

    ingest: Mapped[Ingest] = mapped_column(default=Ingest.DRAFT)
    batches: Mapped[Count]  # of files, whose ingest has started. The next five are the last one's.
    added_by: Mapped[Note]
    transcriptions: Mapped[Transcriptions] = mapped_column(default=Transcriptions.UNVERIFIED)
    only_transcriptions: Mapped[Flag] = mapped_column(server_default=false())
    overwrites: Mapped[Flag] = mapped_column(server_default=false())  # a transcription may replace a person's text
    batch_counts: Mapped[dict[str, Any]] = mapped_column(default=dict, server_default="{}")  # what has come of it
    left_out: Mapped[Count]
    stop: Mapped[Stop | None]
    reason: Mapped[Note]
    done: Mapped[Flag]
    pages: Mapped[Count]
    expected_pages: Mapped[Count]
    require_approval: Mapped[Flag]
    read_all: Mapped[Flag]  # someone asked for the rest
    rest_generation: Mapped[Count] = mapped_column(server_default="0")  # while older readings are being renewed for it

    pinned_pace: Mapped[dict[str, Any]] = mapped_column(default=dict)
    max_concurrency: Mapped[int] = mapped_column(default=DEFAULT_MAX_CONCURRENCY)  # for claims to filter on
    read_times: Mapped[list[float]] = mapped_column(default=list)
    verify_times: Mapped[list[float]] = mapped_column(default=list)
    warm_until: Mapped[float] = mapped_column(default=0.0, index=True)  # until then, it counts as having a verifier

    generation: Mapped[Count]  # rises whenever the verified text changes
    learned_generation: Mapped[Count]
    retractions: Mapped[Count]  # rises whenever something is taken out of what models may be shown
    like_id: Mapped[str | None] = mapped_column(index=True)  # another document that it learns from
    like_generation: Mapped[Count] = mapped_column(server_default="0")  # that one's, when this one last looked
    hand_key: Mapped[str | None]
    hand_retractions: Mapped[int | None]  # `retractions`, when that hand was learned
    refit_failure: Mapped[str | None]
    recogniser_key: Mapped[str | None]  # a trained one, which that hand corrects
    engine_version: Mapped[int] = mapped_column(default=ENGINE_VERSION, server_default="0")  # that made them

    has_tasks: Mapped[Flag]  # keeps idle documents out of every claim
    served_at: Mapped[float] = mapped_column(default=0.0)
    swept_at: Mapped[float] = mapped_column(default=0.0)
    stored_bytes: Mapped[Big]  # when it was last swept

    @hybrid_property
    def is_gone(self) -> bool:
        """In the trash, or deleted for good."""
        return self.deleted | (self.trashed_at != None)  # noqa: E711, since it is SQL too

    @property
    def is_in_trash(self) -> bool:
        return self.is_gone and not self.deleted

    @property
    def learning_engines(self) -> frozenset[str]:
        return frozenset([LOCAL, *self.kraken_engines])


class Source(Record):
    """A file: uploaded, fetched, or inside a ZIP. `pages_split` is the ingest's checkpoint."""

    __tablename__ = "sources"
    __table_args__ = (Index(None, "document_id", "name"),)

    id: Mapped[Id]
    document_id: Mapped[OfDocument]
    batch: Mapped[int]
    container_id: Mapped[str | None]  # the ZIP or manifest that it is in
    entry: Mapped[Count]  # its index in that ZIP
    position: Mapped[int]  # in its batch or container
    name: Mapped[str]
    label: Mapped[Note]
    size: Mapped[Big]
    beside_id: Mapped[str | None]  # the scan that it transcribes
    before_id: Mapped[str | None]  # the page that its own go before, unless they go to the end
    replaces_id: Mapped[str | None]  # the page that takes its first image

    # Secrets, kept only until the batch is split.
    url: Mapped[Note]
    other_url: Mapped[Note]
    authorization: Mapped[Note]
    password: Mapped[Note]

    pages: Mapped[Count]  # a guess, until it is opened
    pages_split: Mapped[Count]
    finished: Mapped[Flag]
    left_out: Mapped[Note]  # why


class Export(Record):
    __tablename__ = "exports"
    __table_args__ = (UniqueConstraint("document_id", "request_id"),)

    id: Mapped[Id]
    document_id: Mapped[OfDocument]
    request_id: Mapped[str | None]
    format: Mapped[str]
    verified_only: Mapped[Flag]
    keep: Mapped[Flag]
    series: Mapped[str | None]  # a kept export expires once a later one of its series and format is written
    destination_url: Mapped[Note]  # a secret, kept only until the file is sent
    blob_key: Mapped[str | None]
    failure: Mapped[Note]
    pages_written: Mapped[Count]
    created_at: Mapped[Now]


class Benchmark(Record):
    __tablename__ = "benchmarks"
    __table_args__ = (Index(None, "workspace", "created_at"),)

    id: Mapped[Id]
    workspace: Mapped[OfWorkspace]
    title: Mapped[str]
    source_id: Mapped[str | None] = mapped_column(index=True)  # the document whose pages it copied
    replays: Mapped[list[str]] = mapped_column(default=list)  # the benchmarks whose replies it may use
    summary: Mapped[bytes | None]  # a Benchmark message without its pages
    report: Mapped[bytes | None] = mapped_column(deferred=True)  # and with them
    created_at: Mapped[Now]
