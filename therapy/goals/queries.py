from collections.abc import Iterable
from datetime import date
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404
from django.shortcuts import get_object_or_404

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.db.reuse import CompiledOnce
from therapy.goals.models import Criterion, Goal, GoalState


def goal_or_404(user: User, client_id: UUID, goal_id: UUID) -> Goal:
    visible = Goal.objects.filter(client__in=Client.objects.visible_to(user))
    return get_object_or_404(visible.select_related("client"), client=client_id, pk=goal_id)


def parent_or_404(client: Client, goal_id: str | None) -> Goal | None:
    """The goal that a new objective goes under, from a URL's `?parent=`."""
    if not goal_id:
        return None
    try:
        return get_object_or_404(client.goals, pk=UUID(goal_id), parent=None)
    except ValueError:
        raise Http404 from None


def result_days(goal: Goal) -> set[date]:
    """The days on which something that counts was logged for the goal."""
    counted = goal.results.filter(
        observed=True, participant__voided_at=None, participant__session__is_practice=False
    )
    return set(counted.order_by().values_list("participant__date", flat=True))


def is_only_guessed(goal: Goal) -> bool:
    """Whether nobody has yet said how the goal is measured, so nothing has been judged by it."""
    return not goal.measured_by_id and [each.confirmed for each in goal.criteria.all()] == [False]


def with_unsure_goal(clients: QuerySet[Client]) -> QuerySet[Any]:
    """Gives each child an `unsure_goal_id`: that of an open goal with no target, or None."""
    newest = Criterion.objects.filter(goal=OuterRef("pk")).order_by("-starts_on")
    goals = Goal.objects.filter(client=OuterRef("pk"), state=GoalState.ACTIVE)
    marked = goals.alias(is_confirmed=Subquery(newest.values("confirmed")[:1]))
    unsure = marked.filter(is_confirmed=False).values("pk")[:1]
    return clients.annotate(unsure_goal_id=CompiledOnce(Subquery(unsure)))


def in_outline_order(goals: Iterable[Goal]) -> list[Goal]:
    """Oldest goal first, each followed by its objectives."""
    listed = list(goals)
    written = {goal.pk: goal.created_at for goal in listed}
    return sorted(
        listed,
        key=lambda goal: (
            written.get(goal.parent_id or goal.pk, goal.created_at),
            goal.parent_id is not None,
            goal.created_at,
        ),
    )
