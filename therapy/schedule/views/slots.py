from contextlib import suppress
from datetime import date
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Q
from django.forms import model_to_dict
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.formats import date_format, time_format
from django.utils.translation import gettext as _

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.saving import edits
from therapy.saving.additions import add_once
from therapy.schedule import planning
from therapy.schedule.forms import DayConverter, OneSessionForm, RepeatingForm, StopForm
from therapy.schedule.models import Repeat, Slot
from therapy.schedule.periods import monday_of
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
    fixed: dict[str, Any] = {"repeat": Repeat.ONCE} if once else {}
    if slot := add_once(
        request,
        form,
        lambda: planning.add_slot(user=request.user, **fixed, **form.cleaned_data),
        among=request.user.slots.all(),
        key="series",
        describe=lambda earlier: _describe(request, earlier),
        is_different=lambda earlier: (
            not any(
                str(child.pk) in request.POST.getlist("clients") for child in earlier.clients.all()
            )
        ),
        edit_url=_correction_url,
    ):
        return saved(request, slot, slot.starts_on, repeats=not once)
    audit.record_list(request.user, "schedule.view", form.children, page="add")
    return render(request, "schedule/slot_form.html", {"form": form, "once": once, "day": day})


@edits.in_one_transaction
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
    if slot.therapist.slots.filter(series=slot.series, starts_on__gt=slot.starts_on).exists():
        # It ends only because a later change takes over, which must not cut hers short unseen.
        form.as_typed = (*form.as_typed, "ends_on")
    if form.submit(planning.change_slot, user=request.user, slot=slot):
        return saved(request, form.result, form.result.starts_on, repeats=True)
    audit.record_list(request.user, "schedule.view", form.children, page="change", slot=slot.pk)
    context = {"form": form, "slot": slot, "clients": clients, "day": day}
    return render(request, "schedule/slot_form.html", context)


@edits.in_one_transaction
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


def _describe(request: SignedInRequest, slot: Slot) -> str:
    return _("%(children)s, %(day)s at %(time)s") % {
        "children": ", ".join(map(str, slot.clients.visible_to(request.user))),
        "day": date_format(slot.starts_on, "l" if slot.repeat else "l, F j"),
        "time": time_format(slot.time, "g:i A"),
    }


def _correction_url(slot: Slot, changed: set[str]) -> str | None:
    # From another day, a change would leave the mistaken sessions before it.
    if slot.repeat == Repeat.ONCE or "starts_on" in changed:
        return None
    return reverse("slot-change", args=[slot.series])


def _repeating_or_404(request: SignedInRequest, slot_id: UUID) -> tuple[Slot, list[Client]]:
    """The address may name the series, since each change replaces the slot with a new one."""
    hers = request.user.slots.exclude(repeat=Repeat.ONCE).order_by("starts_on")
    if not (named := hers.filter(Q(pk=slot_id) | Q(series=slot_id)).first()):
        raise Http404
    day = max(_asked_day(request), named.starts_on)
    with suppress(ValueError):
        day = max(day, DayConverter().to_python(request.POST.get("starts_on", "")))
    series = list(hers.filter(series=named.series))
    slot = next((each for each in series if day <= (each.ends_on or date.max)), series[-1])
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
    return slot.next_day(day) or day
