"""Reads the events of an iCalendar file."""

import re
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events
from django.utils.translation import gettext as _

from therapy.imports.calendar.entries import NO_SCHOOL, SCHOOL_DAY, Entry, kind_of
from therapy.imports.problems import BadFile
from therapy.schedule.models import DayKind
from therapy.schedule.periods import DAY

MOST_EVENTS = 3000
_MOST_REPEATING = 50
# Left by mail and editors. Before a folded line's continuation, a space is part of the text.
_TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]++(?=\r?\n(?![ \t])|\r?\Z)")
_DAILY_OR_LESS = {"DAILY", "WEEKLY", "MONTHLY", "YEARLY"}


def read_ics(text: str, year: int, zone: ZoneInfo) -> list[Entry]:
    """Those from July of that year to the end of the next August."""
    if text.upper().count("BEGIN:VEVENT") > MOST_EVENTS:
        raise BadFile(_("This calendar has more than %s events.") % f"{MOST_EVENTS:,}")
    try:
        calendar = icalendar.Calendar.from_ical(_TRAILING_SPACE.sub("", text))
        calendar.subcomponents = list(filter(_matters, calendar.subcomponents))
        _refuse_endless(calendar)
        period = date(year, 7, 1), date(year + 1, 9, 1)
        events = recurring_ical_events.of(calendar).between(*period)
        entries = [_entry(each, zone) for each in events if each.get("STATUS") != "CANCELLED"]
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        problem = _("This calendar is damaged or cut short. Download it again, or paste its dates.")
        raise BadFile(problem) from None
    return [each for each in entries if each]


def _matters(part: Any) -> bool:
    """A weekly club would bury the holidays."""
    return part.name != "VEVENT" or "RRULE" not in part or bool(kind_of(_name(part)))


def _refuse_endless(calendar: Any) -> None:
    rules = [event["RRULE"] for event in calendar.walk("VEVENT") if "RRULE" in event]
    if len(rules) > _MOST_REPEATING or any(
        rule["FREQ"][0] not in _DAILY_OR_LESS
        or any(len(rule.get(part, ())) > 1 for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
        for rule in rules
    ):
        raise BadFile(_("This calendar’s days off repeat too often. Paste its dates instead."))


def _name(event: Any) -> str:
    return " ".join(str(event.get("SUMMARY", "")).split())[:500]


def _entry(event: Any, zone: ZoneInfo) -> Entry | None:
    name, start, end = _name(event), event.start, event.end
    kind = kind_of(name)
    if not isinstance(start, datetime):
        # An event ends before its DTEND.
        return Entry(kind, name, start, max(start, end - DAY))
    is_all_day = end - start >= timedelta(hours=6)
    if kind == SCHOOL_DAY or (
        kind == DayKind.HOLIDAY and not (is_all_day or NO_SCHOOL.search(name))
    ):
        return Entry(SCHOOL_DAY, name, start.date(), start.date()) if is_all_day else None
    # From midnight, it stands for whole days, whichever zone it was written in.
    if start.tzinfo and (start.hour or start.minute):
        start, end = start.astimezone(zone), end.astimezone(zone)
    return Entry(kind, name, start.date(), max(start, end - timedelta(seconds=1)).date())
