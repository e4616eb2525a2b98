"""Rate limits, and the padding that lets SQLite erase reports and cases."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "rates",
        sa.Column("key_id", sa.Integer, primary_key=True),
        sa.Column("kind", sa.String(20), primary_key=True),
        sa.Column("paid_until", sa.Double, nullable=False),
    )
    _pad("reports", "quote")
    _pad("cases", "text", sqlite_autoincrement=True)


def _pad(table: str, first_text: str, **options: bool) -> None:
    if op.get_bind().dialect.name != "sqlite":
        op.add_column(table, sa.Column("padding", sa.LargeBinary))
        return
    padding = sa.Column("padding", sa.LargeBinary, server_default=sa.text("(zeroblob(4096))"))
    # Rebuilding the table also erases any copies that its old pages held.
    with op.batch_alter_table(table, recreate="always", table_kwargs=options) as batch:
        batch.add_column(padding, insert_before=first_text)
