"""The trash, and what a document notes about its teacher, its fields and its setbacks."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for table in ("documents", "pages"):
        op.add_column(table, sa.Column("trashed_at", sa.Double()))
        op.add_column(table, sa.Column("trashed_by", sa.Text()))
    op.add_column("pages", sa.Column("before_trash", sa.JSON(none_as_null=True)))
    op.create_index("ix_documents_trashed_at", "documents", ["trashed_at"])
    in_trash = sa.text("trashed_at IS NOT NULL")
    op.create_index("ix_pages_trashed_at", "pages", ["trashed_at"], sqlite_where=in_trash, postgresql_where=in_trash)

    for name in ("renamed_fields", "kept_fields"):
        op.add_column("documents", sa.Column(name, sa.JSON(), nullable=False, server_default="{}"))
    for name in ("rest_generation", "like_generation"):
        op.add_column("documents", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    op.add_column("documents", sa.Column("hand_retractions", sa.Integer()))
    op.add_column("documents", sa.Column("refit_failure", sa.Text()))
    op.add_column("exports", sa.Column("series", sa.Text()))
    op.add_column("tasks", sa.Column("setback", sa.Text()))
    op.add_column("engine_states", sa.Column("failed_page_id", sa.Text()))
    op.add_column("engine_states", sa.Column("failed_at", sa.Double()))
