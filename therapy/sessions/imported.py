"""Sessions from a spreadsheet: a date, results and perhaps minutes, but no therapist or times."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.goals.models import Goal
from therapy.sessions.locks import void_visit
from therapy.sessions.models import BaselineMark, Participant, Result, Session, Tap, TapKind
from therapy.sessions.tap_values import checked_values
from therapy.sessions.taps import seal_taps
from therapy.sessions.targets import observed_target
from therapy.sessions.totals import Totals

__all__ = ["READ_AS", "PastResult", "PastVisit", "remove_imported", "store_past_visits"]

# The key, in an imported tap's values, of the importer's own mark for the goal.
READ_AS = "read_as"


@dataclass(frozen=True, kw_only=True)
class PastResult:
    goal: Goal
    successes: int
    trials: int
    assistance: int | None = None
    is_baseline: bool = False
    read_as: str = ""


@dataclass(frozen=True)
class PastVisit:
    client: Client
    day: date
    minutes: int | None
    results: Sequence[PastResult]
    # The visit of an earlier import that these results join.
    stored: Participant | None = None


@transaction.atomic
def store_past_visits(*, user: User | None, visits: Sequence[PastVisit]) -> list[Participant]:
    """Each result becomes one tap of totals. Written in bulk, since files are long."""
    now, earlier = timezone.now(), [past.stored for past in visits if past.stored]
    results: defaultdict[UUID, dict[str, Result]] = defaultdict(dict)
    for result in Result.objects.filter(participant__in=earlier):
        results[result.participant_id][result.key] = result
    stored, taps, marks = [], [], []
    for past in visits:
        visit = past.stored or Participant(
            session=Session(date=past.day, is_imported=True), client=past.client
        )
        visit.minutes = past.minutes
        stored.append(visit)
        for each in past.results:
            taps.append(_tap(visit, each, results[visit.pk], now))
            if each.is_baseline:
                marks.append(BaselineMark(goal=each.goal, participant=visit))
    new = [visit for visit in stored if visit._state.adding]
    Session.objects.bulk_create(visit.session for visit in new)
    Participant.objects.bulk_create(new)
    for visit in earlier:
        visit.save(update_fields=["minutes", "tap_count"])
    touched = {tap.result for tap in taps}
    for result in touched:
        if not result._state.adding:
            result.save()
    Result.objects.bulk_create(result for result in touched if result._state.adding)
    Tap.objects.bulk_create(taps)
    BaselineMark.objects.bulk_create(marks, ignore_conflicts=True)
    seal_taps(user, *stored)
    return stored


@transaction.atomic
def remove_imported(*, user: User, participant_id: UUID) -> None:
    """It then counts nowhere, and a later import brings that day in afresh."""
    visit = Participant.objects.select_for_update().get(pk=participant_id)
    if not visit.session.is_imported:
        raise ValidationError(_("That session was not imported."))
    if not visit.voided_at:
        void_visit(user=user, visit=visit, at=timezone.now())


def _tap(visit: Participant, past: PastResult, results: dict[str, Result], at: datetime) -> Tap:
    """Adds the tap to its result's totals. Nothing is saved yet."""
    if past.goal.client_id != visit.client_id:
        raise ValidationError(_("That goal is not this child’s."))
    visit.tap_count += 1
    target = observed_target(goal=past.goal)
    key = target.key
    if key not in results:
        results[key] = Result(participant=visit, key=key, first_tap=visit.tap_count, **vars(target))
    figures = checked_values(TapKind.TOTALS, {"successes": past.successes, "trials": past.trials})
    tap = Tap(
        id=uuid.uuid4(),
        participant=visit,
        position=visit.tap_count,
        result=results[key],
        kind=TapKind.TOTALS,
        assistance=past.assistance,
        values={**figures, READ_AS: past.read_as},
        is_imported=True,
        at=at,
    )
    totals = Totals.stored_in(tap.result)
    totals.add(tap)
    totals.store_in(tap.result)
    return tap
