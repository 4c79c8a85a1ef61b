"""A column's values as JSON, the same whichever database they came from."""

import base64
from collections.abc import Callable
from operator import methodcaller
from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper

Convert = Callable[[Any], Any]


def writer(field: "models.Field[Any, Any]") -> Convert | None:
    """None where JSON holds the value as it is. A null is never converted."""
    if isinstance(field, models.ForeignKey):
        return writer(field.target_field)
    if isinstance(field, models.DateField | models.TimeField):
        return methodcaller("isoformat")
    if isinstance(field, models.UUIDField | models.DecimalField):
        return str
    if isinstance(field, models.BinaryField):
        return lambda value: base64.b64encode(value).decode()
    return None


def reader(field: "models.Field[Any, Any]", database: BaseDatabaseWrapper) -> Convert:
    """From JSON to what the database's driver takes."""
    if isinstance(field, models.JSONField) and not field.null:
        return lambda value: field.get_db_prep_value(value, database)  # None is JSON's own null
    return lambda value: (
        None if value is None else field.get_db_prep_save(field.to_python(value), database)
    )
