"""A child's mandates, and minutes delivered against owed."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.accounts.fields import PeriodForm
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.queries import client_or_404
from therapy.saving import edits
from therapy.saving.additions import add_once
from therapy.schedule import mandates, minutes
from therapy.schedule.forms import EndMandateForm, MandateForm
from therapy.schedule.models import Mandate
from therapy.schedule.periods import monday_of, period_presets

_THIS_WEEK, _SCHOOL_YEAR = 0, -1  # places among the presets


def add(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    initial = {"starts_on": monday_of(request.clinic.today()), "minutes": 30}
    form = MandateForm(request.POST if request.method == "POST" else None, initial=initial)
    if add_once(
        request,
        form,
        lambda: mandates.add_mandate(user=request.user, client=client, **form.cleaned_data),
        among=client.mandates.all(),
        edit_url=lambda earlier, changed: reverse("mandate-edit", args=[earlier.pk]),
    ):
        return _saved(request, client)
    audit.record(request.user, "mandates.view", client.pk, page="add")
    return render(request, "schedule/mandate_form.html", {"form": form, "client": client})


@edits.in_one_transaction
def edit(request: SignedInRequest, mandate_id: UUID) -> HttpResponse:
    mandate = _mandate_to_change(request, mandate_id)
    posted = request.POST if request.method == "POST" else None
    form = MandateForm(posted, initial=model_to_dict(mandate))
    if form.submit(mandates.edit_mandate, user=request.user, mandate=mandate):
        return _saved(request, mandate.client)
    audit.record(request.user, "mandates.view", mandate.client_id, page="edit")
    context = {"form": form, "client": mandate.client, "mandate": mandate}
    return render(request, "schedule/mandate_form.html", context)


@edits.in_one_transaction
def end(request: SignedInRequest, mandate_id: UUID) -> HttpResponse:
    mandate = _mandate_to_change(request, mandate_id)
    posted = request.POST if request.method == "POST" else None
    initial = {"stopped_on": mandate.stopped_on or request.clinic.today()}
    form = EndMandateForm(posted, initial=initial)
    form.stored = {"stopped_on": mandate.stopped_on}
    if form.submit(mandates.end_mandate, user=request.user, mandate=mandate):
        return _saved(request, mandate.client)
    audit.record(request.user, "mandates.view", mandate.client_id, page="end")
    context = {"form": form, "client": mandate.client, "mandate": mandate}
    return render(request, "schedule/mandate_end.html", context)


@require_POST
def remove(request: SignedInRequest, mandate_id: UUID) -> HttpResponse:
    mandate = _mandate_to_change(request, mandate_id)
    mandates.remove_mandate(user=request.user, mandate=mandate)
    messages.success(request, _("Removed: %(mandate)s.") % {"mandate": mandate})
    return redirect("mandates", mandate.client_id)


def _mandate_to_change(request: SignedInRequest, mandate_id: UUID) -> Mandate:
    hers = Mandate.objects.filter(client__in=Client.objects.visible_to(request.user))
    mandate = get_object_or_404(hers.select_related("client"), pk=mandate_id)
    require_planner(request.user)
    return mandate


def _saved(request: SignedInRequest, client: Client) -> HttpResponse:
    messages.success(request, _("Saved."))
    return redirect("mandates", client.pk)


@require_safe
def for_child(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    audit.record(request.user, "mandates.view", client.pk)
    context = {"client": client, "mandates": client.mandates.order_by("-starts_on", "service")}
    return render(
        request, "schedule/mandates.html", context | _period(request, [client], _SCHOOL_YEAR)
    )


@require_safe
def for_caseload(request: SignedInRequest) -> HttpResponse:
    # A discharge ends the mandates, but does not pay what was owed before it.
    hers = Client.objects.visible_to(request.user)
    clients = list(hers.current() | minutes.owed_among(hers))
    context = _period(request, clients, _THIS_WEEK)
    with_one = {balance.mandate.client_id for balance in context.get("balances", [])}
    shown = [client for client in clients if client.pk in with_one or not client.is_archived]
    context["without"] = [client for client in shown if client.pk not in with_one]
    audit.record_list(request.user, "minutes.view", shown)
    return render(request, "schedule/minutes.html", context)


def _period(request: SignedInRequest, clients: list[Client], default: int) -> dict[str, Any]:
    presets = period_presets(request.clinic.today())
    chosen = "start" in request.GET or "end" in request.GET
    _label, start, end = presets[default]
    form = PeriodForm(request.GET if chosen else {"start": start, "end": end})
    context: dict[str, Any] = {"form": form, "presets": presets}
    if form.is_valid():
        rows = minutes.balances(clients, **form.cleaned_data)
        # One child's extra minutes pay nothing toward another's, so the rows' own figures add up.
        names = ("owed", "delivered", "remaining", "extra")
        totals = {name: sum(getattr(row, name) for row in rows) for name in names}
        context |= {"balances": rows, "totals": totals, **form.cleaned_data}
    return context
