"""One child's report: commenting, previewing and finalizing, alone or in a period's queue."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial, wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.accounts.fields import PeriodForm
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.other_children import NAMES_ANOTHER
from therapy.clients.queries import client_or_404
from therapy.reports.charts import chart_image
from therapy.reports.models import Report, ReportPeriod, ReportVersion
from therapy.reports.services import make_pdf, record_printing
from therapy.reports.subject import Edition
from therapy.reports.views import inline_pdf, shows_pdf
from therapy.reports.web import context_for
from therapy.reports.week.drafts import ReportDraft, draft_for, editions_of
from therapy.reports.week.finalizing import CAUTION, finalize
from therapy.reports.week.forms import DraftForm
from therapy.reports.week.outdated import check
from therapy.reports.week.queries import QueuedReport, period_or_404, roster
from therapy.reports.week.services import discard_draft, save_draft
from therapy.reports.week.typed import last_typed_by
from therapy.reports.week.views.versions import warn_of_other_editions
from therapy.reports.wording import period_text
from therapy.saving import edits


@dataclass
class ReportScope:
    """The child and dates of the report being written, and its place in a period's queue."""

    client: Client
    start: date
    end: date
    period: ReportPeriod | None = None
    # Empty until `draft` has chosen one.
    edition: str = ""

    def draft(self) -> ReportDraft:
        draft = draft_for(self.client, self.start, self.end, self.edition)
        self.edition = draft.report.edition
        return draft

    @cached_property
    def editions(self) -> list[tuple[Edition, str, Report | None]]:
        begun = editions_of(self.client, self.start, self.end)
        check(begun.values())
        return [(each, replace(self, edition=each).url, begun.get(each)) for each in Edition]

    @property
    def text(self) -> str:
        return period_text(self.start, self.end)

    @cached_property
    def queue(self) -> list[QueuedReport]:
        return roster(self.period) if self.period else []

    @property
    def position(self) -> int:
        """From 1; 0 for a child who is not in the queue."""
        found = (number for number, each in enumerate(self.queue, 1) if each.client == self.client)
        return next(found, 0)

    @property
    def next_url(self) -> str:
        """After the last child comes the period's page, which shows who was skipped."""
        waiting = (each.url for each in self.queue[self.position :] if not each.is_finalized)
        return next(waiting, self.back_url)

    @property
    def back_url(self) -> str:
        return self.period.get_absolute_url() if self.period else self._dated("report")

    @property
    def url(self) -> str:
        return self._url("report-write")

    @property
    def preview_url(self) -> str:
        return self._url("report-preview")

    @property
    def preview_pdf_url(self) -> str:
        return self._url("report-preview-pdf")

    @property
    def sessions_url(self) -> str:
        return self._dated("report-sessions")

    def _url(self, name: str) -> str:
        if not self.period:
            return self._dated(name)
        query = {"period": str(self.period.pk), "edition": self.edition}
        return reverse(name, args=[self.client.pk], query=query)

    def _dated(self, name: str) -> str:
        query = {"start": str(self.start), "end": str(self.end), "edition": self.edition}
        return reverse(name, args=[self.client.pk], query=query)


def _with_scope(
    view: Callable[[SignedInRequest, ReportScope], HttpResponse],
) -> Callable[..., HttpResponse]:
    """Reads `?period=`, or `?start=&end=`. Bad dates go to the page that can explain them."""

    @wraps(view)
    def scoped(request: SignedInRequest, client_id: UUID) -> HttpResponse:
        client = client_or_404(request.user, client_id)
        require_planner(request.user)
        if (edition := request.GET.get("edition", "")) not in ("", *Edition.values):
            raise Http404
        scope = partial(ReportScope, client, edition=edition)
        if "period" in request.GET:
            period = period_or_404(request.user, _id_or_404(request.GET["period"]))
            return view(request, scope(period.starts_on, period.ends_on, period))
        if (dates := PeriodForm(request.GET)).is_valid():
            return view(request, scope(**dates.cleaned_data))
        # A report that is already stored opens whatever its years are.
        asked = (request.GET.get("start"), request.GET.get("end"))
        for start, end in client.reports.values_list("starts_on", "ends_on"):
            if (start.isoformat(), end.isoformat()) == asked:
                return view(request, scope(start, end))
        return redirect(reverse("report", args=[client.pk], query=request.GET))

    return scoped


def _id_or_404(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError as error:
        raise Http404 from error


@require_http_methods(["GET", "HEAD", "POST"])
@_with_scope
def write(request: SignedInRequest, place: ReportScope) -> HttpResponse:
    if request.method == "POST":
        audit.record_unless_recent(request.user, "report.view", place.client.pk)
        return _submit(request, place)
    draft = place.draft()
    audit.record(request.user, "report.view", place.client.pk, start=place.start, end=place.end)
    report = draft.report
    if not report.is_open and "correct" not in request.GET:
        check([report])
        return render(request, "reports/week/finalized.html", {"place": place, "report": report})
    form = DraftForm(draft=draft)
    if not report.revision and "kind" in request.GET:
        # A new draft starts from what she chose on the child's report page.
        form.initial["with_notes"] = "notes" in request.GET
    return _editor(request, place, form)


@require_safe
@_with_scope
def preview(request: SignedInRequest, place: ReportScope) -> HttpResponse:
    audit.record(request.user, "report.view", place.client.pk, start=place.start, end=place.end)
    context = context_for(place.draft().subject(request.user))
    return render(request, "reports/week/preview.html", {"place": place, **context})


@require_safe
@shows_pdf
@_with_scope
def preview_pdf(request: SignedInRequest, place: ReportScope) -> HttpResponse:
    subjects = [place.draft().subject(request.user)]
    content = make_pdf("progress", subjects).content
    record_printing(user=request.user, kind="progress", subjects=subjects)
    return inline_pdf(content, f"draft-{place.start}-to-{place.end}")


def _submit(request: SignedInRequest, place: ReportScope) -> HttpResponse:
    action = request.POST.get("action", "save")
    with transaction.atomic():
        draft = place.draft()
        if action.startswith("finalize") and (made := _made_by_this_page(request, place)):
            return _after_finalizing(place, made)  # the second half of a double tap
        if action == "discard":
            return _discard(request, place, draft)
        form = DraftForm(request.POST, draft=draft)
        if not form.is_valid_beside_other_saves():
            return _editor(
                request, place, form, problems=[_("Not saved: see the marked fields below.")]
            )
        draft = save_draft(user=request.user, draft=draft, wording=form.wording())
    if action.startswith("finalize"):
        seen = form.cleaned_data["seen"]
        if seen == form.draft.figures and edits.took_changes(form, request.POST):
            # The merge brought in text that she has not read, so it is not finalized yet.
            changed = _("Saved with changes that were made elsewhere. Read it again.")
            messages.warning(request, changed)
            return redirect(place.url)
        return _finalize(request, place, draft, form.cleaned_data["page_id"], seen, action)
    match action:
        case "preview":
            return redirect(place.preview_url)
        case "skip":
            return redirect(place.next_url)
    messages.success(request, _("The draft is saved."))
    return redirect(place.url)


def _made_by_this_page(request: SignedInRequest, place: ReportScope) -> ReportVersion | None:
    page_id = _id_or_404(request.POST.get("page_id", ""))
    return ReportVersion.objects.filter(report__client=place.client, pk=page_id).first()


def _discard(request: SignedInRequest, place: ReportScope, draft: ReportDraft) -> HttpResponse:
    report, page_id = draft.report, request.POST.get("page_id", "")
    is_as_shown = request.POST.get("revision") == str(report.revision)
    if not is_as_shown and last_typed_by(report) != page_id:
        changed = _("This draft was changed elsewhere, so it is not discarded. Read it again.")
        messages.warning(request, changed)
        return redirect(place.url)
    discard_draft(user=request.user, report=report)
    messages.success(request, _("The draft is discarded."))
    return redirect(place.url if draft.corrects else place.back_url)


def _finalize(
    request: SignedInRequest,
    place: ReportScope,
    draft: ReportDraft,
    page_id: UUID,
    seen: str,
    action: str,
) -> HttpResponse:
    try:
        version = finalize(
            user=request.user,
            draft=draft,
            version_id=page_id,
            seen=seen,
            despite_cautions=action == "finalize_anyway",
        )
    except ValidationError as error:
        codes = {each.code for each in error.error_list}
        choices = {
            "may_overrule": codes <= {CAUTION, NAMES_ANOTHER},
            "names_another": NAMES_ANOTHER in codes,
        }
        form = DraftForm(draft=place.draft())
        return _editor(request, place, form, obstacles=error.messages, **choices)
    if place.period:
        done = _("The report of %(name)s is finalized.")
        messages.success(request, done % {"name": place.client})
    if version.number > 1:
        warn_of_other_editions(request, place.client, place.start, place.end, version.edition)
    return _after_finalizing(place, version)


def _after_finalizing(place: ReportScope, version: ReportVersion) -> HttpResponse:
    """A queue moves on. A correction stays, where she can print it and see the other editions."""
    if (version.starts_on, version.ends_on) != (place.start, place.end):
        return redirect(version.report)
    return redirect(place.next_url if place.period and version.number == 1 else place.url)


def _editor(
    request: SignedInRequest, place: ReportScope, form: DraftForm, **more: Any
) -> HttpResponse:
    if not form.is_bound:
        form.is_valid_beside_other_saves()  # sets `form.guard`, which the template draws
    charts = [
        chart_image(goal.progress, width=400, height=210) if goal.progress.history else None
        for goal in form.draft.goals
    ]
    context = {
        "place": place,
        "here": place.url + ("&correct=1" if form.draft.corrects else ""),
        "form": form,
        "draft": form.draft,
        "goals": [(*each, chart) for each, chart in zip(form.goals, charts, strict=True)],
        "covers": ReportScope(*form.draft.dates, edition=place.edition),
        "is_early": form.draft.dates[2] > request.clinic.today(),
    }
    return render(request, "reports/week/write.html", context | more)
