"""Passwords: argon2 hashes, and the limit on wrong tries."""

import asyncio
import math
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete
from sqlalchemy.exc import IntegrityError

from inkloop.core.errors import BadInput, TooMany
from inkloop.core.text.typed import short
from inkloop.store.database import Database
from inkloop.store.tables import Account, SignInTries

SHORTEST = 10
FREE_TRIES = 5
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 15, 900
FORGET_SECONDS = 24 * 3600

_hasher = PasswordHasher()
_threads = ThreadPoolExecutor(2)  # each hash takes 64 MB


def account_key(name: str) -> str:
    return unicodedata.normalize("NFKC", short(name, "name")).strip().casefold()


async def hashed(password: str) -> str:
    if len(short(password, "password")) < SHORTEST:
        raise BadInput(f"A password has at least {SHORTEST} characters. Choose a longer one.")
    return await asyncio.wrap_future(_threads.submit(_hasher.hash, unicodedata.normalize("NFKC", password)))


async def check(database: Database, name: str, password: str) -> Account | None:
    """An unknown name takes as long, and is limited in the same way, so that nothing tells which names exist."""
    key = account_key(name)
    await _count_try(database, key)
    async with database.read() as session:
        account = await session.get(Account, key)
    if not await asyncio.wrap_future(_threads.submit(_matches, account, short(password, "password"))):
        return None
    async with database.write() as session:
        await session.execute(delete(SignInTries).filter_by(key=key))
    return account


def _matches(account: Account | None, password: str) -> bool:
    if account is None:
        _hasher.hash(password)
        return False
    with suppress(VerificationError):
        return _hasher.verify(account.password_hash, unicodedata.normalize("NFKC", password))
    return False


async def _count_try(database: Database, key: str) -> None:
    """Before the password is looked at, so that tries made all at once are counted too."""
    now = time.time()
    with suppress(IntegrityError):
        async with database.write() as session:
            await session.execute(delete(SignInTries).where(SignInTries.next_at < now - FORGET_SECONDS))
            if await session.get(SignInTries, key) is None:
                session.add(SignInTries(key=key, next_at=now))
    async with database.write() as session:
        if (tries := await session.get(SignInTries, key, with_for_update=True)) is None:
            return  # the right password has just been given
        if tries.count >= FREE_TRIES and now < tries.next_at:
            raise TooMany(f"Too many wrong passwords. Try again in {math.ceil(tries.next_at - now)} seconds.")
        tries.count += 1
        tries.next_at = now + min(FIRST_WAIT_SECONDS * 2 ** min(tries.count - FREE_TRIES, 10), LONGEST_WAIT_SECONDS)
