from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.clients.queries import client_or_404
from therapy.reports.forms import ReportForm
from therapy.reports.periods import default_period, presets


@require_safe
def choose(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    today = request.clinic.today()
    period = default_period(client, today)
    form = ReportForm(
        request.GET if {"start", "end"} & request.GET.keys() else None,
        initial={"start": period.start, "end": period.end, "notes": True},
    )
    audit.record(request.user, "client.view", client.pk, page="report")
    context = {"client": client, "form": form, "presets": presets(client, today)}
    return render(request, "reports/choose.html", context)
