"""Workspaces, and who may enter them."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from inkloop.core.roles import Role
from inkloop.store.tables.base import Count, Id, Note, Now, OfWorkspace, Record, new_id


class Workspace(Record):
    __tablename__ = "workspaces"

    name: Mapped[str] = mapped_column(primary_key=True)


class Account(Record):
    __tablename__ = "accounts"

    key: Mapped[str] = mapped_column(primary_key=True)  # the name, folded
    name: Mapped[str]
    password_hash: Mapped[str]


class SignInTries(Record):
    __tablename__ = "sign_in_tries"

    key: Mapped[str] = mapped_column(primary_key=True)
    count: Mapped[Count]
    next_at: Mapped[float] = mapped_column(index=True)


class Member(Record):
    __tablename__ = "members"
    __table_args__ = (UniqueConstraint("workspace", "name"),)

    id: Mapped[Id]
    workspace: Mapped[OfWorkspace]
    name: Mapped[str]
    role: Mapped[Role]
    account: Mapped[str | None] = mapped_column(ForeignKey("accounts.key"), index=True)


class Token(Record):
    """An API token, or a session if it expires. The administrator's sessions have no member."""

    __tablename__ = "tokens"

    digest: Mapped[str] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(default=new_id)
    member_id: Mapped[str | None] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), index=True)
    workspace: Mapped[OfWorkspace]
    label: Mapped[Note]
    account: Mapped[Note]  # for a session that began with a password
    parent: Mapped[Note]  # for one that began with a token: that token's digest
    expires_at: Mapped[float | None]
    created_at: Mapped[Now]


class Invitation(Record):
    __tablename__ = "invitations"

    digest: Mapped[str] = mapped_column(primary_key=True)
    workspace: Mapped[OfWorkspace]
    role: Mapped[Role]
    inviter_id: Mapped[str | None] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"))
    resets: Mapped[str | None]
    expires_at: Mapped[float]
