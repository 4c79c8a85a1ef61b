"""Undoes an import of goals. New ones go as those of a results import do."""

import json
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _
from django.utils.translation import ngettext_lazy

from therapy.goals.models import Criterion, Goal
from therapy.imports.goals.plan import WORDED, values_of
from therapy.imports.models import UndoPlan
from therapy.imports.results import undoing as results

_RESTORED = ngettext_lazy(
    "%d goal gets its earlier words and target back.",
    "%d goals get their earlier words and targets back.",
)


def wording_of(goal: Goal) -> dict[str, Any]:
    """What the import replaces of a stored goal, as plain JSON."""
    values = values_of(Goal.objects.get(pk=goal.pk))
    return dict(json.loads(json.dumps({name: values[name] for name in WORDED}, default=str)))


def plan_undo(plan: UndoPlan) -> list[UUID]:
    """Returns the goals that go."""
    going = results.plan_undo(plan)
    restored = []
    for child in plan.children:
        worded = {each["id"]: each for each in child.changes.get("worded", [])}
        for goal in Goal.objects.filter(pk__in=worded):
            change, now = worded[str(goal.pk)], wording_of(goal)
            if now == change["left"]:
                restored.append((goal, change["was"]))
            elif now != change["was"]:
                plan.kept.append((child.client, _("A goal that has been changed since stays so.")))
    plan.will(_restore, restored, _RESTORED)
    return going


def _restore(goals: list[tuple[Goal, dict[str, Any]]]) -> None:
    for goal, was in goals:
        terms = {name: was.pop(name) for name in Criterion.VALUES if name in was}
        Goal.objects.filter(pk=goal.pk).update(**was)
        Criterion.objects.filter(pk=[*goal.criteria.all()][-1].pk).update(**terms)
