"""A step's outcome, which is sent at once for a small file, and kept by a job for a large one."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from therapy.accounts.access import SignedInRequest
from therapy.imports.history import imports_of
from therapy.jobs import files
from therapy.jobs import services as jobs
from therapy.jobs.models import Job


class Page(NamedTuple):
    template: str
    context: Mapping[str, Any]
    children: Collection[UUID] = ()  # the stored ones whom it shows


class Done(NamedTuple):
    """She goes back to the caseload, with this message."""

    html: str


def send(request: SignedInRequest, outcome: Page | Done) -> HttpResponse:
    if isinstance(outcome, Done):
        messages.success(request, mark_safe(outcome.html))
        return redirect("caseload")
    latest = imports_of(request.user).filter(user=request.user).first()
    unfinished = latest if latest and latest.unfinished else None
    return render(request, outcome.template, {**outcome.context, "unfinished": unfinished})


def start(
    request: SignedInRequest, work: Callable[..., None], title: object, same_as: str, **given: Any
) -> HttpResponse:
    """`work` ends by calling `keep`."""
    job = jobs.start(
        user=request.user,
        work=work,
        arguments=given,
        title=str(title),
        back_url=request.get_full_path(),
        same_as=same_as,
    )
    return redirect(job)


def keep(job: Job, outcome: Page | Done) -> None:
    job.next_url = f"{job.back_url.partition('?')[0]}?job={job.pk}"
    if isinstance(outcome, Done):
        job.result = outcome._asdict()
        return
    # The job has no request, so its id stands in for the token until the page is sent.
    hers = {"user": job.user, "typist": job.user_id, "csrf_token": job.pk.hex}
    context = {**outcome.context, **hers, "frame": "imports/unframed.html"}
    width, _bar, html = render_to_string(outcome.template, context).partition("|")
    job.result, job.children = {"width": width, "page": html}, [*map(str, outcome.children)]


def send_kept(request: SignedInRequest) -> HttpResponse:
    """The outcome of the job that the address names."""
    try:
        job = Job.objects.of(request.user).filter(pk=UUID(request.GET["job"])).first()
    except ValueError:
        job = None
    if not (job and job.next_url == request.get_full_path() and job.result):
        return redirect(request.path)
    if "html" in job.result:
        return send(request, Done(**job.result))
    if not files.is_still_hers(job):
        messages.warning(request, _("Your caseload has changed since that check. Start again."))
        return redirect(request.path)
    page = job.result["page"].replace(job.pk.hex, get_token(request))
    context = {"title": job.title, "width": job.result["width"], "page": mark_safe(page)}
    return send(request, Page("imports/kept.html", context))
