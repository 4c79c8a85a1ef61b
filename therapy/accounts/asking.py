"""Who is asking. Every request pays for this, so it is two reads, in plain SQL."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.utils import timezone

from therapy.accounts.models import Clinic, User

__all__ = ["SessionStore", "UserWithClinic", "clinic_of"]

_Row = TypeVar("_Row", bound=models.Model)
_CLINIC = "_deftdeck_clinic"


def _columns(model: type[models.Model]) -> list[str]:
    return [f'{model._meta.db_table}."{field.column}"' for field in model._meta.concrete_fields]


_SIGN_IN = "SELECT session_data FROM django_session WHERE session_key = %s AND expire_date > %s"
_USER_COLUMNS = _columns(User)
_USER_AND_CLINIC = f"""
    SELECT {", ".join(_USER_COLUMNS + _columns(Clinic))}
    FROM {User._meta.db_table} LEFT JOIN {Clinic._meta.db_table} ON 1 = 1
    WHERE {User._meta.db_table}.id = %s
"""


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        row = _one_row(_SIGN_IN, [self.session_key, now])
        # Django knows what to do about one that has ended.
        return self.decode(row[0]) if row else super().load()


class UserWithClinic(ModelBackend):
    def get_user(self, user_id: Any) -> User | None:
        key = User._meta.pk.get_db_prep_value(user_id, connection)
        if not (row := _one_row(_USER_AND_CLINIC, [key])):
            return None
        user, rest = _instance(User, row[: len(_USER_COLUMNS)]), row[len(_USER_COLUMNS) :]
        if rest[0] is not None:
            setattr(user, _CLINIC, _instance(Clinic, rest))
        return user if self.user_can_authenticate(user) else None


def clinic_of(user: object) -> Clinic:
    """The clinic that was read with a request's user. For a visitor it is read now."""
    return getattr(user, _CLINIC, None) or Clinic.load()


def _one_row(sql: str, values: list[Any]) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchone()


def _instance(model: type[_Row], stored: Sequence[Any]) -> _Row:
    """Converts each column as a queryset would."""
    database, values = connections[DEFAULT_DB_ALIAS], list(stored)
    for position, column, convert in _converters(model):
        values[position] = convert(values[position], column, database)
    return model.from_db(database.alias, [each.attname for each in model._meta.fields], values)


@cache
def _converters(model: type[models.Model]) -> list[tuple[int, Any, Any]]:
    database = connections[DEFAULT_DB_ALIAS]
    columns = (field.get_col(model._meta.db_table) for field in model._meta.concrete_fields)
    return [
        (position, column, convert)
        for position, column in enumerate(columns)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]
