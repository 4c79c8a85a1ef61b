"""Who may do what to a visit. The server enforces this, and the screens are built from it.

A visit belongs to whoever ran it. Once she has left the child, by being disabled, taken off the
care team or ending her cover, it belongs to that team. Nothing is stored, so the order of an
admin's steps does not matter, and she has it back if she returns.
"""

from datetime import datetime
from enum import IntEnum
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Case, Exists, OuterRef, Q, When
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client, Cover
from therapy.sessions.clock import is_forgotten
from therapy.sessions.models import Participant, ParticipantQuerySet, Session

_NOT_YOURS = "not_yours"


class Right(IntEnum):
    """Each includes those before it."""

    NONE = 0
    # Anyone on the care team: taps, games, and undoing her own taps.
    LOG = 1
    # The supervisor of whoever ran it: attendance, times, details, corrections and removal.
    CORRECT = 2
    # Whoever it belongs to: the note.
    SIGN = 3


def right_of(user: User | UUID) -> Case:
    """Her `Right` over each visit of a query."""
    return Case(
        When(session__therapist=user, then=Right.SIGN.value),
        When(Q(session__is_imported=True) | ~_on_care_team(user), then=Right.NONE.value),
        When(_is_left_behind(), then=Right.SIGN.value),
        When(session__therapist__supervisor=user, then=Right.CORRECT.value),
        default=Right.LOG.value,
    )


def right_over(user: User, visit: Participant) -> Right:
    if visit.session.therapist_id == user.pk:
        return Right.SIGN
    found = Participant.objects.annotate(right=right_of(user)).values_list("right", flat=True)
    return Right(found.get(pk=visit.pk))


def may_change_session(user: User, session: Session) -> bool:
    """Its pauses and details are every child's, so she needs the right to correct each visit."""
    return session.therapist_id == user.pk or all(
        right_over(user, visit) >= Right.CORRECT for visit in _seated(session)
    )


def may_end(user: User, session: Session) -> bool:
    """A session that nobody is running any more can be ended for all of its children at once.

    Otherwise a group that was split between two successors could be ended by neither.
    """
    if may_change_session(user, session) or is_forgotten(session):
        return True
    return not _seated(session).exclude(_is_left_behind()).exists()


def within_reach(user: User, at: datetime) -> ParticipantQuerySet:
    """The visits that an entry made at that moment may name.

    What her tablet queued for her own visit is still taken after a handover, or her cover.
    """
    left = AuditEvent.objects.filter(
        client_id=OuterRef("client"),
        at__gt=at,
        action="care_team.leave",
        detail__member=str(user.pk),
    )
    covered = Cover.objects.filter(client=OuterRef("client"), user=user, ends_at__gt=at)
    was_hers = Participant.objects.filter(Exists(left) | Exists(covered), session__therapist=user)
    return Participant.objects.visible_to(user) | was_hers


def require(user: User, visit: Participant, right: Right) -> None:
    if right_over(user, visit) < right and not visit.session.is_imported:
        raise refusal(visit.session)


def refusal(session: Session) -> ValidationError:
    message = _("%(name)s ran this session, so that is not yours to change.")
    return ValidationError(message % {"name": session.therapist}, _NOT_YOURS)


def _on_care_team(user: Any) -> Q:
    places = Client.care_team.through.objects.filter(client=OuterRef("client"))
    covers = Cover.objects.current().filter(client=OuterRef("client"))
    hers = {"user": user, "user__is_active": True}
    return Q(Exists(places.filter(**hers))) | Q(Exists(covers.filter(**hers)))


def _is_left_behind() -> Q:
    return ~_on_care_team(OuterRef("session__therapist"))


def _seated(session: Session) -> ParticipantQuerySet:
    """Without those removed as a mistake, unless that is all of them."""
    visits = Participant.objects.filter(session=session).select_related("session")
    return visits.exclude(voided_at__isnull=False, locked_at=None) or visits
