"""A database as a backup sees it: its migrations, its tables of records, its values as JSON."""

import base64
from collections.abc import Callable, Iterable
from operator import methodcaller
from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from therapy.backup.errors import NewerRelease

Migration = tuple[str, str]
Convert = Callable[[Any], Any]

# Sign-ins, the queue of jobs, and what Django remakes by itself.
_APPS_LEFT_OUT = {"sessions", "auth", "contenttypes", "django_tasks_database"}
_TABLES_LEFT_OUT = {
    # These describe one installation, and would be untrue of the one that is restored.
    "therapy_backupstatus",
    "therapy_sharedkey",
    "therapy_wrongtries",
    # These only carry work from one request to the next.
    "therapy_filepiece",
    "therapy_importprogress",
    "therapy_job",
    "therapy_proof",  # only in the databases of earlier releases
    "therapy_submission",
    "therapy_upload",
}
_SEEDED_TABLES = {"therapy_skill", "therapy_activity", "therapy_activity_skills"}
# With no user and no child, it can tell only of failed sign-ins.
_TRAIL = {"therapy_auditevent", "therapy_traillength"}


def applied(loader: MigrationLoader) -> list[Migration]:
    """Those of installed apps. An app that a release has dropped leaves its rows behind."""
    return sorted(key for key in loader.applied_migrations if key[0] in loader.migrated_apps)


def behind_records(migrations: Iterable[Migration]) -> list[Migration]:
    return [(app, name) for app, name in migrations if app not in _APPS_LEFT_OUT]


def refuse_newer(loader: MigrationLoader, migrations: Iterable[Migration], what: str) -> None:
    known = set(loader.disk_migrations)
    known.update(key for each in loader.disk_migrations.values() for key in each.replaces)
    if not known.issuperset(migrations):
        raise NewerRelease(what)


def models_at(loader: MigrationLoader, migrations: Iterable[Migration]) -> dict[str, type[Model]]:
    """By table, the models as those migrations left them."""
    nodes = [key for key in migrations if key in loader.graph.nodes]
    registry = loader.graph.make_state(nodes, real_apps=loader.unmigrated_apps).apps
    return {
        model._meta.db_table: model
        for model in registry.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }


def is_record(model: type[Model]) -> bool:
    options = model._meta
    return options.app_label not in _APPS_LEFT_OUT and options.db_table not in _TABLES_LEFT_OUT


def holds_records(database: BaseDatabaseWrapper) -> bool:
    """Asks the tables, not the models, so it is right for a database of any release."""
    ours = {name for name in database.introspection.table_names() if name.startswith("therapy_")}
    with database.cursor() as cursor:
        for table in sorted(ours - _SEEDED_TABLES - _TRAIL - _TABLES_LEFT_OUT):
            cursor.execute(f"SELECT 1 FROM {database.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def value_writer(field: "models.Field[Any, Any]") -> Convert | None:
    """None where JSON holds the value as it is. A null is never converted."""
    if isinstance(field, models.ForeignKey):
        return value_writer(field.target_field)
    if isinstance(field, models.DateField | models.TimeField):
        return methodcaller("isoformat")
    if isinstance(field, models.UUIDField | models.DecimalField):
        return str
    if isinstance(field, models.BinaryField):
        return lambda value: base64.b64encode(value).decode()
    return None


def value_reader(field: "models.Field[Any, Any]", database: BaseDatabaseWrapper) -> Convert:
    """From JSON to what the database's driver takes."""
    if isinstance(field, models.JSONField) and not field.null:
        return lambda value: field.get_db_prep_value(value, database)  # None is JSON's own null
    return lambda value: (
        None if value is None else field.get_db_prep_save(field.to_python(value), database)
    )
