"""The whole caseload's services for a period: as a sheet, a printed log, or printed notes."""

import tempfile
from typing import IO

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from therapy.accounts.access import SignedInRequest
from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.elsewhere.columns import columns_of
from therapy.elsewhere.forms import SheetForm
from therapy.elsewhere.models import DistrictFormat
from therapy.elsewhere.sheet import seen_between, visits_of, write_service_sheet
from therapy.jobs import files
from therapy.jobs import services as jobs
from therapy.jobs.models import Job
from therapy.jobs.progress import counted
from therapy.reports.forms import usual_periods
from therapy.reports.kinds import prints_notes
from therapy.reports.services import make_pdf, record_printing
from therapy.reports.subject import Subject
from therapy.schedule.minutes import owed_among

# The most visits in one PDF, all of which is in memory while it is drawn.
MOST_PRINTED = {"notes": 1000, "service-log": 6000}
# By kind of file: its title, and the most visits for which it is made at once.
_KINDS = {
    "xlsx": (_("Service sheet"), 500),
    "csv": (_("Service sheet"), 500),
    "service-log": (_("Service logs"), 10),
    "notes": (_("Session notes"), 10),
}


@require_http_methods(["GET", "HEAD", "POST"])
def choose(request: SignedInRequest) -> HttpResponse:
    periods = usual_periods(request.clinic.today())
    initial = {"start": periods["month"].start, "end": periods["month"].end}
    sent = request.POST or request.GET
    chosen = {name: sent[name] for name in SheetForm.base_fields if name in sent}
    if period := periods.get(sent.get("preset", "")):
        chosen |= {"start": period.start.isoformat(), "end": period.end.isoformat()}
    form = SheetForm(chosen or None, user=request.user, initial=initial)
    here, kind = reverse("services", query=chosen), request.POST.get("kind", "")
    if request.method == "POST" and kind not in _KINDS:
        return redirect(here)
    if kind and form.is_valid():
        data = form.cleaned_data
        count = visits_of(form.clients, data["start"], data["end"]).count()
        if problem := _problem(count, kind):
            form.add_error(None, problem)
        else:
            title, most_at_once = _KINDS[kind]
            job = jobs.start(
                user=request.user,
                work=make_file,
                arguments={"kind": kind, "chosen": chosen},
                title=str(title),
                back_url=here,
                is_quick=count <= most_at_once,
            )
            return redirect(job)
    context = {
        "form": form,
        "periods": periods,
        "columns": columns_of(DistrictFormat.of(request.user)),
    }
    return render(request, "elsewhere/logs.html", context)


def make_file(job: Job, *, kind: str, chosen: dict[str, str]) -> None:
    form = SheetForm(chosen, user=job.user)
    if not form.is_valid():
        raise ValidationError(_("None of your children is at that school any longer."))
    start, end = form.cleaned_data["start"], form.cleaned_data["end"]
    clients = seen_between(form.clients, start, end)
    with tempfile.TemporaryFile() as file:
        if kind in MOST_PRINTED:
            name = f"{kind}-{start}-to-{end}.pdf"
            clients = _write_pdf(file, job.user, kind, form, clients)
        else:
            name = f"services-{start}-to-{end}.{kind}"
            write_service_sheet(
                file,
                user=job.user,
                clients=Client.objects.filter(pk__in=[each.pk for each in clients]),
                start=start,
                end=end,
                district=DistrictFormat.of(job.user),
                workbook=kind == "xlsx",
            )
        files.keep(job, file, name=name, children=[each.pk for each in clients])


def _write_pdf(
    file: IO[bytes], user: User, kind: str, form: SheetForm, clients: list[Client]
) -> list[Client]:
    """Returns the children in it."""
    start, end = form.cleaned_data["start"], form.cleaned_data["end"]
    if kind == "service-log":
        # A child who was owed minutes and never seen is what a log must show.
        owed = owed_among(form.clients, start, end)
        clients = sorted({*clients, *owed}, key=lambda each: each.search_text)
    if not clients:
        raise ValidationError(_problem(0, kind))
    with_notes = prints_notes(kind, wanted=False)
    subjects = [
        Subject(client=each, start=start, end=end, with_notes=with_notes, signer=user)
        for each in clients
    ]
    gathered = counted(subjects, str(_("Reading the visits")), every=1)
    file.write(make_pdf(kind, gathered, duplex=True).content)
    record_printing(user=user, kind=kind, subjects=subjects)
    return clients


def _problem(count: int, kind: str) -> str:
    """Why that kind of file cannot be made of that many visits, if it cannot."""
    if count > (most := MOST_PRINTED.get(kind, count)):
        text = _("That is %(count)s visits, and this PDF holds %(most)s. Choose a shorter period.")
        return str(text % {"count": count, "most": most})
    return "" if count else str(_("No visits were recorded between these dates."))
