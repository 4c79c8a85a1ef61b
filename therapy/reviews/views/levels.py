"""The annual review's page, and its present levels."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.clients.queries import client_or_404
from therapy.reports.progress.goals import clinical_result, outcome_text
from therapy.reports.services import record_printing
from therapy.reports.subject import Subject
from therapy.reports.views import inline_pdf, shows_pdf
from therapy.reports.wording import dated
from therapy.reviews import services
from therapy.reviews.forms import PresentLevelsForm
from therapy.reviews.models import Continuation
from therapy.reviews.next_year import baseline_point
from therapy.reviews.present_levels import IN_HAND, Review
from therapy.reviews.printing import pdf_of
from therapy.saving import edits


def review_or_404(request: SignedInRequest, client_id: UUID) -> Review:
    client = client_or_404(request.user, client_id)
    require_planner(request.user)
    return Review(client, request.clinic.today())


@require_safe
def overview(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    review = review_or_404(request, client_id)
    audit.record(request.user, "client.view", client_id, page="annual-review")
    context = {
        "client": review.client,
        "review": review,
        "page": review.page(),
        "assessments": review.client.assessments.all(),
        "goals": _goal_rows(review),
        "earlier": [each for each in review.written if each != review.saved],
    }
    return render(request, "reviews/overview.html", context)


def _goal_rows(review: Review) -> list[dict[str, Any]]:
    """An objective is listed once its goal has been continued, and a new goal under its old one."""
    links = Continuation.objects.filter(goal__client=review.client).select_related("goal")
    continued = {link.earlier_id: link.goal for link in links}
    shown = {each.goal.pk for each in review.goals}
    new = {goal.pk for earlier_id, goal in continued.items() if earlier_id in shown}
    rows = []
    for progress in review.goals:
        goal, point = progress.goal, baseline_point(progress)
        is_new = goal.pk in new and goal.starts_on > review.today - IN_HAND
        if is_new or (goal.parent_id and goal.parent_id not in continued):
            continue
        following = continued.get(goal.pk)
        rows.append(
            {
                "goal": goal,
                "latest": dated(clinical_result(point), point.date) if point else "",
                "outcome": outcome_text(progress),
                "next": following,
                "words": following
                and review.others.hidden_in(following.sentence or following.title),
            }
        )
    return rows


@edits.in_one_transaction
def edit(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    """`?afresh` starts from a new draft. Her earlier wording stands until she saves."""
    review = review_or_404(request, client_id)
    stored = review.saved.text if review.saved else ""
    is_afresh = "afresh" in request.GET or not stored
    initial = {"text": review.draft if is_afresh else stored}
    form = PresentLevelsForm(request.POST if request.method == "POST" else None, initial=initial)
    if edits.is_valid(form, as_typed=["is_up_to_date"], stored={"text": stored}):
        values = form.cleaned_data
        values["is_up_to_date"] |= is_afresh
        services.save_present_levels(user=request.user, review=review, **values)
        return redirect("annual-review", client_id)
    audit.record(request.user, "client.view", client_id, page="present-levels")
    context = {"client": review.client, "review": review, "form": form, "is_afresh": is_afresh}
    return render(request, "reviews/edit.html", context)


@require_safe
@shows_pdf
def pdf(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    """`?of=` is the id of an earlier review's."""
    review = review_or_404(request, client_id)
    wanted = request.GET.get("of")
    earlier = next((each for each in review.written if str(each.pk) == wanted), None)
    if wanted and not earlier:
        raise Http404
    page = review.page(earlier)
    subject = Subject(
        client=review.client, start=page.start, end=page.end, with_notes=False, signer=request.user
    )
    content = pdf_of(page, subject)
    record_printing(user=request.user, kind="present-levels", subjects=[subject])
    return inline_pdf(content, f"present-levels-{page.end}")
