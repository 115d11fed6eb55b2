"""The ways to a session: a password, a sign-in link, an invitation, or another session."""

import secrets
import time

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.accounts import passwords
from inkloop.accounts.identity import Accounts, digest
from inkloop.core import limits
from inkloop.core.errors import BadInput, NotAllowed, NotFound, NotSignedIn
from inkloop.core.roles import MEMBER_ROLES, RESERVED_NAMES, Caller, Role
from inkloop.core.text.typed import short_name
from inkloop.store.database import Database
from inkloop.store.store import lock_workspace
from inkloop.store.tables import Account, Invitation, Member, Token, Workspace

USED_UP = "This invitation has been used, or has expired. Ask for a new one."


def new_secret() -> str:
    return f"ink_{secrets.token_urlsafe(32)}"


async def with_password(database: Database, name: str, password: str) -> str:
    account = await passwords.check(database, name, password)
    if account is None:
        raise NotSignedIn("The name or the password is wrong.")
    async with database.write() as session:
        member = await session.scalar(select(Member).filter_by(account=account.key).order_by(Member.workspace).limit(1))
        if member is None:
            raise NotAllowed("This account is in no workspace. Ask an owner for an invitation.")
        return await _start(session, Token(member_id=member.id, workspace=member.workspace, account=account.key))


async def with_link(accounts: Accounts, token: str) -> str:
    """The session ends when the link's token does, and the cookie never holds that token itself."""
    who = await accounts.identify(token, "")
    if who.role not in (*MEMBER_ROLES, Role.ADMIN) or who.session:
        raise NotAllowed("This token is not a person's. Use your own sign-in link.")
    async with accounts.database.write() as session:
        return await _start(session, Token(member_id=who.member_id, workspace=who.workspace, parent=digest(token)))


async def with_invitation(database: Database, code: str, name: str, password: str) -> str:
    name, key = short_name(name, "name").strip(), passwords.account_key(name)
    async with database.read() as session:
        invitation, account = await session.get(Invitation, digest(code)), await session.get(Account, key)
    if invitation is None or invitation.expires_at < time.time():
        raise NotFound(USED_UP)
    if invitation.resets not in (None, key):
        raise BadInput("This invitation sets a new password for another name. Give that name.")
    taken = BadInput(f"The name {name!r} is taken. If it is yours, give its password; otherwise choose another.")
    if key in RESERVED_NAMES or (
        account and not invitation.resets and not await passwords.check(database, name, password)
    ):
        raise taken
    password_hash = await passwords.hashed(password) if invitation.resets or not account else None

    try:
        async with database.write() as session:
            if not await session.scalar(delete(Invitation).filter_by(digest=digest(code)).returning(Invitation.digest)):
                raise NotFound(USED_UP)
            if account is None:
                session.add(account := Account(key=key, name=name, password_hash=password_hash))
            elif password_hash:
                await set_password(session, key, password_hash, keep_session="")
            await session.flush()
            member = await _join(session, invitation, account)
            return await _start(session, Token(member_id=member.id, workspace=member.workspace, account=key))
    except IntegrityError:
        raise taken from None


async def _join(session: AsyncSession, invitation: Invitation, account: Account) -> Member:
    await lock_workspace(session, invitation.workspace)
    member = await session.scalar(select(Member).filter_by(workspace=invitation.workspace, account=account.key))
    if member is None:
        member = Member(workspace=invitation.workspace, name=account.name, account=account.key, role=invitation.role)
        session.add(member)
        await session.flush()
    return member


async def set_password(session: AsyncSession, key: str, password_hash: str, *, keep_session: str) -> None:
    (await session.get_one(Account, key)).password_hash = password_hash
    await session.execute(delete(Token).where(Token.account == key, Token.digest != keep_session))


async def workspaces(session: AsyncSession, who: Caller) -> list[str]:
    if who.role == Role.ADMIN:
        return list(await session.scalars(select(Workspace.name).order_by(Workspace.name)))
    if who.account:
        return list(
            await session.scalars(select(Member.workspace).filter_by(account=who.account).order_by(Member.workspace))
        )
    return [who.workspace]


async def switch(session: AsyncSession, who: Caller, workspace: str) -> str:
    current = await session.get(Token, who.session) if who.session else None
    if current is None or workspace not in await workspaces(session, who):
        raise NotAllowed(f"This session cannot enter the workspace {workspace[:63]!r}. Ask for an invitation.")
    token = Token(member_id=current.member_id, workspace=workspace, account=current.account, parent=current.parent)
    if who.account:
        token.member_id = await session.scalar(select(Member.id).filter_by(account=who.account, workspace=workspace))
    await session.delete(current)
    return await _start(session, token)


async def _start(session: AsyncSession, token: Token) -> str:
    await session.execute(delete(Token).where(Token.expires_at < time.time()))
    token.digest, token.expires_at = digest(secret := new_secret()), time.time() + limits.SESSION_SECONDS
    session.add(token)
    return secret
