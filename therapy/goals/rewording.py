"""Changes the dates and the baseline in a goal's words, for another year or another child."""

import re
from datetime import date
from decimal import Decimal
from fractions import Fraction

from django.utils.formats import date_format

from therapy.goals import agreement
from therapy.goals.models import Goal
from therapy.goals.reading import dated_spans

DATE_SLOT = "[date]"
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_SHARE = re.compile(rf"{_NUMBER.pattern}(?: ?(?:/|out of|of) ?\d+)?(?: ?%| percent)?")
_LENGTH = re.compile(r"(?i)\d[\d.:]*[ -]?(?:min\w*|sec\w*|s\b)(?: (?:and )?\d+ ?s\w*)?")


def dates_in(words: str) -> list[str]:
    return [words[start:end] for start, end in dated_spans(words)]


def without_dates(words: str) -> str:
    """Leaves a slot for each, which the goal form will not save."""
    for start, end in reversed(dated_spans(words)):
        words = f"{words[:start]}{DATE_SLOT}{words[end:]}"
    return words


def with_due_date(words: str, goal: Goal, due_on: date) -> str:
    if not (span := agreement.read_for(words, goal.measure).phrases.get("due_on")):
        return words
    return f"{words[: span[0]]}{date_format(due_on, 'F j, Y')}{words[span[1] :]}"


def with_baseline(words: str, goal: Goal, baseline: Decimal | None) -> str:
    """Words that give last year's baseline get the new one, or else lose the old one.

    A rewording is kept only if it reads back the same in every other term.
    """
    reading = agreement.read_for(words, goal.measure)
    if reading.baseline is None or not (span := reading.phrases.get("baseline")):
        return words
    before, phrase, after = words[: span[0]], words[span[0] : span[1]], words[span[1] :]
    wanted = agreement.stated(reading)
    del wanted["baseline"]
    trials = []
    if baseline is not None:
        text = f"{before}{_refigured(phrase, goal, baseline)}{after}"
        trials.append((text, wanted | {"baseline": {"baseline": baseline}}))
    rest = re.sub(r" ?\(\)|[ ,]+(?=[.,;])|(?<=\.) *\.|(?<= ) +", "", before + after)
    rest = re.sub(r"\. *\.", ".", rest).strip(" ,")
    for text, terms in (*trials, (rest, wanted)):
        if agreement.stated(agreement.read_for(text, goal.measure)) == terms:
            return text
    return words


def _refigured(phrase: str, goal: Goal, baseline: Decimal) -> str:
    measure, number = goal.measured_as, f"{baseline.normalize():f}"
    if measure.is_time:
        return _LENGTH.sub(measure.text(Fraction(baseline)), phrase, 1)
    if measure.is_percentage:
        return _SHARE.sub(f"{number}%", phrase, 1)
    return _NUMBER.sub(number, phrase, 1)
