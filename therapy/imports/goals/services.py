"""Stores a plan of goals."""

from functools import partial

from therapy.accounts.models import User
from therapy.goals.from_words import add_goal_from_words
from therapy.goals.services import correct_goal
from therapy.imports.dates import DateOrder
from therapy.imports.goals.plan import WORDED, GoalChange, GoalChanges, plan_import
from therapy.imports.models import Import, ImportKind
from therapy.imports.sheet import Sheet
from therapy.imports.storing import Plan, Turn, store
from therapy.imports.undoing.goals import wording_of


def import_goals(
    *, user: User | None, sheet: Sheet, order: DateOrder | None = None, previewed: str | None = None
) -> GoalChanges:
    make_plan = partial(plan_import, sheet, user=user, order=order)
    return store(Import(kind=ImportKind.GOALS, user=user), sheet, make_plan, prepare, previewed)


def prepare(turn: Turn, _plan: Plan, changes: list[GoalChange]) -> None:
    for change in changes:
        turn.counts["goals_worded" if change.stored else "goals_created"] += 1
        turn.steps.append(partial(_write, turn, change))


def _write(turn: Turn, change: GoalChange) -> None:
    entry, values, user = change.entry, change.values, turn.user
    if goal := change.stored:
        was = wording_of(goal)
        correct_goal(user=user, goal=goal, **{n: values[n] for n in WORDED if n in values})
        note = {"id": str(goal.pk), "was": was, "left": wording_of(goal)}
        turn.note(goal.client_id, "worded", note)
    else:
        decided = {name: values[name] for name in ("title", "starts_on", "due_on")}
        parent = (change.above.stored or change.above.added) if change.above else None
        change.added = add_goal_from_words(
            user=user,
            client=entry.client,
            words=entry.words,
            parent=parent,
            is_checked=True,
            **decided,
        )
        turn.note(entry.client.pk, "goals", str(change.added.pk))
