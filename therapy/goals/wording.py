"""A goal's criterion in words."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.catalog.scales import Assistance
from therapy.goals.measures import Measure, value_text
from therapy.goals.models import Criterion, Goal


def help_phrase(level: int) -> str:
    """How a therapist writes a level of help inside a sentence."""
    return [
        _("independently"),
        _("with modified independence"),
        _("with set-up help"),
        _("with supervision"),
        _("with stand-by assistance"),
        _("with contact guard assistance"),
        _("with minimal assistance"),
        _("with moderate assistance"),
        _("with maximal assistance"),
        _("with total assistance"),
    ][level]


def help_name(level: int) -> str:
    """A level of help as a noun."""
    return [
        _("no assistance"),
        _("modified independence"),
        _("set-up help"),
        _("supervision"),
        _("stand-by assistance"),
        _("contact guard assistance"),
        _("minimal assistance"),
        _("moderate assistance"),
        _("maximal assistance"),
        _("total assistance"),
    ][level]


def help_limit_phrase(level: int) -> str:
    if level == Assistance.INDEPENDENT:
        return help_phrase(level)
    return _("%(help)s or less") % {"help": help_phrase(level)}


def level_phrase(level: int) -> str:
    return _("at level %(level)s or harder") % {"level": level}


def sessions_phrase(criterion: Criterion) -> str:
    numbers = {"needed": criterion.needed, "out_of": criterion.out_of}
    if criterion.out_of > criterion.needed:
        return _("in %(needed)s of the last %(out_of)s sessions") % numbers
    return (
        ngettext("in %(needed)s session", "in %(needed)s consecutive sessions", criterion.needed)
        % numbers
    )


def threshold_phrase(goal: Goal, criterion: Criterion) -> str:
    value = {"value": value_text(goal.measure, criterion.target, criterion.target)}
    at_the_limit = {
        Measure.ACCURACY: 100 if goal.higher_is_better else 0,
        Measure.ATTAINMENT: 2,
    }.get(Measure(goal.measure), None if goal.higher_is_better else 0)
    if goal.measure == Measure.ATTAINMENT:
        value["value"] = _("A rating of %(value)s") % value
    if criterion.target == at_the_limit:
        return value["value"]
    if goal.measure == Measure.ATTAINMENT:
        return _("%(value)s or higher") % value
    if goal.measure == Measure.COUNT and not goal.higher_is_better:
        return _("%(value)s or fewer") % value
    if goal.measure == Measure.ASSISTANCE:
        return _("%(value)s or less help") % value
    return (_("%(value)s or more") if goal.higher_is_better else _("%(value)s or less")) % value


def criterion_text(goal: Goal, criterion: Criterion) -> str:
    """Such as "80% or more in 3 consecutive sessions, with 5 or more trials each"."""
    parts = [f"{threshold_phrase(goal, criterion)} {sessions_phrase(criterion)}"]
    if goal.measure == Measure.ACCURACY and criterion.min_trials > 1:
        parts.append(_("with %(trials)s or more trials each") % {"trials": criterion.min_trials})
    if criterion.min_level:
        parts.append(level_phrase(criterion.min_level))
    if criterion.max_assistance is not None:
        parts.append(help_limit_phrase(criterion.max_assistance))
    return ", ".join(parts)
