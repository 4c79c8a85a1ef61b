"""Forms for a group session, an earlier session and a missed one."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts.access import SignedInRequest
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.queries import client_or_404
from therapy.saving.additions import add_once
from therapy.schedule.occurrences import load_schedule
from therapy.schedule.services import service_missed
from therapy.sessions import rights, services
from therapy.sessions.forms import EarlierSessionForm, GroupForm, MissedSessionForm
from therapy.sessions.models import Participant
from therapy.sessions.queries import visit_or_404
from therapy.sessions.visits import record_absence, void_absence


@require_safe
def group(request: SignedInRequest) -> HttpResponse:
    _record_choices(request.user)
    return render(request, "sessions/group.html", {"form": GroupForm(user=request.user)})


def earlier(request: SignedInRequest) -> HttpResponse:
    user = request.user
    form = EarlierSessionForm(
        request.POST if request.method == "POST" else None,
        initial=_suggested(request),
        user=user,
        clinic=request.clinic,
    )
    counted = Participant.objects.counted()
    if session := add_once(
        request,
        form,
        lambda: services.enter_session(user=user, planned=form.planned, **form.session),
        among=user.sessions.filter(Exists(counted.filter(session=OuterRef("pk")))),
        describe=lambda earlier: _("A session on %s") % date_format(earlier.date),
        is_different=lambda earlier: (
            not any(
                str(each.client_id) in request.POST.getlist("clients")
                for each in earlier.participants.all()
            )
        ),
    ):
        return redirect(f"{session.get_absolute_url()}#log")
    _record_choices(user)
    return render(request, "sessions/earlier.html", {"form": form})


def missed(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    form = MissedSessionForm(
        request.POST if request.method == "POST" else None,
        initial={"date": request.clinic.today()},
        clinic=request.clinic,
    )

    def record() -> Participant:
        data = form.cleaned_data
        return record_absence(
            user=request.user,
            client=client,
            on=data["date"],
            attendance=data["attendance"],
            service=data["service"] or service_missed(client, data["date"]),
        )

    if add_once(
        request,
        form,
        record,
        among=Participant.objects.counted().filter(client=client),
        describe=lambda earlier: f"{earlier.get_attendance_display()}, {date_format(earlier.date)}",
    ):
        return redirect(client)
    audit.record(request.user, "client.view", client.pk, page="missed")
    return render(request, "sessions/missed.html", {"form": form, "client": client})


@require_POST
def remove_missed(request: SignedInRequest, participant_id: UUID) -> HttpResponse:
    visit = visit_or_404(request.user, participant_id)
    try:
        rights.require(request.user, visit, rights.Right.CORRECT)
        void_absence(user=request.user, participant_id=visit.pk)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect(visit.client)


def _record_choices(user: User) -> None:
    offered = Client.objects.visible_to(user).current().values_list("pk", flat=True)
    audit.record_list(user, "caseload.view", offered)


def _suggested(request: SignedInRequest) -> dict[str, Any]:
    """A link from the schedule or a child's page fills the form in."""
    query, children = request.GET.dict(), request.GET.getlist("client")
    if query.keys() == {"client"}:
        query = _last_unrecorded(request, query["client"])
    names = ("date", "start", "service", "place", "slot", "planned_on")
    initial: dict[str, Any] = {name: query[name] for name in names if name in query}
    initial["clients"] = children
    with suppress(KeyError, ValueError, OverflowError):
        start = datetime.fromisoformat(f"{initial['date']}T{initial['start']}")
        end = start + timedelta(minutes=int(query.get("minutes", "")))
        initial |= {"end": end.time(), "overnight": end.date() > start.date()}
    return initial


def _last_unrecorded(request: SignedInRequest, client_id: str) -> dict[str, str]:
    """The terms of the child's latest planned session of the past week that has no record."""
    today = request.clinic.today()
    for each in reversed(load_schedule(request.user, today - timedelta(6), today).occurrences):
        if each.is_over and any(str(client.pk) == client_id for client in each.waiting):
            return each.terms
    return {}
