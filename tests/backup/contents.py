"""What a database or a backup holds, in a form that can be compared."""

import gzip
import io
import json
from contextlib import contextmanager

from django.apps import apps
from django.db import connections
from django.db.models import QuerySet
from django.db.utils import ConnectionHandler

from therapy.backup import container, schema, services
from therapy.db.snapshot import snapshot


def take(passphrase=""):
    with snapshot():
        return b"".join(services.dump(passphrase))


def opened(content, passphrase=""):
    return container.Backup(io.BytesIO(content), lambda: passphrase)


def tables_in(content):
    """Read with gzip and json alone, as anyone could."""
    _header, *records, _seal = map(json.loads, gzip.decompress(content).splitlines())
    tables = {}
    for record in records:
        if isinstance(record, dict):
            columns, rows = record["columns"], tables.setdefault(record["table"], [])
        else:
            rows.append(dict(zip(columns, record, strict=True)))
    return {
        name: sorted(rows, key=lambda row: json.dumps(row, sort_keys=True))
        for name, rows in tables.items()
    }


def rows_in(alias):
    models = filter(schema.is_record, apps.get_models(include_auto_created=True))
    return {
        model._meta.db_table: {row.pop("pk"): row for row in _values(model, alias)}
        for model in models
    }


def _values(model, alias):
    names = [field.attname for field in model._meta.concrete_fields]
    return QuerySet(model, using=alias).values("pk", *names)


@contextmanager
def empty_sqlite():
    wanted = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
    database = ConnectionHandler({"default": wanted})["default"].copy("restored")
    connections["restored"] = database
    try:
        yield database
    finally:
        del connections["restored"]
        database._close()
