"""A second connection, which sees the records as they were at one moment."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from django.db import connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper

from therapy.backup.errors import Trouble, trouble_behind
from therapy.db.pages import NAMELESS, copy_pages


@contextmanager
def snapshot() -> Iterator[BaseDatabaseWrapper]:
    with ExitStack() as stack:
        if connection.vendor == "postgresql":
            database = stack.enter_context(_other_connection())
            database.set_autocommit(False)
            database.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        else:
            database = _copy_or_original(stack)
            database.cursor().execute("BEGIN DEFERRED")
        yield database


@contextmanager
def _other_connection(**changes: Any) -> Iterator[BaseDatabaseWrapper]:
    database = connection.copy("other")
    database.settings_dict.update(changes)
    connections["other"] = database  # for this thread only
    try:
        yield database
    finally:
        database.close()
        del connections["other"]


@contextmanager
def sqlite_file(path: Path | str) -> Iterator[BaseDatabaseWrapper]:
    with _other_connection(NAME=path, OPTIONS={"timeout": 20}) as database:
        yield database


def _copy_or_original(stack: ExitStack) -> BaseDatabaseWrapper:
    original = connection.settings_dict["NAME"]
    try:
        copy = stack.enter_context(sqlite_file(NAMELESS))
        copy.ensure_connection()
        with closing(sqlite3.connect(original, timeout=20)) as source:
            copy_pages(source, copy.connection)
    except sqlite3.Error as error:
        if trouble_behind(error) not in (Trouble.FULL, Trouble.UNWRITABLE):
            raise
        stack.close()
        # A full disk is when a backup to another one matters most.
        return stack.enter_context(sqlite_file(original))
    return copy
