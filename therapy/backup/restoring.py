"""Returns a backup to an empty database: all of it, or none."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DatabaseError, DataError, IntegrityError, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Model

from therapy.audit import services as audit
from therapy.audit.models import AuditEvent
from therapy.backup import schema
from therapy.backup.container import Backup
from therapy.backup.errors import BackupError, Damaged, explain, trouble_behind
from therapy.backup.services import update_status
from therapy.catalog.services import load_seeds
from therapy.db.locks import migration_lock
from therapy.db.snapshot import sqlite_file
from therapy.files import DURABLE_SQLITE
from therapy.jobs.progress import counted

# Erases the children who were erased after the backup was made, and says how many.
EraseAgain = Callable[[], int]


def load(backup: Backup, database: BaseDatabaseWrapper) -> None:
    """`database` has no tables yet. The caller makes this all or nothing."""
    executor = _executor(database)
    try:
        migrations = [(app, name) for app, name in backup.header["migrations"]]
        expected = Counter[str](backup.header["rows"])
        total = expected.total() + len(expected)
    except (KeyError, TypeError, ValueError):
        raise Damaged from None
    # By its tables, not its writer: a newer release makes the backup that undoes an upgrade.
    schema.refuse_newer(executor.loader, migrations, "the backup")

    if _is_squashed_since(executor.loader, migrations):
        executor.loader = MigrationLoader(database, replace_migrations=False)
    executor.migrate(_latest(executor, migrations))
    built = schema.models_at(executor.loader, migrations)
    if not expected.keys() <= built.keys():
        raise Damaged
    models = {table: built[table] for table in expected}
    with transaction.atomic(using=database.alias):
        _empty(database, models)  # of rows that a migration made: the backup has them too
        if _fill(database, models, counted(backup.records(), "Restoring", total)) != expected:
            raise Damaged
        try:
            database.check_constraints()
        except IntegrityError as error:
            raise BackupError(f"the backup’s records do not fit: {explain(error)}") from error
        with database.cursor() as cursor:
            for statement in database.ops.sequence_reset_sql(no_style(), list(models.values())):
                cursor.execute(statement)
    executor = _executor(database)
    executor.migrate(executor.loader.graph.leaf_nodes())


def _is_squashed_since(loader: MigrationLoader, migrations: list[schema.Migration]) -> bool:
    """A later release may have squashed the backup's migrations with ones that it has not had."""
    squashes = (loader.replacements[key] for key in migrations if key in loader.replacements)
    covered = {key for squash in squashes for key in squash.replaces}
    return not set(migrations) - covered <= loader.graph.nodes.keys()


def _latest(executor: MigrationExecutor, migrations: list[schema.Migration]) -> list[Any]:
    """Each app's last one: naming an earlier one as well would migrate back to it."""
    graph = executor.loader.graph
    nodes = {key for key in migrations if key in graph.nodes}
    earlier = {each for key in nodes for each in graph.forwards_plan(key) if each != key}
    return sorted(nodes - earlier)


def _executor(database: BaseDatabaseWrapper) -> MigrationExecutor:
    def settle(action: str, *_details: Any) -> None:
        # What a commit would do: run the checks that wait, and let later ones wait again.
        if action == "apply_success" and database.vendor == "postgresql":
            database.check_constraints()

    return MigrationExecutor(database, settle)


def _empty(database: BaseDatabaseWrapper, models: dict[str, type[Model]]) -> None:
    with database.cursor() as cursor:
        for table in models:
            cursor.execute(f"DELETE FROM {database.ops.quote_name(table)}")


def _fill(
    database: BaseDatabaseWrapper, models: dict[str, type[Model]], records: Iterator[Any]
) -> Counter[str]:
    counts = Counter[str]()
    table = None
    try:
        for record in records:
            if isinstance(record, dict):
                if table:
                    table.flush()
                table = _TableLoader(database, models[record["table"]], record["columns"])
            elif table:
                table.add(record)
                counts[table.name] += 1
        if table:
            table.flush()
    except (KeyError, TypeError, ValueError, OverflowError, ValidationError):
        raise Damaged from None
    return counts


class _TableLoader:
    """Plain inserts: the ORM would stamp new times on rows, and is several times slower."""

    def __init__(
        self, database: BaseDatabaseWrapper, model: type[Model], columns: list[str]
    ) -> None:
        by_column = {field.column: field for field in model._meta.local_concrete_fields}
        fields = [by_column[column] for column in columns]
        quote = database.ops.quote_name
        self.name = model._meta.db_table
        self._database = database
        self._readers = [schema.value_reader(field, database) for field in fields]
        self._insert = (
            f"INSERT INTO {quote(self.name)} ({', '.join(map(quote, columns))}) "
            f"VALUES ({', '.join(['%s'] * len(columns))})"
        )
        self._batch = 1 if any(isinstance(field, BinaryField) for field in fields) else 500
        self._rows: list[list[Any]] = []

    def add(self, row: list[Any]) -> None:
        self._rows.append([read(value) for read, value in zip(self._readers, row, strict=True)])
        if len(self._rows) >= self._batch:
            self.flush()

    def flush(self) -> None:
        try:
            with self._database.cursor() as cursor:
                cursor.executemany(self._insert, self._rows)
        except (DataError, IntegrityError) as error:
            cause = f"this database refuses a row of {self.name}: {explain(error)}"
            raise BackupError(cause) from error
        self._rows.clear()


def into_postgresql(*, backup: Backup, erase_again: EraseAgain) -> int:
    """PostgreSQL can roll back the making of tables, so one transaction holds it all."""
    database = connections["default"]
    with migration_lock(), transaction.atomic():
        if schema.holds_records(database):
            raise BackupError("the database at DATABASE_URL is not empty: it holds records")
        loader = MigrationLoader(database)
        schema.refuse_newer(loader, schema.applied(loader), "the database at DATABASE_URL")
        # A server that has started once has left empty tables, perhaps of another release.
        ours = {*database.introspection.django_table_names(), "django_migrations"}
        for table in database.introspection.table_names():
            if table in ours or table.startswith("therapy_"):
                database.cursor().execute(f"DROP TABLE {database.ops.quote_name(table)} CASCADE")
        left_out = _restore(backup, erase_again)
        database.cursor().execute("ANALYZE")
    return left_out


def into_sqlite(*, backup: Backup, target: Path, erase_again: EraseAgain) -> int:
    """Django's own database is a scratch one here; `target` is written only at the end."""
    scratch = connections["default"]
    _refuse_records(target)
    scratch.cursor().execute("PRAGMA synchronous=OFF")
    left_out = _restore(backup, erase_again)
    _refuse_records(target)
    is_new = not target.exists()
    try:
        target.touch(mode=0o600)
        # Through SQLite, not a rename: a server may have the empty database open.
        with closing(sqlite3.connect(target, timeout=20)) as destination:
            destination.executescript(DURABLE_SQLITE)
            scratch.connection.backup(destination)
    except BaseException:
        if is_new:
            for ending in ("", "-journal"):
                Path(f"{target}{ending}").unlink(missing_ok=True)
        raise
    return left_out


def _restore(backup: Backup, erase_again: EraseAgain) -> int:
    load(backup, connections["default"])
    load_seeds()
    audit.record(None, "backup.restore", made_at=backup.header.get("made_at"))
    if backup.recovery_key:  # she has its sheet in her hand, so it stays the one to keep
        update_status(recovery_key=backup.recovery_key, is_sheet_kept=True)
    # The trail remembers where copies went, and those must still expire.
    chosen = AuditEvent.objects.filter(action="backup.place")
    if folders := {event.detail["folder"] for event in chosen if "folder" in event.detail}:
        update_status(former_places=sorted(folders))
    return erase_again()


def _refuse_records(target: Path) -> None:
    if not target.exists():
        return
    try:
        with sqlite_file(target) as database:
            if schema.holds_records(database):
                raise BackupError(f"{target.parent} is not empty: it holds records")
    except DatabaseError as error:
        if trouble_behind(error):
            raise
        cause = f"{target.parent} is not empty: it holds a database that cannot be read"
        raise BackupError(cause) from error
