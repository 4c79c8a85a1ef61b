from uuid import UUID

from csp.constants import SELF
from csp.decorators import csp_update
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.clients.queries import client_or_404
from therapy.reports.forms import ReportForm
from therapy.reports.kinds import DEFAULT_KIND, prints_notes
from therapy.reports.periods import default_period, presets
from therapy.reports.services import make_pdf, record_printing
from therapy.reports.subject import Subject


@require_safe
def choose(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    today = request.clinic.today()
    period = default_period(client, today)
    form = ReportForm(
        _choices(request) if {"start", "end"} & request.GET.keys() else None,
        initial={"kind": DEFAULT_KIND, "start": period.start, "end": period.end, "notes": True},
    )
    audit.record(request.user, "client.view", client.pk, page="report")
    context = {"client": client, "form": form, "presets": presets(client, today)}
    return render(request, "reports/choose.html", context)


@require_safe
# Some browsers count their PDF viewer as an embedded object.
@csp_update({"object-src": [SELF]})  # type: ignore[arg-type]
def pdf(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    query = _choices(request)
    if "preset" in request.GET:
        period = presets(client, request.clinic.today()).get(request.GET["preset"])
        if period:
            query |= {"start": period.start.isoformat(), "end": period.end.isoformat()}
        return redirect(reverse("report-pdf", args=[client.pk], query=query))
    form = ReportForm(query)
    if not form.is_valid():
        return redirect(reverse("report", args=[client.pk], query=query))
    kind, start, end = (form.cleaned_data[name] for name in ("kind", "start", "end"))
    notes = prints_notes(kind, wanted=form.cleaned_data["notes"])
    subjects = [Subject(client=client, start=start, end=end, with_notes=notes, signer=request.user)]
    content = make_pdf(kind, subjects).content
    record_printing(user=request.user, kind=kind, subjects=subjects)
    # The file's name, like the URL, names no child: both stay in a shared tablet's history.
    disposition = f'inline; filename="{kind}-report-{start}-to-{end}.pdf"'
    return HttpResponse(content, "application/pdf", headers={"Content-Disposition": disposition})


def _choices(request: SignedInRequest) -> dict[str, str]:
    choices = {name: request.GET.get(name, "") for name in ReportForm.base_fields}
    return choices | {"kind": choices["kind"] or DEFAULT_KIND}
