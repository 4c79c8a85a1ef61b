"""Why a backup failed, and how a full disk or a busy or absent database is told from a bug."""

import errno
import sqlite3
from enum import Enum


class BackupError(Exception):
    """A backup cannot be made or used. The message names the cause, and nothing has changed."""


class NewerRelease(BackupError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is from a newer release of Deftdeck; upgrade to open it")


class Damaged(BackupError):
    def __init__(self) -> None:
        super().__init__("the backup is damaged: it was cut short or altered")


class WrongPassphrase(BackupError):
    def __init__(self) -> None:
        super().__init__("the passphrase is wrong, or the backup is damaged")


class Trouble(Enum):
    FULL = "the disk is full"
    UNWRITABLE = "the disk cannot be written to, and may be full"
    BUSY = "the database is busy with a long job"
    UNREACHABLE = "the database cannot be reached"

    @property
    def is_the_disk(self) -> bool:
        return self in (Trouble.FULL, Trouble.UNWRITABLE)


_SQLITE = {
    sqlite3.SQLITE_FULL: Trouble.FULL,
    # A quota, or a limit on file size, arrives as a plain I/O error.
    sqlite3.SQLITE_IOERR: Trouble.UNWRITABLE,
    sqlite3.SQLITE_READONLY: Trouble.UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: Trouble.UNWRITABLE,
    sqlite3.SQLITE_BUSY: Trouble.BUSY,
}
_POSTGRESQL = {
    "53100": Trouble.FULL,
    "58030": Trouble.UNWRITABLE,
    "25006": Trouble.UNWRITABLE,
    "55P03": Trouble.BUSY,
    "40P01": Trouble.BUSY,
}


def trouble_behind(error: BaseException | None) -> Trouble | None:
    """Looks down the chain: on a full disk the rollback fails too, with a message of its own."""
    while error:
        if trouble := _trouble(error):
            return trouble
        error = error.__cause__ or error.__context__
    return None


def is_disk_trouble(error: BaseException) -> bool:
    trouble = trouble_behind(error)
    return bool(trouble and trouble.is_the_disk)


def explain(error: BaseException) -> str:
    if trouble := trouble_behind(error):
        return trouble.value
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return str(error).strip().partition("\n")[0]  # later lines may quote a row


def _trouble(error: BaseException) -> Trouble | None:
    if isinstance(error, OSError):
        return Trouble.FULL if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else None
    if isinstance(error, sqlite3.Error):
        return _SQLITE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    if not type(error).__module__.startswith("psycopg"):  # an extra, so it cannot be imported
        return None
    state = getattr(error, "sqlstate", None)
    if state is None or state.startswith(("08", "57P")):
        lost = any(kind.__name__ == "OperationalError" for kind in type(error).__mro__)
        return Trouble.UNREACHABLE if lost else None
    return _POSTGRESQL.get(state)
