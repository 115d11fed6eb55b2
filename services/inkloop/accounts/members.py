"""Members and their roles. What a member has handed out never outranks or outlasts them."""

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.errors import NotFound, NotSignedIn, WrongState
from inkloop.core.roles import Caller, Role, highest, lowest
from inkloop.store.store import lock_workspace
from inkloop.store.tables import Invitation, Member, Token


async def named(session: AsyncSession, workspace: str, name: str) -> Member | None:
    await lock_workspace(session, workspace)
    return await session.scalar(select(Member).filter_by(workspace=workspace, name=name))


async def with_roles(session: AsyncSession, workspace: str) -> list[tuple[Member, Role]]:
    """A program has the highest role among its tokens."""
    rows = select(Member, Token.role).outerjoin(Token, (Token.member_id == Member.id) & Token.expires_at.is_(None))
    roles: dict[Member, list[Role]] = {}
    for member, role in await session.execute(rows.where(Member.workspace == workspace).order_by(Member.name)):
        roles.setdefault(member, []).append(role or member.role)
    return [(member, highest(*held)) for member, held in roles.items()]


async def answerable_for(session: AsyncSession, who: Caller) -> list[str]:
    """The `maker_ids` of what the caller makes. The lock keeps it from slipping past their removal or demotion."""
    await lock_workspace(session, who.workspace)
    maker_ids = [*who.maker_ids, who.member_id] if who.member_id else []
    for maker_id in maker_ids:
        maker = await session.get(Member, maker_id)
        if maker is None or (maker.account and lowest(maker.role, who.role) != who.role):
            raise NotSignedIn("Your access has just changed. Sign in again.")
    return list(dict.fromkeys(maker_ids))


async def set_role(session: AsyncSession, who: Caller, name: str, role: Role) -> None:
    member = await _other(session, who, name)
    member.role = role
    await session.execute(update(Token).where(Token.member_id == member.id, Token.role.is_not(None)).values(role=role))
    if role != Role.OWNER:
        for token in await _tokens_made_by(session, member):
            token.role = token.role and lowest(token.role, role)
        await _withdraw_invitations_of(session, member)


async def remove(session: AsyncSession, who: Caller, name: str) -> None:
    member = await _other(session, who, name)
    await end_tokens(session, [token.digest for token in await _tokens_made_by(session, member)])
    await _withdraw_invitations_of(session, member)
    if member.account:
        await session.execute(delete(Invitation).filter_by(workspace=member.workspace, resets=member.account))
    await session.delete(member)


async def end_tokens(session: AsyncSession, digests: list[str]) -> None:
    """With the sessions that began with them."""
    await session.execute(delete(Token).where(Token.digest.in_(digests) | Token.parent.in_(digests)))


async def _other(session: AsyncSession, who: Caller, name: str) -> Member:
    if (member := await named(session, who.workspace, name)) is None:
        raise NotFound(f"This workspace has no member {name[:63]!r}. Check the spelling.")
    if member.id == who.member_id:
        raise WrongState("You cannot demote or remove yourself. Ask another owner.")
    return member


async def _tokens_made_by(session: AsyncSession, member: Member) -> list[Token]:
    tokens = await session.scalars(select(Token).filter_by(workspace=member.workspace, expires_at=None))
    return [token for token in tokens if member.id in token.maker_ids]


async def _withdraw_invitations_of(session: AsyncSession, member: Member) -> None:
    for invitation in (await session.scalars(select(Invitation).filter_by(workspace=member.workspace))).all():
        if member.id in (invitation.inviter_id, *invitation.maker_ids):
            await session.delete(invitation)
    await session.flush()
