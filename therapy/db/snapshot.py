"""A long read that holds up nobody."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connections, transaction

# SQLite's name for a private file that nobody else can open, and that goes when it is closed.
_NAMELESS = "file:"


@contextmanager
def snapshot() -> Iterator[None]:
    """Inside, this thread reads one consistent snapshot and blocks no writer. Do not write."""
    live = connections[DEFAULT_DB_ALIAS]
    if live.in_atomic_block:  # the caller has chosen what it sees
        yield
    elif live.vendor == "postgresql":
        with transaction.atomic():
            with live.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        # Without WAL a reader holds up every writer, so the long read is made of a quick copy.
        settings = copy.deepcopy(live.settings_dict) | {"NAME": _NAMELESS, "OPTIONS": {}}
        frozen = type(live)(settings, DEFAULT_DB_ALIAS)
        try:
            live.ensure_connection()
            frozen.ensure_connection()
            with live.wrap_database_errors:
                live.connection.backup(frozen.connection)
            connections[DEFAULT_DB_ALIAS] = frozen
            yield
        finally:
            connections[DEFAULT_DB_ALIAS] = live
            frozen.close()
