"""Minutes delivered against minutes owed. The rules are in docs/schedule.md."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from math import ceil
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.db.models.functions import TruncDate

from therapy.accounts.models import Clinic
from therapy.clients.models import Client, ClientQuerySet, is_current
from therapy.schedule.calendar import load_calendar, weekdays_in
from therapy.schedule.excused import Absence, absences_under, excused_between
from therapy.schedule.models import Closure, DayKind, Mandate
from therapy.schedule.periods import DAY, owed_between
from therapy.sessions.models import MAKES_UP_ITS_KIND, PRESENT, Attendance, Participant


class Credit(NamedTuple):
    """A visit as a mandate sees it. A make-up takes the date of the visit that it makes up."""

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
    days_off: list[date]
    excused: list[Absence]


def in_force(start: date, end: date) -> QuerySet[Mandate]:
    """Each says whether the clinic `excuses` a child's own absence."""
    begun = Mandate.objects.filter(starts_on__lte=end)
    return (
        begun.exclude(ends_on__lt=start)
        .exclude(stopped_on__lt=start)
        .exclude(stopped_on__lt=F("starts_on"))
        .annotate(excuses=Exists(Clinic.objects.filter(owes_absences=False)))
    )


def in_order(mandates: Iterable[Mandate], clients: Sequence[Client]) -> list[Any]:
    places = {client.pk: place for place, client in enumerate(clients)}
    ordered = sorted(mandates, key=lambda mandate: places[mandate.client_id])
    for mandate in ordered:
        mandate.client = clients[places[mandate.client_id]]
    return ordered


def _ledgers(mandates: list[Any], start: date, end: date) -> list[Ledger]:
    if not mandates:
        return []
    ids = {mandate.client_id for mandate in mandates}
    credits, closures = credits_of(ids, start, end), _closures(ids, start, end)
    calendar, excused = load_calendar(), absences_under(mandates) if mandates[0].excuses else {}
    ledgers = []
    for mandate in mandates:
        client, first, last = mandate.client, mandate.starts_on, mandate.last_day or date.max
        visits = credits[client.pk, mandate.service]
        ledgers.append(
            Ledger(
                mandate,
                [visit for visit in visits if first <= visit.credited_on <= last],
                [closure for closure in closures[client.pk] if closure.applies_to(client)],
                calendar.weekdays_off(mandate),
                excused.get(mandate.pk, []),
            )
        )
    return ledgers


def credits_of(ids: set[UUID], start: date, end: date) -> dict[tuple[UUID, str], list[Credit]]:
    rows = (
        Participant.objects.credited()
        # For the index. A make-up follows its missed visit, unless corrected across midnight.
        .filter(client__in=ids, date__gte=max(start, date.min + DAY) - DAY)
        .annotate(
            # Older records may have a consultation that makes up therapy. It counts as what it was.
            day=_of_missed("date"),
            kind=_of_missed("session__service"),
        )
        .filter(day__range=(start, end))
        # A make-up that was missed as well is still the one absence.
        .filter(Q(makes_up=None) | Q(attendance__in=PRESENT))
        .order_by("day", "session__entered_at")
        .values_list("client", "kind", "day", "attendance", "minutes", "makes_up")
    )
    credits = defaultdict(list)
    for client_id, service, day, attendance, minutes, makes_up in rows:
        credits[client_id, service].append(Credit(day, attendance, minutes or 0, makes_up))
    return credits


def _of_missed(field: str) -> Case:
    return Case(When(MAKES_UP_ITS_KIND, then=f"makes_up__{field}"), default=field)


def _closures(ids: set[UUID], start: date, end: date) -> dict[UUID, list[Closure]]:
    """Those entered by anyone on each child's care team."""
    found = Closure.objects.filter(
        kind=DayKind.CLOSED, therapist__clients__in=ids, starts_on__lte=end, ends_on__gte=start
    ).annotate(child=F("therapist__clients"))
    closures: dict[UUID, list[Closure]] = defaultdict(list)
    for closure in found:
        closures[closure.child].append(closure)
    return closures


@dataclass(frozen=True)
class Balance:
    """One mandate over the part of a period in which it was in force."""

    mandate: Mandate
    start: date
    end: date
    owed_exactly: Fraction
    delivered: int
    # The part of `delivered` that came from make-ups, whenever they were held.
    made_up: int
    # Visits missed, as (reason in words, how many).
    missed: list[tuple[str, int]]
    closed_days: int
    # Weekdays of holiday or summer.
    days_off: int
    # Minutes taken off `owed` for the child's own absences, and how many had no known length.
    excused: int
    unmeasured: int

    @property
    def owed(self) -> int:
        """Rounded up, once: a part of a minute is never forgiven."""
        return ceil(self.owed_exactly)

    @property
    def remaining(self) -> int:
        return max(self.owed - self.delivered, 0)

    @property
    def extra(self) -> int:
        return max(self.delivered - self.owed, 0)


def delivered_and_owed(client: Client, start: date, end: date) -> list[Balance]:
    """One balance for each mandate in force at any time in the period. Both ends count."""
    return balances([client], start, end)


def owed_among(
    clients: ClientQuerySet, start: date = date.min, end: date = date.max
) -> ClientQuerySet:
    """Those with a mandate in the period, even if they have since been discharged.

    A child who was archived with her mandate left open is not among them: it would owe forever.
    """
    left = TruncDate("client__archived_at")
    counts = is_current("client__") | Q(stopped_on__lte=left) | Q(ends_on__lte=left)
    return clients.filter(Exists(in_force(start, end).filter(counts, client=OuterRef("pk"))))


def balances(clients: Sequence[Client], start: date, end: date) -> list[Balance]:
    mandates = in_order(in_force(start, end).filter(client__in=clients), clients)
    return [_balance(each, start, end) for each in _ledgers(mandates, start, end)]


def _balance(ledger: Ledger, start: date, end: date) -> Balance:
    mandate = ledger.mandate
    start, end = max(start, mandate.starts_on), min(end, mandate.last_day or end)
    visits = [visit for visit in ledger.visits if start <= visit.credited_on <= end]
    missed = Counter(visit.attendance for visit in visits if visit.is_missed)
    off = {day for day in ledger.days_off if start <= day <= end}
    closed = {
        day
        for closure in ledger.closures
        for day in weekdays_in(max(closure.starts_on, start), min(closure.ends_on, end))
    }
    due = owed_between(mandate, start, end, ledger.days_off)
    owed = due - excused_between(mandate, start, end, ledger.days_off, ledger.excused)
    return Balance(
        mandate=mandate,
        start=start,
        end=end,
        owed_exactly=owed,
        delivered=sum(visit.minutes for visit in visits),
        made_up=sum(visit.minutes for visit in visits if visit.makes_up),
        missed=[(str(state.label), missed[state]) for state in Attendance if missed[state]],
        closed_days=len(closed - off),
        days_off=len(off),
        excused=ceil(due) - ceil(owed),
        unmeasured=sum(start <= day <= end and not minutes for day, minutes in ledger.excused),
    )
