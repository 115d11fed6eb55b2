"""Whose token is this?"""

import hashlib
import math
import time
from dataclasses import replace

from sqlalchemy import bindparam, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import aliased

from inkloop.config import Config
from inkloop.core.errors import NotAllowed, NotFound, NotSignedIn
from inkloop.core.roles import DEFAULT_WORKSPACE, Caller, Role
from inkloop.store.database import Database
from inkloop.store.tables import Member, Token, Workspace

Parent = aliased(Token)
BY_DIGEST = (
    select(Token, Member, Parent)
    .outerjoin(Member, Member.id == Token.member_id)
    .outerjoin(Parent, Parent.digest == Token.parent)
    .where(Token.digest == bindparam("digest"))
)
SUSPENDED = (
    "This token is suspended, since it came from a backup. An owner can reinstate it: `inkloop token reinstate`."
)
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
        self.admin_digest = digest(config.admin_token.get_secret_value()) if config.admin_token else ""
        self.known_workspaces: set[str] = set()  # none is ever removed

    async def identify(self, token: str, workspace: str, person: str = "") -> Caller:
        """A browser's tabs share one session, so each names the `person` that it shows, and acts as nobody else."""
        who = await self._holder(token)
        if person not in ("", who.name):
            raise NotSignedIn(f"{who.name} has signed in to this browser since. Sign in again.")
        if workspace in ("", who.workspace):
            return who
        if who.member_id is None:
            return replace(who, workspace=await self._existing(workspace))
        async with self.database.read() as session:
            there = select(Member).filter_by(workspace=workspace, account=who.account)
            if who.account and (member := await session.scalar(there)):
                return replace(who, role=member.role, workspace=workspace, member_id=member.id)
        if person:
            raise NotSignedIn(f"This browser's sign-in is not for the workspace {workspace[:63]!r}. Sign in again.")
        raise NotAllowed(f"This token belongs to the workspace {who.workspace!r}. Use one of the other's.")

    async def _holder(self, token: str) -> Caller:
        if role := self.configured.get(digest(token)):
            return Caller(role, role, DEFAULT_WORKSPACE)
        async with self.database.read() as session:
            found = (await session.execute(BY_DIGEST, {"digest": digest(token)})).first()
        stored, member, parent = found or (None, None, None)
        if stored is None or (stored.expires_at or math.inf) < time.time():
            raise NotSignedIn(WRONG_TOKEN)
        session_digest = stored.digest if stored.expires_at else ""
        if member is None:
            if self.configured.get(stored.parent) != Role.ADMIN:  # the administrator's token has been replaced
                raise NotSignedIn(WRONG_TOKEN)
            return Caller(Role.ADMIN, Role.ADMIN, stored.workspace, session=session_digest)
        granted = parent if stored.parent else stored  # a session may do what the token that began it may
        if granted is None:
            raise NotSignedIn(WRONG_TOKEN)
        if granted.suspended:
            raise NotSignedIn(SUSPENDED)
        return Caller(
            name=member.name,
            role=granted.role or member.role,
            workspace=member.workspace,
            member_id=member.id,
            session=session_digest,
            account=stored.account,
            maker_ids=tuple(granted.maker_ids),
        )

    async def _existing(self, workspace: str) -> str:
        if workspace not in self.known_workspaces:
            async with self.database.read() as session:
                if await session.get(Workspace, workspace) is None:
                    raise NotFound(f"There is no workspace {workspace[:63]!r}. `inkloop workspace create` makes one.")
            self.known_workspaces.add(workspace)
        return workspace


async def ensure_workspace(database: Database, name: str) -> bool:
    """Gives whether it is new."""
    try:
        async with database.write() as session:
            if await session.get(Workspace, name):
                return False
            session.add(Workspace(name=name))
    except IntegrityError:
        return False  # another replica was first
    return True
