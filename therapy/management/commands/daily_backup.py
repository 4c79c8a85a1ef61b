from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from therapy import files
from therapy.backup import automatic
from therapy.backup.errors import BackupError, explain


class Command(BaseCommand):
    help = "Makes the daily backup now. The server runs this by itself."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        files.keep_temporary_files_in(settings.DATA_DIR)
        try:
            automatic.back_up_daily()
        except (BackupError, DatabaseError) as error:
            raise CommandError(f"the daily backup failed: {explain(error)}") from error
