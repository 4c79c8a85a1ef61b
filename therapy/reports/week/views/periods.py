"""The Reports page, each named period, and work on a whole period, one child at a time."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.queries import client_or_404
from therapy.reports.models import Report
from therapy.reports.week.drafts import draft_for
from therapy.reports.week.due import reports_due
from therapy.reports.week.finalizing import finalize
from therapy.reports.week.forms import ReportPeriodForm
from therapy.reports.week.outdated import check
from therapy.reports.week.printing import piles_of
from therapy.reports.week.queries import is_judged_by_her, period_or_404, roster
from therapy.reports.week.ready import ready_among
from therapy.reports.week.services import remove_period, save_period
from therapy.saving import edits
from therapy.saving.additions import add_once


@require_safe
def home(request: SignedInRequest) -> HttpResponse:
    user, today = request.user, request.clinic.today()
    require_planner(user)
    periods = list(user.report_periods.all())
    named = {(period.starts_on, period.ends_on) for period in periods}
    drafts = Report.objects.filter(client__in=Client.objects.visible_to(user), is_open=True)
    due = reports_due(user, today)
    unnamed = [
        report
        for report in drafts.select_related("client").defer("wording")
        if (report.starts_on, report.ends_on) not in named
    ]
    shown = [each.client for each in due if each.client] + [each.client for each in unnamed]
    audit.record_list(user, "reports.view", shown)
    context = {"today": today, "due": due, "periods": periods, "drafts": unnamed}
    return render(request, "reports/week/home.html", context)


@require_safe
def period(request: SignedInRequest, period_id: UUID) -> HttpResponse:
    found = period_or_404(request.user, period_id)
    require_planner(request.user)
    entries = roster(found)
    check(report for entry in entries for report in entry.reports)
    waiting = [entry for entry in entries if not entry.is_finalized]
    context = {
        "period": found,
        "entries": entries,
        "waiting": waiting,
        "done": len(entries) - len(waiting),
        "ready": [entry.client for entry in ready_among(waiting)],
        "piles": piles_of(entries),
        "is_overdue": bool(waiting) and found.due_on < request.clinic.today(),
    }
    shown = (entry.client for entry in entries)
    audit.record_list(request.user, "report_period.view", shown, period=found.pk)
    return render(request, "reports/week/period.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@edits.in_one_transaction
def edit(request: SignedInRequest, period_id: UUID | None = None) -> HttpResponse:
    found = period_or_404(request.user, period_id) if period_id else None
    require_planner(request.user)
    data = request.POST if request.method == "POST" else None
    form = ReportPeriodForm(data, instance=found, user=request.user)
    if not found:
        if added := add_once(
            request,
            form,
            lambda: save_period(user=request.user, period=form.instance),
            among=request.user.report_periods.all(),
            describe=lambda earlier: earlier.name,
            edit_url=lambda earlier, changed: reverse("report-period-edit", args=[earlier.pk]),
        ):
            return redirect(added)
    elif edits.is_valid(form):
        try:
            return redirect(save_period(user=request.user, period=form.instance))
        except ValidationError as error:
            form.add_error(None, error.messages)
    return render(request, "reports/week/period_form.html", {"form": form, "period": found})


@require_POST
def remove(request: SignedInRequest, period_id: UUID) -> HttpResponse:
    found = period_or_404(request.user, period_id)
    require_planner(request.user)
    remove_period(user=request.user, period=found)
    removed = _("“%(name)s” (%(dates)s) is removed. Its reports stay with each child.")
    messages.success(request, removed % {"name": found.name, "dates": found.text})
    return redirect("reports")


@require_safe
def finalize_all(request: SignedInRequest, period_id: UUID) -> HttpResponse:
    """The page that finalizes a whole period, with one request for each child."""
    period = period_or_404(request.user, period_id)
    require_planner(request.user)
    entries = ready_among(roster(period))
    shown = (entry.client for entry in entries)
    audit.record_list(request.user, "report_period.view", shown, period=period.pk)
    context = {
        "period": period,
        "entries": entries,
        "is_early": period.ends_on > request.clinic.today(),
    }
    return render(request, "reports/week/run.html", context)


@require_POST
def finalize_one(request: SignedInRequest, period_id: UUID, client_id: UUID) -> JsonResponse:
    period, client = period_or_404(request.user, period_id), client_or_404(request.user, client_id)
    require_planner(request.user)
    draft = draft_for(client, period.starts_on, period.ends_on)
    if draft.report.history:
        return JsonResponse({"done": True, "remarks": []})
    try:
        if request.POST.get("revision") != str(draft.report.revision):
            raise ValidationError(_("The draft changed after this list was made."))
        asked = {goal.key for goal in draft.goals if goal.needs_judgement}
        if not is_judged_by_her(draft.report, period, asked):
            raise ValidationError(_("Open this report and give your own judgment first."))
        finalize(user=request.user, draft=draft)
    except ValidationError as error:
        return JsonResponse({"done": False, "remarks": error.messages})
    return JsonResponse({"done": True, "remarks": []})
