"""The end of every import: a plan to preview, and the one way in which a plan is stored.

Every tap waits while a transaction writes. So the whole file is planned first, outside any, and
then stored in turns: short transactions, each of a few whole children.
"""

import gc
import hashlib
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar
from uuid import UUID

from django.db import transaction
from django.db.models import Max, Model
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.audit.digests import digest_of
from therapy.audit.models import AuditEvent, ListedChild
from therapy.db.bulk import Insert, Update
from therapy.db.locks import giving_way
from therapy.imports.dates import OrderUnknown
from therapy.imports.models import Import, ImportedChild, ImportKind
from therapy.imports.problems import BadFile, PlanChanged, Problem
from therapy.imports.questions import Unanswered
from therapy.imports.sheet import Sheet
from therapy.jobs.progress import report
from therapy.sessions.models import Participant
from therapy.sessions.taps import seal_taps

KEPT_FOR = timedelta(days=90)

# A weight of 1 is one tap written in bulk. Children share a turn up to the first of these. A child
# is never divided, so one who weighs more than the second, about half a second, is refused.
SHARED_TURN, HEAVIEST_CHILD = 2_000, 16_600
# The weight of a goal or a mandate, which is stored through its own service.
BY_SERVICE = 400

_TRIES = 3
# Audit actions that outdate a child's plan. Taps do not: a plan changes only imported sessions.
_ABOUT_A_CHILD = (
    r"^(goal\.(?!view)|mandate\.|visit\.void|client\.(edit|erase$|archive|discharge|new_year)"
    r"|care_team\.|results\.import|import\.undo)"
)


class Part(NamedTuple):
    """One thing to store for a child, such as a session."""

    client_id: UUID
    row: int  # of the file
    weight: int
    mark: object  # the same in two plans for one sheet only if they write the same here
    item: Any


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

    @abstractmethod
    def make_parts(self) -> Iterable[Part]:
        """A part may rest on the same child's earlier ones."""

    @cached_property
    def parts(self) -> list[Part]:
        """Child by child."""
        return [part for own in _by_child(self.make_parts()) for part in own]

    def check_weights(self) -> None:
        """Raises BadFile if one child would hold up everybody's taps."""
        text = _(
            "This child has too much for one import. It can add about 4,000 results in 400 "
            "sessions (fewer with cues), correct 1,000 results, or add 40 goals and objectives. "
            "Move the child’s later years or goals to a second file, and import that next."
        )
        heavy = (own for own in _by_child(self.parts) if _weight(own) > HEAVIEST_CHILD)
        if problems := [Problem(text, min(part.row for part in own)) for own in heavy]:
            raise BadFile(problems)

    @property
    def fingerprint(self) -> str:
        return _fingerprint(self.parts)

    @property
    def outdated_by(self) -> str:
        """A pattern of the audit actions that outdate it, whichever child they are about."""
        return ""


def _fingerprint(parts: Iterable[Part]) -> str:
    return digest_of([part.mark for part in parts])


class _Weighed(Protocol):
    @property
    def client_id(self) -> UUID: ...
    @property
    def weight(self) -> int: ...


_Item = TypeVar("_Item", bound=_Weighed)
_Plan = TypeVar("_Plan", bound=Plan)


def _by_child(items: Iterable[_Item]) -> list[list[_Item]]:
    found = defaultdict(list)
    for item in items:
        found[item.client_id].append(item)
    return [*found.values()]


def _weight(items: Iterable[_Weighed]) -> int:
    return sum(item.weight for item in items)


def in_turns(items: Iterable[_Item], stage: str) -> Iterator[list[_Item]]:
    """Each has whole children. Progress is reported, and so a job is canceled, between turns."""
    children = _by_child(items)
    turn: list[_Item] = []
    for done, own in enumerate(children):
        if turn and _weight(turn) + _weight(own) > SHARED_TURN:
            yield turn
            turn = []
        if not turn:
            report(stage, done, len(children))
        turn += own
    if turn:
        yield turn


class Turn:
    """What one transaction stores, made ready before the write lock is taken."""

    def __init__(self, user: User | None) -> None:
        self.user, self.counts = user, Counter[str]()
        # By child, what undoing needs, as plain JSON. `therapy.imports.undoing` lists the keys.
        self.notes: defaultdict[UUID, dict[str, Any]] = defaultdict(dict)
        self.visits: list[Participant] = []  # stored earlier, and to be sealed again
        self.steps: list[Callable[[], object]] = []  # run after the rows are written
        self._statements: dict[object, Insert | Update] = {}
        self._events: defaultdict[str, list[Any]] = defaultdict(list)

    def write(self, row: Model, fields: Collection[str] = ()) -> None:
        """Inserts it, or else updates those fields."""
        model = type(row)
        if (key := (model, *fields)) not in self._statements:
            self._statements[key] = Update(model, fields) if fields else Insert(model)
        self._statements[key].add(row)

    def record(self, action: str, client_id: UUID | None, **detail: object) -> None:
        self._events[action].append((client_id, detail))

    def note(self, client_id: UUID, key: str, value: object) -> None:
        self.notes[client_id].setdefault(key, []).append(value)

    def run(self, source: Import, parts: list[Part]) -> int:
        """Returns the last entry of the trail. Foreign keys are checked at the commit."""
        for statement in self._statements.values():
            statement.run()
        for action, subjects in self._events.items():
            audit.record_each(self.user, action, subjects)
        for step in self.steps:
            step()
        seal_taps(self.user, *self.visits)
        listed = self.notes if source.kind == ImportKind.RESULTS else ()
        detail = {"source": source.pk, **self.counts}
        entry = audit.record_list(self.user, f"{source.kind}.import", listed, **detail).sequence
        weights, rows = Counter[UUID](), Insert(ImportedChild)
        for part in parts:
            weights[part.client_id] += part.weight
        for client_id, changes in self.notes.items():
            facts = {"changes": changes, "entry": entry, "weight": weights[client_id]}
            rows.add(ImportedChild(source_id=source.pk, client_id=client_id, **facts))
        rows.run()
        return entry


def store(
    source: Import,
    sheet: Sheet,
    make_plan: Callable[[], _Plan],
    prepare: Callable[[Turn, _Plan, list[Any]], None],
    previewed: str | None,
) -> _Plan:
    """`source` is unsaved, and `previewed` is the fingerprint of the plan that she agreed to.

    If the records move on before a child's turn, the file is planned again. Once anything is
    stored, it goes on only if the rest comes out the same. An import that stopped is finished by
    importing the same sheet again, since a plan leaves out whatever is here already.
    """
    storing = _Storing(source, sheet)
    agreed = plan = storing.plan(make_plan)
    left, tries = plan.parts, 0
    done: set[UUID] = set()
    if plan.writes and previewed not in (None, plan.fingerprint):
        raise PlanChanged(storing.is_begun)
    while left:
        stored = 0
        for parts in in_turns(left, _("Saving")):
            prepare(turn := Turn(source.user), plan, [part.item for part in parts])
            if not storing.take(turn, plan, parts, is_last=stored + len(parts) == len(left)):
                break
            stored += len(parts)
            agreed.source = storing.source
        else:
            return agreed
        done |= {part.client_id for part in left[:stored]}
        expected, tries = _fingerprint(left[stored:]), 1 if stored else tries + 1
        if tries == _TRIES:
            raise PlanChanged(storing.is_begun)
        try:
            plan = storing.plan(make_plan)
        except (BadFile, OrderUnknown, Unanswered) as error:
            if agreed.source:
                raise PlanChanged(storing.is_begun) from error
            raise
        left = [part for part in plan.parts if part.client_id not in done]
        if not agreed.source and previewed is None:
            agreed = plan
        elif _fingerprint(left) != expected:
            raise PlanChanged(storing.is_begun)
    storing.finish()
    return agreed


@contextmanager
def _no_collecting() -> Iterator[None]:
    """One pass of the garbage collector over a large plan takes longer than several turns."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class _Storing:
    def __init__(self, new: Import, sheet: Sheet) -> None:
        digest = hashlib.sha256()
        for record in sheet.records:
            digest.update(repr(sorted(record.cells.items())).encode())
        new.unfinished = digest.hexdigest()
        same = {name: getattr(new, name) for name in ("kind", "user", "therapist", "unfinished")}
        self._kept = Import.objects.filter(at__gte=timezone.now() - KEPT_FOR)
        self.source, self._answers = self._kept.filter(**same).first() or new, sheet.answers

    @property
    def is_begun(self) -> bool:
        return not self.source._state.adding

    def plan(self, make_plan: Callable[[], _Plan]) -> _Plan:
        self._seen = AuditEvent.objects.aggregate(last=Max("sequence"))["last"] or 0
        self._changed: set[UUID | None] = set()
        return make_plan()

    def take(self, turn: Turn, plan: Plan, parts: list[Part], *, is_last: bool) -> bool:
        """False, with nothing stored, if the records have moved on."""
        source = self.source
        with _no_collecting(), giving_way(), transaction.atomic():
            if self._is_outdated(plan, parts):
                return False
            if not self.is_begun:
                Import.objects.exclude(pk__in=self._kept).delete()
            else:
                source.refresh_from_db(fields=["counts", "unfinished", "undone_at"])
                if source.undone_at:
                    raise PlanChanged(is_begun=True)
            source.counts = Counter(source.counts) + turn.counts
            source.answers |= self._answers.worth_keeping
            source.unfinished = "" if is_last else source.unfinished
            source.save()
            self._seen = turn.run(source, parts)
        return True

    def finish(self) -> None:
        """For an unfinished import of which nothing is left to store."""
        if self.is_begun:
            Import.objects.filter(pk=self.source.pk).update(unfinished="")

    def _is_outdated(self, plan: Plan, parts: list[Part]) -> bool:
        later = AuditEvent.objects.filter(sequence__gt=self._seen)
        if plan.outdated_by and later.filter(action__regex=plan.outdated_by).exists():
            return True
        changes = later.filter(action__regex=_ABOUT_A_CHILD)
        for client_id, listing in set(changes.values_list("client_id", "listing")):
            listed = ListedChild.objects.filter(listing=listing).values_list("client_id", flat=True)
            self._changed.update(listed if listing else [client_id])
        return any(part.client_id in self._changed for part in parts)
