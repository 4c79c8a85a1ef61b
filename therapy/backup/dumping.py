"""Turns one snapshot into the bytes of a backup."""

from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Model, QuerySet
from django.utils import timezone

from therapy.backup import container, schema, values

Progress = Callable[[int, int], None]


def dump(
    database: BaseDatabaseWrapper, passphrase: str = "", progress: Progress | None = None
) -> Iterator[bytes]:
    """Reads by the database's own migrations, so it also works just before an upgrade."""
    loader = MigrationLoader(database)
    migrations = schema.applied(loader)
    schema.refuse_newer(loader, migrations, "the database")
    tables: dict[str, QuerySet[Model]] = {
        table: QuerySet(model, using=database.alias)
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
    return container.pack(header, reporting(records, total, progress), passphrase)


def reporting(records: Iterator[Any], total: int, progress: Progress | None) -> Iterator[Any]:
    for done, record in enumerate(records, 1):
        if progress and (done % 2000 == 0 or done == total):
            progress(done, total)
        yield record


def _records(rows: QuerySet[Model]) -> Iterator[Any]:
    """An object that names the table and its columns, then an array for each row."""
    fields = list(rows.model._meta.local_concrete_fields)
    yield {"table": rows.model._meta.db_table, "columns": [field.column for field in fields]}
    writers = [(at, write) for at, field in enumerate(fields) if (write := values.writer(field))]
    holds_files = any(isinstance(field, BinaryField) for field in fields)
    # As stored: no sort to wait for, and rows that tie in a list keep their order once restored.
    tuples = rows.order_by().values_list(*(field.attname for field in fields))
    for row in map(list, tuples.iterator(chunk_size=1 if holds_files else 500)):
        for at, write in writers:
            if row[at] is not None:
                row[at] = write(row[at])
        yield row
