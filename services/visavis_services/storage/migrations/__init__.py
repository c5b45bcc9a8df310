"""Alembic's script folder. `Database.migrate` runs it."""
