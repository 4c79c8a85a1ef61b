"""Writes many rows while holding the database's write lock only briefly.

Most of `bulk_create`'s time goes on turning objects into parameters. Here that is done first,
before the transaction: make an `Insert`, `add` the objects, and `run` it inside.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from django.db import connections, models

_Item = TypeVar("_Item")
_FROM_JSON = 'json_populate_recordset(NULL::"{}", %s) AS given'
# PostgreSQL reads an id, a date, a time or a decimal from its text. No model here holds bytes.
_ENCODER = json.JSONEncoder(separators=(",", ":"), default=str)


def batches(items: Sequence[_Item], size: int = 900) -> Iterator[Sequence[_Item]]:
    """Pieces short enough for one query's `pk__in`."""
    return (items[start : start + size] for start in range(0, len(items), size))


class _Statement:
    def __init__(self, fields: Sequence["models.Field[Any, Any]"], each: str, whole: str) -> None:
        """`each` writes one row. `whole` writes a JSON array of them, on PostgreSQL."""
        self._database = connections["default"]
        self._fields, self._each, self._whole = fields, each, whole
        self._rows: list[Any] = []

    def add(self, row: models.Model) -> None:
        """Its `save` is not called, and an automatic primary key is not filled in."""
        if self._database.vendor == "postgresql":
            values = {f.column: f.get_prep_value(getattr(row, f.attname)) for f in self._fields}
            self._rows.append(_ENCODER.encode(values))
        else:
            self._rows.append(self._parameters(row))

    def run(self) -> None:
        if not self._rows:
            return
        with self._database.cursor() as cursor:
            if self._database.vendor == "postgresql":  # it would plan a statement for each row
                cursor.execute(self._whole, [f"[{','.join(self._rows)}]"])
            else:
                cursor.executemany(self._each, self._rows)

    def run_for(self, row: models.Model) -> None:
        with self._database.cursor() as cursor:
            cursor.execute(self._each, self._parameters(row))

    def _parameters(self, row: models.Model) -> tuple[Any, ...]:
        database = self._database
        return tuple([f.get_db_prep_save(getattr(row, f.attname), database) for f in self._fields])


class Insert(_Statement):
    def __init__(self, model: type[models.Model]) -> None:
        fields = [f for f in model._meta.fields if not isinstance(f, models.AutoField)]
        table, names = model._meta.db_table, ", ".join(f'"{field.column}"' for field in fields)
        into, marks = f'INSERT INTO "{table}" ({names})', ", ".join(["%s"] * len(fields))
        whole = f"{into} SELECT {names} FROM {_FROM_JSON.format(table)}"
        super().__init__(fields, f"{into} VALUES ({marks})", whole)


class Update(_Statement):
    def __init__(self, model: type[models.Model], names: Collection[str]) -> None:
        fields, key = [f for f in model._meta.fields if f.name in names], model._meta.pk
        table, pk = model._meta.db_table, f'"{key.column}"'
        start = f'UPDATE "{table}" SET '
        each = ", ".join(f'"{field.column}" = %s' for field in fields) + f" WHERE {pk} = %s"
        whole = ", ".join(f'"{field.column}" = given."{field.column}"' for field in fields)
        whole += f' FROM {_FROM_JSON.format(table)} WHERE "{table}".{pk} = given.{pk}'
        super().__init__([*fields, key], start + each, start + whole)


def insert(row: models.Model) -> None:
    """One row, for a third of the work of `save`."""
    Insert(type(row)).run_for(row)


def update(row: models.Model, *names: str) -> None:
    Update(type(row), names).run_for(row)


def overwrite_deleted() -> None:
    """Call it before deleting what must not stay in the free pages of SQLite's file."""
    if (database := connections["default"]).vendor == "sqlite":
        with database.cursor() as cursor:
            cursor.execute("PRAGMA secure_delete = ON")


def delete(model: type[models.Model], keys: Collection[Any], by: str = "") -> None:
    """Django's `delete` would load every row, and stop at protected links. This follows none."""
    database, name = connections["default"], by or model._meta.pk.name
    key = next(field for field in model._meta.fields if field.name == name)
    sql = f'DELETE FROM "{model._meta.db_table}" WHERE "{key.column}" IN'
    with database.cursor() as cursor:
        for some in batches([key.get_db_prep_value(each, database) for each in keys]):
            cursor.execute(f"{sql} ({', '.join(['%s'] * len(some))})", some)
