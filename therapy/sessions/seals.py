"""What the audit chain takes from a visit's taps. Stored seals must match for ever."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from therapy.audit.digests import canonical
from therapy.sessions.models import Tap

__all__ = ["running_digests", "sealed_rows"]

_SEALED = (
    "participant_id",
    "pk",
    "position",
    "kind",
    "assistance",
    "values",
    "undoes_id",
    "user_id",
    "is_imported",
    "at",
    "result_id",
    "result__goal_id",
    "result__skill_id",
    "result__activity_id",
    "result__counter",
    "result__source",
)
_VISITS_A_QUERY = 500


def sealed_rows(visit_ids: Sequence[UUID]) -> defaultdict[UUID, list[Any]]:
    """By visit, its taps in order, as named tuples."""
    rows: defaultdict[UUID, list[Any]] = defaultdict(list)
    for start in range(0, len(visit_ids), _VISITS_A_QUERY):
        taps = Tap.objects.filter(participant__in=visit_ids[start : start + _VISITS_A_QUERY])
        for row in taps.order_by("participant_id", "position").values_list(*_SEALED, named=True):
            rows[row[0]].append(row)
    return rows


def running_digests(rows: Iterable[Any]) -> list[str]:
    """The digest of no taps, of the first, of the first two, and so on."""
    running = hashlib.sha256()
    digests = [running.hexdigest()]
    for row in rows:
        running.update(canonical(row))
        digests.append(running.hexdigest())
    return digests
