"""Plain SQL for the few lookups that every request, tap or move makes.

The ORM takes several times as long to build such a query as the database takes to answer it.
"""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models

_Record = TypeVar("_Record", bound=models.Model)
_MOMENT: "models.DateTimeField[datetime, datetime]" = models.DateTimeField()


def columns(model: type[models.Model]) -> str:
    """What a query selects for `take`."""
    return ", ".join(f'{model._meta.db_table}."{field.column}"' for field in model._meta.fields)


def parameters(*values: Any) -> list[Any]:
    """With ids and moments as the database stores them."""
    return [_stored(value) for value in values]


def row(sql: str, *values: Any) -> Iterator[Any] | None:
    """The values of the first row, if there is one."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, parameters(*values))
        found = cursor.fetchone()
    return None if found is None else iter(found)


def take(model: type[_Record], values: Iterator[Any]) -> _Record:
    """Makes a record of a row's next values."""
    fields = model._meta.fields
    loaded = [_loaded(field, next(values)) for field in fields]
    return model.from_db(DEFAULT_DB_ALIAS, [field.attname for field in fields], loaded)


def first(model: type[_Record], sql: str, *values: Any) -> _Record | None:
    found = row(sql, *values)
    return take(model, found) if found else None


def _stored(value: Any) -> Any:
    if isinstance(value, datetime):
        return _MOMENT.get_db_prep_value(value, connections[DEFAULT_DB_ALIAS])
    return value.hex if isinstance(value, UUID) else value


def _loaded(field: "models.Field[Any, Any]", value: Any) -> Any:
    if value is None:
        return None
    if isinstance(field, models.JSONField):
        return json.loads(value)
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=UTC)  # SQLite stores no zone
    return field.to_python(value)
