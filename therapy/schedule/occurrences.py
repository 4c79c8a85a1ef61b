"""Her schedule laid out on real dates, with what has been recorded against it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.db.models import F, FilteredRelation, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Least
from django.urls import reverse
from django.utils import timezone

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.db.reuse import CompiledOnce, built_once, pk_among
from therapy.schedule.calendar import SchoolCalendar, is_summer_school
from therapy.schedule.models import Closure, DayKind, Mandate, Repeat, Slot, SlotChange
from therapy.sessions.models import Appointment, Participant, Service, Session


@dataclass
class PlannedChild:
    """One child's place in an occurrence."""

    client: Client
    closure: Closure | None
    # The last day of the child's mandates for this service, if the session comes after it.
    mandate_ended_on: date | None = None
    visit: Participant | None = None

    @property
    def is_open(self) -> bool:
        return not (self.visit or self.closure)


@dataclass(eq=False)
class Occurrence:
    """`slot` and `planned_on` name it for good; `date` and the rest follow any one-off change."""

    slot: Slot
    planned_on: date
    change: SlotChange | None
    date: date
    time: time
    minutes: int
    place: str
    seats: list[PlannedChild]
    overlaps: list["Occurrence"] = field(default_factory=list)

    def get_absolute_url(self) -> str:
        return reverse("occurrence", args=[self.slot.pk, self.planned_on])

    @property
    def appointment(self) -> Appointment:
        return Appointment(self.date, self.time, self.slot.service)

    @property
    def terms(self) -> dict[str, str]:
        """What the form for entering it afterwards starts from."""
        return {
            "date": str(self.date),
            "start": f"{self.time:%H:%M}",
            "minutes": str(self.minutes),
            "service": self.slot.service,
            "place": self.place,
        }

    @property
    def enter_url(self) -> str:
        plan = {
            "client": [client.pk for client in self.waiting],
            **self.terms,
            "slot": self.slot.pk,
            "planned_on": self.planned_on,
        }
        return f"{reverse('session-earlier')}?{urlencode(plan, doseq=True)}"

    @property
    def service_name(self) -> str:
        return str(Service(self.slot.service).label)

    @property
    def school(self) -> str:
        names = {fold(seat.client.school): seat.client.school for seat in self.seats}
        return ", ".join(filter(None, names.values()))

    @property
    def where(self) -> str:
        return " · ".join(filter(None, [self.school, self.place]))

    @property
    def key(self) -> str:
        return f"at-{self.slot.pk}-{self.planned_on}"

    @property
    def start(self) -> datetime:
        """On the wall clock, in no time zone."""
        return datetime.combine(self.date, self.time)

    @property
    def end(self) -> datetime:
        return self.start + timedelta(minutes=self.minutes)

    @cached_property
    def is_over(self) -> bool:
        """By the clinic's clock, which is the active time zone of a request."""
        return self.end <= timezone.make_naive(timezone.now())

    @property
    def is_canceled(self) -> bool:
        return bool(self.change and self.change.is_canceled)

    @property
    def is_moved(self) -> bool:
        return (self.date, self.time) != (self.planned_on, self.slot.time)

    @property
    def is_closed(self) -> bool:
        return all(seat.closure and not seat.visit for seat in self.seats)

    @property
    def has_record(self) -> bool:
        return any(seat.visit for seat in self.seats)

    @property
    def was_held(self) -> bool:
        return any(seat.visit and seat.visit.is_present for seat in self.seats)

    @cached_property
    def running(self) -> Session | None:
        """The session that a child who comes late would join."""
        seen = (seat.visit for seat in self.seats if seat.visit and seat.visit.is_present)
        sessions = (visit.session for visit in seen if visit.session.service == self.slot.service)
        return next((session for session in sessions if session.is_running), None)

    @property
    def may_still_come(self) -> list[Client]:
        """Those who are waiting, and those marked as missed, who may yet turn up."""
        missed = (seat for seat in self.seats if seat.visit and not seat.visit.is_present)
        return [*self.waiting, *(seat.client for seat in missed)]

    @cached_property
    def waiting(self) -> list[Client]:
        """The children who are still to be seen, or marked as missed."""
        return [] if self.is_canceled else [seat.client for seat in self.seats if seat.is_open]


@dataclass(frozen=True)
class Schedule:
    occurrences: list[Occurrence]
    # The holidays and summers of her children's schools, then her own closures.
    closures: list[Closure]
    # Her visits in the period that belong to none of the occurrences.
    unplanned: list[Participant]
    calendar: SchoolCalendar

    def on(self, day: date) -> list[Occurrence]:
        return [occurrence for occurrence in self.occurrences if occurrence.date == day]

    def closures_on(self, day: date) -> list[Closure]:
        return [closure for closure in self.closures if closure.includes(day)]

    def unmarked(self, closure: Closure) -> list[tuple[Occurrence, PlannedChild]]:
        """The visits that a closure cost, which are not yet recorded as missed."""
        return [
            (each, seat)
            for each in self.occurrences
            if closure.is_owed and closure.includes(each.date) and not each.is_canceled
            for seat in each.seats
            if seat.closure and seat.closure.is_owed and not seat.visit
            if closure.applies_to(seat.client)
        ]


def load_schedule(
    user: User, start: date, end: date, caseload: Iterable[Client] | None = None
) -> Schedule:
    """In time order, in a fixed number of queries. Pass her current `caseload` if it is at hand."""
    if caseload is None:
        caseload = Client.objects.visible_to(user).current()
    children = {client.pk: client for client in caseload}
    in_period = Q(therapist=user, starts_on__lte=end, ends_on__gte=start)
    entries = list(Closure.objects.filter(in_period | ~Q(kind=DayKind.CLOSED)))
    calendar, hers = SchoolCalendar(entries), [each for each in entries if each.is_owed]
    schools = {child.school_on(day) for child in children.values() for day in (start, end)}
    off = {
        school: [b for b in calendar.breaks(school) if b.starts_on <= end and b.ends_on >= start]
        for school in sorted(schools)
    }
    once = {(b.starts_on, b.ends_on, fold(b.school)): b for found in off.values() for b in found}
    closures = [*once.values(), *hers]
    occurrences = _lay_out(user, start, end, calendar, hers, children)
    occurrences.sort(key=lambda each: (each.start, each.seats[0].client.search_text))
    unplanned = _seat_visits(user, _visits(user, start, end, children), occurrences)
    _mark_overlaps(occurrences)
    return Schedule(occurrences, closures, unplanned, calendar)


def find_occurrence(user: User, slot_id: UUID, planned_on: date) -> Occurrence | None:
    change = SlotChange.objects.filter(slot=slot_id, planned_on=planned_on).first()
    day = change.date if change else planned_on
    found = load_schedule(user, day, day).occurrences
    return next((o for o in found if (o.slot.pk, o.planned_on) == (slot_id, planned_on)), None)


@built_once
def _slots(user: UUID, start: date, end: date) -> QuerySet[Any]:
    """A row for each `child` of a slot, and each `change` to it that touches the period."""
    touching = Q(changes__planned_on__range=(start, end)) | Q(changes__date__range=(start, end))
    not_over = Q(ends_on__gte=start) | (Q(ends_on=None) & ~Q(repeat=Repeat.ONCE))
    in_period = Q(starts_on__lte=end) & (not_over | Q(starts_on__gte=start))
    slots = Slot.objects.annotate(change=FilteredRelation("changes", condition=touching))
    found = slots.filter(in_period | Q(change__isnull=False), therapist=user)
    changed = found.select_related("change")  # type: ignore[misc]  # a filtered relation
    ends = (Coalesce(end, Value(date.max)) for end in ("ends_on", "stopped_on"))
    mandates = Mandate.objects.filter(client=OuterRef("child"), service=OuterRef("service"))
    last = mandates.values(last=Least(*ends)).order_by("-last")[:1]
    return changed.annotate(child=F("clients")).annotate(
        mandated_until=CompiledOnce(Subquery(last))
    )


def _lay_out(
    user: User,
    start: date,
    end: date,
    calendar: SchoolCalendar,
    hers: list[Closure],
    children: dict[UUID, Client],
) -> list[Occurrence]:
    changes: dict[UUID, dict[date, SlotChange]] = defaultdict(dict)
    members: dict[Slot, list[Client]] = defaultdict(list)
    mandated: dict[tuple[UUID, str], date] = {}
    for slot in _slots(user.pk, start, end):
        mandated[slot.child, slot.service] = slot.mandated_until or date.max
        if stored := getattr(slot, "change", None):
            changes[slot.pk][stored.planned_on] = stored
        if (child := children.get(slot.child)) and child not in members[slot]:
            members[slot].append(child)
    occurrences, places = [], {pk: place for place, pk in enumerate(children)}
    for slot, clients in members.items():
        clients.sort(key=lambda client: places[client.pk])
        for planned_on in {*slot.dates(start, end), *filter(slot.falls_on, changes[slot.pk])}:
            change = changes[slot.pk].get(planned_on)
            day, terms = (change.date, change) if change else (planned_on, slot)
            if start <= day <= end:
                seats = [PlannedChild(c, _closing(slot, day, c, calendar, hers)) for c in clients]
                for seat in seats:
                    if (last := mandated[seat.client.pk, slot.service]) < day and not seat.closure:
                        seat.mandate_ended_on = last
                details = (terms.time, terms.minutes, terms.place)
                occurrences.append(Occurrence(slot, planned_on, change, day, *details, seats))
    return occurrences


def _closing(
    slot: Slot, day: date, child: Client, calendar: SchoolCalendar, hers: list[Closure]
) -> Closure | None:
    for each in calendar.breaks(child.school_on(day)):
        if each.includes(day) and not is_summer_school(each, slot.starts_on, slot.ends_on):
            return each
    return next((each for each in hers if each.includes(day) and each.applies_to(child)), None)


def _visits(user: User, start: date, end: date, children: dict[UUID, Client]) -> list[Participant]:
    """Hers in the period, and anyone's for her children's appointments in it."""
    visits = list(_recorded(user.pk, start, end))
    if others := {visit.client_id for visit in visits} - children.keys():
        children = children | Client.objects.visible_to(user).in_bulk(others)
    for visit in (visits := [visit for visit in visits if visit.client_id in children]):
        visit.client = children[visit.client_id]
    return visits


@built_once
def _recorded(user: UUID, start: date, end: date) -> QuerySet[Participant]:
    counted = Participant.objects.counted()
    hers = Participant.objects.filter(session__therapist=user, session__date__range=(start, end))
    planned = counted.visible_to(user).filter(planned_on__range=(start, end))
    # A union, so that each half has an index and neither reads her whole history.
    either = hers.order_by().values("pk").union(planned.order_by().values("pk"))
    found = counted.filter(pk_among(either)).select_related("session").in_order()
    # No schedule shows these, and a month has hundreds of visits to decode.
    return found.defer("started_at", "ended_at", "session__entered_at", "session__clocks")


def _seat_visits(
    user: User, visits: list[Participant], occurrences: list[Occurrence]
) -> list[Participant]:
    """Returns those of hers that have no seat."""
    filed = {(visit.client_id, visit.appointment): visit for visit in visits}
    seated = set()
    for each in occurrences:
        appointment = each.appointment
        for seat in () if each.is_canceled else each.seats:
            seat.visit = filed.get((seat.client.pk, appointment))
            seated.add(seat.visit)
    return [each for each in visits if each.session.therapist_id == user.pk and each not in seated]


def _mark_overlaps(in_order: list[Occurrence]) -> None:
    going_on: list[Occurrence] = []
    for occurrence in in_order:
        if occurrence.is_canceled or occurrence.is_closed:
            continue
        going_on = [earlier for earlier in going_on if earlier.end > occurrence.start]
        for earlier in going_on:
            earlier.overlaps.append(occurrence)
            occurrence.overlaps.append(earlier)
        going_on.append(occurrence)


def planned_minutes(session_id: UUID) -> int | None:
    """How long the schedule gives the session; None if it is not on the schedule."""
    visit = Participant.objects.filter(session=session_id, planned_on__isnull=False).first()
    if not (visit and (day := visit.planned_on)):
        return None
    slots = Slot.objects.filter(clients=visit.client_id, service=visit.planned_service)
    moved = SlotChange.objects.filter(slot__in=slots, date=day, time=visit.planned_time)
    usual = (slot for slot in slots.filter(time=visit.planned_time) if slot.falls_on(day))
    plan = moved.first() or next(usual, None)
    return plan.minutes if plan else None
