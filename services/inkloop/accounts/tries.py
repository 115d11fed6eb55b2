"""The limit on wrong passwords. It slows whoever guesses, and not the person whose name is guessed at.

Tries are counted for each name and source. A source is a network address, or else all the browsers that have signed in
under that name before, which prove it with a cookie (OWASP's "device cookies").
"""

import math
import time
from contextlib import suppress

from sqlalchemy import delete, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import TooMany
from inkloop.store.database import Database
from inkloop.store.tables import SignInTries

FREE_TRIES = 5
FIRST_WAIT_SECONDS = 15
LONGEST_WAIT_SECONDS = 900
FORGET_SECONDS = 24 * 3600
MOST_ADDRESSES = 20  # further ones share one count, so that many addresses buy no more guesses

KNOWN_BROWSER = "a known browser"
SIGNED_IN = "a session"
OTHER_ADDRESSES = "other addresses"


async def count(database: Database, account: str, source: str) -> str:
    """Comes before the password is looked at, so that tries made all at once are counted too. Gives the count's key."""
    now = time.time()
    with suppress(IntegrityError):
        async with database.write() as session:
            await session.execute(delete(SignInTries).where(SignInTries.next_at < now - FORGET_SECONDS))
            key = await _key(session, account, source)
            if await session.get(SignInTries, key) is None:
                session.add(SignInTries(key=key, account=account, next_at=now))
    async with database.write() as session:
        if (tries := await session.get(SignInTries, key, with_for_update=True)) is None:
            return key  # the right password has just been given
        if tries.count >= FREE_TRIES and now < tries.next_at:
            raise TooMany(f"Too many wrong passwords. Try again in {math.ceil(tries.next_at - now)} seconds.")
        tries.count += 1
        tries.next_at = now + min(FIRST_WAIT_SECONDS * 2 ** min(tries.count - FREE_TRIES, 10), LONGEST_WAIT_SECONDS)
    return key


async def forget(database: Database, key: str) -> None:
    async with database.write() as session:
        await session.execute(delete(SignInTries).filter_by(key=key))


async def forget_all(session: AsyncSession, account: str) -> None:
    await session.execute(delete(SignInTries).filter_by(account=account))


async def _key(session: AsyncSession, account: str, source: str) -> str:
    key = f"{source}\n{account}"
    if source in (KNOWN_BROWSER, SIGNED_IN) or await session.get(SignInTries, key) is not None:
        return key
    sources = await session.scalar(select(func.count()).where(SignInTries.account == account)) or 0
    return key if sources < MOST_ADDRESSES else f"{OTHER_ADDRESSES}\n{account}"
