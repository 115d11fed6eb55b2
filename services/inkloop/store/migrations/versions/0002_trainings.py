"""Trainings, and what a document reads with. It only adds, so the release before it can run beside it."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

STATES = ("waiting", "running", "won", "lost", "failed", "retracted")


def upgrade() -> None:
    op.add_column("documents", sa.Column("recogniser_key", sa.Text(), nullable=True))
    op.add_column("documents", sa.Column("engine_version", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("documents", sa.Column("kraken_engines", sa.JSON(), nullable=False, server_default="[]"))
    op.create_table(
        "trainings",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("document_id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("state", sa.Enum(*STATES, name="trainingstate", native_enum=False, length=20), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("asked", sa.Boolean(), nullable=False),
        sa.Column("engine_version", sa.Integer(), nullable=False),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("held_out", sa.JSON(), nullable=False),
        sa.Column("page_ids", sa.JSON(), nullable=False),
        sa.Column("revisions", sa.JSON(), nullable=False),
        sa.Column("steps", sa.Integer(), nullable=False),
        sa.Column("steps_done", sa.Integer(), nullable=False),
        sa.Column("blob_key", sa.Text(), nullable=True),
        sa.Column("errors_before", sa.Double(), nullable=True),
        sa.Column("errors_after", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_trainings_document_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_trainings")),
    )
    op.create_index(op.f("ix_trainings_document_id"), "trainings", ["document_id"], unique=False)
