"""Invitations. One lets a person join a workspace; a reset only lets an account choose a new password."""

import time

from sqlalchemy import Select, delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.accounts import members, names, passwords, sessions
from inkloop.accounts.identity import digest
from inkloop.accounts.passwords import Passwords, Visitor
from inkloop.core.errors import BadInput, NotAllowed, NotFound
from inkloop.core.roles import Caller, Role, highest
from inkloop.core.text.typed import short_name
from inkloop.store.database import Database
from inkloop.store.store import lock_workspace
from inkloop.store.tables import Account, Invitation, Member

SECONDS = 7 * 24 * 3600
USED_UP = "This invitation has been used or withdrawn, or has expired. Ask for a new one."


async def create(session: AsyncSession, who: Caller, role: Role, reset_account: str) -> tuple[Invitation, str]:
    """Gives its code too, of which only the digest is stored."""
    code, resets = sessions.new_secret(), names.account_key(reset_account) or None
    maker_ids = await members.answerable_for(session, who)
    if resets:
        if who.role != Role.ADMIN:  # the account may be in other workspaces too
            raise NotAllowed("Only the administrator may reset a password. Ask them.")
        if await session.get(Account, resets) is None:
            raise NotFound(f"There is no account {reset_account[:63]!r}. Check the spelling.")
        await session.execute(delete(Invitation).filter_by(resets=resets))
    await session.execute(delete(Invitation).where(Invitation.expires_at < time.time()))
    invitation = Invitation(
        digest=digest(code),
        workspace=who.workspace,
        role=role,
        resets=resets,
        inviter_id=who.member_id,
        made_by=who.name,
        maker_ids=maker_ids,
        expires_at=time.time() + SECONDS,
    )
    session.add(invitation)
    return invitation, code


def open_to(who: Caller) -> Select[Invitation]:
    """Those that the caller may see and withdraw. A reset may name someone of another workspace."""
    found = select(Invitation).where(Invitation.workspace == who.workspace, Invitation.expires_at > time.time())
    return found if who.role == Role.ADMIN else found.where(Invitation.resets.is_(None))


async def accept(database: Database, checker: Passwords, code: str, name: str, password: str, visitor: Visitor) -> str:
    """Gives a session's token."""
    name, key = short_name(name, "name").strip(), names.account_key(name)
    async with database.read() as session:
        invitation, account = await session.get(Invitation, digest(code)), await session.get(Account, key)
    if invitation is None or invitation.expires_at < time.time():
        raise NotFound(USED_UP)
    if invitation.resets not in (None, key):
        raise BadInput("This invitation sets a new password for another name. Give that name.")
    if account and not invitation.resets and not await checker.check(name, password, visitor):
        raise names.taken(name)
    password_hash = await passwords.hashed(password) if invitation.resets or not account else ""

    try:
        async with database.write() as session:
            await lock_workspace(session, invitation.workspace)
            if not await session.scalar(delete(Invitation).filter_by(digest=digest(code)).returning(Invitation.digest)):
                raise NotFound(USED_UP)
            if account is None:
                await names.check_new(session, name, invitation.workspace)
                session.add(account := Account(key=key, name=name, password_hash=password_hash))
                await session.flush()
            if invitation.resets:
                await sessions.set_password(session, key, password_hash, keep_session="")
            else:
                await _join(session, invitation, account)
            token = await sessions.of_account(session, key, invitation.workspace)
    except IntegrityError:
        raise names.taken(name) from None
    if token is None:
        raise NotAllowed("The password is changed, but this account is in no workspace. Ask for an invitation.")
    return token


async def _join(session: AsyncSession, invitation: Invitation, account: Account) -> None:
    member = await session.scalar(select(Member).filter_by(workspace=invitation.workspace, account=account.key))
    if member:
        member.role = highest(member.role, invitation.role)
    else:
        await names.check_unlike_members(session, account.name, invitation.workspace)
        session.add(
            Member(workspace=invitation.workspace, name=account.name, account=account.key, role=invitation.role)
        )
    await session.flush()
