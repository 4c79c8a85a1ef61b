"""The report page: choosing a kind and a period, and showing or downloading the report."""

from collections.abc import Callable
from datetime import date
from typing import Any
from uuid import UUID

from csp.constants import SELF
from csp.decorators import csp_update
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.queries import client_or_404
from therapy.reports.family.photos import with_photos
from therapy.reports.forms import ReportForm, default_period, presets
from therapy.reports.kinds import BROWSER_EDITION, DEFAULT_KIND, prints_notes
from therapy.reports.listing import listing_for
from therapy.reports.services import make_pdf, record_printing
from therapy.reports.subject import Edition, Subject
from therapy.reports.web import context_for
from therapy.reports.week.outdated import check
from therapy.reports.wording import period_text


def shows_pdf(view: Callable[..., HttpResponseBase]) -> Callable[..., Any]:
    """Allows embedded objects, because some browsers count their PDF viewer as one."""
    return csp_update({"object-src": [SELF]})(view)


def inline_pdf(content: bytes, name: str) -> HttpResponse:
    disposition = f'inline; filename="{name}.pdf"'
    return HttpResponse(
        with_photos(content), "application/pdf", headers={"Content-Disposition": disposition}
    )


@require_safe
def choose(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    today = request.clinic.today()
    period = default_period(client, today)
    defaults = {"kind": DEFAULT_KIND, "edition": BROWSER_EDITION, "notes": False}
    form = ReportForm(
        _choices(request) if {"start", "end"} & request.GET.keys() else None,
        initial=defaults | {"start": period.start, "end": period.end},
    )
    reports = list(client.reports.with_versions())
    check(reports)
    audit.record(request.user, "client.view", client.pk, page="report")
    context = {
        "client": client,
        "form": form,
        "reports": reports,
        "presets": presets(client, today),
    }
    return render(request, "reports/choose.html", context)


@require_safe
@shows_pdf
def pdf(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    query = _choices(request)
    if "preset" in request.GET:
        period = presets(client, request.clinic.today()).get(request.GET["preset"])
        if period:
            query |= {"start": period.start.isoformat(), "end": period.end.isoformat()}
        return redirect(reverse("report-pdf", args=[client.pk], query=query))
    if not (subject := _subject(request, client, query)):
        return redirect(reverse("report", args=[client.pk], query=query))
    kind = query["kind"]
    content = make_pdf(kind, [subject]).content
    record_printing(user=request.user, kind=kind, subjects=[subject])
    # The file's name, like the URL, names no child: both stay in a shared tablet's history.
    return inline_pdf(content, f"{kind}-report-{subject.start}-to-{subject.end}")


@require_safe
def page(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    query = _choices(request) | {"kind": DEFAULT_KIND}
    if not (subject := _subject(request, client, query)):
        return redirect(reverse("report", args=[client.pk], query=query))
    shown = {"start": subject.start, "end": subject.end, "notes": subject.with_notes}
    audit.record(request.user, "client.view", client.pk, page="report-page", **shown)
    context = {
        "choose_url": reverse("report", args=[client.pk], query=query),
        "pdf_url": reverse("report-pdf", args=[client.pk], query=query),
        **context_for(subject),
    }
    return render(request, "reports/web/page.html", context)


@require_safe
def sessions(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    """The sessions behind one figure."""
    client = client_or_404(request.user, client_id)
    query = _choices(request)
    if not (subject := _subject(request, client, query)):
        return redirect(reverse("report", args=[client.pk], query=query))
    is_whole = "whole" in request.GET
    listing = listing_for(client, date.min if is_whole else subject.start, subject.end, request.GET)
    first = listing.lines[0].visit.session.date if is_whole and listing.lines else subject.start
    audit.record(request.user, "client.view", client.pk, page="report-sessions")
    context = {"client": client, "listing": listing, "period": period_text(first, subject.end)}
    return render(request, "reports/web/sessions.html", context)


def _choices(request: SignedInRequest) -> dict[str, str]:
    defaults = {"kind": DEFAULT_KIND, "edition": BROWSER_EDITION}
    return {
        name: request.GET.get(name) or defaults.get(name, "") for name in ReportForm.base_fields
    }


def _subject(request: SignedInRequest, client: Client, query: dict[str, str]) -> Subject | None:
    """None where the choices are not valid."""
    form = ReportForm(query)
    if not form.is_valid():
        return None
    chosen = form.cleaned_data
    return Subject(
        client=client,
        start=chosen["start"],
        end=chosen["end"],
        with_notes=prints_notes(chosen["kind"], wanted=chosen["notes"]),
        signer=request.user,
        edition=Edition(chosen["edition"]),
    )
