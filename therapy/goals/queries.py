from collections.abc import Iterable
from uuid import UUID

from django.shortcuts import get_object_or_404

from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.goals.models import Goal


def goal_or_404(user: User, client_id: UUID, goal_id: UUID) -> Goal:
    visible = Goal.objects.filter(client__in=Client.objects.visible_to(user))
    return get_object_or_404(visible.select_related("client"), client=client_id, pk=goal_id)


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
