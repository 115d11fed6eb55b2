"""A token's own role, who made a token or an invitation, and whose password was guessed at. It only adds."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ROLES = ("viewer", "verifier", "owner", "admin", "service", "operator", "monitor")


def upgrade() -> None:
    op.add_column("tokens", sa.Column("role", sa.Enum(*ROLES, name="role", native_enum=False, length=20)))
    op.add_column("tokens", sa.Column("suspended", sa.Boolean(), nullable=False, server_default=sa.false()))
    for table in ("tokens", "invitations"):
        op.add_column(table, sa.Column("made_by", sa.Text(), nullable=False, server_default=""))
        op.add_column(table, sa.Column("maker_ids", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("sign_in_tries", sa.Column("account", sa.Text(), nullable=False, server_default=""))
    op.create_index(op.f("ix_sign_in_tries_account"), "sign_in_tries", ["account"], unique=False)
