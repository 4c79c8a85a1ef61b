"""A child's own absences, in a clinic that does not owe them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from fractions import Fraction
from typing import NamedTuple
from uuid import UUID

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce, ExtractIsoWeekDay

from therapy.schedule.models import Mandate, Slot, SlotChange
from therapy.schedule.periods import owed_between, period_of
from therapy.sessions.models import Attendance, Participant


class Absence(NamedTuple):
    day: date
    # None if neither the schedule nor the mandate gives a length. It then stays owed.
    minutes: int | None


def absences_under(mandates: Sequence[Mandate]) -> dict[UUID, list[Absence]]:
    """By mandate. One that was made up all the same is left out: its make-up counts instead."""
    planned = {"service": OuterRef("planned_service"), "clients": OuterRef("client")}
    moved = SlotChange.objects.filter(
        date=OuterRef("planned_on"),
        time=OuterRef("planned_time"),
        is_canceled=False,
        **{f"slot__{name}": value for name, value in planned.items()},
    )
    usual = Slot.objects.filter(
        time=OuterRef("planned_time"),
        starts_on__lte=OuterRef("planned_on"),
        starts_on__iso_week_day=OuterRef("weekday"),
        **planned,
    ).exclude(ends_on__lt=OuterRef("planned_on"))
    lengths = (Subquery(each.order_by("minutes").values("minutes")[:1]) for each in (moved, usual))
    rows = (
        Participant.objects.awaiting_make_up()
        .filter(client__in={each.client_id for each in mandates}, minutes=None)
        .filter(date__gte=min(each.starts_on for each in mandates))
        .filter(attendance=Attendance.STUDENT_ABSENT)
        .annotate(weekday=ExtractIsoWeekDay("planned_on"))
        .annotate(length=Coalesce(*lengths))
        .values_list("client", "session__service", "date", "length")
    )
    found = defaultdict(list)
    for client_id, service, day, length in rows:
        found[client_id, service].append((day, length))
    return {
        mandate.pk: [
            Absence(day, length or mandate.session_minutes)
            for day, length in found[mandate.client_id, mandate.service]
            if mandate.within(day, day)
        ]
        for mandate in mandates
    }


def excused_between(
    mandate: Mandate, start: date, end: date, off: Sequence[date], absences: Sequence[Absence]
) -> Fraction:
    """No more than each period owes, so that an absence never pays for another week's sessions."""
    periods: Counter[tuple[date, date]] = Counter()
    for day, minutes in absences:
        if start <= day <= end and day not in off:
            periods[period_of(mandate, day, off)] += minutes or 0
    capped = (
        min(Fraction(minutes), owed_between(mandate, max(first, start), min(last, end), off))
        for (first, last), minutes in periods.items()
    )
    return sum(capped, Fraction())
