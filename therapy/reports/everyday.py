"""Clinical values in words that a family uses."""

from fractions import Fraction

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.goals.measures import Measure, value_text
from therapy.goals.models import Criterion, Goal
from therapy.goals.wording import threshold_phrase
from therapy.stats.figures import rounded

__all__ = ["amount_text", "figure_text", "help_label", "help_words", "level_text", "target_text"]


def help_words(level: int) -> str:
    """Follows "with"."""
    return [
        _("no help"),
        _("extra time or an aid"),
        _("help to set up"),
        _("an adult supervising"),
        _("an adult close by"),
        _("a light steadying touch"),
        _("a little help"),
        _("a medium amount of help"),
        _("a lot of help"),
        _("full help"),
    ][level]


def help_label(level: int) -> str:
    """Short enough for a chart."""
    return [
        _("No help"),
        _("Extra time or an aid"),
        _("Help to set up"),
        _("Adult supervising"),
        _("Adult close by"),
        _("Steadying touch"),
        _("A little help"),
        _("Medium help"),
        _("A lot of help"),
        _("Full help"),
    ][level]


def figure_text(goal: Goal, value: Fraction, target: Fraction | None = None) -> str:
    """A value that stands alone, beside a label."""
    if goal.measure == Measure.ASSISTANCE:
        return help_label(int(value))
    if goal.measure == Measure.ATTAINMENT:
        return _("Level %(level)s") % {"level": value_text(goal.measure, value)}
    return amount_text(goal, value, target)


def target_text(goal: Goal, criterion: Criterion) -> str:
    """Such as "80% or more, 3 sessions in a row, with no more than a little help"."""
    parts = [threshold_phrase(goal, criterion)]
    if goal.measure == Measure.ASSISTANCE:
        parts = [capfirst(_help_limit(int(criterion.target)))]
    numbers = {"needed": criterion.needed, "out_of": criterion.out_of}
    if criterion.out_of > criterion.needed:
        parts.append(_("in %(needed)s of %(out_of)s sessions") % numbers)
    elif criterion.needed > 1:
        parts.append(_("%(needed)s sessions in a row") % numbers)
    if criterion.max_assistance is not None:
        parts.append(_help_limit(criterion.max_assistance))
    return ", ".join(parts)


def amount_text(goal: Goal, value: Fraction, target: Fraction | None = None) -> str:
    """A value inside a sentence."""
    number, unit = value_text(Measure.COUNT, value, target), goal.unit.strip()
    match goal.measure:
        # Her unit is a plural, such as "cards".
        case Measure.COUNT if unit and number != "1":
            return f"{number} {unit}"
        case Measure.RATE if unit and number != "1":
            return _("%(number)s %(unit)s a minute") % {"number": number, "unit": unit}
        case Measure.ASSISTANCE:
            return help_words(int(value))
        case Measure.DURATION:
            return _time_words(value)
        case Measure.REACTION:
            seconds = rounded(value, places=2, apart_from=() if target is None else (target,))
            return ngettext("%(n)s second", "%(n)s seconds", 1 + (seconds != "1")) % {"n": seconds}
        case Measure.ATTAINMENT:
            return _level_name(int(value))
    return value_text(goal.measure, value, target)


def level_text(goal: Goal, value: Fraction) -> str:
    """An attainment level, with her description of it."""
    name, levels = _level_name(int(value)), goal.attainment_levels
    described = levels[int(value) + 2].strip().rstrip(".") if levels else ""
    return f"{name} (“{described}”)" if described else name


def _help_limit(level: int) -> str:
    words = _("with no more than %(help)s") if level else _("with %(help)s")
    return words % {"help": help_words(level)}


def _level_name(level: int) -> str:
    return [
        _("two steps below the expected level"),
        _("one step below the expected level"),
        _("the expected level"),
        _("one step above the expected level"),
        _("two steps above the expected level"),
    ][level + 2]


def _time_words(length: Fraction) -> str:
    minutes, rest = divmod(length, 60)
    whole = ngettext("%(n)s minute", "%(n)s minutes", minutes) % {"n": minutes}
    part = ngettext("%(n)s second", "%(n)s seconds", 1 if rest == 1 else 2)
    part %= {"n": rounded(rest, places=1)}
    return f"{whole} {part}" if minutes and rest else whole if minutes else part
