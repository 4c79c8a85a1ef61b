"""The page for making an export."""

import tempfile
from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.queries import client_or_404
from therapy.exports.scope import Reach, Scope
from therapy.exports.services import export
from therapy.jobs import files
from therapy.jobs import services as jobs
from therapy.jobs.models import Job

_TITLES = {
    Reach.CHILD: _("Export of one child’s record"),
    Reach.CASELOAD: _("Export of your caseload"),
    Reach.CLINIC: _("Export of the clinic"),
}


class ExportForm(forms.Form):
    reach = forms.TypedChoiceField(
        label=_("Whose records"),
        choices=[(Reach.CASELOAD.name, _("My caseload")), (Reach.CLINIC.name, _("The clinic"))],
        coerce=Reach.__getitem__,
        initial=Reach.CASELOAD.name,
        widget=forms.RadioSelect,
    )
    content = forms.ChoiceField(
        label=_("What to include"),
        choices=[("records", _("The whole record")), ("research", _("Research data only"))],
        initial="records",
        widget=forms.RadioSelect,
        help_text=_(
            "Research data is results and play, tap by tap, without names, IDs, exact dates or "
            "anything typed. Someone who knows a child may still recognize them in it."
        ),
    )
    format = forms.ChoiceField(
        label=_("Kind of file"),
        choices=[("xlsx", _("Excel workbook")), ("zip", _("CSV files in a zip"))],
        initial="xlsx",
        widget=forms.RadioSelect,
        help_text=_("The zip is quicker for years of data, and has the finalized reports as PDFs."),
    )

    def __init__(self, data: Any, *, offers_clinic: bool) -> None:
        super().__init__(data)
        if not offers_clinic:
            self.fields["reach"].disabled = True
            self.fields["reach"].widget = forms.HiddenInput()


@require_http_methods(["GET", "HEAD", "POST"])
def export_caseload(request: SignedInRequest) -> HttpResponse:
    user = request.user
    require_planner(user)
    form = ExportForm(request.POST or None, offers_clinic=user.is_admin)
    if form.is_valid():
        return _start(request, form, form.cleaned_data["reach"])
    hers = Client.objects.visible_to(user).count()
    others = Client.objects.count() - hers if user.is_admin else 0
    return render(request, "exports/page.html", {"form": form, "hers": hers, "others": others})


@require_http_methods(["GET", "HEAD", "POST"])
def export_child(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    form = ExportForm(request.POST or None, offers_clinic=False)
    if form.is_valid():
        return _start(request, form, Reach.CHILD, client.pk)
    audit.record(request.user, "client.view", client.pk, page="export")
    return render(request, "exports/page.html", {"form": form, "client": client})


def _start(
    request: SignedInRequest, form: ExportForm, reach: Reach, client_id: UUID | None = None
) -> HttpResponse:
    kind, research = form.cleaned_data["format"], form.cleaned_data["content"] == "research"
    job = jobs.start(
        user=request.user,
        work=make_export,
        arguments={"reach": reach.name, "client_id": client_id, "kind": kind, "research": research},
        title=str(_("Export of research data") if research else _TITLES[reach]),
        back_url=request.path,
        is_quick=reach == Reach.CHILD,
    )
    return redirect(job)


def make_export(job: Job, *, reach: str, client_id: str | None, kind: str, research: bool) -> None:
    scope = Scope(Reach[reach], job.user, UUID(client_id) if client_id else None)
    # No child's name: it would stay in the browser's list of downloads.
    label = "research" if research else f"{reach.lower()}-{timezone.localdate()}"
    with tempfile.TemporaryFile() as file:
        children = export(
            user=job.user, scope=scope, file=file, workbook=kind == "xlsx", research=research
        )
        files.keep(job, file, name=f"deftdeck-{label}.{kind}", children=children)
