"""Starts, joins, ends and edits sessions. See also `visits` (attendance) and `times`."""

import uuid
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, Value
from django.db.models.functions import Greatest
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.saving import edits
from therapy.sessions import appointments, clock
from therapy.sessions.appointments import Planned
from therapy.sessions.guards import open_session, require_open
from therapy.sessions.models import (
    Attendance,
    Participant,
    Service,
    Session,
)
from therapy.sessions.taps import seal_taps, undo_all
from therapy.sessions.times import mark_moment, store_times
from therapy.sessions.visits import already_recorded, set_attendance

MOST_CHILDREN = 6
_MINUTE = timedelta(minutes=1)


@transaction.atomic
def start_session(
    *,
    user: User,
    clients: Sequence[Client],
    at: datetime,
    session_id: UUID | None = None,
    participant_ids: Mapping[UUID, UUID] | None = None,
    service: str = "",
    place: str = "",
    is_practice: bool = False,
    entered_at: datetime | None = None,
    planned: Planned | None = None,
    makes_up: Mapping[UUID, UUID] | None = None,
) -> Session:
    """By child's id: the id that a device made for her visit, and the absence that it makes up."""
    if not 1 <= len(clients) == len(set(clients)) <= MOST_CHILDREN:
        raise ValidationError(_("A session has one to six children, each once."))
    if not service and len(clients) == 1 and not (is_practice or makes_up):
        service = appointments.service_expected(clients[0].pk, at)
    clinic = Clinic.load()
    session = Session(
        id=session_id or uuid.uuid4(),
        therapist=user,
        place=place,
        service=service or (Service.GROUP if len(clients) > 1 else Service.INDIVIDUAL),
        is_practice=is_practice,
        date=clinic.date_of(at),
        time_zone=clinic.time_zone,
        started_at=at.astimezone(UTC),
        entered_at=entered_at or at,
    )
    session.clean_fields(exclude=["therapist"])
    session.save(force_insert=True)
    for seat, client in enumerate(clients):
        visit = _add_visit(session, client, at, seat, (participant_ids or {}).get(client.pk))
        audit.record(user, "session.start", client.pk, session=session.pk)
        if missed := (makes_up or {}).get(client.pk):
            set_attendance(
                user=user, participant_id=visit.pk, attendance=Attendance.MAKE_UP, makes_up=missed
            )
        else:
            appointments.file(user, visit, planned)
    return session


@transaction.atomic
def join_session(
    *,
    user: User,
    session_id: UUID,
    client: Client,
    at: datetime,
    participant_id: UUID | None = None,
) -> Participant:
    """A child who comes late. If the session already lists her as absent, that is her visit."""
    session = Session.objects.get(pk=session_id)
    if not session.started_at:
        raise ValidationError(_("This session never started. Enter it as an earlier session."))
    at = min(max(at, session.started_at), session.ended_at or datetime.max.replace(tzinfo=UTC))
    others = list(session.participants.exclude(client=client))
    if sum(not each.voided_at for each in others) >= MOST_CHILDREN:
        raise ValidationError(_("A session has one to six children, each once."))
    visit = session.participants.filter(client=client).first()
    if visit and visit.is_present and not visit.voided_at:
        if visit.ended_at and session.is_running:
            mark_moment(user=user, participant_id=visit.pk, arrived=True, at=at)
        return visit
    if visit and visit.voided_at and not visit.locked_at and visit.samples.exists():
        _move_out(user, visit, at)
        visit = None
    is_second = len(others) == 1 and others[0].is_present and not others[0].voided_at
    if is_second and session.service == Service.INDIVIDUAL and not others[0].locked_at:
        session.service = Service.GROUP
        session.save(update_fields=["service"])
    if visit:
        store_times(require_open(visit) if visit.locked_at else visit, at, session.ended_at)
        attendance = Attendance.MAKE_UP if visit.makes_up_id else Attendance.DELIVERED
        set_attendance(
            user=user, participant_id=visit.pk, attendance=attendance, makes_up=visit.makes_up_id
        )
        if visit.voided_at:
            # It was removed as the wrong child's, so what was logged then is not hers.
            undo_all(user=user, visit=visit, at=at)
    else:
        seat = max((each.seat for each in others), default=-1) + 1
        visit = _add_visit(session, client, at, seat, participant_id)
        store_times(visit, at, session.ended_at)
        appointments.file(user, visit)
    audit.record(user, "session.join", client.pk, session=session.pk)
    return visit


def _move_out(user: User, removed: Participant, at: datetime) -> None:
    """Gives a removed visit a session of its own, so that the child can have a new one.

    Its photos may be another child's work, and unlike taps they cannot be undone and still kept.
    """
    session = Session.objects.get(pk=removed.session_id)
    pauses = list(session.pauses.filter(started_at__lt=at))
    session.pk, session.ended_at = uuid.uuid4(), None
    session.save(force_insert=True)
    for pause in pauses:
        session.pauses.create(started_at=pause.started_at, ended_at=pause.ended_at)
    Participant.objects.filter(pk=removed.pk).update(session=session)
    end_session(user=user, session_id=session.pk, at=at)


@transaction.atomic
def begin_earlier(*, user: User, session_id: UUID, clients: Sequence[Client], at: datetime) -> None:
    """Another tablet had started the same session sooner. A child who came late stays late."""
    session = Session.objects.get(pk=session_id)
    if Clinic.load().date_of(at) != session.date:
        return
    unsigned = session.participants.filter(locked_at=None, voided_at=None)
    for visit in unsigned.filter(client__in=clients, started_at=session.started_at):
        store_times(visit, at, visit.ended_at)
        Session.objects.filter(pk=session_id).update(started_at=at)
        audit.record(
            user, "visit.times", visit.client_id, participant=visit.pk, minutes=visit.minutes
        )


def _add_visit(
    session: Session, client: Client, at: datetime, seat: int, visit_id: UUID | None
) -> Participant:
    if client.is_archived:
        raise ValidationError(_("This child is discharged. Readmit the child first."))
    return Participant.objects.create(
        id=visit_id or uuid.uuid4(), session=session, client=client, seat=seat, started_at=at
    )


def refuse_second_session(*, user: User, clients: Sequence[Client], service: str = "") -> None:
    """For a Start tapped again, on a page that is out of date, or by a colleague."""
    running = Participant.objects.running().counted().present()
    running = running.filter(client__in=clients, ended_at=None)
    if visit := (running.filter(session__therapist=user) | running.clashing_with(service)).first():
        raise ValidationError(
            _("%(name)s is in a session that is still running. End that one first."),
            "running",
            {"name": visit.client.short_name, "session": str(visit.session_id)},
        )


def refuse_if_held(*, clients: Sequence[Client], planned: Planned | None) -> None:
    """For a planned session that has been held since her page was drawn."""
    for client in clients:
        booking = appointments.named(client.pk, planned)
        visit = booking and appointments.holder(client.pk, booking.appointment)
        if visit and visit.is_present:
            raise already_recorded(visit)


@transaction.atomic
def end_session(*, user: User, session_id: UUID, at: datetime) -> None:
    """Ending a session that has ended changes nothing."""
    session = Session.objects.get(pk=session_id)
    if not (session.started_at and session.is_running):
        return
    clock.validate_span(session.started_at, at, session)
    session.pauses.filter(ended_at=None).update(ended_at=Greatest("started_at", Value(at)))
    session.ended_at = at
    session.save(update_fields=["ended_at"])
    for visit in session.participants.all():
        start = min(visit.started_at or session.started_at, at)
        store_times(visit, start, min(visit.ended_at or at, at))
        audit.record(user, "session.end", visit.client_id, session=session.pk)
        seal_taps(user, visit)


@transaction.atomic
def reopen_session(*, user: User, session_id: UUID, at: datetime | None = None) -> None:
    """Undoes an End tapped by mistake: the clock runs on as if it had never stopped."""
    session, visits = open_session(session_id)
    if not (session.started_at and session.ended_at):
        return
    if (at or session.now()) - session.started_at > clock.FORGOTTEN_AFTER:
        raise ValidationError(_("This session began too long ago. Correct its times instead."))
    for visit in visits:
        if visit.started_at and visit.ended_at == session.ended_at:
            store_times(visit, visit.started_at, None)
        audit.record(user, "session.reopen", visit.client_id, session=session.pk)
    session.ended_at = None
    session.save(update_fields=["ended_at"])


@transaction.atomic
def enter_session(
    *,
    user: User,
    clients: Sequence[Client],
    started_at: datetime,
    ended_at: datetime,
    session_id: UUID | None = None,
    service: str = "",
    place: str = "",
    entered_at: datetime | None = None,
    planned: Planned | None = None,
) -> Session:
    """A session that is already over. Its results are typed on the same screen as any other's."""
    if session_id and (repeated := Session.objects.filter(pk=session_id, therapist=user).first()):
        return repeated
    refuse_if_held(clients=clients, planned=planned)
    seen = Participant.objects.counted().present().clashing_with(service).filter(client__in=clients)
    # Less a minute: one session ending as the next begins is no overlap.
    running = Q(ended_at=None, started_at__gt=started_at - clock.FORGOTTEN_AFTER)
    going_on = Q(ended_at__gt=started_at + _MINUTE) | running
    if visit := seen.filter(going_on, started_at__lt=ended_at - _MINUTE).first():
        message = _("%(child)s already has a visit at that time. Correct or remove that one.")
        raise ValidationError(message % {"child": visit.client})
    session = start_session(
        user=user,
        clients=clients,
        at=started_at,
        session_id=session_id,
        service=service,
        place=place,
        entered_at=entered_at or timezone.now(),
        planned=planned,
    )
    end_session(user=user, session_id=session.pk, at=ended_at)
    session.refresh_from_db()
    return session


def _name_of(service: str) -> str:
    return str(dict(Service.choices).get(service, service))


@transaction.atomic
def edit_session(
    *,
    user: User,
    session_id: UUID,
    service: str,
    place: str,
    is_practice: bool,
    shown: Mapping[str, Any] | None = None,
) -> None:
    """`shown` holds the three as her screen had them. One that she left alone is not stored."""
    session, visits = open_session(session_id)
    if shown:
        service = edits.merged(_("service"), shown["service"], service, session.service, _name_of)
        place = edits.merged(_("place"), shown["place"], place, session.place)
        is_practice = session.is_practice if is_practice == shown["is_practice"] else is_practice
    is_other_kind = service not in appointments.services_like(session.service)
    session.service, session.place, session.is_practice = service, place, is_practice
    session.clean_fields(exclude=["therapist"])
    session.save(update_fields=["service", "place", "is_practice"])
    for visit in visits:
        visit.session = session
        if (is_practice or is_other_kind) and Participant.objects.making_up(visit).exists():
            raise ValidationError(_("This missed session has been made up, so it stays."))
        if (is_practice or is_other_kind) and visit.attendance == Attendance.MAKE_UP:
            set_attendance(user=user, participant_id=visit.pk, attendance=Attendance.DELIVERED)
            visit.refresh_from_db()
        appointments.refile(user, visit)
        audit.record(
            user,
            "session.edit",
            visit.client_id,
            session=session.pk,
            service=service,
            is_practice=is_practice,
        )
