"""Starts a session, or adds children to one, from an entry that may have waited for hours."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.formats import time_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.play.services import finish_open_games
from therapy.sessions import appointments, clock, rights, visits
from therapy.sessions import services as sessions
from therapy.sessions.appointments import Planned
from therapy.sessions.models import Attendance, Participant, Session
from therapy.sync.entry import Entry
from therapy.sync.models import Alias

# How much sooner than the other one tablet may have started a session that was not planned.
_HEAD_START = timedelta(minutes=10)
# One session ending as the next begins is two sessions.
_OVERLAP = timedelta(minutes=1)
_CLOSE_ENOUGH = timedelta(minutes=2)


def start(user: User, entry: Entry) -> None:
    """A session that another tablet has already stored is joined, or its minutes would double."""
    is_practice = entry.optional("is_practice", bool) or False
    service = entry.optional("service", str) or ""
    slot_id = entry.optional_id("slot")
    planned = (slot_id, entry.day("planned_on")) if slot_id else None
    parts = _seats(user, entry)
    clients = [part.row("client", Client.objects.visible_to(user)) for part in parts]
    visit_ids = {client.pk: part.id() for client, part in zip(clients, parts, strict=True)}
    makes_up = {
        client.pk: missed
        for client, part in zip(clients, parts, strict=True)
        if (missed := part.optional_id("makes_up")) and not is_practice
    }
    if entry.optional("unless_running", bool):
        sessions.refuse_second_session(user=user, clients=clients, service=service)
        sessions.refuse_if_held(clients=clients, planned=planned)
    stored = {} if is_practice else _visits_under_way(clients, entry.at, service, planned)
    host = next((visit.session for visit in stored.values()), None)
    if not (host or is_practice) and clients:
        host = _group_under_way(clients[0], entry.at, planned)
    for client_id, visit in stored.items():
        _alias(visit_ids[client_id], visit.pk)
        audit.record(user, "session.join", client_id, session=visit.session_id)
    if host and host.started_at and host.started_at - entry.at > _CLOSE_ENOUGH:
        sessions.begin_earlier(user=user, session_id=host.pk, clients=clients, at=entry.at)
    rest = [client for client in clients if client.pk not in stored]
    if host and (not rest or _has_room(user, host, rest, entry.at)):
        _alias(entry.id("session"), host.pk)
        _seat(user, host, rest, visit_ids, entry.at)
    else:
        if not is_practice:
            _end_empty_sessions(user, rest, entry.at)
        sessions.start_session(
            user=user,
            session_id=entry.id("session"),
            clients=rest,
            participant_ids=visit_ids,
            at=entry.at,
            service=service,
            place=entry.optional("place", str) or "",
            is_practice=is_practice,
            planned=planned,
            makes_up=makes_up,
        )
        makes_up = {key: missed for key, missed in makes_up.items() if key in stored}
    for client_id, missed in makes_up.items():
        visit_id = stored[client_id].pk if client_id in stored else visit_ids[client_id]
        # The visit is stored already, as whatever the first tablet said that it was.
        with suppress(ValidationError), transaction.atomic():
            visits.set_attendance(
                user=user, participant_id=visit_id, attendance=Attendance.MAKE_UP, makes_up=missed
            )


def join(user: User, entry: Entry, session: Session) -> None:
    """A child who came late. Another tablet may have started her, or ended the group, meanwhile."""
    client = entry.row("client", Client.objects.visible_to(user))
    visit_id = entry.id("participant")
    if entry.optional("unless_running", bool):
        if not session.is_running:
            raise ValidationError(_("This session has ended. Start a new one for this child."))
        if not session.is_practice:
            sessions.refuse_second_session(user=user, clients=[client], service=session.service)
    at = entry.at_in(session)
    stored = {} if session.is_practice else _visits_under_way([client], at, session.service, None)
    if stored:
        _alias(visit_id, stored[client.pk].pk)
        return
    if visit := session.participants.filter(client=client).first():
        if not _may_seat_again(user, visit):
            raise rights.refusal(session)
    elif not Client.objects.visible_to(session.therapist_id).filter(pk=client.pk).exists():
        # Her visit would be in the name of someone who can neither see it nor sign for it.
        message = _("%(therapist)s is not on the care team of %(child)s. Start your own session.")
        raise ValidationError(message % {"therapist": session.therapist, "child": client})
    _seat(user, session, [client], {client.pk: visit_id}, at)


def may_end(entry: Entry, user: User, session: Session) -> bool:
    """A session that she started herself is hers to end, though a colleague's tablet came first."""
    joined = AuditEvent.objects.filter(
        action="session.join",
        user=user,
        client_id__in=session.participants.values("client"),
        detail__session=str(session.pk),
    )
    return rights.may_end(user, session) or (entry.id("session") != session.pk and joined.exists())


def refuse_later_end(session: Session, entry: Entry) -> None:
    """Two tablets' sessions were made one, and only she knows which of their ends is true."""
    was_joined = entry.id("session") != session.pk
    if was_joined and session.ended_at and entry.at_in(session) - session.ended_at > _CLOSE_ENOUGH:
        text = _(
            "Another tablet ended this session at %(stored)s. "
            "If it went on until %(later)s, correct its times in the wrap-up."
        )
        ends = (session.ended_at, entry.at_in(session))
        times = (time_format(localtime(each), "g:i A") for each in ends)
        raise ValidationError(text % dict(zip(("stored", "later"), times, strict=True)))


def _seats(user: User, entry: Entry) -> list[Entry]:
    """A child who has left her caseload meanwhile does not hold back the rest of the group."""
    parts = entry.parts("participants")
    if not entry.optional("offline", bool):
        return parts
    hers = set(Client.objects.visible_to(user).current().values_list("pk", flat=True))
    return [part for part in parts if part.id("client") in hers] or parts


def _visits_under_way(
    clients: list[Client], at: datetime, service: str, planned: Planned | None
) -> dict[UUID, Participant]:
    """By child, the visit that she was already in, whoever ran it."""
    found = {}
    for client in clients:
        booking = appointments.named(client.pk, planned)
        ahead = timedelta(minutes=booking.minutes) if booking else _HEAD_START
        going_on = Q(ended_at=None) | Q(ended_at__gt=at + _OVERLAP)
        if booking:
            # Started from the same card, on a tablet that had not heard of the first start.
            going_on |= booking.appointment.lookup & Q(ended_at__gt=at - ahead)
        seen = Participant.objects.counted().present().clashing_with(service)
        began = (at - clock.FORGOTTEN_AFTER, at + ahead)
        seen = seen.filter(going_on, client=client, started_at__range=began)
        if visit := seen.select_related("session").order_by("started_at").first():
            found[client.pk] = visit
    return found


def _group_under_way(client: Client, at: datetime, planned: Planned | None) -> Session | None:
    """The planned group, if it had been started without her."""
    if not (booking := appointments.named(client.pk, planned)):
        return None
    others = Participant.objects.counted().present().filter(booking.appointment.lookup)
    sessions = Session.objects.filter(
        participants__in=others.filter(client__slots=booking.slot),
        started_at__range=(at - clock.FORGOTTEN_AFTER, at + timedelta(minutes=booking.minutes)),
    )
    return sessions.filter(Q(ended_at=None) | Q(ended_at__gt=at)).order_by("started_at").first()


def _end_empty_sessions(user: User, clients: list[Client], at: datetime) -> None:
    """She marked everyone absent and left the clock running. Now one of them has turned up."""
    listed = Participant.objects.running().filter(client__in=clients)
    hers = Session.objects.filter(pk__in=listed.values("session"), therapist=user)
    for session in hers.filter(started_at__lte=at):
        if session.started_at and not session.participants.present().filter(voided_at=None):
            end = min(at, session.now(), session.started_at + clock.FORGOTTEN_AFTER)
            finish_open_games(user=user, session=session, at=end)
            sessions.end_session(user=user, session_id=session.pk, at=max(end, session.started_at))


def _has_room(user: User, session: Session, clients: list[Client], at: datetime) -> bool:
    """Its therapist must be able to see each child, or nobody would be asked for the note."""
    ids = [client.pk for client in clients]
    others = session.participants.filter(voided_at=None).exclude(client__in=ids)
    hers = Client.objects.visible_to(session.therapist_id).filter(pk__in=ids)
    listed = session.participants.filter(client__in=ids)
    return (
        (session.ended_at is None or at < session.ended_at)
        and others.count() + len(ids) <= sessions.MOST_CHILDREN
        and hers.count() == len(ids)
        and not any(visit.locked_at or not _may_seat_again(user, visit) for visit in listed)
    )


def _may_seat_again(user: User, visit: Participant) -> bool:
    """Seating a child who was removed, or who has left, undoes somebody's correction."""
    is_corrected = visit.voided_at or (visit.is_present and visit.ended_at)
    return not is_corrected or rights.right_over(user, visit) >= rights.Right.CORRECT


def _seat(
    user: User, session: Session, clients: list[Client], ids: Mapping[UUID, UUID], at: datetime
) -> None:
    for client in clients:
        visit = sessions.join_session(
            user=user, session_id=session.pk, client=client, at=at, participant_id=ids[client.pk]
        )
        _alias(ids[client.pk], visit.pk)


def _alias(made_on_device: UUID, stored: UUID) -> None:
    if made_on_device != stored:
        Alias.objects.create(id=made_on_device, stands_for=stored)
