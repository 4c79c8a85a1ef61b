"""When an automatic backup is made: each day, each hour of work, and at shutdown."""

import logging
import subprocess
import sys
import threading
import time
from datetime import datetime, timedelta

from django.db import connections, transaction
from django.utils import timezone

from therapy.accounts.models import Clinic
from therapy.audit.models import AuditEvent
from therapy.backup import automatic, expiry, places, policy, schema, services
from therapy.backup.errors import explain
from therapy.backup.models import ABSENT, BackupStatus
from therapy.sessions.models import Session

_FIRST_CHECK_SECONDS, _CHECK_SECONDS = 3, 60
_EVERY = timedelta(hours=1)
# A draft that she is typing is audited only this often.
_UNAUDITED = timedelta(minutes=5)
_log = logging.getLogger(__name__)


def claim(*, is_last_chance: bool = False) -> bool:
    """True for the one worker, among all servers, that must make a backup now."""
    status = BackupStatus.load()
    # Asked before taking the write lock: it is nearly always false, and a drive may be slow.
    if not _is_due(status, is_last_chance):
        return False
    with transaction.atomic():
        if BackupStatus.load().daily_started_at != status.daily_started_at:
            return False
        services.update_status(daily_started_at=timezone.now(), daily_failure="")
    return True


def back_up_at_shutdown() -> None:
    try:
        if claim(is_last_chance=True):
            automatic.back_up_daily()
    except Exception as error:  # the server must still stop
        _log.error("The backup at shutdown failed: %s", explain(error))
    finally:
        connections.close_all()


def _is_due(status: BackupStatus, is_last_chance: bool) -> bool:
    if not policy.dailies_kept():
        return False
    if started := status.daily_started_at:
        has_waited = is_last_chance or not timedelta(0) <= timezone.now() - started < _EVERY
        if status.daily_is_unfinished:
            return has_waited
        clinic = Clinic.load()
        # By the clinic's date and not by the hour, so a machine that slept catches up on waking.
        if clinic.date_of(started) == clinic.today():
            if status.second_failure == ABSENT and places.second(status):
                return True
            is_behind = status.second_copied_at and status.second_copied_at < started
            has_failed = is_behind and status.second_failure != ABSENT
            return has_waited and (has_failed or _may_have_changed(started - _UNAUDITED))
    # Backups of an empty database would push out the ones that could refill it.
    return schema.holds_records(connections["default"])


def _may_have_changed(since: datetime) -> bool:
    """Taps and moves reach the audit trail only when their session ends."""
    running = Session.objects.filter(started_at__isnull=False, ended_at=None)
    return AuditEvent.objects.filter(at__gte=since).exists() or running.exists()


def start_scheduler() -> None:
    threading.Thread(target=_watch, name="daily-backup", daemon=True).start()


def _watch() -> None:
    time.sleep(_FIRST_CHECK_SECONDS)
    while True:
        try:
            _back_up_if_due()
        except Exception as error:  # whatever went wrong today, tomorrow's backup still matters
            _log.error("The daily backup could not start: %s", explain(error))
        finally:
            connections.close_all()
        time.sleep(_CHECK_SECONDS)


def _back_up_if_due() -> None:
    if not policy.dailies_kept():
        expiry.tidy()  # backups are still made before upgrades
    if not claim():
        return
    # A process of its own: as a thread, it would slow every tap that this worker answers.
    command = [sys.executable, "-P", "-m", "django", "daily_backup"]
    code = subprocess.run(command, stdin=subprocess.DEVNULL, check=False).returncode
    if code and not BackupStatus.objects.get().daily_failure:
        services.update_status(daily_failure=f"it stopped early, with the code {code}")
