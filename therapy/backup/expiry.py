"""Takes an erased child out of the automatic backups, by a date that can be stated."""

import logging
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from uuid import UUID

from django.conf import settings

from therapy import files
from therapy.accounts.models import Clinic
from therapy.audit.models import AuditEvent
from therapy.backup import erased, places, policy, retention
from therapy.backup.errors import explain
from therapy.backup.models import BackupStatus

_log = logging.getLogger(__name__)


def leaves_backups_on(erased_on: date) -> date:
    return erased_on + policy.KEPT_AFTER_ERASURE


def note_erasure() -> None:
    """A backup or export that is under way holds the child too, so it goes, and may fail."""
    for folder in (settings.DATA_DIR, *places.within_reach(BackupStatus.load())):
        with suppress(OSError):
            files.sweep_drafts(folder, older_than=0)
    tidy()


def tidy() -> None:
    """Updates each folder's list of erased children, and deletes the backups that are due to go."""
    events = AuditEvent.objects.filter(action="client.erase").order_by("-at")
    erasures = {child: at for child, at in events.values_list("client_id", "at") if child}
    folders = places.within_reach(BackupStatus.load())
    copies: dict[Path, list[retention.Copy]] = {}
    for folder in folders:
        with suppress(OSError):
            copies[folder] = retention.copies_in(folder)
    newest = max((each.begun_at for found in copies.values() for each in found), default=None)
    for folder, found in copies.items():
        try:
            due = _due(erasures | erased.read(folder), newest)
            for each in found:
                if any(each.begun_at <= at for at in due):
                    each.path.unlink(missing_ok=True)
            erased.add(folder, erasures)
        except OSError as error:
            _log.error("Erased children may remain in some backups: %s", explain(error))


def _due(erasures: dict[UUID, datetime], newest: datetime | None) -> list[datetime]:
    """While backups fail, the old ones wait: they may be all that is left of everyone else."""
    clinic = Clinic.load()
    return [
        at
        for at in erasures.values()
        if leaves_backups_on(clinic.date_of(at)) <= clinic.today()
        and (not policy.dailies_kept() or (newest and newest > at))
    ]
