"""Reads that see the records as they were at one moment. Do not write inside them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from therapy.db.pages import NAMELESS, copy_pages


@contextmanager
def snapshot() -> Iterator[None]:
    """For a long read. It holds up no writer, because on SQLite this thread reads a copy."""
    live = connections[DEFAULT_DB_ALIAS]
    if live.in_atomic_block:  # the caller has chosen what it sees
        yield
    elif live.vendor == "postgresql":
        with one_moment():
            yield
    else:
        live.ensure_connection()
        with sqlite_file(NAMELESS) as copy:
            try:
                copy_pages(live.connection, copy.connection)
            except sqlite3.Error as error:
                raise DatabaseError(str(error)) from error
            connections[DEFAULT_DB_ALIAS] = copy
            try:
                yield
            finally:
                connections[DEFAULT_DB_ALIAS] = live


@contextmanager
def one_moment() -> Iterator[None]:
    """For a short read, or where there is no room for a copy: on SQLite, writers may wait."""
    if connection.in_atomic_block:
        with transaction.atomic():  # so that a read that fails does not end the outer transaction
            yield
    elif connection.vendor == "postgresql":
        with transaction.atomic():
            connection.cursor().execute(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
            )
            yield
    else:
        connection.cursor().execute("BEGIN")  # `atomic` would take the write lock
        try:
            yield
        finally:
            connection.connection.rollback()


@contextmanager
def sqlite_file(path: Path | str) -> Iterator[BaseDatabaseWrapper]:
    """An open connection to another SQLite database."""
    live = connections[DEFAULT_DB_ALIAS]
    other = type(live)(live.settings_dict | {"NAME": path, "OPTIONS": {"timeout": 20}})
    try:
        other.ensure_connection()
        yield other
    finally:
        other.close()
