"""What a document's lexicon and corrections offer, and what people prune from them."""

from collections import Counter

from sqlalchemy import Select, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import NotFound
from inkloop.core.states import VERIFIED
from inkloop.core.text import lexicon
from inkloop.store.database import in_parts
from inkloop.store.store import Change
from inkloop.store.tables import Correction, Document, LexiconWord, Page, Reading


def commonest(document: Document) -> Select[LexiconWord]:
    order = LexiconWord.pages.desc(), LexiconWord.typed_pages.desc(), LexiconWord.word.desc()
    return select(LexiconWord).where(LexiconWord.document_id == document.id).order_by(*order)


async def for_context(session: AsyncSession, document: Document, limit: int) -> list[str]:
    trusted = (LexiconWord.pages >= 2) | (LexiconWord.typed_pages > 0)
    return [
        entry.word
        for entry in await session.scalars(commonest(document).where(trusted, ~LexiconWord.struck).limit(limit))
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
    for words in in_parts({lexicon.normal(text[start:end]) for start, end in lexicon.spans(text)}):
        made = select(Correction).where(Correction.document_id == document.id, Correction.wrong.in_(words))
        corrections = (await session.scalars(made)).all()
        if not corrections:
            continue
        votes = Counter((correction.wrong, correction.right) for correction in corrections)
        dismissed = {(correction.wrong, correction.right) for correction in corrections if correction.dismissed}
        involved = commonest(document).where(LexiconWord.word.in_({word for pair in votes for word in pair}))
        known = {entry.word: entry for entry in await session.scalars(involved)}
        for (wrong, right), count in sorted(votes.items(), key=lambda item: (item[1], item[0])):
            outvoted = wrong in known and not known[wrong].struck and known[wrong].pages >= count
            if not (outvoted or known[right].struck or (wrong, right) in dismissed):
                right_by_wrong[wrong] = right
    return lexicon.suggestions(text, right_by_wrong)


async def dismiss(change: Change, wrong: str, right: str) -> None:
    made = update(Correction).filter_by(document_id=change.document.id, wrong=wrong, right=right)
    if not (await change.session.scalars(made.values(dismissed=True).returning(Correction.page_id))).all():
        raise NotFound(f"Nobody has changed {wrong[:60]!r} to {right[:60]!r}. Check the spelling.")
