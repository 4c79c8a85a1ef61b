"""Finds notes, and the visits and children that wait for a signature."""

from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from therapy.accounts.models import Role, User
from therapy.clients.models import Client, Cover, is_current
from therapy.db.reuse import CompiledOnce, built_once, pk_among
from therapy.notes.models import Note
from therapy.sessions.models import Participant, ParticipantQuerySet
from therapy.sessions.queries import records_in, unfinished_visits
from therapy.sessions.rights import Right, right_of


def notes_in(client: Client, start: date, end: date) -> list[Note]:
    """The period's notes that have any text, oldest first."""
    visits = records_in(client, start, end).select_related("note__author", "note__signature")
    return [visit.note for visit in visits if hasattr(visit, "note") and visit.note.text]


def visits_to_close(user: User | UUID) -> ParticipantQuerySet:
    """Running or unsigned: her own, and those that a colleague has left behind."""
    visible = unfinished_visits().visible_to(user)
    return visible.alias(right=right_of(user)).filter(right=Right.SIGN)


def visits_to_sign(user: User) -> list[Participant]:
    visits = visits_to_close(user).select_related("session", "client").in_order()
    return list(filter(awaits_signature, visits))


def awaits_signature(open_visit: Participant) -> bool:
    session = open_visit.session
    return open_visit.is_present and not (session.is_running or session.is_practice)


def notes_to_cosign(user: User) -> QuerySet[Note]:
    return notes_for_supervisor(user) if user.can_plan else Note.objects.none()


def notes_for_supervisor(user: User | UUID) -> QuerySet[Note]:
    """Her assistants' notes, and those whose signer has no supervisor on the child's team."""
    supervisor_on_team = User.objects.filter(
        pk=OuterRef("signature__user__supervisor"),
        clients=OuterRef("participant__client"),
        is_active=True,
    ).exclude(role=Role.ASSISTANT)
    # While the supervisor is away, whoever covers for her co-signs too.
    covering = Cover.objects.current().filter(
        user=user,
        client=OuterRef("participant__client"),
        covers_for=OuterRef("signature__user__supervisor"),
    )
    hers = Client.objects.visible_to(user).filter(pk=OuterRef("participant__client"))
    # As a list of ids, or the database would start from the children and read all their notes.
    waiting = Note.objects.filter(awaits_cosign=True).values("pk")
    return (
        Note.objects.filter(Exists(hers), pk__in=waiting)
        .filter(
            Q(signature__user__supervisor=user) | ~Exists(supervisor_on_team) | Exists(covering)
        )
        .exclude(signature__user=user)
    )


def has_no_team() -> Q:
    """For a query of children. An archived one needs a team only while something is unfinished."""
    team = User.objects.filter(clients=OuterRef("pk"), is_active=True)
    unfinished = unfinished_visits().filter(client=OuterRef("pk"))
    is_needed = is_current() | Q(Exists(unfinished)) | Q(pk__in=_awaiting_cosign())
    covers = Cover.objects.current().filter(client=OuterRef("pk"), user__is_active=True)
    return Q(~Exists(team), ~Exists(covers)) & is_needed


def has_no_cosigner() -> Q:
    """For a query of children: a note waits for a co-signature that nobody can give."""
    therapists = User.objects.filter(
        clients=OuterRef("participant__client"), is_active=True
    ).exclude(Q(role=Role.ASSISTANT) | Q(pk=OuterRef("signature__user")))
    return Q(pk__in=_awaiting_cosign().filter(~Exists(therapists)))


def count_unattended() -> dict[str, int]:
    """The children whom an admin must assign to somebody."""
    lacking = list(_unattended())
    return {"no_team": lacking.count(True), "no_cosigner": lacking.count(False)}


@built_once
def _unattended() -> QuerySet[Client, Any]:
    """For each, whether it is a care team that she lacks."""
    found = Client.objects.filter(has_no_team() | has_no_cosigner()).values("pk")
    marked = Client.objects.filter(pk_among(found)).annotate(no_team=CompiledOnce(has_no_team()))
    return marked.order_by().values_list("no_team", flat=True)


def _awaiting_cosign() -> QuerySet[Note, Any]:
    return Note.objects.filter(awaits_cosign=True).values("participant__client")
