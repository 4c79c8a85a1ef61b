"""Makes a backup, and notes for the admin that it succeeded."""

import socket
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.db import DatabaseError, transaction
from django.utils import timezone

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.backup import files
from therapy.backup.dumping import Progress, dump
from therapy.backup.errors import BackupError
from therapy.backup.models import BackupStatus
from therapy.backup.snapshot import snapshot
from therapy.backup.storage import explain


def write_backup(*, path: Path, passphrase: str = "", progress: Progress | None = None) -> None:
    """Only reads the database, so it works on a full disk and before a migration."""
    with explained(f"cannot write {path}"), snapshot() as database:
        files.write_whole(path, dump(database, passphrase, progress))


def download_backup(*, user: User, file: IO[bytes], passphrase: str = "") -> None:
    with snapshot() as database:
        file.writelines(dump(database, passphrase))
        file.flush()
    with transaction.atomic():
        audit.record(user, "backup.download", encrypted=bool(passphrase))
        _note_success(place="", size=file.tell(), passphrase=passphrase)


def note_file(*, path: Path, passphrase: str) -> None:
    place = f"{path} ({socket.gethostname()})".encode(errors="replace").decode()
    with suppress(OSError):  # a script may have carried it off already
        _note_success(place=place, size=path.stat().st_size, passphrase=passphrase)


def update_status(**fields: Any) -> None:
    BackupStatus.objects.update_or_create(pk=1, defaults=fields)


@contextmanager
def explained(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, DatabaseError, sqlite3.Error) as error:
        raise BackupError(f"{what}: {explain(error)}") from error


def _note_success(*, place: str, size: int, passphrase: str) -> None:
    now = timezone.now()
    update_status(succeeded_at=now, place=place, size=size, is_encrypted=bool(passphrase))
