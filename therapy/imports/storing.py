"""The end of every import: a plan to preview, and the one way in which a plan is stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import Max, Model
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit.models import AuditEvent
from therapy.db.bulk import Insert
from therapy.imports.models import Import, ImportedChild, ImportKind
from therapy.imports.problems import PlanChanged
from therapy.jobs.progress import report

KEPT_FOR = timedelta(days=90)

_TRIES = 3
# Audit actions that outdate a plan. Taps do not, since a plan changes only imported sessions.
_ABOUT_A_CHILD = r"^(goal\.(?!view)|mandate\.|visit\.void|client\.(edit|erase$)|care_team\.leave)"
_ABOUT_ANYONE = r"^(roster\.import|results\.import|import\.undo|skill\.|activity\.)"


@dataclass(kw_only=True)
class Plan(ABC):
    """What an import would do. Making one stores nothing."""

    skipped: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    source: Import | None = None  # once it is stored, if it changed anything

    @property
    @abstractmethod
    def writes(self) -> object:
        """False or empty if the file has nothing to add or change."""

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Differs between two plans for one sheet if they would write different things."""

    @property
    @abstractmethod
    def client_ids(self) -> Collection[UUID]:
        """The stored children that it is about."""


class Writes:
    """All that a plan stores, made ready before the write lock is taken."""

    def __init__(self, kind: ImportKind, plan: Plan, user: User | None) -> None:
        self.user, self.source = user, Import(user=user, kind=kind)
        self.is_needed, self._client_ids = bool(plan.writes), plan.client_ids
        self._inserts: dict[type[Model], Insert] = {}

    def insert(self, row: Model) -> None:
        if type(row) not in self._inserts:
            self._inserts[type(row)] = Insert(type(row))
        self._inserts[type(row)].add(row)

    def note(self, client_id: UUID, changes: Mapping[str, Any]) -> None:
        """`changes` is what undoing needs, as plain JSON, and about this child only."""
        self.insert(ImportedChild(source_id=self.source.pk, client_id=client_id, changes=changes))

    def is_outdated(self, seen: int) -> bool:
        """Whether the records have moved on since that entry of the audit trail."""
        later = AuditEvent.objects.filter(sequence__gt=seen)
        changed = later.filter(action__regex=_ABOUT_A_CHILD).values_list("client_id", flat=True)
        is_general = later.filter(action__regex=_ABOUT_ANYONE).exists()
        return is_general or not set(changed).isdisjoint(self._client_ids)

    def run(self) -> None:
        """Called inside the transaction. Foreign keys are checked as it ends, so order is free."""
        Import.objects.filter(at__lt=timezone.now() - KEPT_FOR).delete()
        self.source.save(force_insert=True)
        for insert in self._inserts.values():
            insert.run()


_Plan = TypeVar("_Plan", bound=Plan)


def store(
    make_plan: Callable[[], _Plan], prepare: Callable[[_Plan], Writes], previewed: str | None
) -> _Plan:
    """Stores all of a plan or none. `previewed` is the fingerprint of the one she agreed to.

    Every tap waits while this writes, so all the slow work is done beforehand, and done again if
    the records moved on meanwhile.
    """
    for _try in range(_TRIES):
        seen = AuditEvent.objects.aggregate(last=Max("sequence"))["last"] or 0
        plan = make_plan()
        if plan.writes and previewed is not None and previewed != plan.fingerprint:
            break
        if not (writes := prepare(plan)).is_needed:
            return plan
        report(_("Saving"))
        with transaction.atomic():
            if not writes.is_outdated(seen):
                writes.run()
                plan.source = writes.source
                return plan
    raise PlanChanged
