"""Where a page's scan came from, the scans that are kept for an undo, and where a batch's pages go."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("source_id", "scan_hash", "spread_id", "scan_of"):
        op.add_column("pages", sa.Column(name, sa.Text()))
    op.add_column("pages", sa.Column("source_index", sa.Integer()))
    for name in ("scan_shape", "before_split"):
        op.add_column("pages", sa.Column(name, sa.JSON(none_as_null=True)))
    op.create_index("ix_pages_scan_hash", "pages", ["scan_hash"])
    op.create_index("ix_pages_states", "pages", ["document_id", "verdict", "progress", "number"])

    for name in ("before_id", "replaces_id"):
        op.add_column("sources", sa.Column(name, sa.Text()))
    for name in ("only_transcriptions", "overwrites"):
        op.add_column("documents", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("documents", sa.Column("batch_counts", sa.JSON(), nullable=False, server_default="{}"))
