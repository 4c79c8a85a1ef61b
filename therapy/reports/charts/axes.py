"""Where the ticks of a chart's two axes fall, and what they say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from itertools import count
from math import ceil

from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _

from therapy.catalog.scales import Assistance
from therapy.goals.measures import Measure
from therapy.goals.models import Goal
from therapy.reports.charts.wording import Wording

_MOST_STEPS = 5
_STEPS_IN_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)


@dataclass(frozen=True)
class ValueAxis:
    title: str
    # From the bottom up.
    ticks: list[tuple[Fraction, str]]

    def share(self, value: Fraction) -> float:
        """0 at the bottom and 1 at the top."""
        bottom, top = float(self.ticks[0][0]), float(self.ticks[-1][0])
        return (float(value) - bottom) / (top - bottom)


def value_axis(goal: Goal, values: Sequence[Fraction], wording: Wording) -> ValueAxis:
    """`values` is everything that has to fit: sessions, targets and the baseline."""
    measure, most = Measure(goal.measure), max(values)
    steps: Sequence[Fraction | int]
    match measure:
        case Measure.ACCURACY:
            title, steps = wording.accuracy_title, range(0, 101, 20)
        case Measure.ATTAINMENT:
            title, steps = wording.attainment_title, range(-2, 3)
        case Measure.ASSISTANCE:
            # Less help is drawn higher up, as therapists chart it.
            most_help = min(int(most) + 1, Assistance.DEPENDENT)
            title, steps = _("Level of help"), range(most_help, max(int(min(values)) - 2, -1), -1)
        case Measure.DURATION:
            title, steps = _("Time"), _from_zero(most, _time_steps())
        case Measure.REACTION:
            title, steps = _("Time"), _from_zero(most, _round_steps(Fraction(1, 10)))
        case Measure.RATE:
            title, steps = _("Count per minute"), _from_zero(most, _round_steps(Fraction(1, 10)))
        case Measure.COUNT:
            title, steps = _("Count"), _from_zero(most, _round_steps(Fraction(1)))
    title = goal.screen_measure_label or title
    if measure == Measure.ASSISTANCE:
        title = _("%(measure)s (less help is better)") % {"measure": title}
    elif not goal.higher_is_better:
        title = _("%(measure)s (lower is better)") % {"measure": title}
    written_as = Measure.COUNT if measure == Measure.RATE else measure
    return ValueAxis(
        title, [(tick, wording.value(written_as, tick)) for tick in map(Fraction, steps)]
    )


def date_ticks(start: date, end: date, most: int) -> list[tuple[date, str]]:
    """At most `most` round dates: days, then months, then years."""
    most = max(most, 2)
    first, last = start.toordinal(), end.toordinal()
    for step in (1, 2, 7, 14, 21):
        if len(ordinals := range(first, last + 1, step)) <= most:
            return [(day, format_date(day, _("M j"))) for day in map(date.fromordinal, ordinals)]
    first, last = 12 * start.year + start.month - (start.day == 1), 12 * end.year + end.month - 1
    steps = (1, 2, 3, 4, 6, *(12 * n * 10**power for power in range(5) for n in (1, 2, 5)))
    step = next(each for each in steps if len(_multiples(first, last, each)) <= most)
    days = [date(month // 12, month % 12 + 1, 1) for month in _multiples(first, last, step)]
    pattern = _("Y") if step >= 12 else _("M j") if last - first < 11 else _("M ’y")
    return [(day, format_date(day, pattern)) for day in days]


def _multiples(first: int, last: int, step: int) -> range:
    return range(first + -first % step, last + 1, step)


def _from_zero(most: Fraction, steps: Iterator[Fraction]) -> list[Fraction]:
    step = next(each for each in steps if each * _MOST_STEPS >= most)
    return [step * n for n in range(max(ceil(most / step), 2) + 1)]


def _round_steps(least: Fraction) -> Iterator[Fraction]:
    return (least * n * 10**power for power in count() for n in (1, 2, 5))


def _time_steps() -> Iterator[Fraction]:
    yield from map(Fraction, _STEPS_IN_SECONDS)
    yield from _round_steps(Fraction(3600))
