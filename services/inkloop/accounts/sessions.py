"""Sessions, and the ways to one: a password, a sign-in link, a token, or another session."""

import secrets
import time

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.accounts import tries
from inkloop.accounts.identity import Accounts, digest
from inkloop.core import limits
from inkloop.core.errors import NotAllowed
from inkloop.core.roles import MEMBER_ROLES, Caller, Role
from inkloop.store.tables import Account, Invitation, Member, Token, Workspace

LINK_SECONDS = 15 * 60


def new_secret() -> str:
    return f"ink_{secrets.token_urlsafe(32)}"


async def of_account(session: AsyncSession, account: str, preferred_workspace: str = "") -> str | None:
    """None if the account is in no workspace."""
    members = select(Member).filter_by(account=account)
    member = await session.scalar(members.order_by(Member.workspace != preferred_workspace, Member.workspace).limit(1))
    if member is None:
        return None
    return await _start(session, Token(member_id=member.id, workspace=member.workspace, account=account))


async def new_link(accounts: Accounts, workspace: str) -> tuple[str, float]:
    """The code of a sign-in link for the administrator, and when it expires."""
    code, expires_at = new_secret(), time.time() + LINK_SECONDS
    link = Token(digest=_link_digest(code), workspace=workspace, parent=accounts.admin_digest, expires_at=expires_at)
    async with accounts.database.write() as session:
        session.add(link)
    return code, expires_at


async def with_link_or_token(accounts: Accounts, secret: str) -> str:
    """The session ends when the token behind it does, and the cookie never holds that token itself."""
    live_link = (Token.digest == _link_digest(secret)) & (Token.expires_at > time.time())
    async with accounts.database.write() as session:
        used = delete(Token).where(live_link, Token.parent == accounts.admin_digest).returning(Token.workspace)
        if workspace := await session.scalar(used):
            return await _start(session, Token(workspace=workspace, parent=accounts.admin_digest))
    who = await accounts.identify(secret, "")
    if who.role not in (*MEMBER_ROLES, Role.ADMIN) or who.session:
        raise NotAllowed("This token is not a person's. Use your own sign-in link.")
    async with accounts.database.write() as session:
        return await _start(session, Token(member_id=who.member_id, workspace=who.workspace, parent=digest(secret)))


def _link_digest(code: str) -> str:
    """No token has such a digest, so the code can start a session and can make no call."""
    return f"link:{digest(code)}"


async def set_password(session: AsyncSession, account: str, password_hash: str, *, keep_session: str) -> None:
    """Ends the other sessions, however they began, and the links that could set another password."""
    (await session.get_one(Account, account)).password_hash = password_hash
    theirs = Token.member_id.in_(select(Member.id).filter_by(account=account))
    await session.execute(delete(Token).where(theirs, Token.expires_at.is_not(None), Token.digest != keep_session))
    await session.execute(delete(Invitation).filter_by(resets=account))
    await tries.forget_all(session, account)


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
