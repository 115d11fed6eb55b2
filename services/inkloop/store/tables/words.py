"""What is derived from pages' texts."""

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from inkloop.store.tables.base import Big, Count, Flag, OfDocument, OfPage, Record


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


class IndexEntry(Record):
    """A tagged name or a table's cell, on a verified page."""

    __tablename__ = "index_entries"
    __table_args__ = (Index(None, "document_id", "kind", "heading"),)

    page_id: Mapped[OfPage] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[OfDocument]
    kind: Mapped[str]  # a tag's, or "cell"
    heading: Mapped[str]  # the name, or the cell's column
    words: Mapped[str]


class SearchTerm(Record):
    __tablename__ = "search_terms"
    __table_args__ = (Index(None, "workspace", "term", "rank", "page_id"), Index(None, "workspace", "backwards"))

    page_id: Mapped[OfPage] = mapped_column(primary_key=True)
    term: Mapped[bytes] = mapped_column(primary_key=True)
    backwards: Mapped[bytes]
    workspace: Mapped[str]
    rank: Mapped[Big]
