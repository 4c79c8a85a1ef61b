from contextlib import suppress
from datetime import date
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.forms import model_to_dict
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.schedule import planning
from therapy.schedule.converters import DayConverter
from therapy.schedule.forms.schedule import OneSessionForm, RepeatingForm, StopForm
from therapy.schedule.models import Repeat, Slot
from therapy.schedule.periods import DAY, monday_of
from therapy.schedule.views.week import saved


def add(request: SignedInRequest, once: bool) -> HttpResponse:
    day = _asked_day(request)
    # A series backdated by accident would fill Today with sessions that were never planned.
    starts_on = day if once else max(day, request.clinic.today())
    form = (OneSessionForm if once else RepeatingForm)(
        request.POST if request.method == "POST" else None,
        user=request.user,
        initial={"starts_on": starts_on, "weekday": day.weekday()},
    )
    fixed = {"repeat": Repeat.ONCE} if once else {}
    if form.submit(planning.add_slot, user=request.user, **fixed):
        return saved(request, form.result, form.result.starts_on, repeats=not once)
    audit.record_list(request.user, "schedule.view", form.children, page="add")
    return render(request, "schedule/slot_form.html", {"form": form, "once": once, "day": day})


def change(request: SignedInRequest, slot_id: UUID) -> HttpResponse:
    slot, clients = _repeating_or_404(request, slot_id)
    day = _next_session(request, slot)
    initial: dict[str, Any] = model_to_dict(slot, exclude=["clients"])
    # Starting in one of its own weeks keeps an every-other-week session in step.
    starts_on = max(monday_of(day), planning.first_open_day(slot))
    initial |= {"clients": clients, "starts_on": starts_on, "weekday": slot.starts_on.weekday()}
    if slot.service == planning.usual_service(len(clients)):
        initial["service"] = ""
    posted = request.POST if request.method == "POST" else None
    form = RepeatingForm(posted, user=request.user, initial=initial)
    if form.submit(planning.change_slot, user=request.user, slot=slot):
        return saved(request, form.result, form.result.starts_on, repeats=True)
    audit.record_list(request.user, "schedule.view", form.children, page="change", slot=slot.pk)
    context = {"form": form, "slot": slot, "clients": clients, "day": day}
    return render(request, "schedule/slot_form.html", context)


def stop(request: SignedInRequest, slot_id: UUID) -> HttpResponse:
    slot, clients = _repeating_or_404(request, slot_id)
    day = _next_session(request, slot)
    form = StopForm(request.POST if request.method == "POST" else None, initial={"stops_on": day})
    if form.submit(planning.end_slot, user=request.user, slot=slot):
        messages.success(request, _("Ended. Earlier sessions stay as they were."))
        return redirect("schedule-week", form.cleaned_data["stops_on"])
    audit.record_list(request.user, "schedule.view", clients, page="end", slot=slot.pk)
    context = {"form": form, "slot": slot, "clients": clients, "day": day}
    return render(request, "schedule/slot_stop.html", context)


def _repeating_or_404(request: SignedInRequest, slot_id: UUID) -> tuple[Slot, list[Client]]:
    slot = get_object_or_404(request.user.slots.exclude(repeat=Repeat.ONCE), pk=slot_id)
    if not (clients := list(slot.clients.visible_to(request.user).current())):
        raise Http404
    return slot, clients


def _asked_day(request: SignedInRequest) -> date:
    with suppress(ValueError):
        return DayConverter().to_python(request.GET.get("day", ""))
    return request.clinic.today()


def _next_session(request: SignedInRequest, slot: Slot) -> date:
    """The first that can still be changed, from the one that she came from."""
    day = max(_asked_day(request), planning.first_open_day(slot), slot.starts_on)
    return next(iter(slot.dates(day, day + 14 * DAY)), day)
