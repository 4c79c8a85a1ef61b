"""A child's page, and the list of all their visits."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import (
    Exists,
    F,
    OuterRef,
    Prefetch,
    Q,
    QuerySet,
    Subquery,
    UUIDField,
    prefetch_related_objects,
)
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client, Cover, VisibleIds
from therapy.clients.queries import client_or_404
from therapy.db.reuse import CompiledOnce, built_once
from therapy.endings.services import standing_discharge
from therapy.goals.models import Goal, Phase
from therapy.progress.queries import GoalProgress, progress_of, results_with_baselines
from therapy.progress.summaries import skill_summaries
from therapy.reports.charts import ChartImage, chart_image
from therapy.schedule.standings import standings
from therapy.sessions.models import Participant, ParticipantQuerySet, Result
from therapy.sessions.rights import Right, right_of

_LOOK_BACK = timedelta(days=182)
_RECENT_VISITS, _RECENT_GOALS = 6, 10
# What the page reads of each result. Every other column would be decoded a hundred times over.
_OF_A_RESULT = (
    *(field.name for field in Result._meta.fields),
    *("participant__date", "participant__minutes"),
    *(f"participant__session__{name}" for name in ("started_at", "ended_at", "service")),
    *("participant__session__is_imported", "participant__session__is_additional"),
    *("skill__name", "skill__position", "activity__name", "activity__position"),
)


@require_safe
def child(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    if not (team := _care_team(request.user, client_id)):
        raise Http404
    client, today = team[0].client, request.clinic.today()
    goals, since = list(_goals().filter(client=client)), today - _LOOK_BACK
    for goal in goals:
        goal.client = client
    in_hand = [goal for goal in goals if (goal.closed_on or date.max) > today]
    # Few goals have a phase line, and a query for none is not sent.
    phases = (
        Phase.objects.all() if any(goal.has_phases for goal in in_hand) else Phase.objects.none()
    )
    prefetch_related_objects(in_hand, "criteria", Prefetch("phases", phases))
    results, by_id = _results(client, in_hand, since, today), {goal.pk: goal for goal in goals}
    for result in results:
        result.goal = by_id[result.goal_id] if result.goal_id else None
    active = progress_of(in_hand, since, today, results)
    closed = [goal for goal in goals if goal not in in_hand]
    closed.sort(key=lambda goal: goal.closed_on or today, reverse=True)
    audit.record(request.user, "client.view", client.pk)
    context = {
        "client": client,
        "goals": [(each, _chart(each)) for each in active],
        "closed_goals": closed if "all-goals" in request.GET else closed[:_RECENT_GOALS],
        "closed_count": len(closed),
        "discharge": standing_discharge(client),
        "skills": skill_summaries([each for each in results if each.participant.date >= since]),
        "visits": _not_taken_back(request.user.pk).filter(client=client)[:_RECENT_VISITS],
        "running_id": team[0].running_id,
        "care_team": sorted(str(each.user) for each in team),
        "standing": standings([client], today),
    }
    return render(request, "clients/child.html", context)


@require_safe
def visits(request: SignedInRequest, client_id: UUID) -> HttpResponse:
    client = client_or_404(request.user, client_id)
    listed = _visits(request.user.pk).filter(client=client)
    page = Paginator(listed, 40).get_page(request.GET.get("page"))
    audit.record(request.user, "client.view", client.pk, page="visits")
    return render(request, "clients/visits.html", {"client": client, "visits": page})


@built_once
def _goals() -> QuerySet[Any]:
    phases = Phase.objects.filter(goal=OuterRef("pk"))
    return Goal.objects.annotate(has_phases=Exists(phases)).order_by("created_at")


def _care_team(user: User, client_id: UUID) -> list[Any]:
    """Each place on it, with the child and any running session. Empty if she is not on it."""
    places = list(_places(user.pk, False).filter(client=client_id))
    # A colleague may be covering for someone who has since left the team.
    return places or list(_places(user.pk, True).filter(client=client_id))


@built_once
def _places(user: UUID, covers: bool) -> QuerySet[Any]:
    team: QuerySet[Any] = Client.care_team.through.objects.all()
    places = Cover.objects.current() if covers else team
    running = Participant.objects.running().filter(client=OuterRef("client")).in_order().reverse()
    hers = places.filter(client__in=VisibleIds(user)).select_related("client", "user")
    running_id = CompiledOnce(Subquery(running.values("session")[:1], UUIDField()))
    found: QuerySet[Any] = hers.annotate(running_id=running_id)
    return found


def _results(client: Client, active: list[Goal], since: date, today: date) -> list[Result]:
    """Those of the period, and the active goals' earlier ones, each read once."""
    lately = Participant.objects.filter(client=client, date__gte=since)
    return list(_results_until(today).filter(Q(goal__in=active) | Q(participant__in=lately)))


@built_once
def _results_until(today: date) -> QuerySet[Result]:
    return results_with_baselines(today).select_related("skill", "activity").only(*_OF_A_RESULT)


@built_once
def _not_taken_back(user: UUID) -> ParticipantQuerySet:
    """Without an absence that its own author took back: the full list has those."""
    taken_back = Q(session__started_at=None, voided_by=F("session__therapist"))
    return _visits(user).exclude(taken_back)


def _chart(progress: GoalProgress) -> ChartImage | None:
    """From the first result on, so that a new goal's points are not crowded at the edge."""
    if not progress.points:
        return None
    start = max(progress.start, min(progress.points[0].date, progress.end - timedelta(days=14)))
    return chart_image(replace(progress, start=start), width=400, height=220)


@built_once
def _visits(user: UUID) -> ParticipantQuerySet:
    """Newest first, with the voided and the removed. A removed import can be imported afresh."""
    owed = Participant.objects.awaiting_make_up().filter(pk=OuterRef("pk"))
    made_up = Participant.objects.making_up(OuterRef("pk")).filter(minutes__isnull=False)
    listed = Participant.objects.filter(replaced_by=None).exclude(
        voided_at__isnull=False, session__is_imported=True
    )
    related = listed.select_related("session__therapist", "makes_up__session", "voided_by")
    marked = related.alias(right=right_of(user)).annotate(
        is_owed=CompiledOnce(Exists(owed)),
        is_made_up=CompiledOnce(Exists(made_up)),
        may_correct=CompiledOnce(Q(right__gte=Right.CORRECT)),
    )
    return marked.in_order().reverse()
