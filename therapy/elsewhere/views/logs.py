"""The whole caseload's services for a period: as a sheet, a printed log, or printed notes."""

import tempfile

from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.elsewhere.columns import columns_of
from therapy.elsewhere.forms import SheetForm
from therapy.elsewhere.models import DistrictFormat
from therapy.elsewhere.sheet import seen_between, visits_of, write_service_sheet
from therapy.reports.forms import usual_periods
from therapy.reports.kinds import prints_notes
from therapy.reports.services import make_pdf, record_printing
from therapy.reports.subject import Subject
from therapy.reports.views import inline_pdf, shows_pdf
from therapy.schedule.models import Mandate

# The most visits in one PDF. Every other report waits while it is drawn.
MOST_PRINTED = {"notes": 1000, "service-log": 6000}
_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
}


@require_safe
def choose(request: SignedInRequest) -> HttpResponse:
    periods = usual_periods(request.clinic.today())
    initial = {"start": periods["month"].start, "end": periods["month"].end}
    chosen = request.GET.dict()
    if period := periods.get(request.GET.get("preset", "")):
        chosen |= {"start": period.start.isoformat(), "end": period.end.isoformat()}
    form = SheetForm(chosen or None, user=request.user, initial=initial)
    if form.is_bound and (problem := _problem(form, request.GET.get("kind", ""))):
        form.add_error(None, problem)
    context = {
        "form": form,
        "periods": periods,
        "columns": columns_of(DistrictFormat.of(request.user)),
    }
    return render(request, "elsewhere/logs.html", context)


@require_safe
def sheet(request: SignedInRequest, workbook: bool) -> HttpResponseBase:
    form = SheetForm(request.GET, user=request.user)
    if not form.is_valid() or _problem(form, "sheet"):
        return _back(request, "sheet")
    start, end = form.cleaned_data["start"], form.cleaned_data["end"]
    kind = "xlsx" if workbook else "csv"
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    write_service_sheet(
        file,
        user=request.user,
        clients=form.clients,
        start=start,
        end=end,
        district=DistrictFormat.of(request.user),
        workbook=workbook,
    )
    file.seek(0)
    name = f"services-{start}-to-{end}.{kind}"
    return FileResponse(file, as_attachment=True, filename=name, content_type=_TYPES[kind])


@require_safe
@shows_pdf
def pdf(request: SignedInRequest, kind: str) -> HttpResponse:
    form = SheetForm(request.GET, user=request.user)
    if not form.is_valid() or _problem(form, kind):
        return _back(request, kind)
    start, end = form.cleaned_data["start"], form.cleaned_data["end"]
    clients = seen_between(form.clients, start, end)
    if kind == "service-log":
        # A child who was owed minutes and never seen is what a log must show.
        mandates = Mandate.objects.filter(starts_on__lte=end).exclude(ends_on__lt=start)
        owed = form.clients.current().filter(mandates__in=mandates)
        clients = sorted({*clients, *owed}, key=lambda each: each.search_text)
    with_notes = prints_notes(kind, wanted=False)
    subjects = [
        Subject(client=each, start=start, end=end, with_notes=with_notes, signer=request.user)
        for each in clients
    ]
    content = make_pdf(kind, subjects, duplex=True).content
    record_printing(user=request.user, kind=kind, subjects=subjects)
    return inline_pdf(content, f"{kind}-{start}-to-{end}")


def _problem(form: SheetForm, kind: str) -> str:
    """Why that kind of file cannot be made for a valid period, if it cannot."""
    if not (kind and form.is_valid()):
        return ""
    count = visits_of(form.clients, form.cleaned_data["start"], form.cleaned_data["end"]).count()
    if count > (most := MOST_PRINTED.get(kind, count)):
        text = _("That is %(count)s visits, and this PDF holds %(most)s. Choose a shorter period.")
        return text % {"count": count, "most": most}
    return "" if count else _("No visits were recorded between these dates.")


def _back(request: SignedInRequest, kind: str) -> HttpResponse:
    """The page says what is wrong."""
    chosen = {name: request.GET.get(name, "") for name in SheetForm.base_fields}
    return redirect(reverse("services", query=chosen | {"kind": kind}))
