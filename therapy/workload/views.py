"""Logging a consult or other time afterwards, and the workload summary."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts.access import SignedInRequest
from therapy.accounts.fields import PeriodForm
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.queries import client_or_404
from therapy.notes.consults import log_consult
from therapy.saving import edits
from therapy.saving.additions import add_once
from therapy.schedule.periods import DAY, monday_of, period_presets
from therapy.sessions.models import Participant
from therapy.workload import services
from therapy.workload.forms import ConsultForm, OtherTimeForm
from therapy.workload.models import OtherTime
from therapy.workload.summary import workload

_MOST_LISTED = 200


@require_safe
def choose_child(request: SignedInRequest) -> HttpResponse:
    clients = list(Client.objects.visible_to(request.user).current())
    audit.record_list(request.user, "caseload.view", clients)
    return render(request, "workload/choose_child.html", {"clients": clients})


def consult(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    user, client = request.user, client_or_404(request.user, client_id)
    now = timezone.now().astimezone(request.clinic.zone)
    form = ConsultForm(
        request.POST if request.method == "POST" else None,
        initial={"date": now.date(), "end": now.time()},
        user=user,
        client=client,
        clinic=request.clinic,
    )
    if session := add_once(
        request,
        form,
        lambda: log_consult(user=user, client=client, **form.cleaned_data),
        among=user.sessions.filter(
            participants__in=Participant.objects.counted().filter(client=client)
        ),
        describe=lambda earlier: _("A consult on %s") % date_format(earlier.date),
    ):
        return redirect(session)
    audit.record(user, "client.view", client.pk, page="consult")
    return render(request, "workload/consult.html", {"form": form, "client": client})


def add(request: SignedInRequest, client_id: UUID | None = None) -> HttpResponse:
    user = request.user
    client = client_or_404(user, client_id) if client_id else None
    form = OtherTimeForm(
        request.POST if request.method == "POST" else None,
        initial={"date": request.clinic.today(), "client": client_id},
        user=user,
    )
    if entry := add_once(
        request,
        form,
        lambda: services.log_time(user=user, **form.cleaned_data),
        among=OtherTime.objects.visible_to(user),
        edit_url=lambda earlier, changed: earlier.get_absolute_url(),
    ):
        return _to_its_week(request, entry, _("Saved: %s.") % entry)
    audit.record_list(user, "caseload.view", form.children)
    return render(request, "workload/time_form.html", {"form": form, "client": client})


@edits.in_one_transaction
def edit(request: SignedInRequest, time_id: UUID) -> HttpResponse:
    user, entry = request.user, _entry_or_404(request, time_id)
    posted = request.POST if request.method == "POST" else None
    form = OtherTimeForm(posted, initial=model_to_dict(entry), user=user)
    if edits.is_valid(form):
        try:
            services.correct_time(user=user, entry=entry, **form.cleaned_data)
        except ValidationError as refusal:
            form.add_error(None, refusal)
        else:
            return _to_its_week(request, entry, _("Saved: %s.") % entry)
    audit.record_list(user, "caseload.view", form.children)
    return render(request, "workload/time_form.html", {"form": form, "entry": entry})


@require_POST
def remove(request: SignedInRequest, time_id: UUID) -> HttpResponse:
    entry = _entry_or_404(request, time_id)
    services.remove_time(user=request.user, entry=entry)
    return _to_its_week(request, entry, _("Removed: %s.") % entry)


@require_safe
def summary(request: SignedInRequest) -> HttpResponse:
    user, presets = request.user, period_presets(request.clinic.today())
    _label, start, end = presets[0]
    chosen = "start" in request.GET or "end" in request.GET
    form = PeriodForm(request.GET if chosen else {"start": start, "end": end})
    context: dict[str, object] = {"form": form, "presets": presets}
    if form.is_valid():
        start, end = form.cleaned_data["start"], form.cleaned_data["end"]
        logged = OtherTime.objects.visible_to(user).filter(date__range=(start, end))
        entries = list(logged.select_related("client").reverse()[: _MOST_LISTED + 1])
        audit.record_list(user, "workload.view", filter(None, (each.client for each in entries)))
        context |= {
            **form.cleaned_data,
            "workload": workload(user, start, end),
            "entries": entries[:_MOST_LISTED],
            "has_more": len(entries) > _MOST_LISTED,
        }
    return render(request, "workload/summary.html", context)


def _entry_or_404(request: SignedInRequest, time_id: UUID) -> OtherTime:
    return get_object_or_404(OtherTime.objects.visible_to(request.user), pk=time_id)


def _to_its_week(request: SignedInRequest, entry: OtherTime, message: str) -> HttpResponse:
    messages.success(request, message)
    monday = monday_of(entry.date)
    return redirect(f"{reverse('workload')}?start={monday}&end={monday + 6 * DAY}")
