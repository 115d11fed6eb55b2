"""Workspaces, and who may enter them."""

from typing import Annotated

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from inkloop.core.roles import Role
from inkloop.store.tables.base import Count, Flag, Id, Note, Now, OfWorkspace, Record, new_id

# The member who made it, and those who made the token that they used. Removing any of them ends it.
MakerIds = Annotated[list[str], mapped_column(JSON, default=list)]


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

    key: Mapped[str] = mapped_column(primary_key=True)  # the source of the tries, and the account
    account: Mapped[Note] = mapped_column(index=True)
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
    """An API token, or a session if it expires. The administrator's sessions and sign-in links have no member."""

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
    role: Mapped[Role | None]  # None for its member's
    made_by: Mapped[Note]
    maker_ids: Mapped[MakerIds]
    suspended: Mapped[Flag]  # since a restore


class Invitation(Record):
    __tablename__ = "invitations"

    digest: Mapped[str] = mapped_column(primary_key=True)
    workspace: Mapped[OfWorkspace]
    role: Mapped[Role]
    inviter_id: Mapped[str | None] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"))
    resets: Mapped[str | None]
    expires_at: Mapped[float]
    made_by: Mapped[Note]
    maker_ids: Mapped[MakerIds]

    @property
    def id(self) -> str:
        return self.digest[:12]
