"""Writes many rows while holding the database's write lock only briefly.

Most of `bulk_create`'s time goes on turning objects into parameters. Here that is done first,
before the transaction: make an `Insert`, `add` the objects, and `run` it inside.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from django.db import connections, models

_Item = TypeVar("_Item")


def batches(items: Sequence[_Item], size: int = 900) -> Iterator[Sequence[_Item]]:
    """Pieces short enough for one query's `pk__in`."""
    return (items[start : start + size] for start in range(0, len(items), size))


class _Statement:
    def __init__(self, sql: str, fields: Sequence["models.Field[Any, Any]"]) -> None:
        self._database = connections["default"]
        self._sql, self._fields = sql, fields
        self._rows: list[tuple[Any, ...]] = []

    def add(self, row: models.Model) -> None:
        """Its `save` is not called, and an automatic primary key is not filled in."""
        database = self._database
        values = [f.get_db_prep_save(getattr(row, f.attname), database) for f in self._fields]
        self._rows.append(tuple(values))

    def run(self) -> None:
        with self._database.cursor() as cursor:
            if len(self._rows) == 1:  # PostgreSQL's driver takes longer over a batch of one
                cursor.execute(self._sql, self._rows[0])
            elif self._rows:
                cursor.executemany(self._sql, self._rows)


class Insert(_Statement):
    def __init__(self, model: type[models.Model]) -> None:
        fields = [f for f in model._meta.fields if not isinstance(f, models.AutoField)]
        names = ", ".join(f'"{field.column}"' for field in fields)
        marks = ", ".join(["%s"] * len(fields))
        super().__init__(f'INSERT INTO "{model._meta.db_table}" ({names}) VALUES ({marks})', fields)


class Update(_Statement):
    def __init__(self, model: type[models.Model], names: Collection[str]) -> None:
        fields, key = [f for f in model._meta.fields if f.name in names], model._meta.pk
        settings = ", ".join(f'"{field.column}" = %s' for field in fields)
        sql = f'UPDATE "{model._meta.db_table}" SET {settings} WHERE "{key.column}" = %s'
        super().__init__(sql, [*fields, key])


def insert(row: models.Model) -> None:
    """One row, for a third of the work of `save`."""
    statement = Insert(type(row))
    statement.add(row)
    statement.run()


def update(row: models.Model, *names: str) -> None:
    statement = Update(type(row), names)
    statement.add(row)
    statement.run()


def overwrite_deleted() -> None:
    """Call it before deleting what must not stay in the free pages of SQLite's file."""
    if (database := connections["default"]).vendor == "sqlite":
        with database.cursor() as cursor:
            cursor.execute("PRAGMA secure_delete = ON")


def delete(model: type[models.Model], keys: Collection[Any], by: str = "") -> None:
    """Django's `delete` would load every row, and stop at protected links. This follows none."""
    database, name = connections["default"], by or model._meta.pk.name
    key = next(field for field in model._meta.fields if field.name == name)
    sql = f'DELETE FROM "{model._meta.db_table}" WHERE "{key.column}" = %s'
    with database.cursor() as cursor:
        cursor.executemany(sql, [(key.get_db_prep_value(each, database),) for each in keys])
