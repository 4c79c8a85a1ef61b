from collections.abc import Iterable
from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.clients.models import Client, HeldReview, ReviewKind

_YEARS_APART = {ReviewKind.REVIEW: 1, ReviewKind.REEVALUATION: 3}
_FURTHEST = timedelta(days=10 * 366)


def validate_birth_date(birth_date: date | None, today: date) -> None:
    if birth_date and birth_date > today:
        raise ValidationError(_("A birth date cannot be in the future."))
    if birth_date and birth_date.year < 1900:
        raise ValidationError(_("Check the year: it is before 1900."))


def validate_external_id(external_id: str, client: Client) -> None:
    # Excluding the blanks lets the database use the unique index, which leaves them out.
    others = Client.objects.exclude(external_id="").exclude(pk=client.pk)
    if external_id and others.filter(external_id=external_id).exists():
        raise ValidationError(_("Another child already has this ID."))


@transaction.atomic
def add_client(*, user: User | None, care_team: Iterable[User], **fields: Any) -> Client:
    client = Client(**fields)
    _validate(client)
    client.save()
    team = list(care_team)
    client.care_team.add(*team)
    audit.record(user, "client.add", client.pk, care_team=[member.pk for member in team])
    return client


@transaction.atomic
def edit_client(*, user: User | None, client_id: Any, **fields: Any) -> Client:
    client = Client.objects.get(pk=client_id)
    if "school" in fields:
        fields = client.moved_to(fields["school"], Clinic.load().today()) | fields
    changed = sorted(name for name, value in fields.items() if getattr(client, name) != value)
    if changed:
        for name in changed:
            setattr(client, name, fields[name])
        _validate(client)
        client.save()
        audit.record(user, "client.edit", client.pk, fields=changed)
    return client


@transaction.atomic
def set_archived(*, user: User, client: Client, archived: bool, at: datetime | None = None) -> None:
    """Only the mark. `therapy.endings` also closes the child's goals, mandates and slots."""
    client.archived_at = (at or timezone.now()) if archived else None
    client.save(update_fields=["archived_at"])
    audit.record(user, "client.archive" if archived else "client.restore", client.pk)


def leaves_after(client: Client) -> date | None:
    """The last day of a child whose discharge is still to come."""
    if client.archived_at and not client.is_archived:
        return Clinic.load().date_of(client.archived_at)
    return None


def outlasts_discharge(client: Client, last_day: date) -> ValidationError:
    """A discharge closes only what the child had when it was entered."""
    message = _("%(name)s is discharged after %(day)s. End this by then, or take that back first.")
    return ValidationError(message % {"name": client.short_name, "day": date_format(last_day)})


def refuse_goal_if_leaving(client: Client) -> None:
    if last_day := leaves_after(client):
        message = _("%(name)s is discharged after %(day)s. To add a goal, take that back first.")
        raise ValidationError(message % {"name": client.short_name, "day": date_format(last_day)})


def _join_care_team(*, user: User | None, client: Client, member: User) -> None:
    if not client.care_team.filter(pk=member.pk).exists():
        client.care_team.add(member)
        audit.record(user, "care_team.join", client.pk, member=member.pk)


@transaction.atomic
def change_caseload(
    *, user: User | None, member: User, joins: Iterable[Client], leaves: Iterable[Client]
) -> None:
    for client in joins:
        _join_care_team(user=user, client=client, member=member)
    for client in leaves:
        client.care_team.remove(member)
        audit.record(user, "care_team.leave", client.pk, member=member.pk)


def _validate(client: Client) -> None:
    # By hand: Django checks each constraint with a query, which triples a large import's time.
    client.clean_fields()
    if not str(client):
        raise ValidationError(_("Enter the child’s name."))
    validate_external_id(client.external_id, client)
    if client.birth_date:
        validate_birth_date(client.birth_date, Clinic.load().today())


def next_due(kind: ReviewKind, held_on: date) -> date:
    """The day before the anniversary, so that the next is held within the year, or the three."""
    month = date(held_on.year + _YEARS_APART[kind], held_on.month, 1)
    return month + timedelta(days=held_on.day - 2)


@transaction.atomic
def record_held(
    *,
    user: User,
    client_id: UUID,
    kind: ReviewKind,
    due_on: date | None,
    held_on: date,
    next_due_on: date | None,
) -> HeldReview | None:
    """`due_on` is the deadline that was on her screen. A repeat does nothing, and returns None."""
    client, today = Client.objects.get(pk=client_id), Clinic.load().today()
    dates = {"due_on": due_on, "held_on": held_on, "next_due_on": next_due_on}
    held = client.held_reviews.filter(kind=kind)
    if held.filter(**dates).exists():
        return None
    if getattr(client, kind.due_field) != due_on:
        raise ValidationError(_("The due date has just been changed. Check it, then save again."))
    if held_on > today:
        raise ValidationError({"held_on": _("That day is still to come.")})
    if held_on < today - _FURTHEST:
        raise ValidationError({"held_on": _("Check the year: it is over ten years ago.")})
    if held.filter(held_on__gte=held_on).exists():
        raise ValidationError({"held_on": _("One is already recorded on or after that day.")})
    if next_due_on and not held_on < next_due_on < today + _FURTHEST:
        problem = _("The next one is due after this one, and within ten years.")
        raise ValidationError({"next_due_on": problem})
    review = client.held_reviews.create(kind=kind, user=user, **dates)
    Client.objects.filter(pk=client_id).update(**{kind.due_field: next_due_on})
    audit.record(user, "review.held", client_id, review=review.pk, kind=kind)
    return review


@transaction.atomic
def undo_held(
    *, user: User, client_id: UUID, kind: ReviewKind, review_id: str
) -> HeldReview | None:
    """Takes back the latest one. Its deadline returns, unless an earlier one has been set since."""
    client = Client.objects.get(pk=client_id)
    latest = client.held_reviews.filter(kind=kind).first()
    if not latest or str(latest.pk) != review_id:
        return None
    now = getattr(client, kind.due_field)
    changed_to = None if now == latest.next_due_on else now
    due_on = min(filter(None, [latest.due_on, changed_to]), default=None)
    Client.objects.filter(pk=client_id).update(**{kind.due_field: due_on})
    audit.record(user, "review.undo", client_id, review=latest.pk, kind=kind)
    latest.delete()
    return latest
