from datetime import date
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.sessions.models import PRESENT, Participant, ParticipantQuerySet, Result


def visit_or_404(user: User, participant_id: UUID) -> Participant:
    visible = Participant.objects.visible_to(user).select_related("session", "client")
    return get_object_or_404(visible, pk=participant_id)


def session_visits_or_404(user: User, session_id: UUID) -> list[Participant]:
    """The session's visits that the user may see. With none, there is no such session."""
    visible = Participant.objects.visible_to(user).select_related("session", "client")
    visits = list(visible.filter(session=session_id))
    if not visits:
        raise Http404
    return visits


def visits_in(client: Client, start: date, end: date) -> ParticipantQuerySet:
    """Held and missed, oldest first. Both ends of the period count."""
    visits = Participant.objects.counted().filter(client=client, session__date__range=(start, end))
    return visits.select_related("session__therapist").in_order()


def counted_results(*, until: date, since: date = date.min) -> QuerySet[Result]:
    """Everything observed in visits that count, in time order."""
    return (
        Result.objects.filter(
            observed=True,
            participant__attendance__in=PRESENT,
            participant__voided_at=None,
            participant__session__is_practice=False,
            participant__session__date__range=(since, until),
        )
        .select_related("participant__session")
        .order_by(
            "participant__session__date",
            "participant__session__started_at",
            "participant_id",
            "first_tap",
        )
    )
