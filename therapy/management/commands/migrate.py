from typing import Any

from django.core.management.base import CommandError
from django.core.management.commands import migrate
from django.db import DatabaseError, connections
from django.db.migrations.executor import MigrationExecutor

from therapy.backup import automatic, policy, schema, services
from therapy.backup.errors import BackupError, is_disk_trouble
from therapy.catalog.services import load_seeds
from therapy.db.locks import migration_lock
from therapy.reports.week.outdated import adopt_earlier_reports


class Command(migrate.Command):
    """Backs up, migrates, then brings the built-in entries and older reports up to date."""

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            is_behind = _is_behind()
            if options["plan"] or options["check_unapplied"]:
                super().handle(*args, **options)
            elif is_behind or options["app_label"] or options["verbosity"]:
                with migration_lock():
                    self._migrate(*args, **options)
            else:
                _bring_up_to_date()
        except BackupError as error:
            raise CommandError(str(error), returncode=2) from error

    def _migrate(self, *args: Any, **options: Any) -> None:
        saved = None
        # Asked again: another server may have migrated while this one waited for the lock.
        will_change = _is_behind() or options["migration_name"]
        if will_change and schema.holds_records(connections["default"]):
            try:
                saved = automatic.back_up_before_migration()
            except BackupError as error:
                raise BackupError(
                    f"not upgraded, since no backup could be made: {error}"
                ) from error
            self.stderr.write(f"Backed up to {saved} before upgrading the database.", str)
        super().handle(*args, **options)
        if not _is_behind():
            _bring_up_to_date()
            if saved:
                services.note_file(path=saved, passphrase=policy.passphrase())


def _is_behind() -> bool:
    executor = MigrationExecutor(connections["default"])
    schema.refuse_newer(executor.loader, schema.applied(executor.loader), "the database")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _bring_up_to_date() -> None:
    try:
        load_seeds()
        adopt_earlier_reports()
    except DatabaseError as error:
        # On a full disk the records must still open, above all to be backed up.
        if not (is_disk_trouble(error) and schema.holds_records(connections["default"])):
            raise
