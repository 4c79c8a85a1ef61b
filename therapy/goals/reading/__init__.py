"""Reads a goal's criterion from the words of a school plan, by plain rules."""

from therapy.goals.reading.dates import dated_spans
from therapy.goals.reading.reader import MOST_CHARACTERS, read
from therapy.goals.reading.splitting import MOST_PASTED, PastedGoal, PasteTooLong, split
from therapy.goals.reading.terms import Reading

__all__ = [
    "MOST_CHARACTERS",
    "MOST_PASTED",
    "PasteTooLong",
    "PastedGoal",
    "Reading",
    "dated_spans",
    "read",
    "split",
]
