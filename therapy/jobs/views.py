"""A user's own jobs: how far each has come, and its file."""

from pathlib import PurePath
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from therapy.accounts.access import SignedInRequest
from therapy.jobs import files, services
from therapy.jobs.models import Job, JobState
from therapy.reports.views import shows_pdf

_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".pdf": "application/pdf",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".zip": "application/zip",
}


@require_safe
def recent(request: SignedInRequest) -> HttpResponse:
    jobs = Job.objects.of(request.user).defer("arguments", "result", "children").order_by("-at")
    return render(request, "jobs/recent.html", {"jobs": jobs[:50]})


@require_safe
def detail(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(Job.objects.of(request.user), pk=job_id)
    if request.htmx:
        if not job.is_active:
            return HttpResponseClientRefresh()
        return render(request, "jobs/job.html#progress", {"job": job})
    if job.state == JobState.DONE and job.next_url:
        if job.message:
            messages.success(request, job.message)
        return redirect(job.next_url)
    return render(request, "jobs/job.html", {"job": job})


@require_POST
def cancel(request: SignedInRequest, job_id: UUID) -> HttpResponse:
    job = get_object_or_404(Job.objects.of(request.user), pk=job_id)
    services.cancel(job=job)
    return redirect(job)


@require_safe
@shows_pdf
def download(request: SignedInRequest, job_id: UUID, name: str) -> HttpResponseBase:
    job = get_object_or_404(Job.objects.of(request.user), pk=job_id)
    if job.state != JobState.DONE:
        return redirect(job)
    if name != job.file_name:
        raise Http404
    if not files.is_still_hers(job):
        problem = _("That file holds a child who is no longer on your caseload. Make a new one.")
        messages.error(request, problem)
        return redirect("jobs")
    if request.method == "GET":
        files.record_download(job)
    kind = PurePath(name).suffix
    headers = {
        "Content-Type": _TYPES.get(kind, "application/octet-stream"),
        "Content-Disposition": content_disposition_header(kind != ".pdf", name),
        "Content-Length": job.file_size,
        "Content-Encoding": "identity",  # nearly all are compressed already
    }
    return StreamingHttpResponse(files.read(job), headers=headers)
