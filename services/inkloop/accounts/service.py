"""AccountService."""

import re

from sqlalchemy import delete, select

from inkloop.accounts import invitations, members, names, passwords, sessions, tokens
from inkloop.accounts.identity import Accounts, ensure_workspace
from inkloop.accounts.passwords import Passwords, Visitor
from inkloop.core.errors import BadInput, NotAllowed, NotFound, NotSignedIn, WrongState
from inkloop.core.roles import MEMBER_ROLES, Role
from inkloop.core.text.typed import short, short_name
from inkloop.documents.views import moment
from inkloop.rpc.access import Context, caller, metadata_of
from inkloop.rpc.client import CLIENT_ADDRESS, DEVICE_PROOFS
from inkloop.store.tables import Benchmark, Document, Invitation, Member, Token
from inkloop.v1 import accounts_pb2 as pb
from inkloop.v1.accounts_pb2_grpc import AccountServiceServicer


class AccountService(AccountServiceServicer):
    def __init__(self, accounts: Accounts, checker: Passwords) -> None:
        self.accounts = accounts
        self.database = accounts.database
        self.checker = checker

    async def GetCaller(self, request: pb.GetCallerRequest, context: Context) -> pb.Caller:
        who = caller()
        async with self.database.read() as session:
            workspaces = await sessions.workspaces(session, who)
        return pb.Caller(
            name=who.name, role=who.role, workspace=who.workspace, workspaces=workspaces, has_password=bool(who.account)
        )

    async def SignIn(self, request: pb.SignInRequest, context: Context) -> pb.Session:
        if request.token:
            return pb.Session(token=await sessions.with_link_or_token(self.accounts, request.token))
        if (account := await self.checker.check(request.name, request.password, _visitor(context))) is None:
            raise NotSignedIn("The name or the password is wrong.")
        async with self.database.write() as session:
            if (token := await sessions.of_account(session, account.key)) is None:
                raise NotAllowed("This account is in no workspace. Ask an owner for an invitation.")
        return pb.Session(token=token, device_proof=self.checker.device_proof(account.key))

    async def CreateSignInLink(self, request: pb.CreateSignInLinkRequest, context: Context) -> pb.SignInLink:
        code, expires_at = await sessions.new_link(self.accounts, caller().workspace)
        return pb.SignInLink(code=code, expire_time=moment(expires_at))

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
        if not await self.checker.check(caller().account, request.password, _visitor(context, signed_in=True)):
            raise BadInput("The old password is wrong.")
        password_hash = await passwords.hashed(request.new_password)
        async with self.database.write() as session:
            await sessions.set_password(session, caller().account, password_hash, keep_session=caller().session)
        return pb.ChangePasswordResponse()

    async def CreateWorkspace(self, request: pb.CreateWorkspaceRequest, context: Context) -> pb.Workspace:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", request.name):
            raise BadInput("A workspace's name has up to 63 small letters, digits and hyphens.")
        return pb.Workspace(name=request.name, created=await ensure_workspace(self.database, request.name))

    async def FindWorkspace(self, request: pb.FindWorkspaceRequest, context: Context) -> pb.Workspace:
        async with self.database.read() as session:
            own = await sessions.workspaces(session, caller())
            for table in (Document, Benchmark):
                if (name := await session.scalar(select(table.workspace).filter_by(id=request.id))) in own:
                    return pb.Workspace(name=name)
        raise NotFound("None of your workspaces has this document or benchmark. Check the link.")

    async def CreateInvitation(self, request: pb.CreateInvitationRequest, context: Context) -> pb.Invitation:
        role = Role.VIEWER if request.reset_account.strip() else _role(request.role)  # a reset grants none
        async with self.database.write() as session:
            invitation, code = await invitations.create(session, caller(), role, request.reset_account)
        return _invitation_message(invitation, code)

    async def ListInvitations(self, request: pb.ListInvitationsRequest, context: Context) -> pb.ListInvitationsResponse:
        async with self.database.read() as session:
            found = await session.scalars(invitations.open_to(caller()).order_by(Invitation.expires_at))
            return pb.ListInvitationsResponse(invitations=map(_invitation_message, found))

    async def WithdrawInvitation(
        self, request: pb.WithdrawInvitationRequest, context: Context
    ) -> pb.WithdrawInvitationResponse:
        async with self.database.write() as session:
            by_id = {found.id: found for found in await session.scalars(invitations.open_to(caller()))}
            if request.id not in by_id:
                raise NotFound("There is no such open invitation. List the invitations, and check the id.")
            await session.delete(by_id[request.id])
        return pb.WithdrawInvitationResponse()

    async def AcceptInvitation(self, request: pb.AcceptInvitationRequest, context: Context) -> pb.Session:
        token = await invitations.accept(
            self.database, self.checker, request.code, request.name, request.password, _visitor(context)
        )
        return pb.Session(token=token, device_proof=self.checker.device_proof(names.account_key(request.name)))

    async def ListMembers(self, request: pb.ListMembersRequest, context: Context) -> pb.ListMembersResponse:
        async with self.database.read() as session:
            found = await members.with_roles(session, caller().workspace)
        return pb.ListMembersResponse(
            members=[pb.Member(name=member.name, role=role, has_account=bool(member.account)) for member, role in found]
        )

    async def SetRole(self, request: pb.SetRoleRequest, context: Context) -> pb.SetRoleResponse:
        async with self.database.write() as session:
            await members.set_role(session, caller(), request.member, _role(request.role))
        return pb.SetRoleResponse()

    async def RemoveMember(self, request: pb.RemoveMemberRequest, context: Context) -> pb.RemoveMemberResponse:
        async with self.database.write() as session:
            await members.remove(session, caller(), request.member)
        return pb.RemoveMemberResponse()

    async def CreateToken(self, request: pb.CreateTokenRequest, context: Context) -> pb.Token:
        who, label = caller(), short(request.label, "label")
        async with self.database.write() as session:
            if request.member:
                role = _role(request.role)
                member = await tokens.program(session, who, short_name(request.member, "member's name"), role)
            elif who.member_id:
                member, role = await session.get_one(Member, who.member_id), who.role
            else:
                raise BadInput("Name the member that the token is for, and their role.")
            token, secret = await tokens.create(session, who, member, role, label)
        return _token_message(token, member, secret)

    async def ListTokens(self, request: pb.ListTokensRequest, context: Context) -> pb.ListTokensResponse:
        lasting = tokens.open_to(caller()).where(Token.expires_at.is_(None)).order_by(Token.created_at)
        async with self.database.read() as session:
            return pb.ListTokensResponse(tokens=[_token_message(*row) for row in await session.execute(lasting)])

    async def RevokeTokens(self, request: pb.RevokeTokensRequest, context: Context) -> pb.RevokeTokensResponse:
        async with self.database.write() as session:
            found = await tokens.chosen(session, caller(), request.token_id, request.member)
            await members.end_tokens(session, [token.digest for token in found])
        return pb.RevokeTokensResponse()

    async def ReinstateTokens(self, request: pb.ReinstateTokensRequest, context: Context) -> pb.ReinstateTokensResponse:
        async with self.database.write() as session:
            for token in await tokens.chosen(session, caller(), request.token_id, request.member):
                token.suspended = False
        return pb.ReinstateTokensResponse()


def _role(name: str) -> Role:
    if name not in MEMBER_ROLES:
        raise BadInput(f"A member's role is one of: {', '.join(MEMBER_ROLES)}.")
    return Role(name)


def _visitor(context: Context, *, signed_in: bool = False) -> Visitor:
    metadata = metadata_of(context)
    proofs = tuple(metadata.get(DEVICE_PROOFS, "").split("."))
    return Visitor(metadata.get(CLIENT_ADDRESS) or "an unknown address", proofs, signed_in)


def _invitation_message(invitation: Invitation, code: str = "") -> pb.Invitation:
    return pb.Invitation(
        code=code,
        id=invitation.id,
        role="" if invitation.resets else invitation.role,
        reset_account=invitation.resets or "",
        made_by=invitation.made_by,
        expire_time=moment(invitation.expires_at),
    )


def _token_message(token: Token, member: Member, secret: str = "") -> pb.Token:
    return pb.Token(
        token=secret,
        id=token.id,
        member=member.name,
        label=token.label,
        create_time=moment(token.created_at),
        role=token.role or member.role,
        made_by=token.made_by,
        suspended=token.suspended,
    )
