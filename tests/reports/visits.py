"""Visits and notes in the states that reports must tell apart."""

from datetime import datetime, time, timedelta

from tests.reports.reading import START
from therapy.accounts.models import Clinic
from therapy.notes.services import save_note, set_timed
from therapy.notes.signing import sign_note
from therapy.sessions.services import end_session, start_session


def day(number):
    """Day 0 is Monday, September 1, 2025."""
    return START + timedelta(days=number)


def held(user, *children, on=0, minutes=30, **session):
    """The first child's visit, from ten in the morning."""
    at = datetime.combine(day(on), time(10), Clinic.load().zone)
    made = start_session(user=user, clients=children, at=at, **session)
    end_session(user=user, session_id=made.pk, at=at + timedelta(minutes=minutes))
    return made.participants.get(client=children[0])


def drafted(visit, text, *codes):
    user = visit.session.therapist
    if codes:
        set_timed(user=user, participant_id=visit.pk, lines=codes)
    return save_note(user=user, participant_id=visit.pk, text=text)


def signed(visit, text, *codes, days_late=0):
    drafted(visit, text, *codes)
    at = visit.ended_at + timedelta(days=days_late)
    return sign_note(user=visit.session.therapist, participant_id=visit.pk, at=at)
