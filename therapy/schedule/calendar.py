"""Which days are no school days, and so owe nothing. It is the same for every user."""

from collections.abc import Iterable, Iterator
from datetime import date

from django.utils.translation import gettext as _

from therapy.clients.names import fold
from therapy.schedule.models import Closure, DayKind, Mandate
from therapy.schedule.periods import DAY

# Two first days, or two last days, that are closer than this are of one school year.
SAME_YEAR = 120 * DAY
LONGEST_BREAK = 150 * DAY
_SHORTEST_SUMMER = 28 * DAY
_YEAR = 52 * 7 * DAY


class SchoolCalendar:
    def __init__(self, entries: Iterable[Closure]) -> None:
        self.entries = [each for each in entries if not each.is_owed]
        self._breaks: dict[str, list[Closure]] = {}
        self._weekdays: dict[tuple[str, bool], list[date]] = {}

    def breaks(self, school: str) -> list[Closure]:
        """That school's holidays and summers."""
        if school not in self._breaks:
            holidays = self._of(DayKind.HOLIDAY, school)
            self._breaks[school] = [*holidays, *self.summers(school)]
        return self._breaks[school]

    def summers(self, school: str) -> list[Closure]:
        """Not stored. A year that is not entered is taken to be like the one beside it."""
        firsts, lasts = self._ends(DayKind.FIRST_DAY, school), self._ends(DayKind.LAST_DAY, school)
        found = []
        for last in lasts:
            day = last.starts_on
            if first := _between(firsts, day, day + LONGEST_BREAK):
                found.append((day, first.starts_on, last.school or first.school))
            elif first := _between(firsts, day - _YEAR, day):
                found.append((day, first.starts_on + _YEAR, last.school or first.school))
        for first in firsts:
            day = first.starts_on
            if not _between(lasts, day - LONGEST_BREAK, day) and (
                ending := _between(lasts, day, day + _YEAR)
            ):
                found.append((ending.starts_on - _YEAR, day, first.school or ending.school))
        summer = {"kind": DayKind.HOLIDAY, "reason": _("Summer")}
        return [
            Closure(starts_on=after + DAY, ends_on=before - DAY, school=where, **summer)
            for after, before, where in sorted(found)
            if DAY < before - after <= LONGEST_BREAK
        ]

    def weekdays_off(self, mandate: Mandate) -> list[date]:
        """In order, each by the school that the child was at."""
        client = mandate.client
        if not client.earlier_schools:
            return self._weekdays_off(client.school, mandate)
        return sorted(
            day
            for school in client.schools
            for day in self._weekdays_off(school, mandate)
            if client.school_on(day) == school
        )

    def _weekdays_off(self, school: str, mandate: Mandate) -> list[date]:
        breaks = self.breaks(school)
        kept = [b for b in breaks if not is_summer_school(b, mandate.starts_on, mandate.ends_on)]
        key = (school, len(kept) == len(breaks))
        if key not in self._weekdays or not key[1]:
            days = {day for each in kept for day in weekdays_in(each.starts_on, each.ends_on)}
            self._weekdays[key] = sorted(days)
        return self._weekdays[key]

    def _of(self, kind: DayKind, school: str) -> list[Closure]:
        here = ("", fold(school))
        return [each for each in self.entries if each.kind == kind and fold(each.school) in here]

    def _ends(self, kind: DayKind, school: str) -> list[Closure]:
        """A school's own first or last day takes the place of the one for every school."""
        found = self._of(kind, school)
        own = [each.starts_on for each in found if each.school]
        return [
            each
            for each in found
            if each.school or all(abs(each.starts_on - day) > SAME_YEAR for day in own)
        ]


def load_calendar() -> SchoolCalendar:
    return SchoolCalendar(Closure.objects.exclude(kind=DayKind.CLOSED))


def is_summer_school(days_off: Closure, starts_on: date, ends_on: date | None) -> bool:
    """A mandate or a slot that lies wholly within a summer was meant for it."""
    is_summer = not days_off.is_owed and days_off.ends_on - days_off.starts_on >= _SHORTEST_SUMMER
    return is_summer and days_off.includes(starts_on) and days_off.includes(ends_on or date.max)


def weekdays_in(start: date, end: date) -> Iterator[date]:
    days = (start + offset * DAY for offset in range((end - start).days + 1))
    return (day for day in days if day.weekday() < 5)


def school_year_of(day: date) -> int:
    """The year in which it begins, for lists. What is owed goes by the calendar's own dates."""
    return day.year - (day.month < 7)


def _between(entries: list[Closure], after: date, before: date) -> Closure | None:
    return next((each for each in entries if after < each.starts_on < before), None)
