"""The admin's pages for reading the trail and checking it. They never show what a record says."""

import tempfile
from contextlib import suppress
from dataclasses import asdict, replace
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from therapy.accounts.access import SignedInRequest, require_admin
from therapy.audit import services as audit
from therapy.audit.digests import Head
from therapy.audit.forms import CheckForm, TrailFilter
from therapy.audit.models import AuditEvent
from therapy.audit.queries import page_of
from therapy.audit.views.lines import TrailNames, write_trail
from therapy.clients.models import Client
from therapy.jobs import files
from therapy.jobs import services as jobs
from therapy.jobs.models import Job
from therapy.jobs.progress import report
from therapy.verify.run import Verification, verify

_PAGE_SIZE = 50
_MOST_SHOWN = 50


@require_safe
def trail(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    form = TrailFilter(request.GET)
    if not form.is_valid():
        return render(request, "audit/trail.html", {"form": form}, status=400)
    search, before = form.search(request.clinic.zone), _before(request)
    events = page_of(search, _PAGE_SIZE + 1, before)
    lines = TrailNames().lines(events[:_PAGE_SIZE])
    child = Client.objects.filter(pk=search.client_id).first() if search.client_id else None
    named = Client.objects.filter(
        pk__in={search.client_id, *(e.client_id for e in events[:_PAGE_SIZE])}
    )
    audit.record_list(request.user, "audit.view", named.values_list("pk", flat=True))
    context = {
        "form": form,
        "lines": lines,
        "child_id": search.client_id,
        "child": child,
        "is_first_page": not before,
        "older": lines[-1].event.sequence if len(events) > _PAGE_SIZE else None,
    }
    return render(request, "audit/trail.html", context)


@require_POST
def export(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    form = TrailFilter(request.GET)
    if not form.is_valid():
        return render(request, "audit/trail.html", {"form": form}, status=400)
    chosen = {name: request.GET[name] for name in form.fields if name in request.GET}
    job = jobs.start(
        user=request.user,
        work=make_export,
        arguments={"chosen": chosen},
        title=_("Export of the audit trail"),
        back_url=reverse("audit", query=chosen),
    )
    return redirect(job)


def make_export(job: Job, *, chosen: dict[str, str]) -> None:
    form, zone = TrailFilter(chosen), timezone.get_current_timezone()
    form.full_clean()
    search = form.search(zone)
    filters = {name: value for name, value in asdict(search).items() if value}
    event = audit.record(job.user, "audit.export", search.client_id, filters=filters)
    with tempfile.TemporaryFile() as file:
        write_trail(file, replace(search, last_entry=event.sequence), zone)
        files.keep(job, file, name=f"audit-trail-{timezone.localdate()}.csv", children=())


def _before(request: SignedInRequest) -> int | None:
    with suppress(ValueError):
        return int(request.GET.get("before", "")[:18])
    return None


@require_http_methods(["GET", "HEAD", "POST"])
def check(request: SignedInRequest) -> HttpResponse:
    require_admin(request.user)
    form = CheckForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        job = jobs.start(
            user=request.user,
            work=run_check,
            arguments={"noted": form.cleaned_data["noted"]},
            title=_("Check of the records"),
            back_url=request.path,
        )
        return redirect(job)
    earlier = AuditEvent.objects.filter(action="audit.verify").order_by("-at")[:1]
    context = {"form": form, "last": next(iter(TrailNames().lines(list(earlier))), None)}
    return render(request, "audit/check.html", context)


def run_check(job: Job, *, noted: list[str]) -> None:
    children = Client.objects.count()

    def show(run: Verification) -> None:
        if run.stage == "children":
            report(_("Checking each child’s record"), run.checked["children"], children)
        else:
            report(_("Checking the audit trail"), run.checked["entries"], run.last_entry)

    report(_("Checking the database"))
    run = verify(heads=map(Head.parse, noted), progress=show)
    # The trail of a broken file or table is not added to.
    if not run.stopped_early:
        audit.record(job.user, "audit.verify", found=run.found, last_entry=run.last_entry)
    job.result, job.next_url = run.dump(), reverse("audit-checked", args=[job.pk])


@require_safe
def checked(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(Job.objects.of(request.user), pk=job_id, next_url=request.path)
    run = Verification.load(job.result)
    return render(
        request, "audit/checked.html", {"run": run, "findings": run.findings[:_MOST_SHOWN]}
    )
