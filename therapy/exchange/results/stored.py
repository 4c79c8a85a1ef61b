"""What is already on record for the children in a file."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date
from uuid import UUID

from therapy.audit.models import digest_of
from therapy.exchange.results.entries import Entry, title_key
from therapy.goals.measures import Measure
from therapy.goals.models import Goal
from therapy.sessions.imported import READ_AS
from therapy.sessions.models import BaselineMark, Participant, Tap

__all__ = ["Stored", "title_digest"]

# A result's successes, trials and level of help.
Figures = tuple[int, int, int | None]


def title_digest(title: str) -> str:
    """Kept with each imported tap, so that a goal renamed later is still found by its old title."""
    return digest_of(title_key(title))[:20]


class Stored:
    def __init__(self, client_ids: Collection[UUID]) -> None:
        visits = Participant.objects.counted().present().filter(client__in=client_ids)
        imported = visits.filter(session__is_imported=True)
        self.visits = {
            (visit.client_id, visit.session.date): visit
            for visit in imported.select_related("session", "note")
        }
        self.days_logged_here = set(
            visits.filter(session__is_imported=False).values_list("client", "session__date")
        )
        marks = BaselineMark.objects.filter(participant__in=imported)
        self.baselines = set(marks.values_list("goal", "participant__session__date"))
        goals = Goal.objects.filter(client__in=client_ids).prefetch_related("criteria")
        by_id = {goal.pk: goal for goal in goals}
        self._titled: defaultdict[tuple[UUID, str], set[Goal]] = defaultdict(set)
        for goal in by_id.values():
            self._titled[goal.client_id, title_digest(goal.title)].add(goal)
        # Each is crossed off when a row of the file is found to be it.
        self.unclaimed: defaultdict[tuple[UUID, date], Counter[Figures]] = defaultdict(Counter)
        for goal_id, day, values, assistance in Tap.objects.filter(
            participant__in=imported
        ).values_list("result__goal", "participant__session__date", "values", "assistance"):
            self._titled[by_id[goal_id].client_id, values[READ_AS]].add(by_id[goal_id])
            self.unclaimed[goal_id, day][values["successes"], values["trials"], assistance] += 1

    def goals_for(self, entry: Entry) -> list[Goal]:
        """Best first: an accuracy goal that was open on the day."""

        def fit(goal: Goal) -> tuple[object, ...]:
            was_open = goal.starts_on <= entry.day <= (goal.closed_on or date.max)
            return goal.measure != Measure.ACCURACY, not was_open, goal.created_at

        return sorted(self._titled.get((entry.client.pk, title_digest(entry.title)), ()), key=fit)

    def claim(self, entry: Entry, goal: Goal) -> bool:
        """Whether the row is on record. One stored result answers for one row only."""
        figures = (entry.successes, entry.trials, entry.assistance)
        left = self.unclaimed.get((goal.pk, entry.day))
        if left and left[figures]:
            left[figures] -= 1
            return True
        return False
