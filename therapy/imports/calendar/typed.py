"""Reads dates as a district's calendar lists them, month first, and perhaps with no year."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from django.utils.translation import gettext as _

from therapy.imports.calendar.entries import (
    NO_SCHOOL,
    SCHOOL_DAY,
    Entry,
    is_a_school_day,
    kind_of,
)
from therapy.imports.problems import BadFile, quoted
from therapy.schedule.calendar import LONGEST_BREAK
from therapy.schedule.models import DayKind

_LONGEST_LINE = 500
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MONTH = (
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_WEEKDAY = r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\b\.?"
_NTH = r"(?:st|nd|rd|th)?\b"
# A number that counts something else: "Nov 24 - 2 hour delay".
_NO_DAY = r"(?![:/]\d|[ -]?(?:[ap]\.?m\b|hours?|hrs?|days?\b|quarter|grade|semester|nine|marking))"
_YEAR = r"(?:,? ?(?P<year>20\d\d)\b(?![-/]\d))?"
_DATES = [
    re.compile(rf"(?:(?P<weekday>{_WEEKDAY})[, \t]*)?{pattern}", re.IGNORECASE)
    for pattern in (
        r"(?<![\d/])(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
        r"(?<![\d/])(?P<month>\d\d?)/(?P<day>\d\d?)(?:/(?P<year>\d{4}|\d\d))?(?![\d/])",
        r"(?<![\d/])(?P<month>\d\d?)[-.](?P<day>\d\d?)[-.](?P<year>\d{4}|\d\d)(?![\d/])",
        rf"(?P<month>{_MONTH})[ \t]?(?P<day>\d\d?){_NTH}{_YEAR}",
    )
]
_DAY_ALONE = re.compile(
    rf"(?:(?P<weekday>{_WEEKDAY}),? ?)?(?P<day>\d\d?){_NTH}{_NO_DAY}{_YEAR}", re.IGNORECASE
)
_JOIN = re.compile(
    rf"(?: ?\({_WEEKDAY}\))?(?:(?P<range>\s*(?:-+|\bto\b|through|thru|until)\s*)"
    r"|(?P<tab>\t)|\s*(?:,? ?(?:&|\band\b)|(?P<comma>[,;|]))\s*)",
    re.IGNORECASE,
)
_DAY_FIRST = re.compile(
    rf"(?<![\d/:.])(?P<days>\d\d?{_NTH}(?: ?[-&] ?\d\d?{_NTH})?)[ -](?:of )?(?P<month>{_MONTH})"
    r"(?! ?\d\d?(?!\d))(?:-(?:20)?(?P<year>\d\d)\b(?! ?[a-z]{3}\b-))?",
    re.IGNORECASE,
)
_TWO_COLUMNS = re.compile(r"\b(?:start|begin|from).*[,;|].*\b(?:end|to)\b", re.IGNORECASE)
_MONTH_HEADING = re.compile(rf"({_MONTH}),? ?(?:20\d\d)?:?", re.IGNORECASE)
_SCHOOL_YEAR = re.compile(r"\b20(\d\d) ?[-/] ?(?:20)?(\d\d)\b(?![-/]\d)")
_LOOSE_WEEKDAYS = re.compile(rf"(?<!good )\(?{_WEEKDAY}(?: ?- ?{_WEEKDAY})?\)?", re.IGNORECASE)


@dataclass(frozen=True)
class _Day:
    month: int
    day: int
    year: int | None
    weekday: str


@dataclass
class _Group:
    """Dates that share a name, such as “Nov 11, 25-27”, and where they are in their line."""

    start: int
    end: int
    spans: list[tuple[_Day, _Day]]


def read_typed(text: str, year: int) -> list[Entry]:
    """`year` is when the school year begins, unless a title says so."""
    entries: list[Entry] = []
    heading = month = ""
    for line in _lines(text):
        if named := _MONTH_HEADING.fullmatch(line):
            month, heading = named[1], ""
            continue
        if month and _DAY_ALONE.match(line) and not any(each.match(line) for each in _DATES):
            line = re.sub(r"(?=\d)", f"{month} ", line, count=1)
        if not (groups := _groups(line, is_table=bool(_TWO_COLUMNS.search(heading)))):
            if (title := _SCHOOL_YEAR.search(line)) and int(title[2]) == int(title[1]) + 1:
                year = 2000 + int(title[1])
            elif re.search(rf"\d|{_MONTH}", line, re.IGNORECASE):
                entries.append(Entry(SCHOOL_DAY, line, doubt=_("No date could be read here.")))
            heading = line.rstrip(":")
        for group, name in _named(line, groups):
            entries += (_entry(span, name, heading, year, line) for span in group.spans)
    return entries


def _lines(text: str) -> list[str]:
    text = re.sub(r"(?<![\d/])(?:1/2|½)(?=[ -]?days?\b)", "half", text, flags=re.IGNORECASE)
    text = re.sub(r"[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", text))
    text = re.sub(r'[\u200b-\u200f\ufeff"]', "", text)
    lines = []
    for raw in text.splitlines():
        if len(raw) > _LONGEST_LINE:
            raise BadFile(_("The line %s is too long. Put each date on a line.") % quoted(raw))
        line = re.sub(r" *\t\s*", "\t", re.sub(" +", " ", raw)).strip(" \t•*·-,;|")
        if line:
            lines.append(_DAY_FIRST.sub(_month_first, line))
    # Copied from a web page, each name may be on the line below its date.
    if len(lines) > 1 and _is_bare(lines[-2]) and not _groups(lines[-1]):
        for place in reversed(range(1, len(lines))):
            if _is_bare(lines[place - 1]) and not _groups(lines[place]):
                lines[place - 1] += f" {lines.pop(place)}"
    return lines


def _month_first(found: re.Match[str]) -> str:
    return f"{found['month']} {found['days']}" + (f", 20{found['year']}" if found["year"] else "")


def _is_bare(line: str) -> bool:
    return [name for _group, name in _named(line, _groups(line))] == [""]


def _groups(line: str, *, is_table: bool = False) -> list[_Group]:
    """Commas part single days, except under a table's header, such as “Start, End, Event”."""
    groups, at = [], 0
    while found := [match for each in _DATES if (match := each.search(line, at))]:
        first = min(found, key=lambda match: match.start())
        day = _day(first, None)
        if line[: first.start()].rstrip().lower().endswith(("-", "good")):
            day = replace(day, weekday="")  # "Wed-Fri, Nov 25-27"
        start = first.start() if day.weekday else first.start() + len(first["weekday"] or "")
        group = _Group(start, first.end(), [(day, day)])
        while join := _JOIN.match(line, group.end):
            is_cell = join["tab"] or (is_table and join["comma"])
            patterns = _DATES if is_cell else [*_DATES, _DAY_ALONE]
            more = next(filter(None, (each.match(line, join.end()) for each in patterns)), None)
            if not more:
                break
            begun, day = group.spans[-1][0], _day(more, day)
            if join["range"] or is_cell:
                group.spans[-1] = (begun, day)
            else:
                group.spans.append((day, day))
            group.end = more.end()
        groups.append(group)
        at = group.end
    return groups


def _day(match: re.Match[str], before: _Day | None) -> _Day:
    written, year = match.groupdict().get("month"), match["year"] and int(match["year"])
    if not written:
        month = before.month if before else 0
    else:
        month = int(written) if written.isdigit() else _MONTHS.index(written[:3].lower()) + 1
    year = (year + 2000 if year < 100 else year) if year else None
    return _Day(month, int(match["day"]), year, (match["weekday"] or "")[:3].lower())


def _named(line: str, groups: list[_Group]) -> Iterator[tuple[_Group, str]]:
    """“Dec 21-Jan 1 Winter break (classes resume Jan 4)” has two names."""
    start = 0
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        end = len(line)
        if following:
            marks = list(re.finditer(r"[;(,]|\. | - ", line[group.end : following.start]))
            dates_lead = not line[: groups[0].start].strip()
            end = following.start if dates_lead else group.end
            if marks:
                end = group.end + marks[-1 if dates_lead else 0].start()
        name = _LOOSE_WEEKDAYS.sub("", f"{line[start : group.start]} {line[group.end : end]}")
        name = " ".join(name.split()).strip(" -:,;.|*")
        yield group, name if name.count("(") == name.count(")") == 1 else name.strip("() ")
        start = end


def _entry(span: tuple[_Day, _Day], name: str, heading: str, year: int, line: str) -> Entry:
    first, last = span
    if 12 < first.month <= 31 and first.day <= 12:
        text = _("%s seems to put the day before the month. Write the months by name.")
        raise BadFile(text % quoted(line))
    wraps = last.month < first.month
    begins = first.year or (last.year - wraps if last.year else year + (first.month < 7))
    try:
        start = date(begins, first.month, first.day)
        end = date(last.year or begins + wraps, last.month, last.day)
    except ValueError:
        return Entry(SCHOOL_DAY, line, doubt=_("There is no such date."))
    name = name or heading
    kind = kind_of(name) if name else DayKind.HOLIDAY
    if kind == DayKind.HOLIDAY and is_a_school_day(heading) and not NO_SCHOOL.search(name):
        kind = SCHOOL_DAY
    doubt = ""
    if not start <= end <= start + min(LONGEST_BREAK, date.max - start):
        doubt = _("These dates run backwards, or for months. Check them.")
    elif any(
        w.weekday not in ("", _WEEKDAYS[d.weekday()]) for w, d in ((first, start), (last, end))
    ):
        doubt = _("That date is on another day of the week. Check it, and the school year.")
    return Entry(SCHOOL_DAY if doubt else kind, name, start, end, doubt)
