from collections.abc import Collection
from datetime import date, timedelta
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.sessions.models import (
    PRESENT,
    Participant,
    ParticipantQuerySet,
    Result,
    Session,
    kind_of,
)

# Of a result or a work sample.
IN_A_VISIT_THAT_COUNTS = Q(
    participant__attendance__in=PRESENT,
    participant__voided_at=None,
    participant__session__is_practice=False,
)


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
    """Held and missed, each once, oldest first. Both ends of the period count."""
    return records_in(client, start, end).credited()


def records_in(client: Client, start: date, end: date) -> ParticipantQuerySet:
    """Also an imported session that repeats a logged visit, which may have a note of its own."""
    visits = Participant.objects.counted().filter(client=client, date__range=(start, end))
    return visits.select_related("session__therapist").in_order()


def without_repeats(visits: Collection[Participant]) -> list[Participant]:
    """One child's held visits, less each imported one that repeats a logged one among them."""
    logged = {(v.date, kind_of(v.session.service)) for v in visits if not v.session.is_imported}
    return [
        visit
        for visit in visits
        if not visit.session.is_imported
        or visit.session.is_additional
        or (visit.date, kind_of(visit.session.service)) not in logged
    ]


def unfinished_visits() -> ParticipantQuerySet:
    """Those that are running, or may still need a note."""
    live = Q(session__ended_at=None) | Q(session__is_practice=False, attendance__in=PRESENT)
    return Participant.objects.still_open().filter(live)


def counted_results(*, until: date, since: date = date.min) -> QuerySet[Result]:
    """Everything observed in visits that count, in time order."""
    return (
        Result.objects.filter(
            IN_A_VISIT_THAT_COUNTS,
            observed=True,
            participant__date__range=(since, until),
        )
        .select_related("participant__session")
        .order_by(
            "participant__date",
            F("participant__session__started_at").asc(nulls_first=True),
            "participant__session__entered_at",
            "participant_id",
            "first_tap",
        )
    )


def overlapping(visit: Participant) -> list[Session]:
    """Other sessions, of this child or of this therapist, that share time with the visit."""
    session = visit.session
    if not (visit.started_at and visit.is_present) or session.is_practice or visit.voided_at:
        return []
    days = (session.date - timedelta(1), session.date + timedelta(1))
    # A subquery, so that each half has an index and neither reads the whole clinic's visits.
    hers = Session.objects.filter(therapist=session.therapist_id, date__range=days)
    theirs = Participant.objects.clashing_with(session.service).filter(
        client=visit.client_id, date__range=days
    )
    others = (
        Participant.objects.counted()
        .present()
        .filter(Q(pk__in=theirs) | Q(session__in=hers))
        .exclude(session=session)
        # Less a minute: one session ending as the next begins is no overlap.
        .filter(started_at__lt=(visit.ended_at or timezone.now()) - timedelta(minutes=1))
        .filter(Q(ended_at=None) | Q(ended_at__gt=visit.started_at + timedelta(minutes=1)))
    )
    return list(Session.objects.filter(participants__in=others).distinct().order_by("started_at"))
