"""A consult: time with an adult about a child."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.notes.models import Section
from therapy.notes.services import save_note
from therapy.sessions.models import Service, Session
from therapy.sessions.services import enter_session

# By the field of a child's record that may hold the name.
ADULTS = {
    "teacher": _("Teacher"),
    "parent": _("Parent"),
    "case_manager": _("Case manager"),
    "": _("Classroom aide"),
}


def adults_around(client: Client) -> list[str]:
    """Those whom she most likely spoke with, by name where the record has one."""
    return [
        f"{name} ({role.lower()})" if (name := getattr(client, field, "")) else str(role)
        for field, role in ADULTS.items()
    ]


@transaction.atomic
def log_consult(
    *,
    user: User,
    client: Client,
    ended_at: datetime,
    minutes: int,
    with_whom: str,
    topic: str,
) -> Session:
    """One that is over, with its note ready to sign."""
    session = enter_session(
        user=user,
        clients=[client],
        started_at=ended_at - timedelta(minutes=minutes),
        ended_at=ended_at,
        service=Service.CONSULTATION,
    )
    visit = session.participants.get()
    for section, text in ((Section.WITH_WHOM, with_whom), (Section.TOPIC, topic)):
        save_note(user=user, participant_id=visit.pk, section=section.value, text=text)
    return session
