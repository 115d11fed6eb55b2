"""Keeps a document's lexicon and corrections to what its verified pages say now, and nothing else."""

from collections.abc import Collection

from sqlalchemy import delete, insert, select, update

from inkloop.core import lexicon
from inkloop.store.store import Change
from inkloop.store.tables import Correction, LexiconWord, Occurrence, Page, Reading, Revision

WORDS_PER_STATEMENT = 2000
UNTRACKED = {"synchronize_session": False}


async def replace_page(change: Change, page: Page, revision: Revision | None) -> None:
    """Takes back what the page gave until now, and adds what `revision` gives."""
    session, document_id = change.session, change.document.id
    await session.execute(delete(Correction).filter_by(page_id=page.id))
    retracted = delete(Occurrence).filter_by(page_id=page.id).returning(Occurrence.word, Occurrence.typed)
    await _count(change, {it.word: it.typed for it in await session.execute(retracted)}, -1)
    if revision is None:
        return

    reading = await session.get(Reading, revision.reading_id) if revision.reading_id else None
    read = lexicon.entries(reading.text, reading.records) if reading else set()
    typed_by_word = {word: word not in read for word in lexicon.entries(revision.text, revision.records)}
    await _count(change, typed_by_word, +1)
    of_page = {"document_id": document_id, "page_id": page.id}
    if typed_by_word:
        rows = [{**of_page, "word": word, "typed": typed} for word, typed in typed_by_word.items()]
        await session.execute(insert(Occurrence), rows)
    if pairs := lexicon.corrections(reading.text, revision.text) if reading else None:
        await session.execute(
            insert(Correction), [{**of_page, "wrong": wrong, "right": right} for wrong, right in pairs]
        )


async def _count(change: Change, typed_by_word: dict[str, bool], sign: int) -> None:
    session, of_document = change.session, LexiconWord.document_id == change.document.id
    for words in batches(typed_by_word):
        these = of_document, LexiconWord.word.in_(words)
        if new := set(words) - set(await session.scalars(select(LexiconWord.word).where(*these))):
            await session.execute(insert(LexiconWord), [{"document_id": change.document.id, "word": it} for it in new])
        typed = LexiconWord.word.in_([word for word in words if typed_by_word[word]]).cast(LexiconWord.pages.type)
        counts = {"pages": LexiconWord.pages + sign, "typed_pages": LexiconWord.typed_pages + sign * typed}
        await session.execute(update(LexiconWord).where(*these).values(counts), execution_options=UNTRACKED)
        if sign < 0:
            unused = delete(LexiconWord).where(*these, LexiconWord.pages == 0, ~LexiconWord.struck)
            await session.execute(unused, execution_options=UNTRACKED)


def batches(words: Collection[str]) -> list[list[str]]:
    listed = list(words)
    return [listed[start : start + WORDS_PER_STATEMENT] for start in range(0, len(listed), WORDS_PER_STATEMENT)]
