"""AccountService."""

import re
import secrets

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import BadInput, NotFound
from inkloop.core.roles import MEMBER_ROLES, Role
from inkloop.core.text import short_name
from inkloop.rpc.access import Context, caller
from inkloop.store.accounts import digest, ensure_workspace
from inkloop.store.database import Database
from inkloop.store.store import lock_workspace
from inkloop.store.tables import Member, Token
from inkloop.v1 import accounts_pb2 as pb
from inkloop.v1.accounts_pb2_grpc import AccountServiceServicer


class AccountService(AccountServiceServicer):
    def __init__(self, database: Database) -> None:
        self.database = database

    async def GetCaller(self, request: pb.GetCallerRequest, context: Context) -> pb.Caller:
        return pb.Caller(name=caller().name, role=caller().role, workspace=caller().workspace)

    async def CreateWorkspace(self, request: pb.CreateWorkspaceRequest, context: Context) -> pb.Workspace:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", request.name):
            raise BadInput("A workspace's name has up to 63 small letters, digits and hyphens.")
        await ensure_workspace(self.database, request.name)
        return pb.Workspace(name=request.name)

    async def CreateToken(self, request: pb.CreateTokenRequest, context: Context) -> pb.Token:
        if request.role not in MEMBER_ROLES:
            raise BadInput(f"A member's role is one of: {', '.join(MEMBER_ROLES)}.")
        if request.member in set(Role) - set(MEMBER_ROLES):
            raise BadInput(f"The name {request.member!r} is taken by inkloop itself. Choose another.")
        name, token = short_name(request.member, "member's name"), f"ink_{secrets.token_urlsafe(32)}"
        async with self.database.write() as session:
            member = await _member(session, name) or Member(workspace=caller().workspace, name=name)
            member.role = Role(request.role)
            session.add(member)
            await session.flush()
            session.add(Token(digest=digest(token), member_id=member.id))
        return pb.Token(token=token)

    async def RevokeTokens(self, request: pb.RevokeTokensRequest, context: Context) -> pb.RevokeTokensResponse:
        async with self.database.write() as session:
            member = await _member(session, request.member)
            if member is None:
                raise NotFound(f"This workspace has no member {request.member[:63]!r}. Check the spelling.")
            await session.execute(delete(Token).where(Token.member_id == member.id))
        return pb.RevokeTokensResponse()


async def _member(session: AsyncSession, name: str) -> Member | None:
    await lock_workspace(session, caller().workspace)
    return await session.scalar(select(Member).where(Member.workspace == caller().workspace, Member.name == name))
