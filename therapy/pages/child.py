"""A child's page, and the list of all their visits."""

from dataclasses import replace
from datetime import date, timedelta
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q, prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.queries import client_or_404
from therapy.goals.models import Goal, GoalState
from therapy.reports.charts import ChartImage, chart_image
from therapy.schedule.minutes import standing
from therapy.sessions.models import Participant, ParticipantQuerySet, Result
from therapy.sessions.progress import GoalProgress, progress_of
from therapy.sessions.queries import counted_results
from therapy.sessions.summaries import skill_summaries

_LOOK_BACK = timedelta(days=182)
_RECENT_VISITS = 6


@require_safe
def child(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client, today = client_or_404(request.user, client_id), request.clinic.today()
    goals = list(client.goals.all())
    in_hand = [goal for goal in goals if goal.state == GoalState.ACTIVE]
    prefetch_related_objects(in_hand, "criteria", "phases")
    since = today - _LOOK_BACK
    results = _results(client, goals, since, today)
    active = progress_of(in_hand, since, today, results)
    audit.record(request.user, "client.view", client.pk)
    context = {
        "client": client,
        "goals": [(each, _chart(each)) for each in active],
        "closed_goals": [goal for goal in goals if not goal.is_active],
        "skills": skill_summaries([each for each in results if each.participant.date >= since]),
        "visits": _visits(client)[:_RECENT_VISITS],
        "running": client.visits.running().select_related("session").in_order().last(),
        "standing": standing(client, today),
    }
    return render(request, "pages/child.html", context)


@require_safe
def visits(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    page = Paginator(_visits(client), 40).get_page(request.GET.get("page"))
    audit.record(request.user, "client.view", client.pk, page="visits")
    return render(request, "pages/visits.html", {"client": client, "visits": page})


def _results(client: Client, goals: list[Goal], since: date, today: date) -> list[Result]:
    """Those of the period, and the active goals' earlier ones, each read once."""
    active = [goal for goal in goals if goal.state == GoalState.ACTIVE]
    lately = client.visits.filter(date__gte=since)
    found = counted_results(until=today).filter(Q(goal__in=active) | Q(participant__in=lately))
    results, by_id = list(found), {goal.pk: goal for goal in goals}
    for result in results:
        result.goal = by_id[result.goal_id] if result.goal_id else None
    prefetch_related_objects(results, "skill", "goal__skills", "activity__skills")
    return results


def _chart(progress: GoalProgress) -> ChartImage | None:
    """From the first result on, so that a new goal's points are not crowded at the edge."""
    if not progress.points:
        return None
    start = max(progress.start, min(progress.points[0].date, progress.end - timedelta(days=14)))
    return chart_image(replace(progress, start=start), width=400, height=220)


def _visits(client: Client) -> ParticipantQuerySet:
    """Newest first. A voided note stays listed; an absence that was taken back does not."""
    owed = Participant.objects.awaiting_make_up().filter(pk=OuterRef("pk"))
    listed = Participant.objects.filter(client=client).exclude(
        voided_at__isnull=False, note__signature=None
    )
    related = listed.select_related("session__therapist", "makes_up__session")
    return related.annotate(is_owed=Exists(owed)).in_order().reverse()
