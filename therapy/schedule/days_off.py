"""Changes the school calendar. A closure also marks the sessions that it cost as missed."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.clients.names import fold
from therapy.schedule.calendar import LONGEST_BREAK, SAME_YEAR
from therapy.schedule.models import Closure, DayKind
from therapy.schedule.occurrences import Schedule, load_schedule
from therapy.schedule.periods import validate_dates
from therapy.sessions.models import Attendance, Participant
from therapy.sessions.visits import record_absence, void_absence

_ENDS = (DayKind.FIRST_DAY, DayKind.LAST_DAY)


def seen_by(user: User) -> QuerySet[Closure]:
    return Closure.objects.filter(Q(therapist=user) | ~Q(kind=DayKind.CLOSED))


def changed_by(user: User) -> QuerySet[Closure]:
    return seen_by(user) if user.is_admin else user.closures.all()


def validate(kind: str, starts_on: date, ends_on: date | None) -> None:
    validate_dates(starts_on, ends_on)
    length = (ends_on or starts_on) - starts_on
    if kind in _ENDS and length:
        raise ValidationError({"ends_on": _("A first or last day is one day. Leave this empty.")})
    if length > LONGEST_BREAK:
        raise ValidationError({"ends_on": _("That is about five months or more. Check the year.")})


@transaction.atomic
def add_closure(
    *,
    user: User,
    starts_on: date,
    ends_on: date | None = None,
    school: str = "",
    reason: str = "",
    kind: str = DayKind.CLOSED,
) -> Closure:
    """Adds nothing twice. A year's first or last day replaces the one entered before."""
    validate(kind, starts_on, ends_on)
    if kind != DayKind.CLOSED and not user.can_plan:
        raise ValidationError({"kind": _("Ask a therapist to enter holidays.")})
    days = (starts_on, ends_on or starts_on)
    alike = [each for each in seen_by(user).filter(kind=kind) if fold(each.school) == fold(school)]
    if same := next((each for each in alike if (each.starts_on, each.ends_on) == days), None):
        if reason and same.therapist_id == user.pk:
            same.reason = reason
            same.save(update_fields=["reason"])
        return same
    for each in alike:
        if kind in _ENDS and abs(each.starts_on - starts_on) <= SAME_YEAR:
            _refuse_unless_hers(user, each)
            remove_closure(user=user, closure=each)
    closure = user.closures.create(
        kind=kind, starts_on=days[0], ends_on=days[1], school=school, reason=reason
    )
    audit.record(user, "closure.add", closure=closure.pk, kind=kind, start=days[0], end=days[1])
    return closure


@transaction.atomic
def add_days(*, user: User, **fields: Any) -> Closure:
    """As `add_closure`, and everyone who was planned on a closed day so far has missed it."""
    closure = add_closure(user=user, **fields)
    record_missed(user=user, closure=closure)
    return closure


@transaction.atomic
def add_all(*, user: User, school: str, entries: Iterable[Mapping[str, Any]]) -> int:
    """Returns how many were new."""
    before = set(seen_by(user).values_list("pk", flat=True))
    return len({add_days(user=user, school=school, **each).pk for each in entries} - before)


@transaction.atomic
def record_missed(*, user: User, closure: Closure) -> None:
    """A child who was seen or marked already is left as she is."""
    if not closure.is_owed:
        return
    plan = load_schedule(user, closure.starts_on, min(closure.ends_on, Clinic.load().today()))
    for occurrence, seat in plan.unmarked(closure):
        record_absence(
            user=user,
            client=seat.client,
            on=occurrence.date,
            attendance=Attendance.SCHOOL_CLOSED,
            service=occurrence.slot.service,
            appointment=occurrence.appointment,
        )


def record_snow_days(*, user: User, plan: Schedule) -> bool:
    """Marks the sessions of a snow day that she entered ahead. Returns whether there were any.

    A longer or named closure may be a holiday entered as the wrong kind, so Today asks first.
    """
    nameless = (each for each in plan.closures if not each.reason)
    arrived = [each for each in nameless if each.starts_on == each.ends_on and plan.unmarked(each)]
    for closure in arrived:
        with suppress(ValidationError):  # Today must open, and then asks her
            record_missed(user=user, closure=closure)
    return bool(arrived)


@transaction.atomic
def remove_closure(*, user: User, closure: Closure) -> None:
    """The sessions that she marked as missed for a closure are planned again."""
    days = (closure.starts_on, closure.ends_on)
    audit.record(
        user, "closure.remove", closure=closure.pk, kind=closure.kind, start=days[0], end=days[1]
    )
    closure.delete()
    if not closure.is_owed:
        return
    others = list(user.closures.filter(kind=DayKind.CLOSED))
    marked = Participant.objects.visible_to(user).filter(
        session__therapist=user,
        date__range=days,
        attendance=Attendance.SCHOOL_CLOSED,
        voided_at=None,
    )
    for visit in marked.select_related("client"):
        is_closed = any(o.includes(visit.date) and o.applies_to(visit.client) for o in others)
        if closure.applies_to(visit.client) and not is_closed:
            try:
                void_absence(user=user, participant_id=visit.pk)
            except ValidationError as refusal:
                message = _("Nothing was removed. %(child)s, %(day)s: %(why)s")
                details = {"child": visit.client, "day": date_format(visit.date)}
                raise ValidationError(message % {**details, "why": refusal.messages[0]}) from None


@transaction.atomic
def make_holiday(*, user: User, closure: Closure) -> None:
    """What is recorded for those days stays as it is."""
    fields = {name: getattr(closure, name) for name in ("starts_on", "ends_on", "school", "reason")}
    add_closure(user=user, kind=DayKind.HOLIDAY, **fields)
    audit.record(user, "closure.remove", closure=closure.pk)
    closure.delete()


@transaction.atomic
def set_absence_rule(*, user: User, owes_absences: bool) -> None:
    if Clinic.objects.exclude(owes_absences=owes_absences).update(owes_absences=owes_absences):
        audit.record(user, "clinic.absence_rule", owes_absences=owes_absences)


def _refuse_unless_hers(user: User, entry: Closure) -> None:
    if entry.therapist_id != user.pk and not user.is_admin:
        message = _("%(name)s entered %(day)s as the %(kind)s. They or an admin can change it.")
        details = {"name": entry.therapist, "day": date_format(entry.starts_on)}
        raise ValidationError(message % {**details, "kind": entry.get_kind_display().lower()})
