"""Work on a whole period. The browser asks for one child at a time, and shows how far it is."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.clients.queries import client_or_404
from therapy.reports.week.drafts import draft_for
from therapy.reports.week.finalizing import finalize
from therapy.reports.week.printing import draw_proof
from therapy.reports.week.queries import Entry, period_or_404, roster


@require_safe
def run(request: SignedInRequest, period_id: UUID, finalizing: bool) -> HttpResponse:
    period = period_or_404(request.user, period_id)
    require_planner(request.user)
    waiting = [entry for entry in roster(period) if not entry.is_finalized]
    entries = [entry for entry in waiting if entry.is_judged or not finalizing]
    shown = (entry.client for entry in entries)
    audit.record_list(request.user, "report_period.view", shown, period=period.pk)
    context = {
        "period": period,
        "entries": entries,
        "finalizing": finalizing,
        "step": "report-finalize-one" if finalizing else "report-proof-one",
        "is_early": period.ends_on > request.clinic.today(),
    }
    return render(request, "reports/week/run.html", context)


@require_POST
def proof_one(request: SignedInRequest, period_id: UUID, client_id: UUID) -> JsonResponse:
    period, client = period_or_404(request.user, period_id), client_or_404(request.user, client_id)
    require_planner(request.user)
    audit.record(request.user, "report.proof", client.pk, period=period.pk)
    return JsonResponse({"done": True, "remarks": draw_proof(period=period, client=client)})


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
        if not (draft.report.revision and Entry(period, client, draft.report).is_judged):
            raise ValidationError(_("Open this report and give your own judgment first."))
        finalize(user=request.user, draft=draft)
    except ValidationError as error:
        return JsonResponse({"done": False, "remarks": error.messages})
    return JsonResponse({"done": True, "remarks": []})
