"""AccountService."""

import re
import time

from sqlalchemy import Select, delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.accounts import passwords, sessions
from inkloop.accounts.identity import Accounts, digest, ensure_workspace
from inkloop.core.errors import BadInput, NotAllowed, NotFound, WrongState
from inkloop.core.roles import MEMBER_ROLES, RESERVED_NAMES, Role
from inkloop.core.text.typed import short, short_name
from inkloop.documents.views import moment
from inkloop.rpc.access import Context, caller
from inkloop.rpc.calls.call import OWNERS
from inkloop.store.store import lock_workspace
from inkloop.store.tables import Account, Invitation, Member, Token
from inkloop.v1 import accounts_pb2 as pb
from inkloop.v1.accounts_pb2_grpc import AccountServiceServicer

INVITATION_SECONDS = 7 * 24 * 3600


class AccountService(AccountServiceServicer):
    def __init__(self, accounts: Accounts) -> None:
        self.accounts, self.database = accounts, accounts.database

    async def GetCaller(self, request: pb.GetCallerRequest, context: Context) -> pb.Caller:
        who = caller()
        async with self.database.read() as session:
            workspaces = await sessions.workspaces(session, who)
        return pb.Caller(
            name=who.name, role=who.role, workspace=who.workspace, workspaces=workspaces, has_password=bool(who.account)
        )

    async def SignIn(self, request: pb.SignInRequest, context: Context) -> pb.Session:
        if request.token:
            return pb.Session(token=await sessions.with_link(self.accounts, request.token))
        return pb.Session(token=await sessions.with_password(self.database, request.name, request.password))

    async def SignOut(self, request: pb.SignOutRequest, context: Context) -> pb.SignOutResponse:
        async with self.database.write() as session:
            await session.execute(delete(Token).filter_by(digest=caller().session))
        return pb.SignOutResponse()

    async def SwitchWorkspace(self, request: pb.SwitchWorkspaceRequest, context: Context) -> pb.Session:
        async with self.database.write() as session:
            return pb.Session(token=await sessions.switch(session, caller(), request.workspace))

    async def ChangePassword(self, request: pb.ChangePasswordRequest, context: Context) -> pb.ChangePasswordResponse:
        if not caller().account:
            raise WrongState("You did not sign in with a password, so there is none to change.")
        password_hash = await passwords.hashed(request.new_password)
        if not await passwords.check(self.database, caller().account, request.password):
            raise BadInput("The old password is wrong.")
        async with self.database.write() as session:
            await sessions.set_password(session, caller().account, password_hash, keep_session=caller().session)
        return pb.ChangePasswordResponse()

    async def CreateWorkspace(self, request: pb.CreateWorkspaceRequest, context: Context) -> pb.Workspace:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", request.name):
            raise BadInput("A workspace's name has up to 63 small letters, digits and hyphens.")
        await ensure_workspace(self.database, request.name)
        return pb.Workspace(name=request.name)

    async def CreateInvitation(self, request: pb.CreateInvitationRequest, context: Context) -> pb.Invitation:
        code, resets = sessions.new_secret(), passwords.account_key(request.reset_account) or None
        if resets and caller().role != Role.ADMIN:  # the account may be in other workspaces too
            raise NotAllowed("Only the administrator may reset a password. Ask them.")
        invitation = Invitation(
            digest=digest(code), workspace=caller().workspace, resets=resets, inviter_id=caller().member_id
        )
        invitation.role = _role(request.role or (Role.VIEWER if resets else ""))
        invitation.expires_at = time.time() + INVITATION_SECONDS
        async with self.database.write() as session:
            if resets and await session.get(Account, resets) is None:
                raise NotFound(f"There is no account {request.reset_account[:63]!r}. Check the spelling.")
            await session.execute(delete(Invitation).where(Invitation.expires_at < time.time()))
            session.add(invitation)
        return pb.Invitation(code=code)

    async def AcceptInvitation(self, request: pb.AcceptInvitationRequest, context: Context) -> pb.Session:
        return pb.Session(
            token=await sessions.with_invitation(self.database, request.code, request.name, request.password)
        )

    async def ListMembers(self, request: pb.ListMembersRequest, context: Context) -> pb.ListMembersResponse:
        async with self.database.read() as session:
            found = await session.scalars(select(Member).filter_by(workspace=caller().workspace).order_by(Member.name))
            members = [
                pb.Member(name=member.name, role=member.role, has_account=bool(member.account)) for member in found
            ]
        return pb.ListMembersResponse(members=members)

    async def SetRole(self, request: pb.SetRoleRequest, context: Context) -> pb.SetRoleResponse:
        async with self.database.write() as session:
            member = await _other_member(session, request.member)
            member.role = _role(request.role)
            if member.role != Role.OWNER:
                await session.execute(delete(Invitation).filter_by(inviter_id=member.id))
        return pb.SetRoleResponse()

    async def RemoveMember(self, request: pb.RemoveMemberRequest, context: Context) -> pb.RemoveMemberResponse:
        async with self.database.write() as session:
            await session.delete(await _other_member(session, request.member))
        return pb.RemoveMemberResponse()

    async def CreateToken(self, request: pb.CreateTokenRequest, context: Context) -> pb.Token:
        secret = sessions.new_secret()
        token = Token(digest=digest(secret), workspace=caller().workspace, label=short(request.label, "label"))
        async with self.database.write() as session:
            if request.member:
                token.member_id = await _program(
                    session, short_name(request.member, "member's name"), _role(request.role)
                )
            elif caller().member_id:
                token.member_id = caller().member_id
            else:
                raise BadInput("Name the member that the token is for, and their role.")
            session.add(token)
        message = _token_message(token, request.member or caller().name)
        message.token = secret
        return message

    async def ListTokens(self, request: pb.ListTokensRequest, context: Context) -> pb.ListTokensResponse:
        async with self.database.read() as session:
            found = await session.execute(_tokens().where(Token.expires_at.is_(None)).order_by(Token.created_at))
            return pb.ListTokensResponse(tokens=[_token_message(*row) for row in found])

    async def RevokeTokens(self, request: pb.RevokeTokensRequest, context: Context) -> pb.RevokeTokensResponse:
        named = Token.id == request.token_id if request.token_id else Member.name == request.member
        async with self.database.write() as session:
            digests = [token.digest for token in await session.scalars(_tokens().where(named))]
            if not digests:
                raise NotFound("There is no such token of yours to revoke. List the tokens, and check the name.")
            await session.execute(delete(Token).where(Token.digest.in_(digests) | Token.parent.in_(digests)))
        return pb.RevokeTokensResponse()


def _role(name: str) -> Role:
    if name not in MEMBER_ROLES:
        raise BadInput(f"A member's role is one of: {', '.join(MEMBER_ROLES)}.")
    return Role(name)


def _tokens() -> Select[Token, str]:
    """Those that the caller may see and revoke."""
    tokens = select(Token, Member.name).join(Member).where(Member.workspace == caller().workspace)
    return tokens if caller().role in OWNERS else tokens.where(Member.id == caller().member_id)


def _token_message(token: Token, member: str) -> pb.Token:
    return pb.Token(id=token.id, member=member, label=token.label, create_time=moment(token.created_at))


async def _member(session: AsyncSession, name: str) -> Member | None:
    await lock_workspace(session, caller().workspace)
    return await session.scalar(select(Member).filter_by(workspace=caller().workspace, name=name))


async def _other_member(session: AsyncSession, name: str) -> Member:
    if (member := await _member(session, name)) is None:
        raise NotFound(f"This workspace has no member {name[:63]!r}. Check the spelling.")
    if member.id == caller().member_id:
        raise WrongState("You cannot demote or remove yourself. Ask another owner.")
    return member


async def _program(session: AsyncSession, name: str, role: Role) -> str:
    """The id of a member who has only tokens. Nobody gets a token in the name of someone who has an account."""
    if caller().role not in OWNERS:
        raise NotAllowed("Only an owner may make a token for someone else. Leave the member out.")
    member = await _member(session, name) or Member(workspace=caller().workspace, name=name)
    if member.account or name.casefold() in RESERVED_NAMES:
        raise BadInput(f"The name {name!r} is taken. Choose another.")
    member.role = role
    session.add(member)
    await session.flush()
    return member.id
