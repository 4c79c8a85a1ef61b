"""Moves a caseload into a new school year. Each child is moved once, whoever does it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.audit.models import AuditEvent, ListedChild
from therapy.clients.models import Client, ClientQuerySet
from therapy.endings import grades
from therapy.endings.models import Reason, YearStep
from therapy.endings.services import discharge, take_back

_FIRST_MONTH, _LAST_MONTH = 6, 9
MOVES, STAYS, LEAVES = "moves", "stays", "leaves"


@dataclass(frozen=True)
class Proposal:
    client: Client
    # Empty if there is none, or the grade cannot be read.
    next_grade: str
    choice: str
    # Why the child does not simply move up.
    why: str = ""


def year_beginning(today: date) -> int | None:
    """None out of season."""
    return today.year if _FIRST_MONTH <= today.month <= _LAST_MONTH else None


def waiting(user: User, year: int) -> ClientQuerySet:
    hers = Client.objects.visible_to(user).filter(archived_at=None)
    return hers.exclude(year_steps__year=year)


def is_offered(user: User, today: date) -> bool:
    """Only while a child still has last year's grade, so never in her first August."""
    if not (user.can_plan and (year := year_beginning(today))):
        return False
    return waiting(user, year).exclude(grade="").exclude(pk__in=_graded_lately(user, year)).exists()


def steps_taken(user: User, year: int) -> QuerySet[YearStep]:
    return YearStep.objects.filter(year=year, client__in=Client.objects.visible_to(user))


def proposals(user: User, year: int) -> list[Proposal]:
    """Those that need a look come first."""
    fresh = _graded_lately(user, year)
    found = [_proposal(each, each.pk in fresh) for each in waiting(user, year)]
    return sorted(found, key=lambda each: (each.choice != LEAVES, not each.why))


def _proposal(client: Client, is_fresh: bool) -> Proposal:
    following = grades.next_grade(client.grade)
    if not client.grade:
        return Proposal(client, "", STAYS, _("No grade is recorded."))
    if is_fresh:
        why = _("This grade was entered since June 1, so it may be the new one already.")
        return Proposal(client, following, STAYS, why)
    if grades.is_last(client.grade):
        return Proposal(client, "", LEAVES, _("This is the last grade."))
    if not following:
        why = _("Deftdeck does not know which grade follows “%s”.") % client.grade
        return Proposal(client, "", STAYS, why)
    return Proposal(client, following, MOVES)


def _graded_lately(user: User, year: int) -> set[UUID]:
    """Children who were added this season, or whose grade was typed or imported in it."""
    hers = Client.objects.visible_to(user).values("pk")
    lately = AuditEvent.objects.filter(
        Q(client_id__in=hers) | Q(client_id=None),
        action__in=["client.add", "client.edit"],
        at__gte=datetime(year, _FIRST_MONTH, 1, tzinfo=timezone.get_current_timezone()),
    )
    events = [
        each
        for each in lately.only("action", "client_id", "listing", "detail")
        if each.action == "client.add" or "grade" in each.detail.get("fields", ())
    ]
    listings = {each.listing for each in events if each.listing}
    listed = ListedChild.objects.filter(listing__in=listings, client_id__in=hers)
    singles = (each.client_id for each in events if each.client_id)
    return {*singles, *listed.values_list("client_id", flat=True)}


@transaction.atomic
def start_year(
    *, user: User, year: int, choices: Mapping[UUID, str], last_day: date
) -> list[YearStep]:
    """All or nothing. It passes over a child whom anybody has already moved, kept or discharged."""
    steps = []
    for client in waiting(user, year).filter(pk__in=choices):
        step = YearStep(client=client, year=year, user=user)
        step.grade_before = step.grade_after = client.grade
        if choices[client.pk] == MOVES:
            step.grade_after = grades.next_grade(client.grade) or client.grade
        elif choices[client.pk] == LEAVES:
            reason = Reason.LEFT_SCHOOL if grades.is_last(client.grade) else Reason.MOVED
            try:
                step.discharge = discharge(
                    user=user, client_id=client.pk, last_day=last_day, reason=reason
                )
            except ValidationError as refusal:
                raise ValidationError(f"{client}: {' '.join(refusal.messages)}") from None
        step.save()
        _set_grade(user, client, step.grade_after, "client.new_year", year)
        steps.append(step)
    return steps


@transaction.atomic
def undo_year(*, user: User, year: int) -> None:
    """Her own steps. A grade that has been changed since is kept."""
    for step in steps_taken(user, year).filter(user=user).select_related("client", "discharge"):
        client, made = step.client, step.discharge
        grade = step.grade_before if client.grade == step.grade_after else client.grade
        step.delete()
        _set_grade(user, client, grade, "client.new_year_undo", year)
        if made and not made.returned_on:
            take_back(user=user, client_id=client.pk)


def _set_grade(user: User, client: Client, grade: str, action: str, year: int) -> None:
    """Not through `edit_client`, whose event would say that she had typed the grade."""
    Client.objects.filter(pk=client.pk).update(grade=grade)
    audit.record(user, action, client.pk, year=year)
