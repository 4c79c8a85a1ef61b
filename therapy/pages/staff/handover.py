"""Hands a caseload, or part of one, to another user. The record of past work never moves."""

from collections.abc import Collection
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts import administration
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.services import change_caseload
from therapy.notes.queries import visits_to_sign
from therapy.schedule.handover import hand_over_slots
from therapy.sessions.models import Participant


@transaction.atomic
def hand_over(
    *,
    user: User,
    member: User,
    successor: User,
    clients: Collection[Client],
    assistants: Collection[User] = (),
) -> None:
    """Only she can sign her notes, so while she can sign in she keeps those children too."""
    if successor == member or not successor.is_active:
        raise ValidationError({"successor": _("Choose another user, who is not disabled.")})
    if not (clients or assistants):
        raise ValidationError({"clients": _("Choose at least one child.")})
    if assistants and not successor.can_plan:
        raise ValidationError({"assistants": _("An assistant cannot supervise another.")})
    kept = children_with_open_work(member) if member.is_active else set()
    hand_over_slots(user=user, member=member, successor=successor, clients=clients)
    change_caseload(user=user, member=successor, joins=clients, leaves=())
    leaves = [client for client in clients if client.pk not in kept]
    change_caseload(user=user, member=member, joins=(), leaves=leaves)
    for assistant in assistants:
        administration.edit(member=assistant, supervisor=successor)
    audit.record(
        user,
        "user.handover",
        member=member.pk,
        successor=successor.pk,
        children=len(clients),
        assistants=[assistant.pk for assistant in assistants],
    )


def children_with_open_work(member: User) -> set[UUID]:
    """Those with a session that she is running, or a note that she has not signed."""
    running = Participant.objects.visible_to(member).running().filter(session__therapist=member)
    return {
        *running.values_list("client", flat=True),
        *(visit.client_id for visit in visits_to_sign(member)),
    }
