"""Files each visit under its appointment. Every service that makes or changes a visit calls this.

An appointment is a child's planned day, time and service. It names no slot and no therapist, so it
is the same after a slot is changed or handed over. The database lets one visit stand for it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Prefetch, Q
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.clients.models import Client, Cover
from therapy.schedule.models import Repeat, Slot, SlotChange
from therapy.sessions.models import THERAPY, Appointment, Participant, ParticipantQuerySet, Service

# A slot's id and the day that it was planned for, as a card on Today names a session.
Planned = tuple[UUID, date]

# How long before its time a session may begin and still be that appointment, whatever its service.
_EARLY = timedelta(minutes=15)
_FILING = ["planned_on", "planned_time", "planned_service", "replaced_by"]


@dataclass(frozen=True)
class Booking:
    """An appointment as one slot plans it."""

    appointment: Appointment
    minutes: int
    slot: Slot
    planned_on: date

    def includes(self, wall: datetime) -> bool:
        start = self.appointment.start
        return start - _EARLY <= wall < start + timedelta(minutes=self.minutes)

    def is_named(self, planned: Planned | None) -> bool:
        return planned == (self.slot.pk, self.planned_on)


def bookings(client_id: UUID, day: date, planned: Planned | None = None) -> list[Booking]:
    """What the child's care team plans for that day, and the `planned` one wherever it falls."""
    days = {day, planned[1]} if planned else {day}
    changes = SlotChange.objects.filter(Q(planned_on__in=days) | Q(date=day))
    team = Client.care_team.through.objects.filter(client=client_id).values("user")
    covering = Cover.objects.filter(client=client_id, last_day__gte=day).values("user")
    slots = Slot.objects.filter(clients=client_id, therapist__in=team.union(covering))
    found = []
    for slot in slots.prefetch_related(Prefetch("changes", changes)):
        changed = {change.planned_on: change for change in slot.changes.all()}
        for planned_on in filter(slot.falls_on, {*days, *changed}):
            change = changed.get(planned_on)
            on, terms = (change.date, change) if change else (planned_on, slot)
            appointment = Appointment(on, terms.time, slot.service)
            booking = Booking(appointment, terms.minutes, slot, planned_on)
            if not (change and change.is_canceled) and (on == day or booking.is_named(planned)):
                found.append(booking)
    return sorted(found, key=lambda booking: booking.appointment)


def standing(client_id: UUID, *days: date) -> ParticipantQuerySet:
    """The child's visits that count, on those days or for their appointments."""
    visits = Participant.objects.counted().filter(client=client_id, session__is_imported=False)
    either = Q(date__in=days) | Q(planned_on__in=days)
    return visits.filter(either).select_related("session").in_order()


def named(client_id: UUID, planned: Planned | None) -> Booking | None:
    found = bookings(client_id, planned[1], planned) if planned else []
    return next((each for each in found if each.is_named(planned)), None)


def holder(client_id: UUID, appointment: Appointment) -> Participant | None:
    """The visit that stands for an appointment."""
    return standing(client_id, appointment.day).filter(appointment.lookup).first()


def missed_on(
    user: User, client_id: UUID, day: date, service: str, attendance: str
) -> tuple[Appointment | None, Participant | None]:
    """For an absence that names no appointment: an open one, or else the visit in its way."""
    visits = list(standing(client_id, day))
    alike = [
        each
        for each in visits
        if (each.planned_service or each.session.service) == service
        and (each.planned_on or not each.makes_up_id)
    ]
    if repeated := next((each for each in alike if each.attendance == attendance), None):
        return repeated.appointment, repeated
    taken = {each.appointment for each in visits}
    for each in sorted(bookings(client_id, day), key=lambda b: b.slot.therapist_id != user.pk):
        if each.appointment.service == service and each.appointment not in taken:
            return each.appointment, None
    return (alike[0].appointment, alike[0]) if alike else (None, None)


def service_expected(client_id: UUID, at: datetime) -> str:
    """For a child started alone, with no service chosen: the one that she is here for."""
    wall = _local_time(at)
    visits = list(standing(client_id, wall.date()))
    seen = {visit.appointment for visit in visits if visit.is_present}
    due = [each for each in bookings(client_id, wall.date()) if each.appointment not in seen]
    for services in (
        [each.appointment.service for each in due if each.includes(wall)],
        [visit.session.service for visit in visits if not (visit.is_present or visit.makes_up_id)]
        + [each.appointment.service for each in due if each.slot.service == Service.INDIVIDUAL],
    ):
        if service := next((each for each in THERAPY if each in services), None):
            return service
    return Service.INDIVIDUAL


def file(user: User, visit: Participant, planned: Planned | None = None) -> None:
    """Gives a visit that took place its appointment, in place of any absence marked for it.

    With none to be had, it is an extra visit. A make-up and a practice session take none.
    """
    _file(user, visit, planned, None)


def refile(user: User, visit: Participant, *, was_on: date | None = None) -> None:
    """After a change to its date, its times or its session's details. Pass its earlier date."""
    was_on = was_on or visit.date
    if visit.voided_at or visit.replaced_by_id:
        if was_on != visit.date:
            visit.appointment = visit.replaced_by = None
            visit.save(update_fields=_FILING)
            _file(user, visit, None, None)
            settle(user, visit.client_id, visit.date)
        return
    is_settled = visit.makes_up_id or not visit.is_present
    if is_settled and was_on == visit.date and not visit.session.is_practice:
        settle(user, visit.client_id, was_on)
        return
    kept = visit.appointment if was_on == visit.date else None
    release(user, visit)
    _file(user, visit, None, kept)
    settle(user, visit.client_id, was_on)


def bring_back(user: User, visit: Participant, former: Participant) -> None:
    """For a visit that had been removed or replaced. `former` is its row as it was then."""
    rival = former.replaced_by
    if former.appointment:
        rival = holder(visit.client_id, former.appointment)
    if not visit.is_present and not (visit.session.is_practice or visit.makes_up_id):
        visit.appointment, visit.replaced_by = former.appointment, rival
        visit.save(update_fields=_FILING)
    elif rival and rival.is_present and rival.shares_time_with(visit):
        message = _("%(name)s has another visit for this session. Remove that one first.")
        raise ValidationError(message % {"name": visit.client.short_name})
    else:
        _file(user, visit, None, former.appointment)


def withdraw(user: User, visit: Participant) -> None:
    """For a visit that has just been voided. It remembers its appointment, in case it returns."""
    _restore_absence(user, visit)
    settle(user, visit.client_id, visit.date)
    if visit.makes_up:
        settle(user, visit.client_id, visit.makes_up.date)


def release(user: User, visit: Participant) -> None:
    """The visit gives up its appointment, and an absence that it replaced stands again."""
    visit.appointment = None
    visit.save(update_fields=_FILING)
    _restore_absence(user, visit)


def _restore_absence(user: User, visit: Participant) -> None:
    replaced = visit.replaced.filter(voided_at=None).in_order()
    if absence := replaced.first():
        replaced.exclude(pk=absence.pk).update(replaced_by=absence)
        replaced.update(replaced_by=None)
        audit.record(user, "visit.restored", visit.client_id, participant=absence.pk)


def settle(user: User, client_id: UUID, day: date) -> None:
    """Once an appointment is free again, an extra visit of that day may be the one for it."""
    for visit in standing(client_id, day).filter(planned_on=None, makes_up=None):
        visit.refresh_from_db(fields=_FILING)  # the one before may have replaced it
        _file(user, visit, None, None)


def adopt(user: User, client_ids: Iterable[UUID], since: date) -> None:
    """After the plan has changed: visits that were recorded first find their appointments."""
    extra = Participant.objects.counted().filter(planned_on=None, session__is_imported=False)
    extra = extra.filter(client__in=client_ids, date__gte=since, makes_up=None)
    for client_id, day in extra.order_by().values_list("client", "date").distinct():
        settle(user, client_id, day)


def serves_as_make_up(visit: Participant) -> bool:
    """Whether its appointment was planned for a make-up, or is being used for one."""
    if not (visit.appointment and visit.started_at) or visit.replaced.exists():
        return False
    return any(
        each.appointment == visit.appointment
        and (each.slot.repeat == Repeat.ONCE or each.includes(_local_time(visit.started_at)))
        for each in bookings(visit.client_id, visit.appointment.day)
    )


def _file(
    user: User, visit: Participant, planned: Planned | None, kept: Appointment | None
) -> None:
    if visit.session.is_practice or visit.makes_up_id or visit.voided_at or visit.replaced_by_id:
        return
    booked = bookings(visit.client_id, visit.date, planned)
    days = {visit.date, *(each.appointment.day for each in booked), *([kept.day] if kept else [])}
    others = list(standing(visit.client_id, *days).exclude(pk=visit.pk))
    absences = _replaceable(visit, others)
    taken = {each.appointment for each in others if each not in absences}
    choices = [each for each in _choices(visit, booked, planned, kept) if each not in taken]
    if choices:
        absence = next((each for each in absences if each.appointment == choices[0]), None)
        visit.appointment = choices[0]
    else:
        # It was never on a schedule, or is on that of someone who has left the care team.
        alike = (each for each in absences if each.session.service == visit.session.service)
        if not (absence := next((each for each in alike if each.date == visit.date), None)):
            return
        visit.appointment = absence.appointment
    if absence:
        absence.replaced.update(replaced_by=visit)
        Participant.objects.filter(pk=absence.pk).update(replaced_by=visit)
        audit.record(user, "visit.replaced", visit.client_id, participant=absence.pk, by=visit.pk)
    visit.save(update_fields=_FILING)


def _replaceable(visit: Participant, others: list[Participant]) -> list[Participant]:
    """An absence that has been made up stays: the make-up's note may be signed."""
    absent = [each for each in others if not each.is_present]
    if not (absent and visit.is_present) or visit.replaced.filter(voided_at=None).exists():
        return []
    owed = Participant.objects.awaiting_make_up().filter(pk__in=[each.pk for each in absent])
    # A later session that she began, and the child then missed, is not this one.
    later = Q(planned_on=None, session__started_at__gt=visit.started_at)
    ids = set(owed.exclude(later).values_list("pk", flat=True))
    return [each for each in absent if each.pk in ids]


def _choices(
    visit: Participant, booked: list[Booking], planned: Planned | None, kept: Appointment | None
) -> list[Appointment]:
    """Best first: the one that she chose, the one at this time, then the nearest of its service."""
    service = visit.session.service
    wall = _local_time(visit.started_at) if visit.started_at else None
    ranked = []
    for each in booked:
        appointment = each.appointment
        is_same = appointment.service == service
        is_now = bool(wall and each.includes(wall)) and _is_alike(appointment.service, service)
        if each.is_named(planned) or is_now or is_same:
            rank = (not each.is_named(planned), not is_now, not is_same, appointment != kept)
            is_hers = each.slot.therapist_id == visit.session.therapist_id
            apart = abs(appointment.start - wall) if wall else timedelta()
            ranked.append(((*rank, not is_hers, apart), appointment))
    if kept and _is_alike(kept.service, service):
        ranked.append(((True, True, kept.service != service, False, False, timedelta()), kept))
    return [appointment for _rank, appointment in sorted(ranked)]


def services_like(service: str) -> tuple[str, ...]:
    return THERAPY if service in THERAPY else (service,)


def _is_alike(service: str, other: str) -> bool:
    return other in services_like(service)


def _local_time(moment: datetime) -> datetime:
    return moment.astimezone(Clinic.load().zone).replace(tzinfo=None)
