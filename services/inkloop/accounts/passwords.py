"""Passwords: their argon2 hashes, checked so that no flood of guesses keeps a real sign-in waiting."""

import asyncio
import hmac
import logging
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakValueDictionary

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from inkloop.accounts import tries
from inkloop.accounts.names import account_key
from inkloop.core.errors import BadInput
from inkloop.core.text.typed import short
from inkloop.store.database import Database
from inkloop.store.tables import Account

log = logging.getLogger(__name__)

SHORTEST = 10

_hasher = PasswordHasher()
_threads = ThreadPoolExecutor(2)  # each hash takes 64 MB


@dataclass(frozen=True)
class Visitor:
    """Whoever gives a password, as the gateway saw them."""

    address: str
    device_proofs: tuple[str, ...] = ()
    signed_in: bool = False


async def hashed(password: str) -> str:
    if len(short(password, "password")) < SHORTEST:
        raise BadInput(f"A password has at least {SHORTEST} characters. Choose a longer one.")
    return await asyncio.wrap_future(_threads.submit(_hasher.hash, unicodedata.normalize("NFKC", password)))


class Passwords:
    def __init__(self, database: Database, secret: str) -> None:
        self.database = database
        self.secret = secret
        self.turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.hash_seconds: float | None = None

    def device_proof(self, account: str) -> str:
        """Kept by a browser that has signed in. It opens nothing, and only gives that browser a count of its own."""
        return hmac.new(self.secret.encode(), f"device\n{account}".encode(), "sha256").hexdigest()[:32]

    async def check(self, name: str, password: str, visitor: Visitor) -> Account | None:
        """An unknown name takes as long, and is limited in the same way, so a try does not give it away."""
        key, password = account_key(name), short(password, "password")
        source = self._source(key, visitor)
        counted = await tries.count(self.database, key, source)
        async with self.database.read() as session:
            account = await session.get(Account, key)
        if not await self._matches(account, password, source):
            # An unknown name is left out, since it may be a password that was typed in the wrong field.
            log.warning("A wrong password for %s came from %s", repr(key) if account else "no account", visitor.address)
            return None
        await tries.forget(self.database, counted)
        return account

    def _source(self, account: str, visitor: Visitor) -> str:
        if visitor.signed_in:
            return tries.SIGNED_IN
        proof = self.device_proof(account).encode()
        known = any(hmac.compare_digest(proof, given.encode()) for given in visitor.device_proofs)
        return tries.KNOWN_BROWSER if known else visitor.address

    async def _matches(self, account: Account | None, password: str, source: str) -> bool:
        """A source has one hash under way at a time, which leaves a thread for the others."""
        async with self.turns.setdefault(source, asyncio.Lock()):
            if account or self.hash_seconds is None:
                started = time.monotonic()
                matches = await asyncio.wrap_future(_threads.submit(_verify, account, password))
                self.hash_seconds = time.monotonic() - started
                return matches
        await asyncio.sleep(self.hash_seconds)  # a made-up name takes the time of a hash, and none of its work
        return False


def _verify(account: Account | None, password: str) -> bool:
    if account is None:
        _hasher.hash(password)
        return False
    with suppress(VerificationError):
        return _hasher.verify(account.password_hash, unicodedata.normalize("NFKC", password))
    return False
