"""Whose token is this?"""

import hashlib

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from inkloop.config import Config
from inkloop.core.errors import NotAllowed, NotFound, NotSignedIn
from inkloop.core.roles import DEFAULT_WORKSPACE, Caller, Role
from inkloop.store.database import Database
from inkloop.store.tables import Member, Token, Workspace


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class Accounts:
    def __init__(self, database: Database, config: Config) -> None:
        self.database = database
        self.configured = {digest(config.secret("service_token")): Role.SERVICE}
        for token, role in ((config.admin_token, Role.ADMIN), (config.operator_token, Role.OPERATOR)):
            if token:
                self.configured[digest(token.get_secret_value())] = role
        self.known_workspaces: set[str] = set()  # none is ever removed

    async def identify(self, token: str, workspace: str) -> Caller:
        if role := self.configured.get(digest(token)):
            return Caller(role, role, await self._existing(workspace or DEFAULT_WORKSPACE))
        async with self.database.read() as session:
            member = await session.scalar(select(Member).join(Token).where(Token.digest == digest(token)))
        if member is None:
            raise NotSignedIn("The token is missing, wrong or revoked. Set INKLOOP_TOKEN to one from this server.")
        if workspace not in ("", member.workspace):
            raise NotAllowed(f"This token belongs to the workspace {member.workspace!r}. Use one of the other's.")
        return Caller(member.name, member.role, member.workspace)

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
