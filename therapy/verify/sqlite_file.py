"""SQLite's own check of its file. It needs no Django, and writes nothing."""

import sqlite3
from contextlib import closing
from pathlib import Path

from therapy.db.pages import NAMELESS, copy_pages
from therapy.verify.findings import Finding, RecordPart

_MOST_LINES = 5
_NOT_THE_FILES_FAULT = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_NOMEM,
)


def check_file(path: Path) -> list[Finding]:
    """Raises sqlite3.Error if the file cannot be looked at, as when it is locked."""
    if not (path.exists() and path.stat().st_size):
        return [_finding("The file is missing or empty.")]
    # Not read-only: after a crash SQLite must first take back the unfinished write.
    address = f"{path.resolve().as_uri()}?mode=rw"
    with (
        closing(sqlite3.connect(address, uri=True, timeout=20)) as database,
        closing(sqlite3.connect(NAMELESS, uri=True)) as copy,
    ):
        try:
            copy_pages(database, copy)
        except (sqlite3.DatabaseError, UnicodeDecodeError):  # a full disk, or the damage itself
            return check_connection(database)
        return check_connection(copy)


def check_connection(database: sqlite3.Connection) -> list[Finding]:
    try:
        faults = _faults(database, "PRAGMA quick_check")
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        # Table by table, so that a writer waits for one table and not for the whole file.
        for (name,) in [] if faults else names:
            quoted = name.replace("'", "''")
            faults += _faults(database, f"PRAGMA integrity_check('{quoted}')")
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if not is_damage(error):
            raise
        faults = [str(error)]
    return [_finding(f"SQLite reports: {fault}") for fault in faults[:_MOST_LINES]]


def is_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF not in _NOT_THE_FILES_FAULT


def _faults(database: sqlite3.Connection, pragma: str) -> list[str]:
    lines = [line for (text,) in database.execute(pragma).fetchall() for line in text.splitlines()]
    return [line for line in lines if line != "ok" and not line.startswith("***")]


def _finding(what: str) -> Finding:
    return Finding(RecordPart.DATABASE, what, "The database file")
