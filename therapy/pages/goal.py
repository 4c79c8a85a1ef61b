"""One goal: where it stands, its chart, and the sessions behind the figures."""

from datetime import date
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from therapy.accounts.access import SignedInRequest, require_planner
from therapy.audit import services as audit
from therapy.goals.forms import PhaseForm
from therapy.goals.measures import ATTAINMENT_NAMES
from therapy.goals.models import Goal
from therapy.goals.queries import goal_or_404
from therapy.goals.services import add_phase
from therapy.goals.wording import criterion_text
from therapy.reports.charts import chart_image
from therapy.reports.progress.trends import basis_text, effect_text
from therapy.sessions.baselines import set_baseline
from therapy.sessions.progress import GoalProgress, progress_of

SESSIONS_A_PAGE = 15
MOST_BASELINE_CHOICES = 20


def goal_page(request: SignedInRequest, client_id: UUID, goal_id: UUID) -> HttpResponse:
    """A POST adds a phase line; it comes here so that a mistake is shown in place."""
    goal = goal_or_404(request.user, client_id, goal_id)
    today = request.clinic.today()
    if request.method == "POST":
        require_planner(request.user)
    phase_form = PhaseForm(request.POST if request.method == "POST" else None, today)
    if phase_form.is_valid():
        add_phase(user=request.user, goal=goal, **phase_form.cleaned_data)
        return redirect(goal)
    progress, *objectives = _progress_with_objectives(goal, today)
    sessions = Paginator(progress.history[::-1], SESSIONS_A_PAGE)
    audit.record(request.user, "goal.view", client_id, goal=goal.pk)
    context = {
        "goal": goal,
        "client": goal.client,
        "progress": progress,
        "chart": chart_image(progress, width=640, height=330) if progress.points else None,
        "trend_basis": basis_text(progress),
        "trend_effect": effect_text(progress.trend),
        "objectives": objectives,
        "open_objectives": sum(each.goal.is_active for each in objectives),
        "other_criteria": _other_criteria(progress),
        "scale": list(zip(ATTAINMENT_NAMES.values(), goal.attainment_levels, strict=False)),
        "sessions": sessions.get_page(request.GET.get("page")),
        "phase_form": phase_form,
        **_baseline_choices(progress),
    }
    return render(request, "pages/goal.html", context)


@require_POST
def mark_baseline(request: SignedInRequest, client_id: UUID, goal_id: UUID) -> HttpResponse:
    goal = goal_or_404(request.user, client_id, goal_id)
    require_planner(request.user)
    chosen = request.POST.get("through")
    try:
        set_baseline(user=request.user, goal=goal, through=UUID(chosen) if chosen else None)
    except (ValueError, ValidationError):
        messages.error(request, _("That session has no results for this goal. Nothing changed."))
    else:
        messages.success(request, _("Baseline saved."))
    return redirect(goal)


def _progress_with_objectives(goal: Goal, today: date) -> list[GoalProgress]:
    """Over the goal's whole life, which a session entered late may begin before its start date."""
    family = Goal.objects.filter(Q(pk=goal.pk) | Q(parent=goal))
    found = progress_of(family.prefetch_related("criteria", "phases"), date.min, today)
    for each in found:
        each.start = min(today, each.goal.starts_on, *(point.date for point in each.history[:1]))
    return found


def _other_criteria(progress: GoalProgress) -> list[dict[str, Any]]:
    return [
        {
            "text": criterion_text(progress.goal, criterion),
            "starts_on": criterion.starts_on,
            "is_coming": criterion.starts_on > progress.criterion.starts_on,
            "reached_on": progress.reached_on(criterion),
        }
        for criterion in progress.goal.criteria.all()
        if criterion != progress.criterion
    ]


def _baseline_choices(progress: GoalProgress) -> dict[str, Any]:
    marked = [number for number, point in enumerate(progress.history, 1) if point.is_baseline]
    last = max(marked, default=0)
    return {
        "baseline_choices": progress.history[: max(MOST_BASELINE_CHOICES, last)],
        "baseline_length": last,
    }
