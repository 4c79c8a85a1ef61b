"""What a line of a district's calendar means, by its words. In doubt, she is asked."""

import re
from calendar import SATURDAY, SUNDAY
from dataclasses import dataclass
from datetime import date
from itertools import combinations

from django.utils.translation import gettext as _

from therapy.schedule.calendar import SAME_YEAR
from therapy.schedule.models import DayKind
from therapy.schedule.periods import DAY

MOST_ENTRIES = 200
SCHOOL_DAY = ""


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_FIRST = _words(r"(first|1st|opening) (\w+ )?day|(schools?|classes) (begins?|starts?|opens?)")
_LAST = _words(r"(last|final) (\w+ )?day|(schools?|classes) ends?")
_OF_SOMETHING_ELSE = _words(
    r"semester|quarter|trimester|marking|term|summer|esy|winter|spring|fall|break|before|after"
    r"|back|late|early at|to|kwanzaa|c?hanukk?ah|passover|ramadan|practice|exams?|testing"
)
_FOR_OTHERS = _words(r"teachers?|staff|faculty|seniors?|kindergarten|pre-?k|preschool")
_PUPILS = _words(r"students?|pupils?")
NO_SCHOOL = _words(
    r"no (school|class(es)?|students?|attendance)|(?<!office )(?<!offices )closed"
    r"|non[- ]?(student|attendance|instructional)|(pupil|student)[- ](free|holiday)|days? off"
)
_PART_OF_A_DAY = _words(
    r"early|half|minimum|shortened|late (start|arrival)|delay(ed)?|dismissal|[ap]\.?m\.? only"
    r"|afternoon|noon|in session|make[- ]?up days?(?! ?\W*no school)|if needed"
)
_SOME_GRADES = _words(
    r"only|grades?|elementary|middle|high school|secondary|kindergarten|pre-?k|preschool|seniors"
)
_RESUMES = _words(r"resumes?|returns?|re-?opens?|back")
_AN_EVENT = _words(
    r"concert|party|parade|program|assembly|lunch(eon)?|feast|breakfast|fair|shop|sale|drive"
    r"|meeting|night|celebration|ceremony|camp|before|after|due"
)
_WEATHER = _words(r"snow|weather|emergency|hurricane|storm|outage")
_OFF = _words(
    r"holidays?|break|recess|vacation|thanksgiving|christmas|new year\W?s?|labor day|memorial day"
    r"|veteran\W?s\W? day|president\W?s\W? day|mlk|luther king|juneteenth|independence day"
    r"|good friday|columbus day|indigenous|rosh hashanah?|yom kippur|in[- ]?service|pd|institute"
    r"|(professional|staff) (development|learning)|work ?days?|planning days?"
)
_BEGINS, _ENDS = _words(r"begins?|starts?"), _words(r"ends?")
_AT_DISMISSAL = _words(r"end of|close of|after|dismissal")


@dataclass
class Entry:
    kind: str
    reason: str
    starts_on: date | None = None
    ends_on: date | None = None
    # Why she should look at it.
    doubt: str = ""

    @property
    def is_unknown(self) -> bool:
        """Nothing in its name says whether there is school, and it is no mere weekend."""
        if self.kind or self.doubt or not (self.starts_on and self.ends_on):
            return False
        first = self.starts_on.weekday()
        if first >= SATURDAY and first + (self.ends_on - self.starts_on).days <= SUNDAY:
            return False
        known = (_FIRST, _LAST, _AN_EVENT, _OFF)
        return not (is_a_school_day(self.reason) or any(n.search(self.reason) for n in known))


def kind_of(name: str) -> str:
    if not _OF_SOMETHING_ELSE.search(name) and (
        _PUPILS.search(name) or not _FOR_OTHERS.search(name)
    ):
        if _FIRST.search(name):
            return DayKind.FIRST_DAY
        if _LAST.search(name):
            return DayKind.LAST_DAY
    if is_a_school_day(name):
        return SCHOOL_DAY
    if _WEATHER.search(name):
        is_closed = NO_SCHOOL.search(name) or name.lower() == "snow day"
        return DayKind.CLOSED if is_closed else SCHOOL_DAY
    if NO_SCHOOL.search(name) or (_OFF.search(name) and not _AN_EVENT.search(name)):
        return DayKind.HOLIDAY
    return SCHOOL_DAY


def is_a_school_day(name: str) -> bool:
    """Whether it says so, as an early release does."""
    resumes = _RESUMES.search(name) and not NO_SCHOOL.search(name)
    return bool(resumes or _PART_OF_A_DAY.search(name))


def settled(entries: list[Entry]) -> list[Entry]:
    """In order and without repeats, and with what only the other entries can tell."""
    unread = [each for each in entries if not each.starts_on]
    unique = {(e.starts_on, e.ends_on, e.kind, e.reason): e for e in entries if e.starts_on}
    dated = [unique[key] for key in sorted(unique)]
    for place, each in enumerate(dated):
        if each.kind == DayKind.HOLIDAY and _SOME_GRADES.search(each.reason):
            each.kind = SCHOOL_DAY
            each.doubt = _("This may be for some grades only. Is it a holiday for your children?")
        elif each.kind in (DayKind.FIRST_DAY, DayKind.LAST_DAY):
            day = each.starts_on if each.kind == DayKind.FIRST_DAY else each.ends_on
            each.starts_on = each.ends_on = day
        elif each.starts_on == each.ends_on and _BEGINS.search(each.reason):
            _find_end(each, dated[place + 1 :])
    for kind, ordered in ((DayKind.FIRST_DAY, dated), (DayKind.LAST_DAY, dated[::-1])):
        for kept, other in combinations([each for each in ordered if each.kind == kind], 2):
            first, second = kept.starts_on, other.starts_on
            if first and second and abs(first - second) <= SAME_YEAR:
                other.kind = SCHOOL_DAY
    return [*unread, *dated]


def _find_end(entry: Entry, later: list[Entry]) -> None:
    """For “Winter break begins”, with “Classes resume” further down."""
    if not (entry.starts_on and _OFF.search(entry.reason)):
        return
    for each in later:
        if not each.starts_on or not DAY <= each.starts_on - entry.starts_on <= 28 * DAY:
            continue
        if _RESUMES.search(each.reason):
            entry.ends_on = each.starts_on - DAY
        elif _ENDS.search(each.reason) and _OFF.search(each.reason):
            entry.ends_on, each.kind = each.starts_on, SCHOOL_DAY
        else:
            continue
        entry.kind = DayKind.HOLIDAY
        entry.starts_on += DAY * bool(_AT_DISMISSAL.search(entry.reason))
        return
    entry.doubt = _("The list does not say when this ends. Enter its last day.")
