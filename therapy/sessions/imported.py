"""Sessions from a file: a date, results and perhaps minutes, but no therapist or times."""

import uuid
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.sessions.guards import void_visit
from therapy.sessions.models import (
    Attendance,
    BaselineMark,
    Participant,
    Result,
    Service,
    Session,
    Tap,
    TapKind,
)
from therapy.sessions.targets import Target
from therapy.sessions.totals import Totals

# The key, in an imported tap's values, of the importer's own mark for the goal.
READ_AS = "read_as"


@dataclass(slots=True)
class PastResult:
    """It becomes one tap, after one for each cue."""

    target: Target
    kind: str
    values: Mapping[str, Any]
    assistance: int | None = None
    is_baseline: bool = False
    cues: tuple[tuple[str, int], ...] = ()  # each kind, with how many
    row: int = 0  # of its file


@dataclass(kw_only=True)
class PastVisit:
    client: Client
    day: date
    minutes: int | None = None
    results: list[PastResult] = field(default_factory=list)
    # The visit of an earlier import that these results join.
    stored: Participant | None = None
    # Those of its results that are taken back first. Their taps stay, each with its undo.
    replaces: list[Result] = field(default_factory=list)
    attendance: str = Attendance.DELIVERED
    # For a new one.
    session_id: UUID | None = None
    service: str = Service.INDIVIDUAL
    is_additional: bool = False


def drafted(past: PastVisit, at: datetime) -> tuple[Participant, list[Model]]:
    """The visit, and every row that is new or changed, itself included. Nothing is saved.

    Files are long, so the importer writes these in bulk. `at` orders the sessions of one day.
    """
    rows: list[Model] = []
    if past.stored:
        visit = copy(past.stored)
    else:
        session_id = past.session_id or _new_id(past.client.pk)
        facts = {"date": past.day, "service": past.service, "entered_at": at}
        rows.append(
            Session(id=session_id, is_imported=True, is_additional=past.is_additional, **facts)
        )
        visit = Participant(
            id=_new_id(past.client.pk),
            session_id=session_id,
            client_id=past.client.pk,
            date=past.day,
        )
    visit.minutes, visit.attendance = past.minutes, past.attendance
    return visit, [*rows, visit, *_logged(past, visit, at)]


@transaction.atomic
def remove_imported(*, user: User, participant_id: UUID) -> None:
    """It then counts nowhere, and a later import brings that day in afresh."""
    visit = Participant.objects.get(pk=participant_id)
    if not visit.session.is_imported:
        raise ValidationError(_("That session was not imported."))
    if not visit.voided_at:
        void_visit(user=user, visit=visit, at=timezone.now())


def _logged(past: PastVisit, visit: Participant, at: datetime) -> Iterator[Model]:
    earlier = {result.key: result for result in visit.results.all()} if past.stored else {}
    marked = set(visit.baseline_marks.values_list("goal", flat=True)) if past.stored else set()
    touched: dict[str, tuple[Result, Totals]] = {}

    def tap(result: Result, kind: str, **facts: Any) -> Tap:
        visit.tap_count += 1
        place = {"participant_id": visit.pk, "position": visit.tap_count, "result": result}
        facts |= {"is_imported": True, "at": at, "received_at": at}
        return Tap(id=_new_id(visit.client_id), kind=kind, **place, **facts)

    for key in (each.key for each in past.replaces if each.key in earlier):
        touched[key] = earlier[key], Totals()
        for old in earlier[key].taps.filter(undone_by=None, undoes=None):
            yield tap(earlier[key], TapKind.UNDO, undoes_id=old.pk)
    for each in past.results:
        goal, key = each.target.goal, each.target.key
        if goal and goal.client_id != visit.client_id:
            raise ValidationError(_("That goal is not this child’s."))
        if key not in touched:
            result = earlier.get(key) or _result(visit, each.target, key)
            touched[key] = result, Totals.stored_in(result)
        result, totals = touched[key]
        taps = [
            tap(result, TapKind.CUE, values={"cue": c}) for c, n in each.cues for _n in range(n)
        ]
        for new in (*taps, tap(result, each.kind, assistance=each.assistance, values=each.values)):
            totals.add(new)
            yield new
        if goal and each.is_baseline and goal.pk not in marked:
            marked.add(goal.pk)
            yield BaselineMark(goal_id=goal.pk, participant_id=visit.pk)
    for result, totals in touched.values():
        totals.store_in(result)
        yield result


def _result(visit: Participant, target: Target, key: str) -> Result:
    things = {"goal": target.goal, "skill": target.skill, "activity": target.activity}
    fields = {name: value for name, value in vars(target).items() if name not in things}
    ids = {f"{name}_id": thing and thing.pk for name, thing in things.items()}
    place = {"id": _new_id(visit.client_id), "participant_id": visit.pk}
    return Result(key=key, first_tap=visit.tap_count + 1, **place, **fields, **ids)


def _new_id(client_id: UUID) -> UUID:
    """One child's ids begin alike, so that writing her rows changes few pages of each index."""
    return UUID(bytes=client_id.bytes[:2] + uuid.uuid4().bytes[2:])
