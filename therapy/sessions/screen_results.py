"""How an on-screen game's measures land in a visit. Nothing here knows any one game."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.catalog.models import Activity
from therapy.catalog.scales import Source
from therapy.goals.models import Goal, GoalState
from therapy.sessions.models import Participant, TapKind
from therapy.sessions.taps import record_tap
from therapy.sessions.targets import Target

FIRST_TRY = "first_try"


@dataclass(frozen=True)
class ScreenMeasure:
    """A further figure from a game: `text` is how it prints, `value` the number, if it has one."""

    key: str
    label: str
    text: str
    value: float | None = None


def screen_target(
    *,
    game_id: UUID,
    activity: Activity,
    settings: Mapping[str, Any],
    settings_text: str,
    goal: Goal | None = None,
) -> Target:
    """One game's own result, or that game's result for a goal."""
    return Target(
        goal=goal,
        counter="" if goal else FIRST_TRY,
        label="" if goal else _("Right on the first try"),
        activity=activity,
        source=Source.SCREEN,
        game_id=game_id,
        settings=settings,
        settings_text=settings_text,
    )


@transaction.atomic
def record_game(
    *,
    user: User,
    participant: Participant,
    target: Target,
    at: datetime,
    successes: int,
    trials: int,
    seconds: int | None = None,
    measures: Sequence[ScreenMeasure] = (),
) -> None:
    """Stores one child's figures from one game, and feeds the goals that its activity measures.

    Repeating the call stores nothing twice. A game in which the child did nothing leaves nothing.
    """
    assert target.game_id is not None
    if not trials:
        return
    accuracy: dict[str, Any] = {"successes": successes, "trials": trials}
    records = [(target, {**accuracy, "seconds": seconds, "measures": list(map(vars, measures))})]
    fed = Goal.objects.filter(
        client=participant.client_id, measured_by=target.activity, state=GoalState.ACTIVE
    )
    records += [(replace(target, goal=goal, counter="", label=""), accuracy) for goal in fed]
    for each, values in records:
        record_tap(
            user=user,
            participant_id=participant.pk,
            tap_id=uuid.uuid5(target.game_id, f"{participant.pk}/{each.key}"),
            target=each,
            kind=TapKind.MEASURED,
            at=at,
            values=values,
        )
