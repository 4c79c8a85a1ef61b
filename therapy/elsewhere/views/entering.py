"""What waits to be entered in the district's system, with its Copy buttons and its ticks."""

import re
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.other_children import OtherChildren
from therapy.clients.queries import client_or_404
from therapy.elsewhere import services, waiting
from therapy.elsewhere.columns import as_text, columns_of, facts_of
from therapy.elsewhere.forms import TickUntilForm
from therapy.elsewhere.models import DistrictFormat
from therapy.elsewhere.statements import lacks_figures, statements_of
from therapy.notes.content import times_text
from therapy.reports.week.drafts import ReportWording
from therapy.reports.week.outdated import check
from therapy.reports.week.printing import is_in_doubt
from therapy.reports.week.queries import version_or_404
from therapy.reports.wording import day_text
from therapy.saving import edits
from therapy.sessions.models import Participant
from therapy.sessions.queries import visit_or_404

_PER_PAGE = 20
# How far ahead a page counts: years may be waiting, if she has never ticked any.
_COUNTED, _MOST_VISITS = 200, 10_000_000
# A missed visit has no start, so the time that was planned orders those.
_WHEN = ("date", "started_at", "planned_time")
_ORDERS = {"date": (*_WHEN, "client__search_text"), "child": ("client__search_text", *_WHEN)}


@dataclass(frozen=True)
class Copyable:
    # For the audit trail.
    key: str
    label: str
    text: str
    is_prose: bool = False


@require_safe
def to_enter(request: SignedInRequest) -> HttpResponse:
    user = request.user
    by = "child" if request.GET.get("by") == "child" else "date"
    page, visits = _page_of_visits(user, by, request.GET.get("page", "1"))
    # Only one visit is open, so only its note is read.
    asked = (each for each in visits if str(each.pk) == request.GET.get("open"))
    opened = next(asked, visits[0] if visits else None)
    # A tick leads on from here, not back to the visits that she passed over.
    following = dict(pairwise(visits[1:])).get(opened)
    all_reports = waiting.reports_to_enter(user).select_related("client").defer("wording")
    reports = list(all_reports.with_versions()[:_PER_PAGE]) if user.can_plan else []  # type: ignore[attr-defined]
    lately = services.lately_ticked(user)
    children = [each.client for each in (*visits, *reports)]
    audit.record_list(user, "elsewhere.view", children + [n.client for n in lately if n.client])
    context = {
        "by": by,
        "page": page,
        "has_uncounted": page.paginator.count - page.start_index() + 1 >= _COUNTED,
        "visits": [(each, times_text(each, request.clinic)) for each in visits],
        "opened": opened,
        "following": following and following.pk,
        "fields": _copyables(opened, DistrictFormat.of(user)) if opened else [],
        "reports": reports,
        "report_count": all_reports.count() if reports else 0,
        "lately": lately,
        "until": TickUntilForm(),
        "reports_until": TickUntilForm(auto_id="reports_%s"),
    }
    return render(request, "elsewhere/to_enter.html", context)


def _page_of_visits(user: User, by: str, number: str) -> tuple["Page[int]", list[Any]]:
    """What came back after it was entered is wrong over there now, so it comes first."""
    order, new = (*_ORDERS[by], "pk"), waiting.new_visits(user).order_by()
    ids = list(waiting.changed_visits(user).order_by(*order).values_list("pk", flat=True))
    asked = Paginator(range(_MOST_VISITS), _PER_PAGE).get_page(number)
    total = len(ids) + new[: asked.start_index() - 1 + _COUNTED].count()
    page = Paginator(range(total), _PER_PAGE).get_page(asked.number)
    if (wanted := page.end_index() - len(ids)) > 0:
        if by == "date":  # so that years of visits are not sorted for the first few
            last_day = new.order_by("date").values("date")[wanted - 1 : wanted]
            new = new.filter(date__lte=Coalesce(last_day, date.max))
        ids += new.order_by(*order).values_list("pk", flat=True)[:wanted]
    shown = waiting.tickable_visits(user).filter(pk__in=ids[page.start_index() - 1 :][:_PER_PAGE])
    return page, list(shown.select_related("client", "session").order_by("-was_entered", *order))


def _copyables(visit: Any, district: DistrictFormat) -> list[Copyable]:
    """For a visit that no longer counts, only what finds it in the other system."""
    (facts,) = facts_of(Participant.objects.filter(pk=visit.pk))
    finding = {"student_id", "student", "last_name", "first_name", "medicaid_id", "date", "start"}
    return [
        Copyable(column.key, column.heading, text, column.is_prose)
        for column in columns_of(district)
        if column.key in finding or not visit.is_withdrawn
        if (text := as_text(column.value(facts), district))
    ]


@require_POST
@edits.in_one_transaction
def tick_visit(request: SignedInRequest, participant_id: UUID) -> HttpResponse:
    visit = visit_or_404(request.user, participant_id)
    if not _tick(request, get_object_or_404(waiting.tickable_visits(request.user), pk=visit.pk)):
        return redirect(_list_url(request, open=str(visit.pk)))
    if following := request.GET.get("open"):
        return redirect(_list_url(request, open=following) + "#opened")
    return redirect(_list_url(request))


@edits.in_one_transaction
def statements(request: SignedInRequest, version_id: UUID) -> HttpResponse:
    user = request.user
    version = version_or_404(user, version_id)
    require_planner(user)
    report = waiting.finalized_reports(user).get(pk=version.report_id)
    if request.method == "POST":
        if not _tick(request, report):
            return redirect("statements", report.latest.pk)
        following = waiting.reports_to_enter(user).first()
        return redirect("statements", following.latest.pk) if following else redirect("to-enter")
    if version != report.latest:
        return redirect("statements", report.latest.pk)
    check([report])
    audit.record(user, "report.view", report.client_id, version=version.pk)
    context = {
        "report": report,
        "client": report.client,
        "is_entered": report.ticks.filter(revision=report.current).exists(),
        "is_in_doubt": not report.withdrawn_at and is_in_doubt(report),
    }
    if not (report.withdrawn_at or context["is_in_doubt"]):
        others, wording = OtherChildren.of(report.client_id), ReportWording.load(version.wording)
        closing = {"comment": _("Comment"), "recommendation": _("Recommendation")}
        context["statements"] = statements_of(version, DistrictFormat.of(user), others)
        context["lacks_figures"] = lacks_figures(version)
        context["closing"] = [
            Copyable(key, label, others.hidden_in(text, screened=version.is_screened), True)
            for key, label in closing.items()
            if (text := getattr(wording, key))
        ]
    return render(request, "elsewhere/statements.html", context)


def _tick(request: SignedInRequest, record: Any) -> bool:
    try:
        services.tick(user=request.user, record=record, seen=request.POST.get("seen", ""))
    except ValidationError as error:
        messages.warning(request, error.messages[0])
        return False
    # The next one takes its place on the screen, so say which one went.
    when = day_text(record.date) if isinstance(record, Participant) else record
    words = _("Ticked: %(name)s, %(when)s.")
    messages.success(request, words % {"name": record.client, "when": when})
    return True


@require_POST
def tick_many(request: SignedInRequest) -> HttpResponse:
    form, reports = TickUntilForm(request.POST), "reports" in request.POST
    if reports:
        require_planner(request.user)
    if form.is_valid():
        count = services.tick_until(user=request.user, reports=reports, **form.cleaned_data)
        words = ngettext("%s is ticked as entered.", "%s are ticked as entered.", count)
        messages.success(request, words % count)
    else:
        problem = _("Nothing was ticked. Check the date: %s")
        messages.error(request, problem % form.errors["day"][0])
    return redirect(_list_url(request))


@require_POST
def undo(request: SignedInRequest) -> HttpResponse:
    try:
        services.undo_ticks(
            user=request.user, at=forms.DateTimeField().clean(request.POST.get("at"))
        )
    except ValidationError:
        messages.error(request, _("There is no such tick to take back."))
    return redirect(_list_url(request))


def _list_url(request: SignedInRequest, **more: str) -> str:
    place = {name: request.GET[name] for name in ("by", "page") if name in request.GET}
    return reverse("to-enter", query=place | more)


@require_POST
def copied(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    """A Copy button reports here. The trail is never erased, so it takes codes and no words."""
    client = client_or_404(request.user, client_id)
    detail = {
        name: code
        for name in ("what", "record")
        if re.fullmatch(r"[a-z0-9_-]{1,40}", code := request.GET.get(name, ""))
    }
    audit.record(request.user, "client.copy", client.pk, **detail)
    return HttpResponse(status=204)
