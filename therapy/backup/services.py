"""Makes a backup from one snapshot, and notes for the admin that it succeeded."""

import socket
import sqlite3
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

from django.db import DatabaseError, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Model, QuerySet
from django.utils import timezone

from therapy import files
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.backup import container, recovery, schema
from therapy.backup.errors import BackupError, explain, is_disk_trouble
from therapy.backup.models import BackupStatus
from therapy.db.snapshot import one_moment, snapshot
from therapy.jobs.progress import counted


def dump(passphrase: str = "") -> Generator[bytes, None, None]:
    """Reads by the database's own migrations, so it also works just before an upgrade.

    Call it inside `snapshot`. It holds a cursor, so close it there too.
    """
    loader = MigrationLoader(connections["default"])
    migrations = schema.applied(loader)
    schema.refuse_newer(loader, migrations, "the database")
    tables: dict[str, QuerySet[Model]] = {
        table: QuerySet(model)
        for table, model in sorted(schema.models_at(loader, migrations).items())
        if schema.is_record(model)
    }
    counts = {table: rows.count() for table, rows in tables.items()}
    header = {
        "release": version("deftdeck"),
        "made_at": timezone.now().isoformat(),
        "migrations": schema.behind_records(migrations),
        "rows": counts,
    }
    records = (record for rows in tables.values() for record in _records(rows))
    total = sum(counts.values()) + len(tables)
    yield from container.pack(header, counted(records, "Copying the records", total), passphrase)


def _records(rows: QuerySet[Model]) -> Iterator[Any]:
    """An object that names the table and its columns, then an array for each row."""
    fields = list(rows.model._meta.local_concrete_fields)
    yield {"table": rows.model._meta.db_table, "columns": [field.column for field in fields]}
    writers = [
        (at, write) for at, field in enumerate(fields) if (write := schema.value_writer(field))
    ]
    holds_files = any(isinstance(field, BinaryField) for field in fields)
    # As stored: no sort to wait for, and rows that tie in a list keep their order once restored.
    tuples = rows.order_by().values_list(*(field.attname for field in fields))
    for row in map(list, tuples.iterator(chunk_size=1 if holds_files else 500)):
        for at, write in writers:
            if row[at] is not None:
                row[at] = write(row[at])
        yield row


@contextmanager
def _pieces(passphrase: str) -> Iterator[Iterator[bytes]]:
    with ExitStack() as reading:
        try:
            reading.enter_context(snapshot())
        except DatabaseError as error:
            if not is_disk_trouble(error):
                raise
            # A full disk is when a backup to another one matters most.
            reading.enter_context(one_moment())
        yield reading.enter_context(closing(dump(passphrase)))


def write_backup(*, path: Path, passphrase: str = "") -> None:
    """Only reads the database, so it works on a full disk and before a migration."""
    with explained(f"cannot write {path}"), _pieces(passphrase) as pieces:
        files.write_whole(path, pieces)


def write_for_download(*, user: User, file: IO[bytes]) -> None:
    with _pieces(recovery_key()) as pieces:
        file.writelines(pieces)
        file.flush()
    audit.record(user, "backup.make", encrypted=True)


@transaction.atomic
def note_download(*, user: User, made_at: datetime, size: int) -> None:
    """Until it has left this computer, it is no backup."""
    audit.record(user, "backup.download", encrypted=True)
    if made_at >= (BackupStatus.load().succeeded_at or made_at):
        update_status(succeeded_at=made_at, place="", size=size, is_encrypted=True)


def recovery_key() -> str:
    """Made when it is first needed, and never changed: her sheet must keep working."""
    with transaction.atomic():
        if not (key := BackupStatus.load().recovery_key):
            update_status(recovery_key=(key := recovery.new_key()))
    return key


def note_file(*, path: Path, passphrase: str) -> None:
    place = f"{path} ({socket.gethostname()})".encode(errors="replace").decode()
    with suppress(OSError):  # a script may have carried it off already
        size, now = path.stat().st_size, timezone.now()
        update_status(succeeded_at=now, place=place, size=size, is_encrypted=bool(passphrase))


def update_status(**fields: Any) -> None:
    BackupStatus.objects.update_or_create(pk=1, defaults=fields)


@contextmanager
def explained(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, DatabaseError, sqlite3.Error) as error:
        raise BackupError(f"{what}: {explain(error)}") from error
