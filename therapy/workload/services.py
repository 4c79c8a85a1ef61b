"""Logs, corrects and removes other time."""

from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.workload.models import OtherTime
from therapy.workload.summary import workload

_MINUTES_IN_A_DAY = 24 * 60


@transaction.atomic
def log_time(*, user: User, **values: Any) -> OtherTime:
    entry = OtherTime(user=user, **values)
    _store(entry)
    _record(user, "time.add", entry, entry.client_id)
    return entry


@transaction.atomic
def correct_time(*, user: User, entry: OtherTime, **values: Any) -> None:
    was_about = entry.client_id
    for name, value in values.items():
        setattr(entry, name, value)
    _store(entry)
    # Moved to another child, it shows in the trail of both.
    for client_id in {was_about, entry.client_id} - {None} or {None}:
        _record(user, "time.edit", entry, client_id)


@transaction.atomic
def remove_time(*, user: User, entry: OtherTime) -> None:
    _record(user, "time.remove", entry, entry.client_id)
    entry.delete()


def _store(entry: OtherTime) -> None:
    entry.full_clean()
    if entry.date > Clinic.load().today():
        raise ValidationError({"date": _("That date is in the future.")})
    entry.save()
    if workload(entry.user, entry.date, entry.date).whole.total > _MINUTES_IN_A_DAY:
        raise ValidationError({"minutes": _("That would make over 24 hours on one day.")})


def _record(user: User, action: str, entry: OtherTime, client_id: UUID | None) -> None:
    audit.record(user, action, client_id, entry=entry.pk, kind=entry.kind, minutes=entry.minutes)
