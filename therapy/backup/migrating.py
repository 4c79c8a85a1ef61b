"""Lets one process at a time migrate or restore, among all that share the database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connection

_MIGRATION_LOCK = 0x0DEF7DED
_PATIENCE = 24 * 60 * 60


@contextmanager
def migration_lock() -> Iterator[None]:
    """Either lock ends with its process, so a crash leaves nothing to clear."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
        return
    # An empty SQLite database is a file lock that works on every system.
    path = settings.DATA_DIR / ".migration-lock"
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path, timeout=_PATIENCE)) as lock:
        lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
        yield
