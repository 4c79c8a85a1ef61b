"""When a goal is due."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from django.utils.translation import gettext as _

from therapy.goals.reading.terms import Span
from therapy.goals.reading.text import Text
from therapy.goals.reading.vocabulary import (
    CALENDAR,
    DESCRIBED,
    LENGTH,
    SAMPLES,
    SESSIONS,
    TRIALS,
    WHOLE,
)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"\b(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?<!\d)(?P<day>\d{1,2})(?!\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>20\d\d)(?!\d)"
_OF_A_FRACTION = rf"[ -]?(?:of\b|{LENGTH}|{DESCRIBED}(?:{TRIALS}|{SESSIONS}|{SAMPLES}))"
_FORMS = [
    rf"(?<!\d){_YEAR}[-/](?P<month>\d\d?)[-/]{_DAY}",
    rf"(?<![\d/])(?P<month>\d\d?)(?P<mark>[-/.]){_DAY}(?P=mark)(?P<year>(?:20)?\d\d)(?![\d/])",
    rf"{_MONTH} ?(?:the )?{_DAY}(?:, ?| of | ){_YEAR}",
    rf"(?:the )?{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}",
    rf"{_MONTH},? (?:of )?{_YEAR}",
    rf"(?<![\d/])(?P<month>\d\d?)/{_YEAR}",
    rf"(?:(?<=by )|(?<=end of )|(?<=before )){_MONTH}"
    rf"(?: {_DAY}(?![/%]| out| of \d))?",
    rf"(?<!ed by )(?:(?<=\bby )|(?<=before )|(?<=until )|(?<=date: ))"
    rf"(?P<month>\d\d?)/{_DAY}(?!{_OF_A_FRACTION})",
]
_DUE = (
    r"\b(?:by|before|until|through|no later than|due|deadline|target|end(?:ing|s)?|review"
    r"|completion|mastery|achievement)\b[^.;]{0,45}"
)
_BEGINS = (
    r"\b(?:from|start(?:ing|s)?|begin(?:ning|s)?|initiat(?:ed|ion)|as of|dated|written|effective"
    r"|dob|birth)"
    r"(?: date| on)?:? "
)
_YEARS = (
    r"\b20[1-9]\d(?: ?[-/] ?(?:20)?\d\d)?\b"
    r"|\b\d\d ?[-/] ?\d\d(?= (?:school|academic|iep) year)|(?<=\bsy )\d\d[-/]\d\d\b"
)
# These count from a day that the words do not give.
_RELATIVE = (
    rf"(?:\b(?:within|by(?: the end of)?|over the course of)|(?:^|(?<=[:.] )|(?<=¦ ))(?:in|after)"
    rf"|\bover(?= the next)|\bin(?= (?:1 (?:\w+ )?year|[1-5]\d (?:\w+ )?weeks|12 months)))"
    r"(?: the next"
    rf"| the(?: first| second| third| fourth| \d(?:st|nd|rd|th))?)? {WHOLE}[ -]"
    rf"(?!consecutive){DESCRIBED}{CALENDAR}"
    r"|\b(?:20\d\d|(?:20)?\d\d ?[-/] ?(?:20)?\d\d) (?:school|academic|iep) year"
    r"|\bwithin (?:[3-9]\d|\d{3}) (?:school |instructional |calendar )?days"
    r"|\b20\d\d ?[-/] ?20\d\d\b|\b(?:by|end of|spring|summer|fall|autumn|winter)"
    r"(?: semester| term)?,?(?: of)? 20\d\d\b"
    r"|\b(?:by|end of|within)(?: the)? (?:quarter|q|trimester|semester|week|term"
    r"|(?:marking|grading|reporting) period|progress report) ?\d\d?\b"
)


@dataclass(frozen=True)
class Due:
    # The year, month and day, as far as the words give them.
    parts: Mapping[str, int]
    span: Span

    @property
    def day(self) -> date | None:
        return date(**self.parts) if self.parts.keys() == {"year", "month", "day"} else None


def take_due_date(text: Text) -> Due | None:
    dates = sorted((found for form in _FORMS for found in text.take(form)), key=re.Match.start)
    text.take(_RELATIVE)
    named: list[Due] = []
    began = False
    for found in dates:
        span = found.span()
        if text.precedes(_BEGINS, span):
            began = True
            continue
        if not (parts := _parts(found)):
            text.ask(_("“%(words)s” is no date. When is the goal due?"), span)
            continue
        due = Due(parts, span)
        is_due = text.precedes(_DUE, span) or (began and text.precedes(r"(?:to|-) ?", span))
        if due.day and not is_due:
            text.ask(_("Is “%(words)s” the day when the goal is due?"), span)
        # "Before May" leaves her free to choose a day in April.
        if due.day or (is_due and not text.precedes("before ", span)):
            named.append(due)
    fullest = max(named, key=lambda each: len(each.parts), default=None)
    for other in named:
        if fullest and not other.parts.items() <= fullest.parts.items():
            question = _("Is the goal due on “%(words)s” or on “%(other)s”?")
            text.ask(question, fullest.span, other.span)
    return fullest


def dated_spans(words: str) -> list[Span]:
    """Where the words name a year, alone or in a date or a school year."""
    text = Text(words)
    forms = [*(form for form in _FORMS if "<year>" in form), _YEARS]
    return sorted(text.source(found.span()) for form in forms for found in text.take(form))


def _parts(found: re.Match[str]) -> dict[str, int]:
    """Empty if the calendar has no such date."""
    words = {name: found.groupdict().get(name) for name in ("year", "month", "day")}
    parts = {
        name: int(word) if word.isdigit() else _MONTHS.index(word[:3]) + 1
        for name, word in words.items()
        if word
    }
    if "year" in parts:
        parts["year"] = 2000 + parts["year"] % 100
    try:
        date(**{"year": 2000, "day": 1} | parts)  # a leap year
    except ValueError:
        return {}
    return parts
