"""Stores an on-screen game's measures as a visit's results. Nothing here knows any one game."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from fractions import Fraction
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.catalog.models import Activity
from therapy.goals.models import Goal, in_use_on
from therapy.goals.screen_measures import ACCESS_METHODS, FEWEST_EVENTS
from therapy.measures.scales import Source
from therapy.sessions.models import Participant, Result, TapKind
from therapy.sessions.taps import record_tap
from therapy.sessions.targets import Target

_OTHER_ACCESS = "other_access"
FIRST_TRY = "first_try"
# The keys of the row that says how a game ended, and how far the child got.
FINISHED, UNFINISHED = "game.finished", "game.unfinished"


@dataclass(frozen=True)
class ScreenMeasure:
    """`text` is how it prints. `value` is a percentage, a count or seconds; None for too few."""

    key: str
    label: str
    text: str
    value: float | None = None
    # What a percentage was made from, so that it can be pooled.
    successes: int | None = None
    trials: int | None = None
    # One of the few that the wrap-up and the note carry.
    headline: bool = False

    def as_headline(self) -> "ScreenMeasure":
        return replace(self, headline=True)

    def to_json(self) -> dict[str, Any]:
        names = ("successes", "trials") if self.trials else ()
        kept = ("key", "label", "text", "value", *names, *(["headline"] if self.headline else []))
        return {name: getattr(self, name) for name in kept}


def ending_of(result: Result) -> Mapping[str, Any] | None:
    """The row that says how its game ended. Results of earlier releases have none."""
    return next((row for row in result.measures if row["key"] in (FINISHED, UNFINISHED)), None)


def is_unfinished(result: Result) -> bool:
    return any(row["key"] == UNFINISHED for row in result.measures)


def _values_for_goal(
    goal: Goal, rows: Sequence[ScreenMeasure], *, whole: ScreenMeasure, access: str, day: date
) -> dict[str, Any] | None:
    """A tap's values for the goal's measure; None where it did not apply to this game.

    `whole` is the game's own accuracy. Where the game can give no fair figure, there is a row
    that says why, and the goal gets no point.
    """
    key, label = goal.screen_measure, goal.screen_measure_label or whole.label
    # With no value, so that it is never taken for the goal's figure.
    cut_short = [replace(row, value=None).to_json() for row in rows if row.key == UNFINISHED]
    row = next((each for each in rows if each.key == key), None) if key else whole
    if goal.measured_as.has_unit:
        row = row or ScreenMeasure(key, label, "0", 0)
    if row is None or not (key or whole.trials):
        return None
    events = {"count": whole.trials, "trials": row.trials}.get(goal.measured_as.figures[0])
    figures: dict[str, Any] = {}
    if cut_short and _would_flatter(goal, row, day):
        row = ScreenMeasure(row.key, label, _("game not finished"))
    elif not key:
        return {"successes": row.successes, "trials": row.trials, "measures": cut_short}
    elif row.value is None or (events is not None and events < FEWEST_EVENTS):
        row = ScreenMeasure(key, label, _("too few"))
    elif goal.measured_as.counts_trials:
        figures = {"successes": row.successes, "trials": row.trials}
    elif goal.measured_as.has_unit:
        figures = {"count": int(row.value)}
    elif goal.access and goal.access != access:
        words = {"time": row.text, "method": ACCESS_METHODS[goal.access]}
        text = _("%(time)s, not counted: this goal compares only games played by %(method)s")
        row = ScreenMeasure(_OTHER_ACCESS, label, text % words)
    return {**figures, "measures": [row.as_headline().to_json(), *cut_short]}


def _would_flatter(goal: Goal, row: ScreenMeasure, day: date) -> bool:
    """Part of a game can show that a child is short of a target, but never that she is at it."""
    if not goal.measured_as.counts_trials:
        # It has fewer mistakes than the whole, and only its first, freshest times.
        return True
    if not row.trials:
        return False
    criterion, share = goal.criterion_on(day), Fraction(100 * (row.successes or 0), row.trials)
    if goal.higher_is_better:
        return share >= (criterion.target if criterion.confirmed else 100)
    return share <= (criterion.target if criterion.confirmed else 0)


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

    Repeating the call stores nothing twice. With no trial and no measure it stores nothing.
    """
    assert target.game_id is not None
    # What she logged during the game was stored before its access method was known.
    participant.results.filter(game_id=target.game_id).update(
        settings=dict(target.settings), settings_text=target.settings_text
    )
    if not (trials or measures):
        return
    accuracy = {"successes": successes, "trials": trials} if trials else {}
    rows = [row.to_json() for row in measures]
    records: list[tuple[Target, dict[str, Any]]]
    records = [(target, {**accuracy, "seconds": seconds, "measures": rows})]
    fed = Goal.objects.filter(
        in_use_on(participant.date), client=participant.client_id, measured_by=target.activity
    )
    access = target.settings.get("access", "")
    whole = ScreenMeasure(FIRST_TRY, target.label, "", successes=successes, trials=trials)
    for goal in fed:
        given = _values_for_goal(goal, measures, whole=whole, access=access, day=participant.date)
        if given:
            records.append((replace(target, goal=goal, counter="", label=""), given))
            _settle_access(goal, given, access, participant)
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


def _settle_access(goal: Goal, given: Mapping[str, Any], access: str, visit: Participant) -> None:
    """A time goal that names no access method takes that of its first game with a figure."""
    if not goal.measured_as.needs_screen or goal.access or visit.session.is_practice:
        return
    if given["measures"][0]["value"] is not None and access in ACCESS_METHODS:
        Goal.objects.filter(pk=goal.pk).update(access=access)
