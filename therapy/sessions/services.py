"""Starts, ends and amends sessions. Taps are written in `taps`."""

import uuid
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.sessions.locks import open_visit
from therapy.sessions.models import PRESENT, Attendance, Participant, Service, Session
from therapy.sessions.taps import seal_taps

MOST_CHILDREN = 6
LONGEST_SESSION_MINUTES = 12 * 60


@transaction.atomic
def start_session(
    *,
    user: User,
    clients: Sequence[Client],
    at: datetime,
    session_id: UUID | None = None,
    participant_ids: Mapping[UUID, UUID] | None = None,
    place: str = "",
) -> Session:
    """`participant_ids` maps a child's id to the id that the device made for their visit."""
    if not 1 <= len(clients) == len(set(clients)) <= MOST_CHILDREN:
        raise ValidationError(_("A session has one to six children, each once."))
    if any(client.archived_at for client in clients):
        raise ValidationError(_("This child is archived. Restore the record first."))
    session = Session.objects.create(
        id=session_id or uuid.uuid4(),
        therapist=user,
        place=place,
        service=Service.GROUP if len(clients) > 1 else Service.INDIVIDUAL,
        date=Clinic.load().date_of(at),
        started_at=at,
    )
    for seat, client in enumerate(clients):
        Participant.objects.create(
            id=(participant_ids or {}).get(client.pk) or uuid.uuid4(),
            session=session,
            client=client,
            seat=seat,
            started_at=at,
        )
        audit.record(user, "session.start", client.pk, session=session.pk)
    return session


@transaction.atomic
def end_session(*, user: User, session_id: UUID, at: datetime) -> None:
    """Ending a session that has ended changes nothing."""
    session = Session.objects.select_for_update().get(pk=session_id)
    if not session.is_running:
        return
    assert session.started_at is not None
    session.ended_at = max(at, session.started_at)
    if session.ended_at - session.started_at > timedelta(minutes=LONGEST_SESSION_MINUTES):
        raise ValidationError(_("This timer was left running. Enter the real length."))
    session.save(update_fields=["ended_at"])
    for visit in session.participants.all():
        if visit.started_at and not visit.ended_at:
            _set_end(visit, session.ended_at)
        audit.record(user, "session.end", visit.client_id, session=session.pk)
        seal_taps(user, visit)


@transaction.atomic
def correct_minutes(*, user: User, participant_id: UUID, minutes: int) -> None:
    visit = open_visit(participant_id)
    if not (visit.started_at and visit.ended_at):
        raise ValidationError(_("Minutes can be corrected once the session has ended."))
    if not 0 <= minutes <= LONGEST_SESSION_MINUTES:
        raise ValidationError(
            _("Minutes must be from 0 to %(most)s.") % {"most": LONGEST_SESSION_MINUTES}
        )
    before = visit.minutes
    _set_end(visit, visit.started_at + timedelta(minutes=minutes))
    audit.record(
        user, "visit.minutes", visit.client_id, participant=visit.pk, was=before, now=minutes
    )


@transaction.atomic
def set_practice(*, user: User, session: Session, is_practice: bool) -> None:
    for listed in session.participants.all():
        visit = open_visit(listed.pk)
        audit.record(user, "session.practice", visit.client_id, session=session.pk, on=is_practice)
    session.is_practice = is_practice
    session.save(update_fields=["is_practice"])


@transaction.atomic
def record_absence(*, user: User, client: Client, on: date, attendance: str) -> Participant:
    if attendance in PRESENT or attendance not in Attendance.values:
        raise ValidationError(_("Choose why the session was missed."))
    if on > Clinic.load().today():
        raise ValidationError(_("That date is in the future."))
    session = Session.objects.create(therapist=user, date=on)
    visit = Participant.objects.create(session=session, client=client, attendance=attendance)
    audit.record(user, "visit.missed", client.pk, participant=visit.pk, attendance=attendance)
    return visit


@transaction.atomic
def void_absence(*, user: User, participant_id: UUID) -> None:
    visit = open_visit(participant_id)
    if visit.is_present:
        raise ValidationError(_("This session took place."))
    visit.voided_at = timezone.now()
    visit.save(update_fields=["voided_at"])
    audit.record(user, "visit.void", visit.client_id, participant=visit.pk)


def _set_end(visit: Participant, ended_at: datetime) -> None:
    assert visit.started_at is not None
    visit.ended_at = ended_at
    visit.minutes = int((ended_at - visit.started_at).total_seconds() + 30) // 60
    visit.save(update_fields=["ended_at", "minutes"])
