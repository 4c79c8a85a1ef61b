"""Reads a mandate as plans write it: "2x30", "30 min twice a week", "120 monthly, group"."""

import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from therapy.schedule.models import Per
from therapy.sessions.models import Service

# Any of service, per, sessions and minutes. A number with no unit is under "number".
Terms = dict[str, Any]

DAILY = "day"
# Every two weeks to some, and twice a week to others.
BIWEEKLY = "biweekly"
_LONGEST = 200
_COUNTS = {"once": "1 x", "twice": "2 x", "one": "1", "two": "2", "three": "3", "four": "4"}
_NAMED = {
    ("service", Service.CONSULTATION): r"consult\w*|indirect",
    ("service", Service.GROUP): r"(small )?groups?|grp",
    ("service", Service.INDIVIDUAL): r"individual(ly)?|indiv|ind|1 : 1",
    ("per", BIWEEKLY): r"bi ?weekly",
    (
        "per",
        Per.TWO_WEEKS,
    ): r"(every (other|second|2)|(per|each|(?<=/ )) ?2|alternat\w+) (week|wk)s?"
    r"|fortnight(ly)?|eow",
    ("per", Per.QUARTER): r"quarter(ly)?|qtr(ly)?",
    ("per", Per.WEEK): r"week(ly)?|wk(ly)?|w",
    ("per", Per.MONTH): r"month(ly)?|mo|mth",
    ("per", Per.YEAR): r"(school )?year(ly)?|yr|annual(ly)?",
    ("per", DAILY): r"day|daily",
}
_OTHER_PERIOD = (
    r"\b((bi|semi) ?(week|month|annual)|every (other|second|\d+)|alternat|semester|trimester"
    r"|term|cycle|period|\d+ weeks)"
)
_UNIT = r"(?P<unit>min(ute)?s?|h(ou)?rs?|h)\b"
_FILLER = (
    r"\b(ot|occupational|therapy|related|services?|direct|push|pull|in|out|per|an?|each|every|for"
    r"|of|x|sessions?)\b|[^\w.?<>~]"
)


class OtherPeriod(ValueError):
    """A period that no mandate has."""


def read(text: str) -> Terms:
    """Raises ValueError, with the cause, unless all of the text is understood."""
    if len(text) > _LONGEST:
        raise ValueError(_("It is too long. Write it like 2 × 30."))
    terms: Terms = {}
    for name, value in _terms(_plain(text)):
        if terms.setdefault(name, value) != value:
            raise ValueError(_("It says two different things. Give one mandate, like 2 × 30."))
    return terms


def _plain(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text.lower().replace("×", "x").replace("*", "x"))
    text = re.sub(r"\b1/2\b|½|\bhalf( an)?", "0.5", text)
    text = text.replace("mpw", " min week").replace("mpm", " min month")
    words = re.findall(r"\d*\.\d+|\d+|x|[^\W\d_]+|[^\s.()_-]|(?<=\d)-(?= ?\d)|^-", text)
    return " ".join(_COUNTS.get(word, word) for word in words)


def _terms(text: str) -> Iterator[tuple[str, Any]]:
    for term, words in _NAMED.items():
        # Not the end of another period, such as "semi-monthly".
        text, found = re.subn(rf"(?<!bi )(?<!semi )\b({words})\b", ";", text)
        yield from [term] * found
    if re.search(_OTHER_PERIOD, text):
        raise OtherPeriod(
            _("Minutes are counted by the week, two weeks, month, quarter or year. Use one.")
        )
    if re.search(r"\d (-|–|to|or) \d|^- \d", text):
        raise ValueError(_("It gives a range. Write the one figure that is owed."))
    for number, unit in [(m[1], m["unit"]) for m in re.finditer(rf"([\d.]+) {_UNIT}", text)]:
        yield "minutes", float(number) * (60 if unit[0] == "h" else 1)
    text = re.sub(rf"[\d.]+ {_UNIT}", "#", text)
    if pair := re.search(r"(?<![\d.])(\d+) x (\d+)(?![\d.]| x| session| time)", text):
        count, length = int(pair[1]), int(pair[2])
        is_reversed = length < 10 <= count
        yield "sessions", length if is_reversed else count
        yield "minutes", count if is_reversed else length
        text = text.replace(pair[0], ";", 1)
    counts = r"(?<![\d.])(\d+) (?:x|times?|sessions?|visits?|(?=[; ]*#))|# x (\d+)\b"
    yield from (("sessions", int(before or after)) for before, after in re.findall(counts, text))
    for rest in re.sub(_FILLER, " ", re.sub(counts, " ", text)).split():
        if not re.fullmatch(r"\d*\.?\d+", rest):
            raise ValueError(_("“%s” is not understood. Write it like 2 × 30.") % rest)
        yield "number", float(rest)


def total(sessions: int | None, minutes: float) -> int:
    """The minutes of a period. Raises ValueError if no plan could mean them."""
    if minutes != int(minutes) or minutes < 1:
        raise ValueError(_("Give whole minutes, at least one."))
    if sessions is not None and not (1 <= sessions <= 999 and minutes <= 480):
        raise ValueError(_("Give 1 to 999 sessions, of up to 480 minutes each."))
    if (in_all := int(minutes) * (sessions or 1)) > 100_000:
        raise ValueError(_("Give no more than 100,000 minutes."))
    return in_all
