"""The current schema. Any change needs a migration in migrations/versions. Times are Unix seconds."""

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()

# Both databases then order ids by code point.
Id = Text().with_variant(Text(collation="C"), "postgresql")
Serial = BigInteger().with_variant(Integer(), "sqlite")

# One row. Whoever changes it locks it, and whoever writes a template holds it shared.
state = Table(
    "state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("sealing_key", Text),  # the fingerprint of the key that seals new templates
    Column("world_id", Text),
    Column("world_profile", Text),
    Column("world", LargeBinary),
)

subjects = Table(
    "subjects",
    metadata,
    Column("id", Id, primary_key=True),
    Column("folded", Text, nullable=False),  # the id without case, for searching
    Column("revision", Text, nullable=False),
    Column("frames", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("failures", Integer, nullable=False, default=0),
    Column("failed_at", Double, nullable=False, default=0.0),
    Column("sealing_key", Text, nullable=False),
    Column("wrapped_key", LargeBinary, nullable=False),
)

# Apart from `subjects`, so that listing, counting failures and rotating keys never move a template.
templates = Table(
    "templates",
    metadata,
    Column("subject", Id, ForeignKey("subjects.id", ondelete="CASCADE"), primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
)

# Attempts that were admitted and have no verdict. Each counts as a failure.
attempts = Table(
    "attempts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("subject", Id, ForeignKey("subjects.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("began_at", Double, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("scopes", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("action", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("subject", Id, index=True),
    Column("details", JSON, nullable=False),
)
