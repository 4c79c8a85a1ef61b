"""Pages that change a child's record: add, edit, and record a review that was held."""

from datetime import date
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.clients import services
from therapy.clients.forms import ClientForm, HeldForm
from therapy.clients.models import Client, ReviewKind
from therapy.clients.queries import client_or_404
from therapy.clients.services import next_due, record_held, undo_held
from therapy.reviews.services import start_with_review, wait_for_review
from therapy.saving import edits
from therapy.saving.additions import add_once


def add(request: SignedInRequest) -> HttpResponse:
    require_planner(request.user)
    form = ClientForm(request.POST if request.method == "POST" else None)
    user = request.user
    if client := add_once(
        request,
        form,
        lambda: services.add_client(user=user, care_team=[user], **form.cleaned_data),
        among=Client.objects.visible_to(user).current(),
        is_different=lambda earlier: not form.shares_a_name_with(earlier),
        edit_url=lambda earlier, changed: reverse("client-edit", args=[earlier.pk]),
    ):
        return redirect(client)
    return render(request, "clients/form.html", {"form": form})


@edits.in_one_transaction
def edit(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    name = str(client)
    form = ClientForm(request.POST if request.method == "POST" else None, instance=client)
    if edits.is_valid(form):
        services.edit_client(user=request.user, client_id=client.pk, **form.cleaned_data)
        messages.success(request, _("Saved."))
        return redirect(client)
    audit.record(request.user, "client.view", client.pk, page="edit")
    return render(request, "clients/form.html", {"form": form, "client": client, "name": name})


@edits.in_one_transaction
def review(request: SignedInRequest, client_id: UUID, kind: ReviewKind) -> HttpResponse:
    client, today = client_or_404(request.user, client_id), request.clinic.today()
    require_planner(request.user)
    which: dict[str, Any] = {"user": request.user, "client_id": client.pk, "kind": kind}
    if "undo" in request.POST:
        undone = undo_held(review_id=request.POST["undo"], **which)
        if undone and kind == ReviewKind.REVIEW:
            _say_start(request, wait_for_review(user=request.user, review=undone, today=today))
        return redirect(request.path)
    due_on, held_on = getattr(client, kind.due_field), _day_asked(request, today)
    initial = {"due_on": due_on, "held_on": held_on, "next_due_on": next_due(kind, held_on)}
    form = HeldForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            recorded = record_held(**which, **form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, _("Recorded as held."))
            if recorded and kind == ReviewKind.REVIEW:
                _say_start(request, start_with_review(user=request.user, review=recorded))
            return redirect(f"{request.path}?recorded")
    audit.record_unless_recent(request.user, "client.view", client.pk, page="review")
    held = client.held_reviews.filter(kind=kind).select_related("user")
    context = {"client": client, "kind": kind.label, "due_on": due_on, "today": today, "form": form}
    shows_form = form.is_bound or "recorded" not in request.GET
    return render(
        request, "clients/review.html", context | {"held": held, "shows_form": shows_form}
    )


def _say_start(request: SignedInRequest, day: date | None) -> None:
    if day:
        text = _("Next year’s goals now start on %(day)s.")
        messages.success(request, text % {"day": date_format(day, "F j, Y")})


def _day_asked(request: SignedInRequest, today: date) -> date:
    """The page asks again as she changes the day, so that the next due date follows it."""
    try:
        return min(date.fromisoformat(request.GET.get("held_on", "")), today)
    except ValueError:
        return today
