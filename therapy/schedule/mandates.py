"""Adds, corrects and ends mandates."""

from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.services import leaves_after, outlasts_discharge
from therapy.schedule.models import Mandate, Per
from therapy.schedule.periods import validate_dates

TERMS = ("service", "minutes", "sessions", "per", "starts_on", "ends_on", "stopped_on")


@transaction.atomic
def add_mandate(*, user: User | None, client: Client, **fields: Any) -> Mandate:
    return _save(user, "mandate.add", Mandate(client=client, **fields))


@transaction.atomic
def edit_mandate(*, user: User | None, mandate: Mandate, **fields: Any) -> Mandate:
    """A correction: it applies to the mandate's whole life."""
    stored = Mandate.objects.get(pk=mandate.pk)
    for name, value in fields.items():
        setattr(stored, name, value)
    return _save(user, "mandate.edit", stored)


@transaction.atomic
def end_mandate(*, user: User, mandate: Mandate, stopped_on: date | None) -> Mandate:
    """`stopped_on` is its last day. None takes back an early end."""
    stored = Mandate.objects.get(pk=mandate.pk)
    stored.stopped_on = stopped_on
    return _save(user, "mandate.end", stored)


@transaction.atomic
def remove_mandate(*, user: User, mandate: Mandate) -> None:
    """For one entered by mistake. The audit trail keeps its terms."""
    _record(user, "mandate.remove", mandate)
    mandate.delete()


def _save(user: User | None, action: str, mandate: Mandate) -> Mandate:
    mandate.clean_fields(exclude=["client"])
    validate_dates(mandate.starts_on, mandate.ends_on)
    if mandate.minutes < 1:
        raise ValidationError({"minutes": _("Enter at least one minute.")})
    if mandate.sessions is not None and (
        not mandate.sessions or mandate.minutes % mandate.sessions
    ):
        raise ValidationError({"minutes": _("These minutes do not divide into equal sessions.")})
    if mandate.per == Per.TERM and not mandate.ends_on:
        raise ValidationError({"ends_on": _("Enter the term’s last day.")})
    if mandate.stopped_on and mandate.stopped_on < mandate.starts_on:
        raise ValidationError({"stopped_on": _("The mandate would end before it starts.")})
    if mandate.stopped_on and mandate.ends_on and mandate.stopped_on >= mandate.ends_on:
        mandate.stopped_on = None
    if (last_day := leaves_after(mandate.client)) and (mandate.last_day or date.max) > last_day:
        raise outlasts_discharge(mandate.client, last_day)
    _refuse_overlap(mandate)
    mandate.save()
    _record(user, action, mandate)
    return mandate


def _refuse_overlap(mandate: Mandate) -> None:
    others = Mandate.objects.filter(client=mandate.client_id, service=mandate.service)
    for other in others.exclude(pk=mandate.pk):
        if shared := other.within(mandate.starts_on, mandate.last_day or date.max):
            message = _("Another mandate (%(other)s) covers %(day)s. End it or change the dates.")
            field = "starts_on" if shared[0] == mandate.starts_on else "ends_on"
            raise ValidationError(
                {field: message % {"other": other, "day": date_format(shared[0])}}
            )


def _record(user: User | None, action: str, mandate: Mandate) -> None:
    terms = {name: getattr(mandate, name) for name in TERMS}
    audit.record(user, action, mandate.client_id, mandate=mandate.pk, **terms)
