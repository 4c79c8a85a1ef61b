"""Starts a session from an entry, which may have waited on a tablet for hours."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.formats import time_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.schedule.services import link_session
from therapy.sessions import clock, visits
from therapy.sessions import services as sessions
from therapy.sessions.models import Attendance, Participant, Session
from therapy.sync.entry import Entry
from therapy.sync.models import Alias

# How much sooner than the other one tablet may have started the same sitting.
_HEAD_START = timedelta(minutes=10)
# One session ending as the next begins is two sessions.
_TURNAROUND = timedelta(minutes=1)
_SAME_END = timedelta(minutes=2)


def start(user: User, entry: Entry) -> None:
    waited = entry.optional("offline", bool) or False
    is_practice = entry.optional("is_practice", bool) or False
    parts = _seats(user, entry, waited=waited)
    clients = [part.row("client", Client.objects.visible_to(user)) for part in parts]
    visit_ids = {client.pk: part.id() for client, part in zip(clients, parts, strict=True)}
    if entry.optional("unless_running", bool):
        sessions.refuse_second_session(user=user, clients=clients)
    if waited and not is_practice and _join(user, entry, visit_ids):
        return
    session = sessions.start_session(
        user=user,
        session_id=entry.id("session"),
        clients=clients,
        participant_ids=visit_ids,
        at=entry.at,
        service=entry.optional("service", str) or "",
        place=entry.optional("place", str) or "",
        is_practice=is_practice,
    )
    for part in parts:
        if missed := part.optional_id("makes_up"):
            visits.set_attendance(
                user=user, participant_id=part.id(), attendance=Attendance.MAKE_UP, makes_up=missed
            )
    if slot_id := entry.optional_id("slot"):
        link_session(
            user=user, session=session, slot_id=slot_id, planned_on=entry.day("planned_on")
        )


def refuse_later_end(session: Session, entry: Entry) -> None:
    """Two tablets' sessions were made one, and only she knows which of their ends is true."""
    was_joined = entry.id("session") != session.pk
    if was_joined and session.ended_at and entry.at - session.ended_at > _SAME_END:
        text = _(
            "Another tablet ended this session at %(stored)s. "
            "If it went on until %(later)s, correct its times in the wrap-up."
        )
        times = (time_format(localtime(each), "g:i A") for each in (session.ended_at, entry.at))
        raise ValidationError(text % dict(zip(("stored", "later"), times, strict=True)))


def _seats(user: User, entry: Entry, *, waited: bool) -> list[Entry]:
    """A child who has left her caseload meanwhile does not hold back the rest of the group."""
    parts = entry.parts("participants")
    if not waited:
        return parts
    hers = set(Client.objects.visible_to(user).current().values_list("pk", flat=True))
    return [part for part in parts if part.id("client") in hers] or parts


def _join(user: User, entry: Entry, visit_ids: Mapping[UUID, UUID]) -> bool:
    """Two tablets that started the same sitting make one session, or its minutes would double."""
    if not visit_ids:
        return False
    for session in _sessions_around(user, entry.at):
        seated = Participant.objects.counted().present().filter(session=session, locked_at=None)
        found = dict(seated.filter(client__in=visit_ids).values_list("client", "pk"))
        if len(found) < len(visit_ids):
            continue
        Alias.objects.create(id=entry.id("session"), stands_for=session.pk)
        for client_id, visit_id in found.items():
            Alias.objects.create(id=visit_ids[client_id], stands_for=visit_id)
            audit.record(user, "session.join", client_id, session=session.pk)
        return True
    return False


def _sessions_around(user: User, at: datetime) -> list[Session]:
    began = (at - clock.FORGOTTEN_AFTER, at + _HEAD_START)
    going_on = Q(ended_at=None) | Q(ended_at__gt=at + _TURNAROUND)
    return list(user.sessions.filter(going_on, started_at__range=began).order_by("started_at"))
