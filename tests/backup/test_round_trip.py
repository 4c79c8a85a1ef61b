import threading

import pytest
from django.apps import apps
from django.db import connection, connections

from tests import build
from tests.backup.contents import empty_sqlite, opened, rows_in, tables_in, take
from therapy.backup import container, restoring, schema, services
from therapy.backup.errors import BackupError, NewerRelease
from therapy.db.snapshot import snapshot
from therapy.sessions.models import Tap


def test_every_value_returns_exactly(records):
    before = rows_in("default")
    assert any(row["at"].microsecond % 1000 for row in before["therapy_auditevent"].values())
    with empty_sqlite() as database:
        restoring.load(opened(take("a passphrase"), "a passphrase"), database)
        assert rows_in(database.alias) == before


def test_it_holds_every_table_but_these(records, signed_in, owner):
    signed_in(owner)
    every = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    left_out = every - tables_in(take()).keys()
    assert {name for name in left_out if not name.startswith("auth_")} == {
        "django_content_type",
        "django_session",
        "django_tasks_database_dbtaskresult",
        "therapy_backupstatus",
        "therapy_filepiece",
        "therapy_job",
        "therapy_sharedkey",
        "therapy_submission",
        "therapy_upload",
        "therapy_wrongtries",
    }


def test_no_record_points_at_a_table_that_is_left_out():
    kept = set(filter(schema.is_record, apps.get_models(include_auto_created=True)))
    targets = {field.related_model for model in kept for field in model._meta.concrete_fields}
    assert targets - {None} <= kept


def test_a_tap_neither_waits_for_a_backup_nor_gets_half_into_it(records, visit, goal):
    def tap():
        build.tap(visit, "success", goal=goal)
        connections.close_all()

    before, taps = tables_in(take()), Tap.objects.count()
    with snapshot():
        pieces = services.dump()
        start = next(pieces) + next(pieces)
        writer = threading.Thread(target=tap)
        writer.start()
        writer.join()
        assert tables_in(start + b"".join(pieces)) == before
    assert Tap.objects.count() == taps + 1


def test_no_copy_of_the_records_is_left_behind(records, own_folder):
    take()
    assert list(own_folder.iterdir()) == []


def test_what_a_newer_release_saved_before_upgrading_restores_here(records, monkeypatch):
    monkeypatch.setattr("therapy.backup.services.version", lambda _name: "999.0.0")
    saved = opened(take())
    with empty_sqlite() as database:
        restoring.load(saved, database)
        assert Tap.objects.using(database.alias).count() == Tap.objects.count() > 0


def test_a_newer_releases_backup_is_refused_before_any_table_is_made(transactional_db):
    change = {"migrations": [["therapy", "9999_later"]]}
    newer = b"".join(container.pack(opened(take()).header | change, []))
    with empty_sqlite() as database:
        with pytest.raises(NewerRelease, match="the backup is from a newer release"):
            restoring.load(opened(newer), database)
        assert database.introspection.table_names() == []


@pytest.mark.skipif(connection.vendor != "sqlite", reason="loads into SQLite either way")
def test_a_backup_that_lacks_a_row_is_refused_though_its_seal_is_right(records):
    backup = opened(take())
    short = b"".join(container.pack(backup.header, list(backup.records())[:-2]))
    with empty_sqlite() as database, pytest.raises(BackupError, match="damaged"):
        restoring.load(opened(short), database)
