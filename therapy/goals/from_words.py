"""Stores a goal as its plan words it."""

from datetime import date
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.goals import agreement
from therapy.goals.models import Criterion, Goal
from therapy.goals.reading import read
from therapy.goals.services import add_goal
from therapy.goals.skills import skills_named_in
from therapy.measures import DEFAULT_MEASURE, MEASURES

# For what the words leave open. A least number of trials could put a goal out of reach.
_LEFT_OPEN = {
    "measure": DEFAULT_MEASURE,
    "higher_is_better": None,
    "threshold": None,
    "total": None,
    "min_trials": 1,
    "needed": 3,
    "out_of": 3,
    "max_assistance": None,
    "max_cues": None,
    "cues_per_trial": False,
    "baseline": None,
    "due_on": None,
}


def proposal(words: str, measure: str | None = None) -> dict[str, Any]:
    """A goal's fields and terms as read. The target and direction are None if not given."""
    reading = agreement.read_for(words, measure)
    values = {
        **_LEFT_OPEN,
        "title": reading.title or Truncator(" ".join(words.split())).chars(80),
        "unit": (reading.unit or "")[:60],
        "confirmed": not reading.unsure,
    }
    for columns in agreement.stated(reading).values():
        values |= columns
    return values


def add_goal_from_words(
    *,
    user: User | None,
    client: Client,
    words: str,
    starts_on: date,
    parent: Goal | None = None,
    is_checked: bool = False,
    **decided: Any,
) -> Goal:
    """`decided` is what she chose herself: fields of the goal, `skills`, and criterion columns.

    The goal has no target if the words are unsure or a decided term contradicts them, unless
    `confirmed` is given. An objective takes its goal's due date, skills and place if it has none.
    A due date before `starts_on` is kept, and the goal starts on it.
    """
    if not words.strip():
        raise ValidationError(_("A goal needs some words."))
    if "skills" not in decided:
        decided["skills"] = (parent and list(parent.skills.all())) or skills_named_in(words)
    if parent:
        decided.setdefault("source", parent.source)
        has_own_day = decided.get("due_on") or read(words).due_parts
        if not has_own_day and (parent.due_on or date.min) >= starts_on:
            decided["due_on"] = parent.due_on
    values = values_from_words(words, starts_on, **decided)
    terms = {name: values.pop(name) for name in Criterion.VALUES if name in values}
    return add_goal(
        user=user, client=client, criterion=terms, parent=parent, is_checked=is_checked, **values
    )


def values_from_words(words: str, starts_on: date, **decided: Any) -> dict[str, Any]:
    """The fields of the goal and of its criterion, as they would be stored."""
    values = proposal(words, decided.get("measure")) | decided
    # A plan entered late: the goal had begun by the day on which it was due.
    starts_on = min(starts_on, values["due_on"] or starts_on)
    if "confirmed" not in decided and agreement.conflicts(words, values):
        values["confirmed"] = False
    if (measure := MEASURES[values["measure"]]).has_total and not values["total"]:
        values |= {"measure": measure.without_a_total(), "confirmed": False}
    values["own_terms"] = agreement.own_terms(words, values)
    # The columns cannot be empty. Nothing is judged by these, and she is asked for them.
    if values["threshold"] is None:
        values |= {"threshold": Decimal(0), "confirmed": False}
    if values["higher_is_better"] is None:
        values |= {"higher_is_better": True, "confirmed": False}
    return values | {"sentence": words, "starts_on": starts_on}
