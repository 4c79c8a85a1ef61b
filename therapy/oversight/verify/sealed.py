"""What the trail says that one child's record must hold."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from therapy.audit.models import AuditEvent
from therapy.notes.seals import SEALED_BY

__all__ = ["Seal", "Sealed", "sealed_for"]

_OF_A_VISIT = ("visit.taps", "visit.missed", *SEALED_BY.values())
_ACTIONS = (*_OF_A_VISIT, "client.add", "client.erase", "import.undo", "report.finalize")


@dataclass(frozen=True)
class Seal:
    entry: int
    detail: dict[str, Any]


@dataclass
class Sealed:
    # The first entry that shows the child to exist, since any erasure or undone import.
    since: int | None = None
    # By the visit's id, then by action.
    visits: dict[str, defaultdict[str, list[Seal]]] = field(default_factory=dict)
    reports: dict[str, Seal] = field(default_factory=dict)


def sealed_for(client_id: UUID) -> Sealed:
    events = AuditEvent.objects.filter(client_id=client_id).order_by()
    # Chosen and sorted here, which leaves the database no index to use but the child's.
    rows = events.values_list("sequence", "action", "detail").iterator()
    sealed = Sealed()
    for entry, action, detail in sorted(row for row in rows if row[1] in _ACTIONS):
        if action == "client.erase":
            sealed = Sealed()
        elif action == "import.undo":
            sealed.since = None
            for visit_id in detail.get("participants", []):
                sealed.visits.pop(visit_id, None)
        else:
            sealed.since = sealed.since or entry
            _add(sealed, action, Seal(entry, detail))
    return sealed


def _add(sealed: Sealed, action: str, seal: Seal) -> None:
    if action == "report.finalize":
        sealed.reports[seal.detail["version"]] = seal
    elif action in _OF_A_VISIT:
        seals = sealed.visits.setdefault(seal.detail["participant"], defaultdict(list))[action]
        if seal.detail.get("afresh"):
            seals.clear()
        seals.append(seal)
