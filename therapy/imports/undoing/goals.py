"""Undoes imported goals, targets and words, except those used or changed since."""

import json
from datetime import date
from functools import partial
from typing import Any
from uuid import UUID

from django.core import serializers
from django.utils.translation import gettext as _
from django.utils.translation import ngettext_lazy

from therapy.db.bulk import batches, delete
from therapy.goals.models import Criterion, Goal
from therapy.imports.goals.plan import WORDED, values_of
from therapy.imports.undoing.plan import Step, UndoPlan
from therapy.reports.models import Report
from therapy.sessions.models import BaselineMark, Result, WorkSample


def wording_of(goal: Goal) -> dict[str, Any]:
    """What the import replaces of a stored goal, as plain JSON."""
    values = values_of(Goal.objects.get(pk=goal.pk))
    return dict(json.loads(json.dumps({name: values[name] for name in WORDED}, default=str)))


def plan_goals(plan: UndoPlan, staying: dict[UUID, int]) -> set[UUID]:
    """Returns the goals that go. `staying` is from `plan_visits`."""
    if not (children := plan.having("goals", "criteria")):
        return set()
    noted = {
        key: [pk for each in children.values() for pk in each.changes.get(key, [])]
        for key in ("goals", "criteria")
    }
    goals = [*Goal.objects.filter(client__in=children).values_list("pk", "parent", "client")]
    added = {pk for pk, _parent, _child in goals}.intersection(map(UUID, noted["goals"]))
    criteria = [*Criterion.objects.filter(pk__in=noted["criteria"])]
    last_days = _last_days([*added, *{each.goal_id for each in criteria}], staying)
    edited = {
        event.goal
        for client_id in children
        for event in plan.since[client_id]
        if event.action.startswith("goal.") and event.action != "goal.add"
    }
    photographed = WorkSample.objects.filter(participant__client__in=children)
    edited.update(map(str, photographed.values_list("goal", flat=True)))
    # A report keeps her judgment and comment under the goal's id.
    written = str([*Report.objects.filter(client__in=children).values_list("wording")])
    going = {pk for pk in added - {*last_days} if str(pk) not in edited and str(pk) not in written}
    going -= {parent for pk, parent, _child in goals if pk not in going}
    idle, busy = [], added - going
    for each in criteria:
        if str(each.goal_id) in edited or last_days.get(each.goal_id, date.min) >= each.starts_on:
            busy.add(each.goal_id)
        else:
            idle.append(each.pk)
    reason = _("A goal that has been used or changed since stays, with its target.")
    plan.kept += [(children[child].client, reason) for pk, _parent, child in goals if pk in busy]
    plan.will(_REMOVE, [*going])
    plan.will(_REMOVE_TARGETS, idle)
    return going


def plan_words(plan: UndoPlan) -> None:
    restored = []
    for child in plan.having("worded").values():
        worded = {each["id"]: each for each in child.changes["worded"]}
        for goal in Goal.objects.filter(pk__in=worded):
            change, now = worded[str(goal.pk)], wording_of(goal)
            if now == change["left"]:
                restored.append((goal, change["was"]))
            elif now != change["was"]:
                plan.kept.append((child.client, _("A goal that has been changed since stays so.")))
    plan.will(_RESTORE, restored)


def plan_targets(plan: UndoPlan) -> None:
    """Those that a corrected sheet replaced."""
    restored = []
    for child in plan.having("targets").values():
        edited = {e.goal for e in plan.since[child.client_id] if e.action.startswith("goal.crit")}
        for change in child.changes["targets"]:
            was = [each.object for each in serializers.deserialize("json", change["was"])]
            now = {str(each.pk) for each in Criterion.objects.filter(goal=change["id"])}
            if now == {*change["left"]} and change["id"] not in edited:
                restored.append(was)
            elif now and now != {str(each.pk) for each in was}:
                plan.kept.append((child.client, _("A goal that has been changed since stays so.")))
    plan.will(_RESTORE_TARGETS, restored)


def replace_criteria(criteria: list[Criterion]) -> None:
    """They are all of one goal's."""
    Criterion.objects.filter(goal=criteria[0].goal_id).delete()
    Criterion.objects.bulk_create(criteria)


def _last_days(goals: list[UUID], staying: dict[UUID, int]) -> dict[Any, date]:
    """The day of each one's last result that stays."""
    days: dict[Any, date] = {}
    for ids in batches(goals, 50):
        results = Result.objects.filter(goal__in=ids).order_by()
        rows = results.values_list("goal", "participant", "first_tap", "participant__date")
        for goal_id, visit_id, first_tap, day in rows:
            if first_tap <= staying.get(visit_id, first_tap):
                days[goal_id] = max(day, days.get(goal_id, day))
    return days


def _remove(goals: list[UUID]) -> None:
    BaselineMark.objects.filter(goal__in=goals).delete()
    Goal.objects.filter(pk__in=goals).update(parent=None)
    Goal.objects.filter(pk__in=goals).delete()


def _restore(goals: list[tuple[Goal, dict[str, Any]]]) -> None:
    for goal, was in goals:
        terms = {name: was.pop(name) for name in Criterion.VALUES if name in was}
        Goal.objects.filter(pk=goal.pk).update(**was)
        Criterion.objects.filter(pk=[*goal.criteria.all()][-1].pk).update(**terms)


_REMOVE = Step(_remove, ngettext_lazy("%d goal is removed.", "%d goals are removed."))
_REMOVE_TARGETS = Step(
    partial(delete, Criterion),
    ngettext_lazy("%d new target is removed.", "%d new targets are removed."),
)
_RESTORE_TARGETS = Step(
    lambda goals: [*map(replace_criteria, goals)],
    ngettext_lazy("%d goal gets its earlier target back.", "%d goals get their targets back."),
)
_RESTORE = Step(
    _restore,
    ngettext_lazy(
        "%d goal gets its earlier words and target back.",
        "%d goals get their earlier words and targets back.",
    ),
)
