"""Writes taps, keeps each result's totals in the same transaction, and seals them in the trail."""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from datetime import datetime
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.audit.digests import canonical
from therapy.db import bulk, plain
from therapy.measures.scales import Assistance
from therapy.sessions.guards import open_visit, require_open
from therapy.sessions.models import Participant, Result, Tap, TapKind
from therapy.sessions.tap_values import checked_values
from therapy.sessions.targets import Target
from therapy.sessions.totals import Totals

_RESULT = f"""
    SELECT {plain.columns(Result)} FROM therapy_result WHERE participant_id = %s AND "key" = %s
"""
# What the audit chain takes from a visit's taps. Stored seals must match for ever.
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
# Refused once a child has left. Figures and remarks can still be typed, and a timer stopped.
_SEEN_AS_IT_HAPPENS = (
    *(TapKind.SUCCESS, TapKind.MISS, TapKind.COUNT),
    *(TapKind.CUE, TapKind.SCORE, TapKind.TIMER_START),
)
SEAL = "visit.taps"


def sealed_rows(visit_ids: Sequence[UUID]) -> defaultdict[UUID, list[Any]]:
    """By visit, its taps in order, as named tuples."""
    rows: defaultdict[UUID, list[Any]] = defaultdict(list)
    for batch in bulk.batches(visit_ids):
        taps = Tap.objects.filter(participant__in=batch)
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


@transaction.atomic
def record_tap(*, participant_id: UUID, tap_id: UUID | None = None, **tap: Any) -> None:
    """Idempotent: a tap that is already stored is left as it is."""
    if not (tap_id and Tap.objects.filter(pk=tap_id).exists()):
        add_tap(visit=open_visit(participant_id), tap_id=tap_id, **tap)


def add_tap(
    *,
    user: User,
    visit: Participant,
    target: Target,
    kind: str,
    at: datetime,
    tap_id: UUID | None = None,
    assistance: int | None = None,
    values: Mapping[str, Any] | None = None,
) -> None:
    """`visit` must have been read in the transaction that this is called in."""
    require_open(visit)
    if not visit.is_present:
        raise ValidationError(_("This child is marked as not attending the session."))
    if kind in _SEEN_AS_IT_HAPPENS and _had_left(visit, at):
        raise ValidationError(_("This child had left the session. If not, mark them as back."))
    if target.goal and target.goal.client_id != visit.client_id:
        raise ValidationError(_("That goal is not this child’s."))
    if assistance not in (None, *Assistance.values):
        raise ValidationError(_("That is not a level of help."))
    tap = Tap(
        id=tap_id or uuid.uuid4(),
        kind=kind,
        values=checked_values(kind, values or {}),
        assistance=assistance,
        user=user,
        at=at,
    )
    result = _result_for(visit, target)
    totals = Totals.stored_in(result)
    before = deepcopy(vars(totals))
    totals.add(tap)
    totals.store_in(result)
    if result._state.adding:
        bulk.insert(result)
    else:
        changed = [name for name, value in before.items() if getattr(totals, name) != value]
        bulk.update(result, "observed", *changed)
    _append(tap, visit, result)


@transaction.atomic
def undo_tap(
    *, user: User, participant_id: UUID, undoes: UUID, at: datetime, tap_id: UUID | None = None
) -> None:
    """Undoing a tap twice, as two tabs might, undoes it once."""
    if Tap.objects.filter(participant=participant_id, undoes=undoes).exists():
        return
    visit = open_visit(participant_id)
    undone = visit.taps.exclude(kind=TapKind.UNDO).filter(pk=undoes).first()
    if not undone:
        raise ValidationError(_("The tap to undo is not in this session."), "missing")
    tap = Tap(id=tap_id or uuid.uuid4(), kind=TapKind.UNDO, undoes=undone, user=user, at=at)
    _append(tap, visit, undone.result)
    rebuild_totals(undone.result)


def undo_all(*, user: User, visit: Participant, at: datetime) -> None:
    for tap in visit.taps.exclude(kind=TapKind.UNDO).filter(undone_by=None):
        undo_tap(user=user, participant_id=visit.pk, undoes=tap.pk, at=at)


def rebuild_totals(result: Result) -> None:
    Totals.of(result.taps.all()).store_in(result)
    result.save()


def seal_taps(user: User | None, *visits: Participant, afresh: bool = False) -> None:
    """Records one digest of a visit's taps in the audit trail, in place of an event for each.

    `afresh` sets the visit's earlier seals aside, after its taps were changed on purpose.
    """
    rows = sealed_rows([visit.pk for visit in visits])
    marks = {"afresh": True} if afresh else {}
    seals = [(visit.client_id, _seal(visit, rows[visit.pk]) | marks) for visit in visits]
    audit.record_each(user, SEAL, seals)


def seal_of_new(visit: Participant, taps: Iterable[Tap]) -> dict[str, Any]:
    """What `seal_taps` would record once this visit is saved, worked out with no lock held."""
    return _seal(visit, [*map(attrgetter(*(name.replace("__", ".") for name in _SEALED)), taps)])


def _seal(visit: Participant, rows: Sequence[Any]) -> dict[str, Any]:
    return {"participant": visit.pk, "taps": len(rows), "digest": running_digests(rows)[-1]}


def _had_left(visit: Participant, at: datetime) -> bool:
    """By when she tapped, however late it arrives. After the session's end, it is a correction."""
    until = visit.session.ended_at
    return bool(visit.ended_at and visit.ended_at < at and (until is None or at < until))


def _result_for(visit: Participant, target: Target) -> Result:
    key = target.key
    return plain.first(Result, _RESULT, visit.pk, key) or Result(
        participant=visit,
        key=key,
        first_tap=visit.tap_count + 1,
        **{**vars(target), "settings": dict(target.settings)},
    )


def _append(tap: Tap, visit: Participant, result: Result) -> None:
    visit.tap_count += 1
    bulk.update(visit, "tap_count")
    tap.participant, tap.result, tap.position = visit, result, visit.tap_count
    bulk.insert(tap)
    if not visit.session.is_running:
        seal_taps(tap.user, visit)
