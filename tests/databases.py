"""With DATABASE_URL set, each data folder of a test gets a PostgreSQL database of its own."""

import hashlib
import os
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

POSTGRESQL = os.environ.get("DATABASE_URL", "")
# Inherited by the commands that a test starts, and different in every run and worker.
PREFIX = os.environ.get("TESTS_DATABASE_PREFIX") or f"test_{uuid.uuid4().hex[:8]}_"


def url_for(data_dir, server=POSTGRESQL):
    """Empty for SQLite. A folder that already holds SQLite's file stays on it."""
    folder = Path(data_dir).resolve()
    if not server or (folder / "deftdeck.sqlite3").exists():
        return ""
    import psycopg

    name = PREFIX + hashlib.sha256(bytes(folder)).hexdigest()[:16]
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute("SELECT pg_advisory_lock(1)")
        if not admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
            admin.execute(f"CREATE DATABASE {name}")
    parts = urlsplit(server)
    return f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}".rstrip("?")


def query(data_dir, sql):
    """Runs and commits SQL that both databases understand, and returns any rows."""
    if url := url_for(data_dir):
        import psycopg

        connection = psycopg.connect(url)
    else:
        connection = sqlite3.connect(Path(data_dir) / "deftdeck.sqlite3", timeout=20)
    with closing(connection):
        cursor = connection.execute(sql)
        rows = cursor.fetchall() if cursor.description else []
        connection.commit()
    return rows


def drop_all():
    import psycopg

    with psycopg.connect(POSTGRESQL, autocommit=True) as admin:
        ours = "SELECT datname FROM pg_database WHERE starts_with(datname, %s)"
        for (name,) in admin.execute(ours, [PREFIX]).fetchall():
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
