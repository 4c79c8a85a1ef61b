"""Writes a goal's sentence from its parts."""

import re
from fractions import Fraction

from django.utils.formats import date_format
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.catalog.scales import Assistance
from therapy.goals.measures import Measure, value_text
from therapy.goals.models import Criterion, Goal
from therapy.goals.wording import help_limit_phrase, level_phrase, sessions_phrase, threshold_phrase

__all__ = ["write_sentence"]


def write_sentence(goal: Goal, criterion: Criterion, who: str) -> str:
    """Neither the goal nor the criterion need be saved."""
    level = criterion.max_assistance
    if goal.measure == Measure.ASSISTANCE:
        level = int(criterion.threshold)
    action = _("%(who)s will %(task)s") % {"who": who, "task": _task(goal, who)}
    standard = _standard(goal, criterion)
    if goal.measure == Measure.DURATION:
        action, standard = f"{action} {standard}", ""
    if level is not None:
        joint = " " if level == Assistance.INDEPENDENT and goal.task else ", "
        action = f"{action}{joint}{help_limit_phrase(level)}"
    sessions = sessions_phrase(criterion)
    if goal.measure == Measure.ACCURACY and criterion.min_trials > 1:
        sessions = ngettext(
            "%(sessions)s (%(trials)s or more trials)",
            "%(sessions)s (%(trials)s or more trials each)",
            criterion.out_of,
        ) % {"sessions": sessions, "trials": criterion.min_trials}
    due = _("by %(day)s") % {"day": date_format(goal.due_on, "F j, Y")} if goal.due_on else ""
    conditions = _trimmed(goal.conditions)
    clauses = [
        due,
        conditions if conditions.startswith(who) else _uncapitalized(conditions),
        action,
        level_phrase(criterion.min_level) if criterion.min_level else "",
        standard,
        sessions,
    ]
    text = ", ".join(filter(None, clauses))
    return f"{text if text.startswith(who) else capfirst(text)}."


def _task(goal: Goal, who: str) -> str:
    # The field follows "Zoë will", which she may well type again.
    task = re.sub(rf"(?i)^({re.escape(who)} )?will ", "", _trimmed(goal.task))
    return _uncapitalized(task) or _("work on “%(title)s”") % {"title": goal.title or "…"}


def _standard(goal: Goal, criterion: Criterion) -> str:
    target, higher = criterion.target, goal.higher_is_better
    slots = {"number": value_text(Measure.COUNT, target, target), "unit": _trimmed(goal.unit)}
    if goal.screen_measure:
        words = {"label": goal.screen_measure_label, "target": threshold_phrase(goal, criterion)}
        return _("with “%(label)s” at %(target)s") % words
    match goal.measure:
        case Measure.ACCURACY:
            return _accuracy(target, higher) % slots
        case Measure.COUNT | Measure.RATE:
            slots["unit"] = _uncapitalized(slots["unit"])
            if goal.measure == Measure.RATE and target:
                slots["unit"] = slots["unit"] or _("times")
                return _rate(higher) % slots
            return _count(target, higher, has_unit=bool(slots["unit"])) % slots
        case Measure.DURATION:
            length = {"length": _length(int(target))}
            return (_("for %(length)s or more") if higher else _("in %(length)s or less")) % length
        case Measure.ATTAINMENT:
            return _attainment(goal, int(target))
    return ""


def _accuracy(target: Fraction, higher: bool) -> str:
    if higher and target == 100:
        return _("succeeding in every trial")
    if higher:
        return _("succeeding in %(number)s%% or more of trials")
    return _("in no more than %(number)s%% of trials") if target else _("in none of the trials")


def _rate(higher: bool) -> str:
    if higher:
        return _("at a rate of %(number)s or more %(unit)s per minute")
    return _("at a rate of %(number)s or fewer %(unit)s per minute")


def _count(target: Fraction, higher: bool, *, has_unit: bool) -> str:
    if not (target or higher):
        return _("with no %(unit)s") if has_unit else _("with a count of zero")
    if has_unit and higher:
        return _("with %(number)s or more %(unit)s per session")
    if has_unit:
        return _("with %(number)s or fewer %(unit)s per session")
    if higher:
        return _("%(number)s or more times per session")
    return _("%(number)s or fewer times per session")


def _attainment(goal: Goal, rating: int) -> str:
    slots = {"rating": value_text(Measure.ATTAINMENT, Fraction(rating))}
    text = (
        _("reaching %(rating)s on the attainment scale")
        if rating == 2
        else _("reaching %(rating)s or higher on the attainment scale")
    ) % slots
    described = goal.attainment_levels and _trimmed(goal.attainment_levels[rating + 2])
    return f"{text} ({_uncapitalized(described)})" if described else text


def _length(total_seconds: int) -> str:
    minutes, seconds = divmod(total_seconds, 60)
    parts = [ngettext("%d minute", "%d minutes", minutes) % minutes] if minutes else []
    if seconds or not minutes:
        parts.append(ngettext("%d second", "%d seconds", seconds) % seconds)
    return " ".join(parts)


def _trimmed(part: str) -> str:
    return part.strip().rstrip(".,; ")


def _uncapitalized(part: str) -> str:
    """Tablet keyboards capitalize the first letter. A word such as "OT" is left alone."""
    return part[:1].lower() + part[1:] if not part[1:2].isupper() else part
