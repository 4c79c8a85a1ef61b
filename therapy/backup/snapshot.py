"""A second connection, which sees the records as they were at one moment."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from therapy.backup import files
from therapy.backup.storage import Trouble, trouble_behind


@contextmanager
def snapshot() -> Iterator[BaseDatabaseWrapper]:
    with ExitStack() as stack:
        if connection.vendor == "postgresql":
            database = stack.enter_context(other_connection())
            database.set_autocommit(False)
            database.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        else:
            database = stack.enter_context(sqlite_file(_copy_or_original(stack)))
            database.cursor().execute("BEGIN DEFERRED")
        yield database


@contextmanager
def other_connection(**changes: Any) -> Iterator[BaseDatabaseWrapper]:
    database = connection.copy("other")
    database.settings_dict.update(changes)
    connections["other"] = database  # for this thread only
    try:
        yield database
    finally:
        database.close()
        del connections["other"]


@contextmanager
def sqlite_file(path: Path) -> Iterator[BaseDatabaseWrapper]:
    with other_connection(NAME=path, OPTIONS={"timeout": 20}) as database:
        yield database


def _copy_or_original(stack: ExitStack) -> Path:
    """A reader holds up SQLite's writers, so the slow work reads a quick copy of its pages."""
    original = Path(connection.settings_dict["NAME"])
    try:
        copy = stack.enter_context(files.draft_in(settings.DATA_DIR))
        with (
            closing(sqlite3.connect(original, timeout=20)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            target.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF")
            source.execute("BEGIN")
            source.execute("SELECT 1 FROM sqlite_master").fetchall()  # waits, up to the timeout
            source.backup(target)
    except (OSError, sqlite3.Error) as error:
        if trouble_behind(error) not in (Trouble.FULL, Trouble.UNWRITABLE):
            raise
        stack.close()
        return original  # a full disk is when a backup to another one matters most
    return copy
