"""Suggestions for play at home, from the activities that were used."""

from collections.abc import Iterable
from datetime import date

from therapy.clients.models import Client
from therapy.reports.activities import results_by_activity
from therapy.sessions.models import Result
from therapy.sessions.queries import counted_results

__all__ = ["draft_home_play", "home_play_from"]

_MOST_SUGGESTIONS = 3


def draft_home_play(client: Client, start: date, end: date) -> str:
    """A line for each of the activities used most. Empty where none has a suggestion."""
    results = counted_results(since=start, until=end).filter(participant__client=client)
    return home_play_from(results.prefetch_related("activity"))


def home_play_from(results: Iterable[Result]) -> str:
    most_used = [each for each in results_by_activity(results) if each.guide.get("at_home")]
    return "\n".join(f"{each}: {each.guide['at_home']}" for each in most_used[:_MOST_SUGGESTIONS])
