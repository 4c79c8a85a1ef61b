"""Stores a plan of goals."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.goals.from_words import add_goal_from_words
from therapy.goals.models import Goal
from therapy.goals.services import correct_goal
from therapy.imports.dates import DateOrder
from therapy.imports.goals.plan import WORDED, GoalChanges, plan_import
from therapy.imports.goals.sheet import GoalRow
from therapy.imports.goals.undoing import wording_of
from therapy.imports.models import ImportKind
from therapy.imports.sheet import Sheet
from therapy.imports.storing import Writes, store


def import_goals(
    *, user: User | None, sheet: Sheet, order: DateOrder | None = None, previewed: str | None = None
) -> GoalChanges:
    return store(
        lambda: plan_import(sheet, user=user, order=order),
        lambda plan: _Writes(plan, user),
        previewed,
    )


class _Writes(Writes):
    def __init__(self, plan: GoalChanges, user: User | None) -> None:
        super().__init__(ImportKind.GOALS, plan, user)
        self._plan, counts = plan, plan.counts
        self.source.counts = {"goals_created": counts["created"], "goals_worded": counts["updated"]}

    def run(self) -> None:
        for client_id, changes in write(self._plan, self.user).items():
            self.note(client_id, changes)
        super().run()
        audit.record(self.user, "goals.import", None, source=self.source.pk, **self.source.counts)


def write(plan: GoalChanges, user: User | None) -> dict[UUID, dict[str, list[Any]]]:
    done: dict[UUID, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    goals: dict[GoalRow | None, Goal | None] = {each.entry: each.stored for each in plan.goals}
    for change in plan.writes:
        entry, values = change.entry, change.values
        if goal := change.stored:
            was = wording_of(goal)
            correct_goal(user=user, goal=goal, **{n: values[n] for n in WORDED if n in values})
            done[goal.client_id]["worded"].append(
                {"id": str(goal.pk), "was": was, "left": wording_of(goal)}
            )
        else:
            decided = {name: values[name] for name in ("title", "starts_on", "due_on")}
            parent = goals.get(entry.parent)
            goals[entry] = goal = add_goal_from_words(
                user=user, client=entry.client, words=entry.words, parent=parent, **decided
            )
            done[goal.client_id]["goals"].append(str(goal.pk))
    return done
