"""A long read that holds up nobody."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connections, transaction

from therapy.db.pages import NAMELESS, copy_pages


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
        settings = copy.deepcopy(live.settings_dict) | {"NAME": NAMELESS, "OPTIONS": {}}
        frozen = type(live)(settings, DEFAULT_DB_ALIAS)
        try:
            live.ensure_connection()
            frozen.ensure_connection()
            with live.wrap_database_errors:
                copy_pages(live.connection, frozen.connection)
            connections[DEFAULT_DB_ALIAS] = frozen
            yield
        finally:
            connections[DEFAULT_DB_ALIAS] = live
            frozen.close()
