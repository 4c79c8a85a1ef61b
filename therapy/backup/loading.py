"""Builds a backup's tables as they were, fills them, and migrates them to this release."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Model

from therapy.backup import schema, values
from therapy.backup.container import Backup
from therapy.backup.dumping import Progress, reporting
from therapy.backup.errors import BackupError, Damaged
from therapy.backup.storage import explain


def load(backup: Backup, database: BaseDatabaseWrapper, progress: Progress | None = None) -> None:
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

    _undo_later_squashes(executor.loader, migrations)
    executor.migrate(_latest(executor, migrations))
    built = schema.models_at(executor.loader, migrations)
    if not expected.keys() <= built.keys():
        raise Damaged
    models = {table: built[table] for table in expected}
    with transaction.atomic(using=database.alias):
        _empty(database, models)  # of rows that a migration made: the backup has them too
        if _fill(database, models, reporting(backup.records(), total, progress)) != expected:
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


def _undo_later_squashes(loader: MigrationLoader, migrations: list[schema.Migration]) -> None:
    """A later release may have squashed the backup's migrations with ones that it has not had."""
    squashes = (loader.replacements[key] for key in migrations if key in loader.replacements)
    covered = {key for squash in squashes for key in squash.replaces}
    if not set(migrations) - covered <= loader.graph.nodes.keys():
        loader.replace_migrations = False  # type: ignore[attr-defined]
        loader.build_graph()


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
                table = _Table(database, models[record["table"]], record["columns"])
            elif table:
                table.add(record)
                counts[table.name] += 1
        if table:
            table.flush()
    except (KeyError, TypeError, ValueError, OverflowError, ValidationError):
        raise Damaged from None
    return counts


class _Table:
    """Plain inserts: the ORM would stamp new times on rows, and is several times slower."""

    def __init__(
        self, database: BaseDatabaseWrapper, model: type[Model], columns: list[str]
    ) -> None:
        by_column = {field.column: field for field in model._meta.local_concrete_fields}
        fields = [by_column[column] for column in columns]
        quote = database.ops.quote_name
        self.name = model._meta.db_table
        self._database = database
        self._readers = [values.reader(field, database) for field in fields]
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
