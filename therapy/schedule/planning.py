"""Adds, changes and ends her repeating sessions. No change reaches back before today."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.services import leaves_after, outlasts_discharge
from therapy.schedule.models import Repeat, Slot
from therapy.schedule.periods import DAY, validate_dates
from therapy.sessions import appointments
from therapy.sessions.models import Participant, Service
from therapy.sessions.services import MOST_CHILDREN


@transaction.atomic
def add_slot(*, user: User, clients: Sequence[Client], **fields: Any) -> Slot:
    """Fields: starts_on, time, minutes, and perhaps weekday, repeat, ends_on, place, service."""
    slot = _create(user, clients, **fields)
    record_change(user, "slot.add", slot)
    appointments.adopt(user, [client.pk for client in clients], slot.starts_on)
    return slot


@transaction.atomic
def change_slot(
    *, user: User, slot: Slot, clients: Sequence[Client], starts_on: date, **fields: Any
) -> Slot:
    """Ends the slot before `starts_on`, and returns the one that takes over.

    One-off changes carry over to the new slot where it falls on the same dates.
    """
    slot = Slot.objects.get(pk=slot.pk)
    _refuse_the_past(slot, starts_on, "starts_on")
    if slot.ends_on and starts_on > slot.ends_on:
        raise ValidationError({"starts_on": _("This session has ended by then. Add a new one.")})
    kept: dict[str, Any] = {"series": slot.series, "covers_for": slot.covers_for}
    new = _create(user, clients, starts_on=starts_on, **kept, **fields)
    # Two parts of a series that ran side by side would plan every session twice.
    parts = slot.therapist.slots.filter(series=slot.series).exclude(pk=new.pk).order_by("starts_on")
    for part in parts.exclude(ends_on__lt=starts_on):
        if part.starts_on <= slot.starts_on:
            _refuse_the_past(part, starts_on, "starts_on")
            _take_over(user, part, new, starts_on)
        elif part.starts_on <= (new.ends_on or date.max):
            message = _("This session already changes on %(day)s. End this change before that day.")
            raise ValidationError({"ends_on": message % {"day": date_format(part.starts_on)}})
    appointments.adopt(user, [client.pk for client in clients], starts_on)
    return new


def _take_over(user: User, old: Slot, new: Slot, starts_on: date) -> None:
    for change in old.changes.filter(planned_on__gte=starts_on):
        if new.falls_on(change.planned_on):
            change.slot = new
            change.save(update_fields=["slot"])
    record_change(user, "slot.change", new, replaces=old.pk)
    cut(old, starts_on)


@transaction.atomic
def end_slot(*, user: User, slot: Slot, stops_on: date) -> None:
    """Nothing is planned on or after `stops_on`, even by a change that was to start later."""
    for each in Slot.objects.filter(series=slot.series):
        _refuse_the_past(each, stops_on, "stops_on")
        if not each.ends_on or each.ends_on >= stops_on:
            record_change(user, "slot.end", each, stops_on=stops_on)
            cut(each, stops_on)


def first_day_to_come(slot: Slot) -> date:
    """Today, or the day after the last occurrence that was moved into the past."""
    today = Clinic.load().today()
    moved_back = slot.changes.filter(date__lt=today).aggregate(last=Max("planned_on"))["last"]
    return max(today, moved_back + DAY) if moved_back else today


def first_open_day(slot: Slot) -> date:
    """The first day to come, or the day after the last occurrence that has a visit."""
    first = first_day_to_come(slot)
    visits = Participant.objects.counted().filter(client__slots=slot, planned_service=slot.service)
    filed = visits.filter(planned_on__gte=Clinic.load().today())
    recorded = {visit.appointment[:2] for visit in filed if visit.appointment}
    changes = slot.changes.filter(planned_on__gte=first)
    times = {day: (day, slot.time) for day, _time in recorded if slot.falls_on(day)}
    times |= {change.planned_on: (change.date, change.time) for change in changes}
    return max([first, *(day + DAY for day, when in times.items() if when in recorded)])


def usual_service(children: int) -> Service:
    return Service.GROUP if children > 1 else Service.INDIVIDUAL


def record_change(user: User, action: str, slot: Slot, **detail: object) -> None:
    for client_id in slot.clients.values_list("pk", flat=True):
        audit.record(user, action, client_id, slot=slot.pk, **detail)


def _create(
    user: User, clients: Sequence[Client], *, weekday: int | None = None, **fields: Any
) -> Slot:
    if not 1 <= len(clients) == len(set(clients)) <= MOST_CHILDREN:
        raise ValidationError({"clients": _("Choose one to six children.")})
    hers = Client.objects.visible_to(user).current().filter(pk__in=[each.pk for each in clients])
    if hers.count() != len(clients):
        raise ValidationError({"clients": _("Choose children from your own caseload.")})
    slot = Slot(therapist=user, **fields)
    slot.service = slot.service or usual_service(len(clients))
    slot.clean_fields(exclude=["therapist"])
    if slot.repeat == Repeat.ONCE:
        slot.ends_on = slot.starts_on
    validate_dates(slot.starts_on, slot.ends_on)
    if weekday is not None and slot.repeat != Repeat.ONCE:
        slot.starts_on += (weekday - slot.starts_on.weekday()) % 7 * DAY
    if slot.ends_on and slot.ends_on < slot.starts_on:
        message = _("The first session would be on %(day)s, after this date.")
        raise ValidationError({"ends_on": message % {"day": date_format(slot.starts_on)}})
    for client in clients:
        if (last_day := leaves_after(client)) and slot.next_day(last_day + DAY):
            raise outlasts_discharge(client, last_day)
    slot.save()
    slot.clients.set(clients)
    return slot


def _refuse_the_past(slot: Slot, day: date, field: str) -> None:
    if day < (earliest := first_open_day(slot)):
        message = _("Earlier sessions stay as they were. Choose %(day)s or later.")
        raise ValidationError({field: message % {"day": date_format(earliest)}})


def cut(slot: Slot, day: date) -> None:
    if day <= slot.starts_on:
        slot.delete()
    else:
        slot.changes.filter(planned_on__gte=day).delete()
        slot.ends_on = day - DAY
        slot.save(update_fields=["ends_on"])
