"""Which database to use, and how to open SQLite safely."""

import os
import sqlite3
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from therapy.config import data_folder
from therapy.files import DURABLE_SQLITE


def journal_mode(version: tuple[int, int, int]) -> str:
    """WAL is faster, but could rarely corrupt a database before these SQLite releases."""
    fixed = (
        version >= (3, 51, 3)
        or (3, 50, 7) <= version < (3, 51, 0)
        or (3, 44, 6) <= version < (3, 45, 0)
    )
    return "WAL" if fixed else "DELETE"


def configuration(folder: Path) -> dict[str, Any]:
    if url := os.environ.get("DATABASE_URL"):
        return _postgresql(url)
    mode = journal_mode(sqlite3.sqlite_version_info)
    return {
        "ENGINE": "therapy.config.sqlite",
        "NAME": data_folder.database_file(folder),
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Writers queue for the lock up front; by default most of them fail as "locked".
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": f"PRAGMA journal_mode={mode}; {DURABLE_SQLITE}",
        },
    }


def _postgresql(url: str) -> dict[str, Any]:
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must start with postgres://; unset it for SQLite")
    if not find_spec("psycopg"):
        raise ImproperlyConfigured("DATABASE_URL needs the driver: install deftdeck[postgres]")
    parsed = dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True)
    options = {"connect_timeout": 10, **parsed.get("OPTIONS", {})}
    return {**parsed, "ENGINE": "therapy.config.postgresql", "OPTIONS": options}
