"""Clinical values in words that a family uses."""

from fractions import Fraction

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.goals.measures import Measure, value_text
from therapy.goals.models import Goal
from therapy.stats.figures import rounded

__all__ = ["amount_text", "help_words", "level_text"]


def help_words(level: int) -> str:
    """Follows "with"."""
    return [
        _("no help"),
        _("extra time or an aid, but no help"),
        _("help only to set up"),
        _("an adult supervising"),
        _("an adult close by"),
        _("a light steadying touch"),
        _("a little help"),
        _("a moderate amount of help"),
        _("a lot of help"),
        _("full help"),
    ][level]


def amount_text(goal: Goal, value: Fraction, target: Fraction | None = None) -> str:
    match goal.measure:
        case Measure.ASSISTANCE:
            return help_words(int(value))
        case Measure.DURATION:
            return _time_words(value)
        case Measure.ATTAINMENT:
            return _level_name(int(value))
    return value_text(goal.measure, value, target)


def level_text(goal: Goal, value: Fraction) -> str:
    """An attainment level, with her description of it."""
    name, levels = _level_name(int(value)), goal.attainment_levels
    described = levels[int(value) + 2].strip().rstrip(".") if levels else ""
    return f"{name} (“{described}”)" if described else name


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
