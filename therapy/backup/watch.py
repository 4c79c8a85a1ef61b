"""Each worker's thread that starts the daily backup when it is due."""

import logging
import subprocess
import sys
import threading
import time

from django.db import connections

from therapy.backup import automatic, services
from therapy.backup.models import BackupStatus
from therapy.backup.storage import explain

_FIRST_LOOK, _BETWEEN_LOOKS = 3, 60
_log = logging.getLogger(__name__)


def start() -> None:
    threading.Thread(target=_watch, name="daily-backup", daemon=True).start()


def _watch() -> None:
    time.sleep(_FIRST_LOOK)
    while True:
        try:
            look()
        except Exception as error:  # whatever went wrong today, tomorrow's backup still matters
            _log.error("The daily backup could not start: %s", explain(error))
        finally:
            connections.close_all()
        time.sleep(_BETWEEN_LOOKS)


def look() -> None:
    if not automatic.claim_daily():
        return
    # A process of its own: as a thread, it would slow every tap that this worker answers.
    command = [sys.executable, "-P", "-m", "django", "daily_backup"]
    code = subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode
    if code and not BackupStatus.objects.get().daily_failure:
        services.update_status(daily_failure=f"it stopped early, with the code {code}")
