"""What undoing would do to a few children, and what has been done with their records since."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.imports.models import Import, ImportedChild

# Left unread, since there are many of them and undoing is planned under the write lock.
_NO_WORK = ("import.undo", "visit.taps", "client.view", "goal.view", "session.view")


@dataclass(frozen=True, eq=False)
class Step:
    action: Callable[[list[Any]], object]
    sentence: Any = None  # from `ngettext_lazy`, to be given the number of items


class Event(NamedTuple):
    action: str
    user: str
    goal: str | None  # unless an import changed it


@dataclass
class UndoPlan:
    """A child in `kept` can be undone again later, so planning passes over what is gone already."""

    source: Import
    children: list[ImportedChild]  # one for each child
    steps: dict[Step, list[Any]] = field(default_factory=dict)
    # What stays and why, as a sentence for each child and cause.
    kept: list[tuple[Client, str]] = field(default_factory=list)

    def will(self, step: Step, items: list[Any]) -> None:
        if items:
            self.steps[step] = items

    def having(self, *keys: str) -> dict[UUID, ImportedChild]:
        return {each.client_id: each for each in self.children if each.changes.keys() & keys}

    @cached_property
    def since(self) -> defaultdict[Any, set[Event]]:
        """By child, what the audit trail has after the child's turn in the import."""
        entries: dict[Any, int] = {each.client_id: each.entry for each in self.children}
        events = AuditEvent.objects.filter(
            client_id__in=entries, sequence__gt=min(entries.values())
        )
        rows = (
            events.exclude(action__in=_NO_WORK)
            .order_by()
            .values_list("client_id", "sequence", "action", "user", "detail")
        )
        since = defaultdict(set)
        for client_id, entry, action, user_id, detail in rows:
            if entry > entries[client_id]:
                goal = None if detail.get("imported") else detail.get("goal")
                since[client_id].add(Event(action, str(user_id), goal))
        return since
