"""API tokens. A person's follows their role. A program's has a role of its own."""

from sqlalchemy import Select, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.accounts import members, names, sessions
from inkloop.accounts.identity import digest
from inkloop.core.errors import BadInput, NotAllowed, NotFound
from inkloop.core.roles import MEMBER_ROLES, Caller, Role, lowest
from inkloop.rpc.calls.call import OWNERS
from inkloop.store.tables import Member, Token


async def program(session: AsyncSession, who: Caller, name: str, role: Role) -> Member:
    """A member who has only tokens. Nobody gets a token in the name of someone who has an account."""
    if who.role not in OWNERS:
        raise NotAllowed("Only an owner may make a token for someone else. Leave the member out.")
    if (member := await members.named(session, who.workspace, name)) is None:
        await names.check_new(session, name, who.workspace)
        session.add(member := Member(workspace=who.workspace, name=name, role=role))
        await session.flush()
    if member.account:
        raise BadInput(f"The name {name!r} is taken. Choose another.")
    return member


async def create(session: AsyncSession, who: Caller, member: Member, role: Role, label: str) -> tuple[Token, str]:
    """Gives its secret too, of which only the digest is stored."""
    secret = sessions.new_secret()
    token = Token(
        digest=digest(secret),
        workspace=who.workspace,
        member_id=member.id,
        label=label,
        role=None if member.account else role,
        made_by=who.name,
        maker_ids=await members.answerable_for(session, who),
    )
    session.add(token)
    await session.flush()
    return token, secret


def open_to(who: Caller) -> Select[Token, Member]:
    """Those that the caller may see and revoke: an owner all, and others their own of no higher role."""
    tokens = select(Token, Member).join(Member).where(Member.workspace == who.workspace)
    if who.role in OWNERS:
        return tokens
    no_higher = [role for role in MEMBER_ROLES if lowest(role, who.role) == role]
    return tokens.where(Member.id == who.member_id, func.coalesce(Token.role, Member.role).in_(no_higher))


async def chosen(session: AsyncSession, who: Caller, token_id: str, member: str) -> list[Token]:
    """The token with this id, or else all of this member's."""
    named = Token.id == token_id if token_id else Member.name == member
    if not (found := list(await session.scalars(open_to(who).where(named)))):
        raise NotFound("There is no such token of yours. List the tokens, and check the name.")
    return found
