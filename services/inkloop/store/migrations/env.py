"""Alembic's entry point. The caller brings the connection and its transaction."""

from alembic import context

from inkloop.store.tables import Record

context.configure(connection=context.config.attributes["connection"], target_metadata=Record.metadata)
context.run_migrations()
