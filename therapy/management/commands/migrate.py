from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from therapy.catalog.services import load_seeds


class Command(migrate.Command):
    """Migrates, then brings the built-in skills and activities up to date."""

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            load_seeds()
