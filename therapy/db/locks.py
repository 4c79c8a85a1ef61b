"""The database's two write locks, which last until their transaction ends, and one for migrating.

The global write lock is taken by every `transaction.atomic()`. Services read and then write: is
there an admin yet, is this visit signed, what is the audit trail's last digest. With one writer at
a time, what a service has read stays true until it commits, so none needs `select_for_update`, and
there is no order of locks to get wrong. Reads outside a transaction do not take it.

The per-visit lock, `visit_lock`, is for taps, which would otherwise each wait for the commit before
them to reach the disk. It shares the global lock with other taps, and excludes only ordinary
transactions and taps on the same visit.

On PostgreSQL these are advisory locks, which the backend takes before a transaction's first
statement. SQLite has only the global lock, which it takes itself at `BEGIN IMMEDIATE`.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from filelock import FileLock

_KEY = 0x0DEF7DEE
_TIMEOUT = "SET LOCAL lock_timeout = '20s'"
_locked_visit: ContextVar[UUID | None] = ContextVar("locked_visit", default=None)
_LONGEST_BETWEEN_TRIES = 0.12
_MIGRATION_LOCK = 0x0DEF7DED


@contextmanager
def visit_lock(visit_id: UUID) -> Iterator[None]:
    """A transaction that may change only this visit, its results and its taps.

    Inside another transaction it is a savepoint, under the lock which that one holds.
    """
    token = _locked_visit.set(visit_id)
    try:
        with transaction.atomic():
            yield
    finally:
        _locked_visit.reset(token)


@contextmanager
def giving_way() -> Iterator[None]:
    """Goes round each transaction of a long series, and then waits for as long as it took.

    SQLite keeps no queue: a waiting tap tries now and then, and must find the lock free.
    """
    began = time.monotonic()
    yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(time.monotonic() - began, _LONGEST_BETWEEN_TRIES))


def require_global_lock() -> None:
    """Guards a write that a tap could reach and that is not its visit's, such as the audit trail.

    It fails on SQLite too, so that any test shows the mistake.
    """
    if _locked_visit.get():
        raise RuntimeError("This write needs the global lock, but is inside a visit_lock.")


def advisory_lock_sql() -> str:
    """What locks a PostgreSQL transaction that begins now."""
    if visit_id := _locked_visit.get():
        # A lock with two keys is never the global lock, which has one.
        own = f"SELECT pg_advisory_xact_lock({_KEY}, {visit_id.int % 2**31})"
        return f"{_TIMEOUT}; SELECT pg_advisory_xact_lock_shared({_KEY}); {own}"
    return f"{_TIMEOUT}; SELECT pg_advisory_xact_lock({_KEY})"


@contextmanager
def migration_lock() -> Iterator[None]:
    """Lets one server migrate at a time. It ends with its process, so a crash leaves it free."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
        return
    with FileLock(settings.DATA_DIR / ".migration-lock"):
        yield
