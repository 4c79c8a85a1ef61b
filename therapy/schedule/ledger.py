"""Loads mandates with the visits that count toward them, in three queries for any caseload."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple
from uuid import UUID

from django.db.models import F
from django.db.models.functions import Coalesce

from therapy.clients.models import Client
from therapy.schedule.models import Closure, Mandate
from therapy.sessions.models import PRESENT, Participant

__all__ = ["Credit", "Ledger", "load_ledgers"]


class Credit(NamedTuple):
    """A visit as a mandate sees it. A make-up takes the date of the visit that it makes up."""

    id: UUID
    credited_on: date
    attendance: str
    minutes: int
    makes_up: UUID | None

    @property
    def is_missed(self) -> bool:
        return self.attendance not in PRESENT


@dataclass(frozen=True)
class Ledger:
    mandate: Mandate
    visits: list[Credit]
    closures: list[Closure]

    def to_make_up(self) -> Credit | None:
        made_up = {visit.makes_up for visit in self.visits}
        return next((one for one in self.visits if one.is_missed and one.id not in made_up), None)


def load_ledgers(
    clients: Sequence[Client], start: date, end: date, *, whole_life: bool = False
) -> list[Ledger]:
    """For the mandates in force in the period, in the children's order."""
    children = {client.pk: client for client in clients}
    candidates = Mandate.objects.filter(client__in=children, starts_on__lte=end)
    mandates = [mandate for mandate in candidates if mandate.within(start, end)]
    if not mandates:
        return []
    if whole_life:
        start, end = min(mandate.starts_on for mandate in mandates), date.max
    ids = {mandate.client_id for mandate in mandates}
    credits, closures = _credits(ids, start, end), _closures(ids, start, end)
    order = {pk: position for position, pk in enumerate(children)}
    ledgers = []
    for mandate in sorted(mandates, key=lambda mandate: order[mandate.client_id]):
        client = mandate.client = children[mandate.client_id]
        first, last = mandate.starts_on, mandate.last_day or date.max
        visits = credits[client.pk, mandate.service]
        ledgers.append(
            Ledger(
                mandate,
                [visit for visit in visits if first <= visit.credited_on <= last],
                [closure for closure in closures[client.pk] if closure.applies_to(client)],
            )
        )
    return ledgers


def _credits(ids: set[UUID], start: date, end: date) -> dict[tuple[UUID, str], list[Credit]]:
    rows = (
        Participant.objects.counted()
        .filter(client__in=ids)
        .annotate(
            day=Coalesce("makes_up__date", "date"),
            kind=Coalesce("makes_up__session__service", "session__service"),
        )
        .filter(day__range=(start, end))
        .order_by("day", "session__entered_at")
        .values_list("client", "kind", "pk", "day", "attendance", "minutes", "makes_up")
    )
    credits = defaultdict(list)
    for client_id, service, pk, day, attendance, minutes, makes_up in rows:
        credits[client_id, service].append(Credit(pk, day, attendance, minutes or 0, makes_up))
    return credits


def _closures(ids: set[UUID], start: date, end: date) -> dict[UUID, list[Closure]]:
    """Those entered by anyone on each child's care team."""
    found = Closure.objects.filter(
        therapist__clients__in=ids, starts_on__lte=end, ends_on__gte=start
    ).annotate(child=F("therapist__clients"))
    closures: dict[UUID, list[Closure]] = defaultdict(list)
    for closure in found:
        closures[closure.child].append(closure)
    return closures
