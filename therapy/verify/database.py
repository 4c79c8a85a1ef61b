"""Checks the database as a whole: its file, its tables and the links between rows."""

from collections.abc import Iterator

from django.apps import apps
from django.db import DatabaseError, DataError, connection, models
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from therapy.verify.findings import Finding, RecordPart
from therapy.verify.sqlite_file import check_connection, is_damage


def check_storage() -> list[Finding]:
    """PostgreSQL checks its own pages as it reads them."""
    if connection.vendor != "sqlite":
        return []
    connection.ensure_connection()
    return check_connection(connection.connection)


def check_tables() -> Iterator[Finding]:
    present = set(connection.introspection.table_names())
    for model in _models():
        table = model._meta.db_table
        if table not in present:
            yield _finding(model, _("The table is missing."))
            continue
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)} LIMIT 0")
            columns = {column[0] for column in cursor.description}
        for name in sorted({str(each.column) for each in model._meta.local_fields} - columns):
            yield _finding(model, _("The column %(name)s is missing.") % {"name": name})


def check_links() -> Iterator[Finding]:
    for model in _models():
        for link in model._meta.local_fields:
            if not (isinstance(link, models.ForeignKey) and getattr(link, "db_constraint", True)):
                continue
            targets = link.remote_field.model._base_manager.filter(pk=OuterRef(link.attname))
            linked = model._base_manager.filter(**{f"{link.attname}__isnull": False})
            if count := linked.filter(~Exists(targets)).count():
                what = _("Rows whose %(column)s points at a row that is gone: %(count)s.")
                yield _finding(model, what % {"column": link.column, "count": count})


def is_unreadable(error: Exception) -> bool:
    """False where the data may be sound: a lock that was held too long, a lost connection."""
    if not isinstance(error, DatabaseError):
        return True
    cause = error.__cause__ or error
    if connection.vendor == "sqlite":
        return is_damage(cause)
    # PostgreSQL's classes for corrupt pages, and for values that are not of their kind.
    state = getattr(cause, "sqlstate", None)
    return state.startswith(("XX", "22")) if state else isinstance(error, DataError)


def _models() -> list[type[models.Model]]:
    every = apps.get_models(include_auto_created=True)
    return [model for model in every if model._meta.managed and not model._meta.proxy]


def _finding(model: type[models.Model], what: str) -> Finding:
    return Finding(RecordPart.DATABASE, what, _("Table %(name)s") % {"name": model._meta.db_table})
