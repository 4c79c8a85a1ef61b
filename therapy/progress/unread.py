"""Results that were logged for a goal before its measure was put right."""

from itertools import groupby

from therapy.measures import MEASURES
from therapy.measures.pooling import Pooled
from therapy.notes.objective import draft_objective
from therapy.progress.points import points_of
from therapy.progress.queries import GoalProgress
from therapy.sessions.models import Participant
from therapy.sessions.queries import counted_results


def unread_sessions(progress: GoalProgress) -> list[tuple[Participant, str]]:
    """Each visit that has figures but no point, with what was logged in words."""
    goal = progress.goal
    if goal.measured_by_id:  # a game says for itself why it gave no figure
        return []
    charted = {point.visit.pk for point in progress.history}
    results = counted_results(until=progress.end).filter(goal=goal, source=goal.source)
    found = []
    for visit, grouped in groupby(results, lambda result: result.participant):
        listed = list(grouped)
        if (
            visit.pk in charted
            or points_of(goal, listed, ())
            or not _has_figures(Pooled.of(listed))
        ):
            continue
        line = draft_objective(visit, listed).splitlines()[-1]
        found.append((visit, line))
    return found[::-1]


def _has_figures(pooled: Pooled) -> bool:
    return any(each.value(pooled, None) is not None for each in MEASURES.values())
