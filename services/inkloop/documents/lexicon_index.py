"""Keeps a document's lexicon and corrections to what its verified pages say now, and nothing else."""

from sqlalchemy import delete, insert, text

from inkloop.core.text import lexicon
from inkloop.store.database import in_parts
from inkloop.store.store import Change
from inkloop.store.tables import Correction, LexiconWord, Occurrence, Page, Reading, Revision

UNTRACKED = {"synchronize_session": False}
ADD_TO_WORD = text(
    "INSERT INTO lexicon_words (document_id, word, pages, typed_pages, struck)"
    " VALUES (:document, :word, :pages, :typed, false) ON CONFLICT (document_id, word) DO UPDATE"
    " SET pages = lexicon_words.pages + excluded.pages, typed_pages = lexicon_words.typed_pages + excluded.typed_pages"
)


async def remove_page(change: Change, page: Page) -> None:
    session = change.session
    await session.execute(delete(Correction).filter_by(page_id=page.id))
    retracted = delete(Occurrence).filter_by(page_id=page.id).returning(Occurrence.word, Occurrence.typed)
    await _count(change, {row.word: row.typed for row in await session.execute(retracted)}, -1)


async def add_page(change: Change, page: Page, revision: Revision) -> None:
    session, document_id = change.session, change.document.id
    reading = await session.get(Reading, revision.reading_id) if revision.reading_id else None
    read = lexicon.entries(reading.text, reading.records) if reading else set()
    typed_by_word = {word: word not in read for word in lexicon.entries(revision.text, revision.records)}
    await _count(change, typed_by_word, +1)
    of_page = {"document_id": document_id, "page_id": page.id}
    if typed_by_word:
        rows = [{**of_page, "word": word, "typed": typed} for word, typed in typed_by_word.items()]
        await session.execute(insert(Occurrence).execution_options(dml_strategy="raw"), rows)
    if pairs := lexicon.corrections(reading.text, revision.text) if reading else None:
        await session.execute(
            insert(Correction), [{**of_page, "wrong": wrong, "right": right} for wrong, right in pairs]
        )


async def _count(change: Change, typed_by_word: dict[str, bool], sign: int) -> None:
    of_document = {"document": change.document.id, "pages": sign}
    if rows := [{**of_document, "word": word, "typed": sign * typed} for word, typed in typed_by_word.items()]:
        await change.session.execute(ADD_TO_WORD, rows)
    for words in in_parts(typed_by_word) if sign < 0 else ():
        unused = delete(LexiconWord).filter_by(document_id=change.document.id, pages=0, struck=False)
        await change.session.execute(unused.where(LexiconWord.word.in_(words)), execution_options=UNTRACKED)
