from datetime import date
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.clients.queries import client_or_404
from therapy.endings import school_year, services
from therapy.endings.forms import DischargeForm, SchoolYearForm
from therapy.progress.queries import progress_of


def discharge(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client, today = client_or_404(request.user, client_id), request.clinic.today()
    require_planner(request.user)
    if client.archived_at:
        if request.method == "POST":
            messages.info(request, _("This child has been discharged already."))
        return redirect(client)
    goals = client.goals.filter(parent=None, closed_on=None, starts_on__lte=today)
    goals = goals.prefetch_related("criteria", "phases")
    data = request.POST if request.method == "POST" else None
    form = DischargeForm(data, progress_of(goals, date.min, today), today)
    if form.is_valid():
        try:
            services.discharge(user=request.user, client_id=client.pk, **form.cleaned_data)
        except ValidationError as refusal:
            form.add_error(None, refusal)
        else:
            return redirect(client)
    audit.record(request.user, "client.view", client.pk, page="discharge")
    colleagues = client.care_team.filter(is_active=True).exclude(pk=request.user.pk)
    context = {"client": client, "form": form, "colleagues": colleagues}
    return render(request, "endings/discharge.html", context)


@require_POST
def restore(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    bring_back = services.readmit if "returned" in request.POST else services.take_back
    try:
        bring_back(user=request.user, client_id=client.pk)
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
    return redirect(client)


def new_year(request: SignedInRequest) -> HttpResponse:
    user, today = request.user, request.clinic.today()
    require_planner(user)
    if not (year := school_year.year_beginning(today)):
        return render(request, "endings/school_year.html")
    is_undo = "undo" in request.POST
    data = request.POST if request.method == "POST" and not is_undo else None
    form = SchoolYearForm(data, school_year.proposals(user, year), today)
    if is_undo or form.is_valid():
        try:
            if is_undo:
                school_year.undo_year(user=user, year=year)
            else:
                last_day = form.cleaned_data["last_day"]
                school_year.start_year(
                    user=user, year=year, choices=form.choices, last_day=last_day
                )
        except ValidationError as refusal:
            messages.error(request, " ".join([_("Nothing was changed."), *refusal.messages]))
        else:
            return redirect("school-year")
    steps = school_year.steps_taken(user, year).select_related("client", "user")
    done = list(steps.order_by("client__search_text"))
    listed = [each.client for each in form.proposals] + [each.client for each in done]
    audit.record_list(user, "client.list", listed)
    context = {"year": f"{year}–{(year + 1) % 100:02}", "form": form, "done": done}
    context["may_undo"] = any(each.user_id == user.pk for each in done)
    return render(request, "endings/school_year.html", context)
