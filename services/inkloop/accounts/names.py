"""People's and programs' names. Revisions carry them, so no new name may pass for another."""

import unicodedata
from functools import cache

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import BadInput
from inkloop.core.roles import RESERVED_NAMES
from inkloop.core.text.typed import JOINERS, short
from inkloop.store.tables import Account, Member

# Letters, marks and symbols by their category, yet they show nothing: fillers, variation selectors, blank braille.
BLANKS = {0x34F, 0x115F, 0x1160, 0x17B4, 0x17B5, 0x2800, 0x3164, 0xFFA0}
BLANKS |= {*range(0x180B, 0x1810), *range(0xFE00, 0xFE10), *range(0xE0000, 0xE1000)}


def account_key(name: str) -> str:
    return unicodedata.normalize("NFKC", short(name, "name")).strip().casefold()


def taken(name: str) -> BadInput:
    return BadInput(f"The name {name!r} is taken. If it is yours, give its password; otherwise choose another.")


async def check_new(session: AsyncSession, name: str, workspace: str) -> None:
    """Accounts are compared too, since any of them may join this workspace later."""
    hidden = [character for character in name if _is_hidden(character) and character not in JOINERS]
    if hidden or not _skeleton(name):
        raise BadInput("The name holds an invisible character. Type it again, without pasting.")
    _check_unlike(name, [*RESERVED_NAMES, *await session.scalars(select(Account.name))])
    await check_unlike_members(session, name, workspace)


async def check_unlike_members(session: AsyncSession, name: str, workspace: str) -> None:
    _check_unlike(name, list(await session.scalars(select(Member.name).filter_by(workspace=workspace))))


def _check_unlike(name: str, others: list[str]) -> None:
    looks = _looks(name)
    if any(looks & _looks(other) for other in others):
        raise BadInput(f"The name {name!r} is taken, or looks like one that is. Choose another.")


def _looks(name: str) -> set[str]:
    """Case is folded both before and after, since a capital and its small letter resemble different ones."""
    return {_skeleton(name.casefold()), _skeleton(_skeleton(name).casefold())}


def _skeleton(name: str) -> str:
    """The same for all names that look the same, after Unicode's UTS 39."""
    shown = "".join(character for character in unicodedata.normalize("NFKD", name) if not _is_hidden(character))
    return " ".join(shown.split()).translate(_lookalikes())


def _is_hidden(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf", "Zl", "Zp") or ord(character) in BLANKS


@cache
def _lookalikes() -> dict[int, str]:
    """Maps each character to the first of those that look like it."""
    from confusable_homoglyphs.confusables import confusables_data  # a megabyte, which few processes need

    mark = "\N{LEFT-TO-RIGHT MARK}"  # the table wraps right-to-left characters in it
    near = {key.strip(mark): {entry["c"].strip(mark) for entry in found} for key, found in confusables_data.items()}
    table = {}
    for character, neighbours in near.items():
        if len(character) == 1:
            alike = {character}.union(neighbours, *(near.get(neighbour, ()) for neighbour in neighbours))
            table[ord(character)] = min(other for other in alike if len(other) == 1)
    return table
