"""A goal's progress. This one calculation feeds every page, chart and report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.catalog.guides import level_name
from therapy.clients.models import Client
from therapy.goals.models import Criterion, Goal
from therapy.goals.queries import in_outline_order
from therapy.goals.wording import criterion_text, is_reworded
from therapy.measures.pooling import Pooled
from therapy.progress.points import Point, points_of, value_over
from therapy.progress.verdicts import Trend, trend_of
from therapy.sessions.models import BaselineMark, Result
from therapy.sessions.queries import counted_results
from therapy.sessions.screen_results import ending_of, is_unfinished
from therapy.stats import gas_t_score
from therapy.stats.figures import first_reached, met_lately


@dataclass(frozen=True)
class PhaseLine:
    starts_on: date
    label: str


@dataclass
class GoalProgress:
    # As it stood at the period's end.
    goal: Goal
    start: date
    end: date
    # Every session up to `end`: a criterion can be reached before the period begins.
    history: list[Point]
    # Its results from games that were left unfinished, whether or not they gave it a figure.
    unfinished: Sequence[Result] = ()

    @property
    def unfinished_text(self) -> str:
        """So that a child who keeps giving up does not look like one who never played."""
        games = [each for each in self.unfinished if each.participant.date >= self.start]
        if not games:
            return ""
        return ngettext(
            "One game was not finished (%(latest)s).",
            "%(count)s games were not finished (the latest: %(latest)s).",
            len(games),
        ) % {"count": len(games), "latest": (ending_of(games[-1]) or {})["text"]}

    @cached_property
    def points(self) -> list[Point]:
        """One for each session in the period that has a value."""
        return [point for point in self.history if point.date >= self.start]

    @property
    def latest(self) -> Point | None:
        return self.points[-1] if self.points else None

    @cached_property
    def pooled(self) -> Pooled:
        return Pooled.of(result for point in self.points for result in point.results)

    @cached_property
    def criterion(self) -> Criterion:
        return self.goal.criterion_on(self.end)

    @property
    def criterion_text(self) -> str:
        return criterion_text(self.goal, self.criterion)

    @property
    def value(self) -> Fraction | None:
        return value_over(self.points)

    @property
    def value_text(self) -> str:
        """Such as "6/11 (55%)" or "Median 1 min 5 s"; empty with no results."""
        if (value := self.value) is None:
            return ""
        measure, target = self.goal.measured_as, self.criterion.target
        if len(self.points) == 1 and not measure.counts_trials:
            return measure.text(value, target)
        return measure.overall_text(value, self.pooled, target)

    @cached_property
    def baseline(self) -> Fraction | None:
        """The figure written with the goal, or else that of its baseline sessions."""
        if self.goal.baseline is not None:
            return Fraction(self.goal.baseline)
        return value_over([each for each in self.history if each.is_baseline])

    @property
    def baseline_pooled(self) -> Pooled:
        """The results behind `baseline`: none, where it was written with the goal."""
        points = [] if self.goal.baseline is not None else self.history
        return Pooled.of(result for each in points if each.is_baseline for result in each.results)

    @property
    def baseline_text(self) -> str:
        if self.baseline is None:
            return ""
        if self.goal.measured_as.is_help:
            return self.baseline_pooled.level_text(int(self.baseline))
        return self.goal.measured_as.text(self.baseline, self.criterion.target)

    @cached_property
    def criterion_reached_on(self) -> date | None:
        """When the criterion in force at the period's end was first reached."""
        return self.reached_on(self.criterion)

    @property
    def criterion_reached(self) -> bool:
        """At any time up to the period's end: raising the bar does not undo reaching it."""
        return any(map(self.reached_on, self.goal.criteria.all()))

    @property
    def earlier_criteria_reached(self) -> list[tuple[str, date]]:
        """Each criterion that was reached and then replaced, in words, with the day."""
        present = self._counted_from[self.criterion.pk]
        return [
            (criterion_text(self.goal.as_of(criterion.starts_on), criterion), day)
            for criterion in dict.fromkeys(self._counted_from.values())
            if criterion != present and (day := self.reached_on(criterion))
        ]

    def reached_on(self, criterion: Criterion) -> date | None:
        """Never while the goal is unsure, since its earlier criteria may be wrong too."""
        if not self.criterion.confirmed:
            return None
        judged = self._judged_by(criterion)
        outcomes = [bool(point.meets) for point in judged]
        index = first_reached(outcomes, criterion.needed, criterion.out_of)
        return None if index is None else judged[index].date

    @property
    def sessions_toward_criterion(self) -> int:
        outcomes = [bool(point.meets) for point in self._judged_by(self.criterion)]
        return met_lately(outcomes, self.criterion.needed, self.criterion.out_of)

    @cached_property
    def trend(self) -> Trend:
        return trend_of(self.goal, self.history, self.start, self.end)

    @property
    def last_points(self) -> list[Point]:
        """Last period's sessions, unless they were on another task."""
        return self.trend.last_points

    @property
    def last_value(self) -> Fraction | None:
        return value_over(self.last_points)

    @cached_property
    def phase_lines(self) -> list[PhaseLine]:
        """Inside the period: the start of treatment, new criteria and levels, and her own lines."""
        lines = [PhaseLine(phase.starts_on, phase.label) for phase in self.goal.phases.all()]
        lines += [
            PhaseLine(criterion.starts_on, _("New criterion"))
            for criterion in list(dict.fromkeys(self._counted_from.values()))[1:]
        ]
        lines += [
            PhaseLine(point.date, _("Treatment"))
            for before, point in zip(self.history, self.history[1:], strict=False)
            if before.is_baseline and not point.is_baseline
        ]
        lines += _level_changes(self.history)
        inside = (line for line in lines if self.start <= line.starts_on <= self.end)
        return sorted(inside, key=lambda line: line.starts_on)

    @property
    def was_active(self) -> bool:
        """A goal that was closed on the day it started is taken to be a mistake."""
        closed_on = self.goal.closed_on
        return self.goal.starts_on <= self.end and (
            closed_on is None or (closed_on >= self.start and closed_on > self.goal.starts_on)
        )

    @cached_property
    def _counted_from(self) -> dict[UUID, Criterion]:
        """By each version's id, the one at which the count of sessions on target last began."""
        versions = list(self.goal.criteria.all())
        found = {versions[0].pk: versions[0]}
        for old, new in pairwise(versions):
            is_alike = (new.terms, new.confirmed) == (old.terms, old.confirmed)
            same = is_alike and not is_reworded(self.goal, new)
            found[new.pk] = found[old.pk] if same else new
        return found

    def _judged_by(self, criterion: Criterion) -> list[Point]:
        first = self._counted_from
        return [
            point
            for point in self.history
            if first[point.criterion.pk] is first[criterion.pk] and point.meets is not None
        ]


def _level_changes(history: Sequence[Point]) -> list[PhaseLine]:
    """Where a session ends at another level than the one before it did."""
    played = [point for point in history if point.last_game]
    return [
        PhaseLine(point.date, level_name(point.level))
        for before, point in pairwise(played)
        if point.level != before.level
    ]


def attainment_t_score(goals: Iterable[GoalProgress]) -> float | None:
    """Over each attainment goal's latest rating in the period, weighted equally. None with none."""
    scaled = (each.latest for each in goals if each.goal.measured_as.is_rated)
    levels = [point.value for point in scaled if point]
    return gas_t_score(levels) if levels else None


def results_with_baselines(until: date, since: date = date.min) -> QuerySet[Any]:
    """The counted results, each with whether it `is_baseline` for its goal."""
    marks = BaselineMark.objects.filter(goal=OuterRef("goal"), participant=OuterRef("participant"))
    return counted_results(since=since, until=until).annotate(is_baseline=Exists(marks))


def progress_of(
    goals: Iterable[Goal], start: date, end: date, loaded: Iterable[Any] | None = None
) -> list[GoalProgress]:
    """In a fixed number of queries. Pass goals with `criteria` and `phases` prefetched.

    `loaded`, if given, must hold all of their `results_with_baselines` up to `end`, in order.
    """
    listed = in_outline_order(goals)
    if loaded is None:
        loaded = results_with_baselines(end).filter(goal__in=listed).prefetch_related("activity")
    results = defaultdict(list)
    baselines: defaultdict[UUID, set[UUID]] = defaultdict(set)
    for result in loaded:
        results[result.goal_id].append(result)
        if result.is_baseline:
            baselines[result.goal_id].add(result.participant_id)
    return [
        GoalProgress(
            goal.as_of(end),
            start,
            end,
            points_of(goal, results[goal.pk], baselines[goal.pk]),
            list(filter(is_unfinished, results[goal.pk])),
        )
        for goal in listed
    ]


def client_progress(
    client: Client, start: date, end: date, *, open_on: date | None = None
) -> Sequence[GoalProgress]:
    """Each goal that was active, or has results, in the period.

    An earlier goal with no results in it is not read if it closed before `open_on`.
    """
    observed = counted_results(since=start, until=end).filter(participant__client=client)
    was_open = Q(closed_on=None) | Q(closed_on__gte=open_on or start) | Q(starts_on__gte=start)
    live = was_open | Q(pk__in=observed.order_by().values("goal"))
    # A parent stays, to keep its objectives in their place.
    parents = client.goals.filter(live).values("parent")
    goals = client.goals.filter(live | Q(pk__in=parents)).select_related("measured_by", "parent")
    goals = goals.prefetch_related("criteria", "phases", "skills")
    return [each for each in progress_of(goals, start, end) if each.was_active or each.points]
