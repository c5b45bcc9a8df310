"""Format version 1."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Integer, LargeBinary, Text

revision = "1"
down_revision = None

Id = Text().with_variant(Text(collation="C"), "postgresql")


def upgrade() -> None:
    state = op.create_table(
        "state",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("sealing_key", Text),
        Column("world_id", Text),
        Column("world_profile", Text),
        Column("world", LargeBinary),
    )
    op.bulk_insert(state, [{"id": 1}])
    op.create_table(
        "subjects",
        Column("id", Id, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("folded", "revision", "sealing_key")),
        *(Column(name, Integer, nullable=False) for name in ("frames", "failures")),
        *(Column(name, Double, nullable=False) for name in ("created_at", "updated_at", "failed_at")),
        Column("wrapped_key", LargeBinary, nullable=False),
    )
    op.create_table(
        "templates",
        Column("subject", Id, ForeignKey("subjects.id", ondelete="CASCADE"), primary_key=True),
        Column("sealed", LargeBinary, nullable=False),
    )
    op.create_table(
        "attempts",
        Column("id", Text, primary_key=True),
        Column("subject", Id, ForeignKey("subjects.id", ondelete="CASCADE"), nullable=False, index=True),
        Column("began_at", Double, nullable=False),
    )
    op.create_table(
        "api_keys",
        Column("id", Text, primary_key=True),
        Column("digest", Text, nullable=False, unique=True),
        Column("name", Text, nullable=False),
        Column("scopes", JSON, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("revoked_at", Double),
    )
    op.create_table(
        "audit",
        Column("id", BigInteger().with_variant(Integer(), "sqlite"), primary_key=True),
        Column("time", Double, nullable=False, index=True),
        *(Column(name, Text, nullable=False) for name in ("action", "actor")),
        Column("subject", Id, index=True),
        Column("details", JSON, nullable=False),
    )
