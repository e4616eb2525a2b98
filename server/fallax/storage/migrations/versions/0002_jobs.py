"""Thread jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.String(36), primary_key=True),
        sa.Column("key_id", sa.Integer),
        sa.Column("status", sa.String(10), nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("updated", sa.Double, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_index("jobs_by_status", "jobs", ["status", "updated"])
