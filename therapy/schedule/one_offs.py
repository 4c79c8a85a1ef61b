"""Exceptions to the weekly pattern: one session moved or canceled."""

import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.schedule.models import SlotChange
from therapy.schedule.occurrences import Occurrence
from therapy.schedule.planning import record_change
from therapy.sessions import appointments


@transaction.atomic
def move(
    *,
    user: User,
    occurrence: Occurrence,
    date: datetime.date,
    time: datetime.time,
    minutes: int,
    place: str,
) -> None:
    terms = {"date": date, "time": time, "minutes": minutes, "place": place}
    _store(user, "slot.move", occurrence, is_canceled=False, **terms)
    _adopt(user, occurrence, date)


@transaction.atomic
def cancel(*, user: User, occurrence: Occurrence) -> None:
    """Takes it off the schedule. No attendance is recorded, and the minutes stay owed."""
    terms = {name: getattr(occurrence, name) for name in ("date", "time", "minutes", "place")}
    _store(user, "slot.cancel", occurrence, is_canceled=True, **terms)


@transaction.atomic
def undo_change(*, user: User, occurrence: Occurrence) -> None:
    """One step back: a session that was moved and then canceled returns to where it was moved."""
    if not (change := occurrence.change):
        return
    _refuse_if_recorded(occurrence)
    if change.is_canceled and occurrence.is_moved:
        SlotChange.objects.filter(pk=change.pk).update(is_canceled=False)
    else:
        SlotChange.objects.filter(pk=change.pk).delete()
    record_change(user, "slot.restore", occurrence.slot, planned_on=occurrence.planned_on)
    _adopt(user, occurrence, min(occurrence.planned_on, occurrence.date))


def _store(user: User, action: str, occurrence: Occurrence, **terms: object) -> None:
    _refuse_if_recorded(occurrence)
    slot, planned_on = occurrence.slot, occurrence.planned_on
    SlotChange.objects.update_or_create(slot=slot, planned_on=planned_on, defaults=terms)
    record_change(user, action, slot, planned_on=planned_on, date=terms["date"])


def _adopt(user: User, occurrence: Occurrence, since: datetime.date) -> None:
    appointments.adopt(user, [seat.client.pk for seat in occurrence.seats], since)


def _refuse_if_recorded(occurrence: Occurrence) -> None:
    if occurrence.has_record:
        raise ValidationError(_("Attendance is recorded for this session, so it stays as it is."))
