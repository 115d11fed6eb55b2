"""Whose token is this?"""

import hashlib
import math
import time

from sqlalchemy import bindparam, select
from sqlalchemy.exc import IntegrityError

from inkloop.config import Config
from inkloop.core.errors import NotAllowed, NotFound, NotSignedIn
from inkloop.core.roles import DEFAULT_WORKSPACE, Caller, Role
from inkloop.store.database import Database
from inkloop.store.tables import Member, Token, Workspace

BY_DIGEST = select(Token, Member).outerjoin(Member).where(Token.digest == bindparam("digest"))
WRONG_TOKEN = "The token is missing, wrong or revoked. Sign in again, or set INKLOOP_TOKEN to one from this server."


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Accounts:
    def __init__(self, database: Database, config: Config) -> None:
        self.database = database
        self.configured = {digest(config.secret("service_token")): Role.SERVICE}
        for token, role in (
            (config.admin_token, Role.ADMIN),
            (config.operator_token, Role.OPERATOR),
            (config.metrics_token, Role.MONITOR),
        ):
            if token:
                self.configured[digest(token.get_secret_value())] = role
        self.known_workspaces: set[str] = set()  # none is ever removed

    async def identify(self, token: str, workspace: str) -> Caller:
        if role := self.configured.get(digest(token)):
            return Caller(role, role, await self._existing(workspace or DEFAULT_WORKSPACE))
        async with self.database.read() as session:
            stored, member = (await session.execute(BY_DIGEST, {"digest": digest(token)})).first() or (None, None)
        if stored is None or (stored.expires_at or math.inf) < time.time():
            raise NotSignedIn(WRONG_TOKEN)
        session_digest = stored.digest if stored.expires_at else ""
        if member is None:
            if self.configured.get(stored.parent) != Role.ADMIN:  # the administrator's token has been replaced
                raise NotSignedIn(WRONG_TOKEN)
            return Caller(
                Role.ADMIN, Role.ADMIN, await self._existing(workspace or stored.workspace), None, session_digest
            )
        if workspace not in ("", member.workspace):
            raise NotAllowed(f"This token belongs to the workspace {member.workspace!r}. Use one of the other's.")
        return Caller(member.name, member.role, member.workspace, member.id, session_digest, stored.account)

    async def _existing(self, workspace: str) -> str:
        if workspace not in self.known_workspaces:
            async with self.database.read() as session:
                if await session.get(Workspace, workspace) is None:
                    raise NotFound(f"There is no workspace {workspace[:63]!r}. `inkloop workspace create` makes one.")
            self.known_workspaces.add(workspace)
        return workspace


async def ensure_workspace(database: Database, name: str) -> None:
    try:
        async with database.write() as session:
            await session.merge(Workspace(name=name))
    except IntegrityError:
        pass  # another replica was first
