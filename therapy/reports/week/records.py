"""Digests of the records that a report rests on, to tell when they have changed.

They cover stored facts alone, never wording or a verdict, so that a new release raises no alarm.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import Q

from therapy.audit.digests import digest_of
from therapy.goals.models import Goal
from therapy.progress.queries import GoalProgress, results_with_baselines
from therapy.sessions.models import Participant

# The parts of a report besides its goals, whose keys are their ids.
ATTENDANCE, OTHER_WORK = "attendance", "work"

# Digests of these are stored: a change to either list would flag every finalized report.
_OF_A_RESULT = (
    *("successes", "trials", "count", "seconds", "timings", "rating", "samples"),
    *("help", "cues", "scores", "measures", "counter", "skill", "activity", "is_baseline"),
)
_OF_A_GOAL = (
    *("title", "sentence", "baseline", "attainment_levels", "measure", "higher_is_better"),
    *("starts_on", "due_on", "state", "closed_on"),
)
_OF_A_CRITERION = (
    *("starts_on", "threshold", "min_trials", "max_assistance", "min_level", "needed", "out_of"),
    *("max_cues", "cues_per_trial", "confirmed"),
)


class Records:
    """What some children's reports between two days rest on, read in four queries."""

    def __init__(self, client_ids: Collection[UUID], since: date, until: date) -> None:
        self._results: defaultdict[Any, list[tuple[date, str]]] = defaultdict(list)
        results = results_with_baselines(until).order_by()
        lately = results_with_baselines(until, since).order_by()
        lately = lately.filter(participant__client__in=client_ids)
        # Of the years before, only the goals that such a report holds.
        goals = Goal.objects.filter(
            Q(closed_on=None) | Q(closed_on__gte=since) | Q(pk__in=lately.values("goal")),
            client__in=client_ids,
        )
        self._goals = defaultdict(list)
        for goal in goals.prefetch_related("criteria"):
            self._goals[goal.client_id].append(goal)

        rows = results.filter(goal__in=goals).union(lately.filter(goal=None), all=True)
        columns = ("participant__client", "goal", "participant__date", *_OF_A_RESULT)
        for client_id, goal_id, day, *facts in rows.values_list(*columns).iterator():
            self._results[goal_id or client_id].append((day, digest_of(facts)))

        self._visits = defaultdict(list)
        visits = Participant.objects.counted().filter(
            client__in=client_ids, date__range=(since, until)
        )
        for client_id, day, *facts in visits.values_list(
            "client", "date", "attendance", "minutes", "session__service"
        ):
            self._visits[client_id].append((day, str(facts)))

    def digests(self, client_id: UUID, start: date, end: date) -> dict[str, str]:
        """By part. A goal's covers its earlier results too, which give its start and its trend."""
        parts: dict[str, Any] = {
            ATTENDANCE: _between(self._visits[client_id], start, end),
            OTHER_WORK: _between(self._results[client_id], start, end),
        }
        for goal in self._goals[client_id]:
            then, results = goal.as_of(end), _between(self._results[goal.pk], date.min, end)
            if GoalProgress(then, start, end, []).was_active or _between(results, start, end):
                first, *later = goal.criteria.all()
                criteria = [first, *(each for each in later if each.starts_on <= end)]
                terms = [[getattr(each, name) for name in _OF_A_CRITERION] for each in criteria]
                parts[str(goal.pk)] = [results, terms, [getattr(then, n) for n in _OF_A_GOAL]]
        return {key: digest_of(part)[:16] for key, part in parts.items()}


def _between(rows: list[tuple[date, str]], start: date, end: date) -> list[tuple[date, str]]:
    return sorted(row for row in rows if start <= row[0] <= end)
