"""One session's value for one goal, and whether it meets the criterion."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import cache, cached_property
from itertools import groupby
from uuid import UUID

from django.utils.translation import gettext as _

from therapy.goals.models import Criterion, Goal, in_force_on
from therapy.goals.wording import level_phrase
from therapy.measures.pooling import Pooled
from therapy.progress.support import Support
from therapy.sessions.models import Participant, Result
from therapy.sessions.queries import without_repeats
from therapy.sessions.screen_results import is_unfinished


@dataclass(frozen=True)
class Point:
    # In that day's words.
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
        if self.goal.measured_as.counts_trials:
            return self.pooled.accuracy_text(self.criterion.target)
        if self.goal.measured_as.is_help:
            return self.pooled.level_text(int(self.value))
        return self.goal.measured_as.text(self.value, self.criterion.target)

    @property
    def has_too_few_trials(self) -> bool:
        is_asked = self.goal.measured_as.counts_trials and self.criterion.confirmed
        return is_asked and self.pooled.trials < self.criterion.min_trials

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
        if not self.criterion.confirmed:
            return None
        if self.is_baseline or self.is_below_level or self.has_too_few_trials:
            return None
        if self._falls_short:
            return False
        return None if self.rests_on_part_of_a_game or self._rests_on_unrecorded_help else True

    @property
    def outcome_text(self) -> str:
        """Whether the session counts toward the criterion, and why not."""
        if self.is_baseline:
            return _("Baseline")
        if not self.criterion.confirmed:
            return _("No target yet")
        if self.meets:
            return _("On target")
        if self.meets is None:
            return _("Skipped: %(why)s") % {"why": self.reason}
        return _("Not yet: %(why)s") % {"why": self.reason} if self.reason else _("Not yet")

    @property
    def reason(self) -> str:
        """Why it does not count, where its figure alone does not show that. Otherwise empty."""
        if self.is_baseline or self.meets or not self.criterion.confirmed:
            return ""
        if self.criterion.min_level and self.is_below_level:
            return _("not %(level)s") % {"level": level_phrase(self.criterion.min_level)}
        if self.has_too_few_trials:
            return _("too few trials")
        if self.meets is None and self.rests_on_part_of_a_game:
            return _("the game was not finished")
        if self.meets is None:
            return _("the level of help was not recorded")
        if self._support.has_too_many_cues or not self._is_judged_by_trial:
            return self._support.excess_text
        within = self._support.successes(unrecorded=True)
        if within == self.pooled.successes:
            return ""
        text = _("%(successes)s/%(trials)s within the help allowed")
        if self.pooled.cues:
            text = _("%(successes)s/%(trials)s within the help and cues allowed")
        return text % {"successes": within, "trials": self.pooled.trials}

    @property
    def is_held_back(self) -> bool:
        """Whether its figure is on target, and yet it does not count."""
        return bool(self.reason) and self._is_on_target(self.value)

    @cached_property
    def _support(self) -> Support:
        return Support(self.goal, self.criterion, self.results, self.pooled)

    @property
    def _falls_short(self) -> bool:
        """Even if whatever has no level of help had none."""
        if self._support.has_too_many_cues:
            return True
        if self._is_judged_by_trial:
            return not self._is_on_target(self._share(unrecorded=True))
        return self._support.is_over_on_a_try or not self._is_on_target(self.value)

    @property
    def rests_on_part_of_a_game(self) -> bool:
        """One that was short of the target when it was stored, which has since been corrected."""
        if not any(each.trials and is_unfinished(each) for each in self.results):
            return False
        whole = Pooled.of(each for each in self.results if not is_unfinished(each))
        if not whole.trials:
            return True
        return not self._is_on_target(Fraction(100 * whole.successes, whole.trials))

    @property
    def _rests_on_unrecorded_help(self) -> bool:
        if not self._support.is_unrecorded:
            return False
        return not (self._is_judged_by_trial and self._is_on_target(self._share(unrecorded=False)))

    def _share(self, *, unrecorded: bool) -> Fraction:
        return Fraction(100 * self._support.successes(unrecorded=unrecorded), self.pooled.trials)

    def _is_on_target(self, value: Fraction) -> bool:
        return value >= self.criterion.target if self._higher else value <= self.criterion.target

    @property
    def _is_judged_by_trial(self) -> bool:
        # Where lower is better, counting helped successes as misses would improve the value.
        return self.goal.measured_as.counts_trials and self._higher

    @property
    def _higher(self) -> bool:
        return self.goal.higher_is_better


def points_of(goal: Goal, results: Iterable[Result], baseline: Collection[UUID]) -> list[Point]:
    """`results` are the goal's, in time order. Those from the other source are left out.

    A visit that was both logged and imported gives one point: the logged one, if it has a value.
    """
    points, criteria = [], list(goal.criteria.all())
    as_it_stood = cache(goal.as_of)
    own = (result for result in results if result.source == goal.source)
    for visit, grouped in groupby(own, lambda result: result.participant):
        listed, criterion = list(grouped), in_force_on(criteria, visit.date)
        # A warm-up at an easier level must neither lift nor lower the session's value.
        listed = _hard_enough(listed, criterion) or listed
        pooled = Pooled.of(listed)
        value = goal.measured_as.under(criterion).value(pooled, visit.minutes)
        if value is not None:
            then, is_baseline = as_it_stood(criterion.starts_on), visit.pk in baseline
            points.append(
                Point(
                    then, visit, visit.date, listed, pooled, Fraction(value), criterion, is_baseline
                )
            )
    if len({point.date for point in points}) == len(points):
        return points
    counted = set(without_repeats([point.visit for point in points]))
    return [point for point in points if point.visit in counted]


def value_over(points: Sequence[Point]) -> Fraction | None:
    """Several sessions of one goal as one figure."""
    if not points:
        return None
    pooled = Pooled.of(result for point in points for result in point.results)
    return points[0].goal.measured_as.overall([point.value for point in points], pooled)


def _hard_enough(results: list[Result], criterion: Criterion) -> list[Result]:
    if not (least := criterion.confirmed and criterion.min_level):
        return results
    return [each for each in results if each.settings.get("level", 0) >= least]
