"""Pages, and what machines and people make of them."""

from typing import Any

from sqlalchemy import JSON, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from inkloop.core.layout import Layout
from inkloop.core.states import Action, PageProgress, Verdict
from inkloop.store.tables.base import Count, Flag, Id, Note, Now, OfDocument, OfPage, Record

# Written out, because SQLite uses a partial index only for a query that repeats its condition to the letter.
PAGE_IS_OPEN = text("verdict IS NULL AND progress NOT IN ('blank', 'failed')")
PAGE_IS_VERIFIED = text("verdict IN ('confirmed', 'corrected')")
PAGE_IS_IN_TRASH = text("trashed_at IS NOT NULL")


class Page(Record):
    __tablename__ = "pages"
    __table_args__ = (
        UniqueConstraint("document_id", "number"),
        Index(None, "document_id", "verdict", "progress"),
        Index("ix_pages_states", "document_id", "verdict", "progress", "number"),
        Index(None, "document_id", "taught_at"),
        Index(None, "document_id", "first_in_review", "verdict", "number"),
        Index("ix_pages_open", "document_id", "number", sqlite_where=PAGE_IS_OPEN, postgresql_where=PAGE_IS_OPEN),
        Index(None, "trashed_at", sqlite_where=PAGE_IS_IN_TRASH, postgresql_where=PAGE_IS_IN_TRASH),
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
    serial: Mapped[Count]  # its number when it came in
    label: Mapped[Note]
    source_name: Mapped[str]
    image_hash: Mapped[Note]  # empty when the page could not be split
    width: Mapped[Count]
    height: Mapped[Count]
    # By hash: how each maps onto this one, or None for another scan.
    earlier_images: Mapped[dict[str, Any]] = mapped_column(default=dict)

    # Its scan as it came in. The pages of earlier releases have none of these.
    source_id: Mapped[str | None]
    source_index: Mapped[int | None]  # among that file's pages, from 0
    scan_hash: Mapped[str | None] = mapped_column(index=True)
    scan_shape: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    spread_id: Mapped[str | None]  # the row that keeps the image which it was split from

    progress: Mapped[PageProgress]
    failure: Mapped[Note]
    run: Mapped[Count]  # counts the passes through the preset's steps
    preset_id: Mapped[Note]  # the version that the last run began with
    preset_hash: Mapped[Note]
    priority: Mapped[Count]
    queued_at: Mapped[float] = mapped_column(default=0.0)
    insisted: Mapped[Flag]  # a person asked for this run, so no earlier reply will do
    outdated: Mapped[Flag]  # its reading saw a word that has been struck
    generation: Mapped[Count]  # what the document had learned when the last run began
    reading_id: Mapped[str | None]
    first_in_review: Mapped[Flag]

    verdict: Mapped[Verdict | None]
    taught_at: Mapped[float | None]  # while its text, or some of its lines, is verified
    flag: Mapped[Note]
    flagged_by: Mapped[Note]
    revisions: Mapped[Count]
    standing_revision_id: Mapped[str | None]  # the last one that has not been undone

    # A row with a negative number is none of its document's pages: it is in the trash, or only keeps an earlier image.
    # It is stored as blank, so that nothing reads, finds or learns from it.
    trashed_at: Mapped[float | None]
    trashed_by: Mapped[str | None]
    before_trash: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    scan_of: Mapped[str | None]  # the page that has been given another scan in the place of this one
    before_split: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))

    @property
    def first_image(self) -> str:
        """The hash of its scan before any turn or cut."""
        return self.scan_hash or next(iter(self.earlier_images or ()), self.image_hash)


class Reading(Record):
    __tablename__ = "readings"
    __table_args__ = (UniqueConstraint("page_id", "run", "step"),)

    id: Mapped[Id]
    page_id: Mapped[OfPage]
    run: Mapped[int]
    step: Mapped[str]
    text: Mapped[str]
    records: Mapped[list[dict[str, Any]] | None]
    layers: Mapped[dict[str, Any]] = mapped_column(default=dict)  # clean text and derived records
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
    action: Mapped[Action]
    text: Mapped[Note]  # that of its layout, if it has one, for lists and counts
    records: Mapped[list[dict[str, Any]] | None]  # those that are no table's rows, if the person saw them
    reading_id: Mapped[str | None]
    lines: Mapped[list[dict[str, Any]] | None]  # when only those were verified
    placed: Mapped[Note]  # its layout, as JSON that is parsed only when it is needed. Plain text may have none yet.
    image_hash: Mapped[Note]  # what those, or `lines`, were drawn on
    edits: Mapped[int | None]  # how far the text is from that reading
    replaces_id: Mapped[str | None]  # the revision that stood before, which an undo brings back
    author: Mapped[str]
    credited: Mapped[str]  # whose text it is: not the author, if they approved or reopened it
    request_id: Mapped[str | None]
    seconds: Mapped[float | None]
    created_at: Mapped[Now]

    def write(self, layout: Layout, page: Page) -> None:
        """`layout` lies on the page's present image."""
        layout = layout.bare().tidied()
        self.text, self.placed = layout.text, layout.model_dump_json(exclude_defaults=True)
        self.image_hash = page.image_hash

    def carried_into(self, action: Action) -> "Revision":
        kept = ("text", "records", "reading_id", "edits", "credited", "seconds", "placed", "image_hash")
        return Revision(action=action, **{name: getattr(self, name) for name in kept})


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
