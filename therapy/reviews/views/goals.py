"""Continuing a goal next year, in the goal builder."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.goals.rows import saved_rows
from therapy.goals.views.builder import preview
from therapy.progress.queries import progress_of
from therapy.reports.progress.goals import clinical_result
from therapy.reviews import next_year, services
from therapy.reviews.forms import NextYearForm
from therapy.reviews.views.levels import review_or_404
from therapy.saving.additions import add_once


def continue_goal(request: SignedInRequest, client_id: UUID, goal_id: UUID) -> HttpResponse:
    review = review_or_404(request, client_id)
    client = review.client
    earlier = get_object_or_404(client.goals.prefetch_related("criteria", "phases"), pk=goal_id)
    [progress] = progress_of([earlier], review.start, review.today)
    data = request.POST if request.method == "POST" else None
    form = NextYearForm(data, progress, next_year.drafted(progress, *next_year.usual_dates(review)))
    if data is not None and request.htmx:
        return preview(request, form)
    if add_once(
        request,
        form,
        lambda: services.continue_goal(
            user=request.user,
            earlier=earlier,
            outcome=form.cleaned_data.get("outcome", ""),
            **form.to_store,
        ),
        among=client.goals.all(),
        edit_url=lambda added, changed: reverse("goal-edit", args=[client_id, added.pk]),
    ):
        return _back(client_id)
    audit.record(request.user, "goal.view", client_id, goal=goal_id, page="continue")
    point = next_year.baseline_point(progress)
    context = {
        "client": client,
        "form": form,
        "progress": progress,
        "point": point,
        "result": point and clinical_result(point),
        "saved_rows": saved_rows(request.user, client),
    }
    return render(request, "reviews/next_year.html", context)


@require_POST
def undo(request: SignedInRequest, client_id: UUID, goal_id: UUID) -> HttpResponse:
    earlier = get_object_or_404(review_or_404(request, client_id).client.goals, pk=goal_id)
    try:
        services.undo_continuation(user=request.user, earlier=earlier)
    except ValidationError as refusal:
        messages.error(request, " ".join([_("Not undone."), *refusal.messages]))
        return redirect("annual-review", client_id)
    return _back(client_id)


def _back(client_id: UUID) -> HttpResponse:
    return redirect(reverse("annual-review", args=[client_id], fragment="next-year"))
