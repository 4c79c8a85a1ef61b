"""One session's value for one goal, and whether it meets the criterion."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from itertools import groupby
from uuid import UUID

from therapy.goals.measures import Measure, value_text
from therapy.goals.models import Criterion, Goal
from therapy.sessions.models import Participant, Result
from therapy.sessions.pooling import Pooled


@dataclass(frozen=True)
class Point:
    goal: Goal
    visit: Participant
    results: list[Result]
    pooled: Pooled
    value: Fraction
    criterion: Criterion
    is_baseline: bool

    @property
    def date(self) -> date:
        return self.visit.session.date

    @property
    def text(self) -> str:
        if self.goal.measure == Measure.ACCURACY:
            return self.pooled.accuracy_text(self.criterion.target)
        return value_text(self.goal.measure, self.value, self.criterion.target)

    @property
    def has_too_few_trials(self) -> bool:
        is_accuracy = self.goal.measure == Measure.ACCURACY
        return is_accuracy and self.pooled.trials < self.criterion.min_trials

    @property
    def meets(self) -> bool | None:
        """None where the session is skipped: it neither counts nor breaks a run."""
        if self.is_baseline or self.has_too_few_trials:
            return None
        value, limit = self.value, self.criterion.max_assistance
        if limit is not None and self.goal.measure == Measure.ACCURACY and self._higher:
            helped = sum(n for level, n in self.pooled.help_successes.items() if level > limit)
            value = Fraction(100 * (self.pooled.successes - helped), self.pooled.trials)
        elif limit is not None and max(self.pooled.help_uses, default=0) > limit:
            return False
        return value >= self.criterion.target if self._higher else value <= self.criterion.target

    @property
    def _higher(self) -> bool:
        return self.goal.higher_is_better


def points_of(goal: Goal, results: Iterable[Result], baseline: Collection[UUID]) -> list[Point]:
    """`results` are the goal's, in time order. Those from the other source are left out."""
    points = []
    own = (result for result in results if result.source == goal.source)
    for visit, grouped in groupby(own, lambda result: result.participant):
        listed = list(grouped)
        pooled = Pooled.of(listed)
        value = _value(goal.measure, pooled, visit)
        if value is not None:
            criterion = goal.criterion_on(visit.session.date)
            points.append(
                Point(goal, visit, listed, pooled, Fraction(value), criterion, visit.pk in baseline)
            )
    return points


def _value(measure: str, pooled: Pooled, visit: Participant) -> Fraction | int | None:
    match measure:
        case Measure.ACCURACY:
            return Fraction(100 * pooled.successes, pooled.trials) if pooled.trials else None
        case Measure.COUNT:
            return pooled.count
        case Measure.RATE:
            # Over the time that she timed, or else over the whole visit.
            seconds = pooled.seconds or 60 * (visit.minutes or 0)
            if pooled.count is None or not seconds:
                return None
            return Fraction(60 * pooled.count, seconds)
        case Measure.DURATION:
            return pooled.seconds
        case Measure.ASSISTANCE:
            return pooled.usual_help
    return pooled.rating
