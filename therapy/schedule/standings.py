"""Where each mandate stands today. The database does the sums: one may have run for years."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil
from typing import Any
from uuid import UUID

from django.db.models import (
    Case,
    Exists,
    F,
    Func,
    IntegerField,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Coalesce, Greatest, JSONObject, Least

from therapy.accounts.models import Clinic
from therapy.clients.models import Client
from therapy.db.reuse import CompiledOnce, built_once
from therapy.schedule.calendar import SchoolCalendar, load_calendar
from therapy.schedule.excused import Absence, absences_under, excused_between
from therapy.schedule.minutes import credits_of, in_force, in_order
from therapy.schedule.models import Mandate, Per
from therapy.schedule.periods import DAY, monday_of, month_of, owed_between, period_of
from therapy.sessions.models import MAKES_UP_ITS_KIND, Attendance, Participant


@dataclass(frozen=True)
class Standing:
    mandate: Mandate
    has_ended: bool
    # The present period. For a mandate that has ended, its whole life.
    period_ends_on: date
    delivered: int
    owed: int
    # Minutes still to deliver for periods that are over.
    behind: int
    # The oldest missed visit that has not been made up.
    missed_id: UUID | None
    missed_on: date | None

    @property
    def remaining(self) -> int:
        return max(self.owed - self.delivered, 0)


def standings(
    clients: Sequence[Client],
    today: date,
    ended_since: date | None = None,
    calendar: SchoolCalendar | None = None,
) -> list[Standing]:
    """One for each mandate in force, or ended since that day, in the children's order."""
    found = _summed(ended_since or today, today).filter(client__in=[each.pk for each in clients])
    if not (mandates := in_order(found, clients)):
        return []
    calendar = calendar or load_calendar()
    for each in mandates:
        each.off = calendar.weekdays_off(each)
        each.period = period_of(each, today, each.off)
        each.in_all = each.held["in_all"] + each.made_up["in_all"]
        each.lately = each.held["lately"] + each.made_up["lately"]
    _sum_present_periods([each for each in mandates if not _has_ended(each, today)])
    excused = absences_under(mandates) if mandates[0].excuses else {}
    return [_standing(each, today, excused.get(each.pk, [])) for each in mandates]


@built_once
def _summed(since: date, today: date) -> QuerySet[Mandate]:
    """With the minutes `held` and `made_up`: `in_all` up to its period's end, and `lately` in it.

    A missed visit has no minutes. Saying so lets an index find the few of them.
    """
    monday, (first, last) = monday_of(today), month_of(today)
    ends = (Coalesce(end, Value(date.max)) for end in ("ends_on", "stopped_on"))
    mandates = in_force(since, today).alias(
        life_ends=Least(*ends),
        until=Least(F("life_ends"), _by_period(monday + 6 * DAY, last, date.max)),
        present=Greatest(F("starts_on"), _by_period(monday, first, date.min)),
    )
    excuses = Exists(Clinic.objects.filter(owes_absences=False))
    missed = (
        Participant.objects.awaiting_make_up()
        .filter(client=OuterRef("client"), minutes=None, session__service=OuterRef("service"))
        .filter(date__range=(OuterRef("starts_on"), OuterRef("life_ends")))
        .exclude(excuses, attendance=Attendance.STUDENT_ABSENT)
        .order_by("date", "session__entered_at")
    )

    return mandates.annotate(
        **_minutes(),
        missed=CompiledOnce(Subquery(missed.values(both=JSONObject(id="pk", on="date"))[:1])),
    )


def _minutes() -> dict[str, CompiledOnce]:
    """A make-up counts for the day and the service of the visit that it makes up."""
    visits, days = (
        Participant.objects.credited().order_by(),
        (OuterRef("starts_on"), OuterRef("until")),
    )
    wanted = {
        "client": OuterRef("client"),
        "session__service": OuterRef("service"),
        "date__range": days,
    }
    held = visits.filter(Q(attendance=Attendance.DELIVERED) | ~MAKES_UP_ITS_KIND, **wanted)
    made_up = visits.filter(
        MAKES_UP_ITS_KIND,
        makes_up__minutes=None,
        **{f"makes_up__{name}": value for name, value in wanted.items()},
    )
    return {"held": _sums(held, "date"), "made_up": _sums(made_up, "makes_up__date")}


def _sums(visits: QuerySet[Participant], day: str) -> CompiledOnce:
    lately = Case(When(**{f"{day}__gte": OuterRef("present")}, then="minutes"))
    in_all, recent = (
        Coalesce(Func(minutes, function="SUM"), 0, output_field=IntegerField())
        for minutes in (F("minutes"), lately)
    )
    return CompiledOnce(Subquery(visits.values(sums=JSONObject(in_all=in_all, lately=recent))))


def _by_period(week: date, month: date, otherwise: date) -> Case:
    return Case(
        When(per=Per.WEEK, then=Value(week)),
        When(per=Per.MONTH, then=Value(month)),
        default=Value(otherwise),
    )


def _sum_present_periods(mandates: list[Any]) -> None:
    """Periods that are counted from a mandate's first day are not left to SQL."""
    starts = {
        each: each.period[0]
        for each in mandates
        if each.per not in (Per.WEEK, Per.MONTH) and each.period[0] > each.starts_on
    }
    if starts:
        found = credits_of({each.client_id for each in starts}, min(starts.values()), date.max)
        for mandate, start in starts.items():
            hers = found[mandate.client_id, mandate.service]
            end = min(mandate.period[1], mandate.last_day or date.max)
            mandate.lately = sum(each.minutes for each in hers if start <= each.credited_on <= end)


def _has_ended(mandate: Mandate, today: date) -> bool:
    return (mandate.last_day or today) < today


def _standing(mandate: Any, today: date, excused: list[Absence]) -> Standing:
    def owed_from(first: date) -> int:
        off = mandate.off
        due = owed_between(mandate, first, end, off)
        return ceil(due - excused_between(mandate, first, end, off, excused) if excused else due)

    if has_ended := _has_ended(mandate, today):
        start, end, delivered = mandate.starts_on, mandate.last_day, mandate.in_all
    else:
        (start, end), delivered = mandate.period, mandate.lately
    owed = owed_from(start)
    coming = 0 if has_ended else max(owed - delivered, 0)
    behind = max(owed_from(mandate.starts_on) - mandate.in_all - coming, 0)
    end = min(end, mandate.last_day or end)
    oldest = mandate.missed
    missed = (UUID(oldest["id"]), date.fromisoformat(oldest["on"])) if oldest else (None, None)
    return Standing(mandate, has_ended, end, delivered, owed, behind, *missed)
