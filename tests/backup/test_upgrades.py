"""A later release, played by this one's migrations and one more."""

import shutil
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.autodetector import MigrationAutodetector
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from tests.backup.contents import empty_sqlite, opened, tables_in, take
from therapy import migrations
from therapy.accounts.models import Clinic
from therapy.backup import automatic, restoring
from therapy.backup.models import BackupStatus

LATER = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("therapy", "{last}")]
    operations = [
        migrations.RenameField("logo", "width", "across"),
        migrations.RunSQL("UPDATE therapy_logo SET across = across + 41", migrations.RunSQL.noop),
    ]
"""


@pytest.fixture
def upgrade(records, settings, tmp_path, monkeypatch):
    package = tmp_path / "later_release"
    [(_app, last)] = MigrationLoader(None).graph.leaf_nodes("therapy")

    def install():
        shutil.copytree(Path(migrations.__file__).parent, package)
        (package / "9000_later.py").write_text(LATER.format(last=last))
        monkeypatch.syspath_prepend(tmp_path)
        settings.MIGRATION_MODULES = {"therapy": "later_release"}

    yield install
    if MigrationRecorder.Migration.objects.filter(name="9000_later").exists():
        call_command("migrate", "therapy", last, verbosity=0)
    for name in [name for name in sys.modules if name.startswith("later_release")]:
        del sys.modules[name]


def across(database):
    with database.cursor() as cursor:
        cursor.execute("SELECT across FROM therapy_logo")
        return cursor.fetchone()[0]


def test_a_later_release_loads_the_backup_as_it_was_and_migrates_it(upgrade):
    content = take()
    upgrade()
    with empty_sqlite() as database:
        restoring.load(opened(content), database)
        assert across(database) == 42


def test_a_migration_waits_for_its_backup(upgrade, own_folder, monkeypatch, capsys):
    before = tables_in(take())
    upgrade()
    monkeypatch.setenv("DEFTDECK_BACKUP_DIR", str(own_folder / "unplugged" / "drive"))
    with pytest.raises(CommandError, match=r"not upgraded.*unplugged"):
        call_command("migrate", verbosity=0)
    assert tables_in(take()) == before

    monkeypatch.delenv("DEFTDECK_BACKUP_DIR")
    for _twice in range(2):
        call_command("migrate", verbosity=0)
    [saved] = (own_folder / "backups").iterdir()
    assert saved.name.startswith("before-upgrade-")
    assert tables_in(saved.read_bytes()) == before
    assert across(connection) == 42
    assert str(saved) in capsys.readouterr().err
    assert str(saved) in BackupStatus.objects.get().place


def test_an_upgrade_that_keeps_failing_keeps_its_first_backup(upgrade, own_folder, monkeypatch):
    first, began = automatic.back_up_before_migration(), timezone.now()
    upgrade()
    call_command("migrate", verbosity=0)
    for restarted in (began + timedelta(minutes=each) for each in range(1, 5)):
        monkeypatch.setattr(timezone, "now", lambda at=restarted: at)
        last = automatic.back_up_before_migration()
    states = sorted(path.name[:19] for path in (own_folder / "backups").iterdir())
    assert states == [first.name[:19], last.name[:19]]


def test_a_demo_keeps_out_of_the_real_backup_folder(records, own_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("DEFTDECK_BACKUP_DIR", str(tmp_path / "real"))
    Clinic.objects.update(is_demo=True)
    assert automatic.back_up_before_migration().parent == own_folder / "backups"


def test_the_migrations_leave_every_constraint_and_index_in_the_database(db):
    for model in apps.get_app_config("therapy").get_models():
        with connection.cursor() as cursor:
            stored = connection.introspection.get_constraints(cursor, model._meta.db_table)
        declared = {each.name for each in (*model._meta.constraints, *model._meta.indexes)}
        assert declared <= stored.keys(), model


def test_a_new_database_gets_the_same_tables_as_an_upgraded_one():
    at_once, by_steps = MigrationLoader(None), MigrationLoader(None, replace_migrations=False)
    [(squash, migration)] = at_once.replacements.items()
    new, upgraded = at_once.project_state(squash), by_steps.project_state(migration.replaces[-1])
    assert MigrationAutodetector(upgraded, new).changes(at_once.graph) == {}
