"""Discharges a child, takes a discharge back, and readmits a child who has returned."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.services import set_archived
from therapy.endings import closing
from therapy.endings.models import Discharge
from therapy.reports.wording import day_text
from therapy.sessions.models import Participant

_FURTHEST = timedelta(days=366)


def standing_discharge(client: Client) -> Discharge | None:
    """A child who was archived by an earlier release, or by a roster, has none."""
    return client.discharges.filter(returned_on=None).first() if client.archived_at else None


@transaction.atomic
def discharge(
    *,
    user: User,
    client_id: UUID,
    last_day: date,
    reason: str,
    remark: str = "",
    met: Iterable[UUID] = (),
) -> Discharge:
    """Archives the child once `last_day` is over, or at once if that is today.

    The open goals in `met` are marked met, and the others are discontinued.
    """
    client, clinic = Client.objects.get(pk=client_id), Clinic.load()
    today = clinic.today()
    _check(client, last_day, today)
    # Left by a roster that took the child out of the archive.
    client.discharges.filter(returned_on=None).update(returned_on=today)
    made = Discharge(client=client, last_day=last_day, reason=reason, remark=remark, user=user)
    made.clean_fields(exclude=["closed", "returned_on"])
    made.closed = {
        "goals": closing.close_goals(user, client, last_day, today, set(met)),
        "mandates": closing.close_mandates(user, client, last_day),
        "slots": closing.close_slots(user, client, last_day),
    }
    made.save()
    audit.record(user, "client.discharge", client.pk, discharge=made.pk, on=last_day)
    at = None if last_day == today else datetime.combine(last_day, time(23, 59, 59), clinic.zone)
    set_archived(user=user, client=client, archived=True, at=at)
    return made


def _check(client: Client, last_day: date, today: date) -> None:
    if client.archived_at:
        raise ValidationError(_("This child has been discharged already."))
    if abs(last_day - today) > _FURTHEST:
        raise ValidationError({"last_day": _("Check the year: it is over a year from today.")})
    visits = Participant.objects.filter(client=client).counted().present()
    if last_day <= today and visits.running().exists():
        raise ValidationError(_("This child is in a session that is still running. End it first."))
    if seen := visits.filter(date__gt=last_day).order_by("date").last():
        problem = _("This child was seen on %(day)s. Choose that day or a later one.")
        raise ValidationError({"last_day": problem % {"day": day_text(seen.date)}})


@transaction.atomic
def take_back(*, user: User, client_id: UUID) -> None:
    """For a mistake: the goals, mandates and slots go on as if it had not happened."""
    client = Client.objects.get(pk=client_id)
    made = standing_discharge(client)
    if client.archived_at:
        set_archived(user=user, client=client, archived=False)
    if made:
        closing.reopen_goals(user, client, made.closed["goals"])
        closing.reopen_mandates(user, client, made.closed["mandates"])
        closing.reopen_slots(user, client, made.closed["slots"])
        audit.record(user, "client.discharge_undo", client.pk, discharge=made.pk)
        made.delete()


@transaction.atomic
def readmit(*, user: User, client_id: UUID) -> None:
    """The discharge stands, with all that it closed: nothing is owed for the time away."""
    client = Client.objects.get(pk=client_id)
    if client.is_archived:
        standing = client.discharges.filter(returned_on=None)
        standing.update(returned_on=Clinic.load().today(), closed={})
        set_archived(user=user, client=client, archived=False)
