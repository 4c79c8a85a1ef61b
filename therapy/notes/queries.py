from datetime import date

from django.db.models import Exists, OuterRef, Q, QuerySet

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.notes.models import Note
from therapy.sessions.models import Participant, ParticipantQuerySet
from therapy.sessions.queries import visits_in


def notes_in(client: Client, start: date, end: date) -> list[Note]:
    """The period's notes that have any text, oldest first."""
    visits = visits_in(client, start, end).select_related("note__author", "note__signature")
    return [visit.note for visit in visits if hasattr(visit, "note") and visit.note.text]


def visits_to_sign(user: User) -> ParticipantQuerySet:
    visits = Participant.objects.visible_to(user).counted().present()
    unsigned = visits.filter(
        session__therapist=user, session__ended_at__isnull=False, locked_at=None
    )
    return unsigned.select_related("session", "client").in_order()


def notes_to_cosign(user: User) -> QuerySet[Note]:
    """Her assistants' notes, and those whose signer has no supervisor on the child's team."""
    if not user.can_plan:
        return Note.objects.none()
    supervisor_on_team = User.objects.filter(
        pk=OuterRef("signature__user__supervisor"),
        clients=OuterRef("participant__client"),
        is_active=True,
    )
    return (
        Note.objects.filter(
            participant__client__in=Client.objects.visible_to(user),
            participant__voided_at=None,
            signature__needs_cosign=True,
            cosignature=None,
        )
        .filter(Q(signature__user__supervisor=user) | ~Exists(supervisor_on_team))
        .exclude(signature__user=user)
        .select_related("signature", "participant__session", "participant__client")
        .order_by("signature__at")
    )
