"""Copies an SQLite database page by page. It needs no Django."""

import sqlite3

# SQLite's temporary database. Its file has no name, so a killed process leaves nothing behind.
NAMELESS = "file:"


def copy_pages(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    """Without WAL a reader holds up every writer, so a slow read is made of a quick copy."""
    target.execute("PRAGMA journal_mode=OFF")
    source.execute("BEGIN")
    try:
        # This waits up to the timeout for a locked file, where `backup` would wait for ever.
        source.execute("SELECT 1 FROM sqlite_master").fetchall()
        source.backup(target)
    finally:
        source.rollback()
