"""A document's lexicon and corrections. They hold what its verified pages say now, and nothing else."""

from collections import Counter
from collections.abc import Collection

from sqlalchemy import Select, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core import lexicon
from inkloop.core.errors import NotFound
from inkloop.core.states import VERIFIED
from inkloop.store.store import Change
from inkloop.store.tables import Correction, Document, LexiconWord, Occurrence, Page, Reading, Revision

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
    for words in _batches(typed_by_word):
        these = of_document, LexiconWord.word.in_(words)
        if new := set(words) - set(await session.scalars(select(LexiconWord.word).where(*these))):
            await session.execute(insert(LexiconWord), [{"document_id": change.document.id, "word": it} for it in new])
        typed = LexiconWord.word.in_([word for word in words if typed_by_word[word]]).cast(LexiconWord.pages.type)
        counts = {"pages": LexiconWord.pages + sign, "typed_pages": LexiconWord.typed_pages + sign * typed}
        await session.execute(update(LexiconWord).where(*these).values(counts), execution_options=UNTRACKED)
        if sign < 0:
            unused = delete(LexiconWord).where(*these, LexiconWord.pages == 0, ~LexiconWord.struck)
            await session.execute(unused, execution_options=UNTRACKED)


def _batches(words: Collection[str]) -> list[list[str]]:
    listed = list(words)
    return [listed[start : start + WORDS_PER_STATEMENT] for start in range(0, len(listed), WORDS_PER_STATEMENT)]


def commonest(document: Document) -> Select[LexiconWord]:
    order = LexiconWord.pages.desc(), LexiconWord.typed_pages.desc(), LexiconWord.word.desc()
    return select(LexiconWord).where(LexiconWord.document_id == document.id).order_by(*order)


async def for_context(session: AsyncSession, document: Document, limit: int) -> list[str]:
    trusted = (LexiconWord.pages >= 2) | (LexiconWord.typed_pages > 0)
    return [
        it.word for it in await session.scalars(commonest(document).where(trusted, ~LexiconWord.struck).limit(limit))
    ]


async def strike(change: Change, word: str, *, struck: bool) -> int:
    """Gives the number of unverified pages that saw the word, which are now marked for reading again."""
    entry = await change.session.get(LexiconWord, (change.document.id, lexicon.normal(word)))
    if entry is None:
        raise NotFound(f"The lexicon has no word {word[:60]!r}. Check its spelling and capitals.")
    entry.struck = struck
    if not struck:
        return 0
    change.document.retractions += 1
    line = f"\n{entry.word}\n"
    unverified = select(Page, Reading.lexicon).join(Reading, Reading.id == Page.reading_id)
    unverified = unverified.where(
        Page.document_id == change.document.id, Page.verdict.is_(None) | Page.verdict.not_in(VERIFIED)
    )
    found = await change.session.execute(unverified.where(Reading.lexicon.contains(line, autoescape=True)))
    pages = [page for page, shown in found if line in shown]  # SQLite's match ignores case
    for page in pages:
        page.outdated = True
    return len(pages)


async def suggestions(session: AsyncSession, document: Document, text: str) -> list[lexicon.Suggestion]:
    """A word is suggested against when more pages corrected it than verified it."""
    right_by_wrong = {}
    for words in _batches({lexicon.normal(text[start:end]) for start, end in lexicon.spans(text)}):
        made = select(Correction).where(Correction.document_id == document.id, Correction.wrong.in_(words))
        corrections = (await session.scalars(made)).all()
        if not corrections:
            continue
        votes = Counter((it.wrong, it.right) for it in corrections)
        dismissed = {(it.wrong, it.right) for it in corrections if it.dismissed}
        involved = commonest(document).where(LexiconWord.word.in_({word for pair in votes for word in pair}))
        known = {it.word: it for it in await session.scalars(involved)}
        for (wrong, right), count in sorted(votes.items(), key=lambda item: (item[1], item[0])):
            outvoted = wrong in known and not known[wrong].struck and known[wrong].pages >= count
            if not (outvoted or known[right].struck or (wrong, right) in dismissed):
                right_by_wrong[wrong] = right
    return lexicon.suggestions(text, right_by_wrong)


async def dismiss(change: Change, wrong: str, right: str) -> None:
    made = update(Correction).filter_by(document_id=change.document.id, wrong=wrong, right=right)
    if not (await change.session.scalars(made.values(dismissed=True).returning(Correction.page_id))).all():
        raise NotFound(f"Nobody has changed {wrong[:60]!r} to {right[:60]!r}. Check the spelling.")
