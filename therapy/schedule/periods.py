"""A mandate's periods, and the exact share of them that some days owe."""

from bisect import bisect_left, bisect_right
from calendar import monthrange
from collections.abc import Sequence
from datetime import date, timedelta
from fractions import Fraction
from functools import lru_cache
from math import ceil

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from therapy.accounts.fields import validate_year
from therapy.schedule.models import Mandate, Per

DAY = timedelta(days=1)
_SCHOOL_YEAR_STARTS = 8  # August
WEEKS_IN = {Per.WEEK.value: 1, Per.TWO_WEEKS.value: 2}
_SHORTEST_QUARTER, _LONGEST_QUARTER = 40, 50  # school days
_IS_WEEKDAY = 2 * (1, 1, 1, 1, 1, 0, 0)


def monday_of(day: date) -> date:
    return day - day.weekday() * DAY


@lru_cache(1024)
def month_of(day: date) -> tuple[date, date]:
    return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])


@lru_cache(4096)
def weekdays(start: date, end: date) -> int:
    """Mondays to Fridays, both ends included."""
    weeks, rest = divmod((end - start).days + 1, 7)
    return 5 * weeks + sum(_IS_WEEKDAY[start.weekday() :][:rest])


def period_of(mandate: Mandate, day: date, off: Sequence[date] = ()) -> tuple[date, date]:
    """The whole one that holds the day. `off` is as for `owed_between`."""
    if weeks := WEEKS_IN.get(mandate.per):
        start = day - (day - monday_of(mandate.starts_on)).days % (7 * weeks) * DAY
        return start, start + (7 * weeks - 1) * DAY
    if mandate.per == Per.MONTH:
        return month_of(day)
    if mandate.per == Per.TERM:
        return mandate.starts_on, mandate.ends_on or day
    return _year_of(mandate, day) if mandate.per == Per.YEAR else _quarter_of(mandate, day, off)


def _quarter_of(mandate: Mandate, day: date, off: Sequence[date]) -> tuple[date, date]:
    """A fourth of the year's school days. By the calendar, one quarter might be all summer."""
    first, last = _year_of(mandate, day)
    days = _school_days(first, last, off)
    count, shortest = 4, 1
    if last == mandate.ends_on:  # a few months are not four quarters
        count, shortest = min(ceil(days / _LONGEST_QUARTER), 4) or 1, _SHORTEST_QUARTER
    length = max(Fraction(days, count), Fraction(shortest))

    def start_of(quarter: int) -> date:
        before = ceil(quarter * length)
        passed = bisect_right(
            range(2 * 365), before, key=lambda n: _school_days(first, first + n * DAY, off)
        )
        return first + passed * DAY

    place = max(_school_days(first, day, off) - 1, 0) // length
    end = last if (place + 1) * length == days else start_of(place + 1) - DAY
    return start_of(place) if place else first, end


def _year_of(mandate: Mandate, day: date) -> tuple[date, date]:
    first = mandate.starts_on
    year = day.year - (day < _anniversary(first, day.year))
    end = _anniversary(first, year + 1) - DAY
    # A school year of September to June owes all of a year's minutes, not ten twelfths.
    if year == first.year:
        end = min(end, mandate.ends_on or end)
    return _anniversary(first, year), end


def owed_between(mandate: Mandate, start: date, end: date, off: Sequence[date] = ()) -> Fraction:
    """Each period owes in proportion to its school days that are in these dates and in force.

    `off` holds the weekdays that are no school days, in order. They lower what weeks and months
    owe. A longer period's minutes allow for them already, and are spread over the other days.
    """
    if not (span := mandate.within(start, end)):
        return Fraction()
    day, end = span
    if weeks := WEEKS_IN.get(mandate.per):
        return Fraction(_school_days(day, end, off) * mandate.minutes, 5 * weeks)
    periods: Fraction | int = 0
    while day <= end:
        first, last = period_of(mandate, day, off)
        until = min(last, end)
        is_month = mandate.per == Per.MONTH
        whole = weekdays(first, last) if is_month else _school_days(first, last, off)
        days = _school_days(day, until, off)
        if whole:
            periods += 1 if days == whole else Fraction(days, whole)
        else:
            periods += Fraction((until - day).days + 1, (last - first).days + 1)
        day = until + DAY
    return Fraction(periods * mandate.minutes)


def _school_days(start: date, end: date, off: Sequence[date]) -> int:
    return weekdays(start, end) - (bisect_right(off, end) - bisect_left(off, start))


def _anniversary(first: date, year: int) -> date:
    """February 29 has its anniversary on March 1 in other years."""
    return date(year, first.month, 1) + (first.day - 1) * DAY


def validate_dates(starts_on: date, ends_on: date | None) -> None:
    for field, day in (("starts_on", starts_on), ("ends_on", ends_on)):
        try:
            validate_year(day or starts_on)
        except ValidationError as error:
            raise ValidationError({field: error}) from None
    if ends_on and ends_on < starts_on:
        raise ValidationError({"ends_on": _("This is before the first day. Choose a later date.")})


def start_of_school_year(today: date) -> date:
    return date(today.year - (today.month < _SCHOOL_YEAR_STARTS), _SCHOOL_YEAR_STARTS, 1)


def period_presets(today: date) -> list[tuple[str, date, date]]:
    """Whole weeks and months, since minutes are owed by those."""
    monday, month = monday_of(today), month_of(today)
    return [
        (_("This week"), monday, monday + 6 * DAY),
        (_("Last week"), monday - 7 * DAY, monday - DAY),
        (_("This month"), *month),
        (_("Last month"), *month_of(month[0] - DAY)),
        (_("School year so far"), start_of_school_year(today), monday + 6 * DAY),
    ]
