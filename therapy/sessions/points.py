"""One session's value for one goal, and whether it meets the criterion."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from statistics import median
from uuid import UUID

from django.utils.translation import gettext as _

from therapy.goals.measures import Measure, value_text
from therapy.goals.models import Criterion, Goal, in_force_on
from therapy.goals.wording import level_phrase
from therapy.sessions.models import Participant, Result
from therapy.sessions.pooling import Pooled


@dataclass(frozen=True)
class Point:
    goal: Goal
    visit: Participant
    date: date
    results: list[Result]
    pooled: Pooled
    value: Fraction
    criterion: Criterion
    is_baseline: bool

    @property
    def text(self) -> str:
        if self.goal.measure == Measure.ACCURACY:
            return self.pooled.accuracy_text(self.criterion.target)
        return value_text(self.goal.measure, self.value, self.criterion.target)

    @property
    def has_too_few_trials(self) -> bool:
        is_accuracy = self.goal.measure == Measure.ACCURACY
        return is_accuracy and self.pooled.trials < self.criterion.min_trials

    @cached_property
    def last_game(self) -> Result | None:
        return next((result for result in reversed(self.results) if result.game_id), None)

    @property
    def level(self) -> int | None:
        """That of its last game on the screen, unless she chose the settings herself."""
        return self.last_game.settings.get("level") if self.last_game else None

    @property
    def is_below_level(self) -> bool:
        return not _hard_enough(self.results, self.criterion)

    @cached_property
    def meets(self) -> bool | None:
        """None where the session is skipped: it neither counts nor breaks a run."""
        if self.is_baseline or self.is_below_level or self.has_too_few_trials:
            return None
        value = self.value
        if self._had_too_much_help:
            if not self._help_turns_successes_to_misses:
                return False
            value = Fraction(100 * self._successes_within_limit, self.pooled.trials)
        return value >= self.criterion.target if self._higher else value <= self.criterion.target

    @property
    def outcome_text(self) -> str:
        """Why the session does or does not count toward the criterion."""
        if self.is_baseline:
            return _("Baseline")
        if self.criterion.min_level and self.is_below_level:
            return _("Skipped: not %(level)s") % {"level": level_phrase(self.criterion.min_level)}
        if self.has_too_few_trials:
            return _("Skipped: too few trials")
        if self.meets:
            return _("On target")
        if self._had_too_much_help and not self._help_turns_successes_to_misses:
            return _("Not yet: more help than allowed")
        if self._had_too_much_help and self._successes_within_limit < self.pooled.successes:
            counts = {"successes": self._successes_within_limit, "trials": self.pooled.trials}
            return _("Not yet: %(successes)s/%(trials)s within the help allowed") % counts
        return _("Not yet")

    @property
    def _had_too_much_help(self) -> bool:
        limit = self.criterion.max_assistance
        return limit is not None and max(self.pooled.help_uses, default=0) > limit

    @property
    def _help_turns_successes_to_misses(self) -> bool:
        # Where lower is better, that would reward the extra help.
        return self.goal.measure == Measure.ACCURACY and self._higher

    @property
    def _successes_within_limit(self) -> int:
        limit = self.criterion.max_assistance or 0
        helped = sum(n for level, n in self.pooled.help_successes.items() if level > limit)
        return self.pooled.successes - helped

    @property
    def _higher(self) -> bool:
        return self.goal.higher_is_better


def points_of(goal: Goal, results: Iterable[Result], baseline: Collection[UUID]) -> list[Point]:
    """`results` are the goal's, in time order. Those from the other source are left out."""
    points, criteria = [], list(goal.criteria.all())
    own = (result for result in results if result.source == goal.source)
    for visit, grouped in groupby(own, lambda result: result.participant):
        listed, criterion = list(grouped), in_force_on(criteria, visit.date)
        # A warm-up at an easier level must neither lift nor lower the session's value.
        listed = _hard_enough(listed, criterion) or listed
        pooled = Pooled.of(listed)
        value = (
            _rate(listed, visit) if goal.measure == Measure.RATE else _value(goal.measure, pooled)
        )
        if value is not None:
            points.append(
                Point(
                    goal,
                    visit,
                    visit.date,
                    listed,
                    pooled,
                    value if isinstance(value, Fraction) else Fraction(value),
                    criterion,
                    visit.pk in baseline,
                )
            )
    return points


def value_over(measure: str, points: Sequence[Point]) -> Fraction | None:
    """Several sessions as one figure: pooled, the usual level, the latest rating, or the median."""
    if not points:
        return None
    if measure in (Measure.ACCURACY, Measure.ASSISTANCE):
        pooled = Pooled.of(result for point in points for result in point.results)
        return Fraction(_value(measure, pooled) or 0)
    if measure == Measure.ATTAINMENT:
        return points[-1].value
    return median(point.value for point in points)


def _hard_enough(results: list[Result], criterion: Criterion) -> list[Result]:
    if not (least := criterion.min_level):
        return results
    return [each for each in results if each.settings.get("level", 0) >= least]


def counted_time(results: Sequence[Result], visit: Participant) -> tuple[int, int] | None:
    """A rate's count and seconds: the time that she timed, or else the whole visit."""
    # A count from an untimed activity must not be divided by another activity's time.
    timed = [result for result in results if result.seconds and result.count is not None]
    pooled = Pooled.of(timed or results)
    seconds = pooled.seconds or 60 * (visit.minutes or 0)
    return None if pooled.count is None or not seconds else (pooled.count, seconds)


def _rate(results: Sequence[Result], visit: Participant) -> Fraction | None:
    counted = counted_time(results, visit)
    return Fraction(60 * counted[0], counted[1]) if counted else None


def _value(measure: str, pooled: Pooled) -> Fraction | int | None:
    match measure:
        case Measure.ACCURACY:
            return Fraction(100 * pooled.successes, pooled.trials) if pooled.trials else None
        case Measure.COUNT:
            return pooled.count
        case Measure.DURATION:
            return pooled.usual_time
        case Measure.REACTION:
            return pooled.median_of_games
        case Measure.ASSISTANCE:
            return pooled.usual_help
    return pooled.rating
