"""Loads mandates with the visits that count toward them, in three queries for any caseload."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Least

from therapy.clients.models import Client
from therapy.schedule.models import Closure, Mandate
from therapy.schedule.periods import DAY, period_of
from therapy.sessions.models import PRESENT, Attendance, Participant

__all__ = ["Credit", "Ledger", "load_ledgers", "load_whole_ledgers"]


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


def load_ledgers(clients: Sequence[Client], start: date, end: date) -> list[Ledger]:
    """The period's part of each mandate in force in it, in the children's order."""
    mandates = _in_order(_in_force(clients, start, end), clients)
    return _ledgers(mandates, start, end, Q())


def load_whole_ledgers(clients: Sequence[Client], since: date, today: date) -> list[Ledger]:
    """The whole life of each mandate in force between the dates.

    A mandate may have run for years. So the visits delivered before its present week, month, term
    or year come as one credit, on its first day.
    """
    delivered = Participant.objects.counted().filter(
        client=OuterRef("client"),
        date__gte=OuterRef("starts_on"),
        date__lte=Least(*(Coalesce(OuterRef(end), date.max) for end in ("ends_on", "stopped_on"))),
        attendance=Attendance.DELIVERED,
        session__service=OuterRef("service"),
    )
    total = Subquery(
        delivered.order_by().values("client").annotate(all=Sum("minutes")).values("all")
    )
    mandates = _in_order(_in_force(clients, since, today).annotate(delivered=total), clients)
    by_present = defaultdict(list)
    for mandate in mandates:
        present = period_of(mandate, min(today, mandate.last_day or today))[0]
        by_present[present].append(mandate.client_id)
    one_by_one = ~Q(attendance=Attendance.DELIVERED)
    for present, ids in by_present.items():
        one_by_one |= Q(date__gte=present, client__in=ids)
    first = min((mandate.starts_on for mandate in mandates), default=today)
    ledgers = _ledgers(mandates, first, date.max, one_by_one)
    for mandate, ledger in zip(mandates, ledgers, strict=True):
        listed = (each.minutes for each in ledger.visits if each.attendance == Attendance.DELIVERED)
        if earlier := (mandate.delivered or 0) - sum(listed):
            sum_of_them = Credit(mandate.pk, mandate.starts_on, Attendance.DELIVERED, earlier, None)
            ledger.visits.insert(0, sum_of_them)
    return ledgers


def _in_force(clients: Sequence[Client], start: date, end: date) -> QuerySet[Mandate]:
    begun = Mandate.objects.filter(client__in=[each.pk for each in clients], starts_on__lte=end)
    return (
        begun.exclude(ends_on__lt=start)
        .exclude(stopped_on__lt=start)
        .exclude(stopped_on__lt=F("starts_on"))
    )


def _in_order(mandates: Iterable[Mandate], clients: Sequence[Client]) -> list[Any]:
    places = {client.pk: place for place, client in enumerate(clients)}
    ordered = sorted(mandates, key=lambda mandate: places[mandate.client_id])
    for mandate in ordered:
        mandate.client = clients[places[mandate.client_id]]
    return ordered


def _ledgers(mandates: list[Mandate], start: date, end: date, wanted: Q) -> list[Ledger]:
    if not mandates:
        return []
    ids = {mandate.client_id for mandate in mandates}
    credits, closures = _credits(ids, start, end, wanted), _closures(ids, start, end)
    ledgers = []
    for mandate in mandates:
        client, first, last = mandate.client, mandate.starts_on, mandate.last_day or date.max
        visits = credits[client.pk, mandate.service]
        ledgers.append(
            Ledger(
                mandate,
                [visit for visit in visits if first <= visit.credited_on <= last],
                [closure for closure in closures[client.pk] if closure.applies_to(client)],
            )
        )
    return ledgers


def _credits(
    ids: set[UUID], start: date, end: date, wanted: Q
) -> dict[tuple[UUID, str], list[Credit]]:
    rows = (
        Participant.objects.counted()
        # For the index. A make-up follows its missed visit, unless corrected across midnight.
        .filter(wanted, client__in=ids, date__gte=max(start, date.min + DAY) - DAY)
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
