"""What an admin has still to do, so that losing this computer does not lose the records."""

from datetime import timedelta

from django.utils import timezone

from therapy.accounts.models import Clinic
from therapy.backup import policy
from therapy.backup.models import ABSENT, BackupStatus

# A stick is safest away from the laptop, so a few hours without it are no fault.
_MAY_BE_AWAY = timedelta(days=1)


def owed(clinic: Clinic) -> str:
    """The name of one notice in `backup/reminder.html`, or nothing."""
    if clinic.is_demo or not policy.dailies_kept():
        return ""
    status = BackupStatus.load()
    if status.daily_failure:
        return "failed"
    if not (status.second_place and status.second_copied_at):
        # Whoever set that variable has chosen the place.
        return "" if policy.is_folder_chosen() else "place"
    if not status.is_sheet_kept:
        return "sheet"
    if status.second_failure == ABSENT:
        return "absent" if timezone.now() - status.second_copied_at > _MAY_BE_AWAY else ""
    return "failed" if status.second_failure else ""
