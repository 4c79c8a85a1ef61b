"""Which activities were used, counted one way for every part of a report."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import prefetch_related_objects

from therapy.catalog.models import Activity
from therapy.sessions.models import Result

__all__ = ["results_by_activity", "sessions_in"]


def results_by_activity(results: Iterable[Result]) -> dict[Activity, list[Result]]:
    """The most used first. A result typed for a screen goal belongs to the goal's own game."""
    listed = list(results)
    typed = [result for result in listed if result.goal_id and not result.activity_id]
    prefetch_related_objects(typed, "goal__measured_by")
    found: defaultdict[Activity, list[Result]] = defaultdict(list)
    for result in listed:
        if activity := result.activity or (result.goal.measured_by if result.goal else None):
            found[activity].append(result)
    return dict(sorted(found.items(), key=lambda each: (-sessions_in(each[1]), each[0].position)))


def sessions_in(results: Iterable[Result]) -> int:
    return len({result.participant_id for result in results})
