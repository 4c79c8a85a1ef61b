"""Which of an export's sessions are on record here."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields
from datetime import date
from typing import Any
from uuid import UUID

from therapy.audit.models import digest_of
from therapy.exchange.results.copies.ids import known_as
from therapy.sessions.models import Participant, Result
from therapy.sessions.totals import Totals

__all__ = ["StoredVisits", "figures_of"]

# A remark may have had a name hidden in it on its way out.
_COMPARED = [each.name for each in fields(Totals) if each.name != "remark"]
_EMPTY = vars(Totals())


def figures_of(totals: dict[str, Any]) -> str:
    return digest_of([totals.get(name, _EMPTY[name]) for name in _COMPARED])


class StoredVisits:
    """One child's."""

    def __init__(self, client_id: UUID, in_file: Collection[UUID]) -> None:
        self._client_id = client_id
        found = Participant.objects.filter(client=client_id).select_related("session", "note")
        # An imported session that was removed is brought in afresh.
        kept = found.exclude(session__is_imported=True, voided_at__isnull=False)
        self._by_session = {visit.session_id: visit for visit in kept}
        # By the visit's id, then the result's key.
        self.results: defaultdict[UUID, dict[str, str]] = defaultdict(dict)
        observed = Result.objects.filter(participant__client=client_id, observed=True).order_by()
        for row in observed.values("participant", "key", *_COMPARED):
            self.results[row["participant"]][row["key"]] = figures_of(row)
        named = {each for written in in_file for each in known_as(client_id, written)}
        self.unnamed: defaultdict[date, list[Participant]] = defaultdict(list)
        for visit in kept:
            counts = visit.is_present and not (visit.voided_at or visit.session.is_practice)
            if counts and visit.session_id not in named:
                self.unnamed[visit.session.date].append(visit)

    def find(self, written: UUID, day: date, results: dict[str, str]) -> Participant | None:
        """By its id; or else a session of that day with just those results."""
        for session_id in known_as(self._client_id, written):
            if session_id in self._by_session:
                return self._by_session[session_id]
        for visit in self.unnamed[day]:
            if self.results[visit.pk] == results:
                self.unnamed[day].remove(visit)
                return visit
        return None
