"""The criteria that a sheet's column of targets gives a goal."""

from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal

from therapy.goals.models import Criterion, Goal

Targets = Mapping[date, Decimal]  # by day, in order


def for_new_goal(goal: Goal, targets: Targets) -> list[Criterion]:
    """The first target holds from the goal's start."""
    first = next(iter(targets.values()), goal.measured_as.first_target)
    criterion = Criterion(goal=goal, starts_on=goal.starts_on, threshold=Decimal(first or 0))
    criterion.confirmed = bool(targets) or goal.measured_as.is_percentage
    return [criterion, *changes_after(goal.starts_on, criterion, targets)]


def changes_after(day: date, latest: Criterion, targets: Targets) -> list[Criterion]:
    """A criterion for each later day on which the sheet's target changes."""
    found, before = [], next(iter(targets.values()), None)
    for on, target in targets.items():
        if on > day and target not in (before, latest.threshold):
            terms = latest.values | {"threshold": target}
            found.append(latest := Criterion(goal=latest.goal, starts_on=on, **terms))
        before = target
    return found


def corrected(
    goal: Goal, targets: Targets, days: Collection[date], imported: Collection[date]
) -> list[Criterion]:
    """All of a stored goal's criteria, as the sheet has them on its own `days`.

    The other days that were `imported` keep their targets. Empty if nothing changes.
    """
    stored = {each.starts_on: each.threshold for each in goal.criteria.all()}
    start, last = min(stored), max(days)
    if not (wanted := {day: target for day, target in targets.items() if day >= start}):
        return []
    if min(days) <= start:
        wanted.setdefault(start, wanted[min(wanted)])
    first = min(wanted)
    if later := min((day for day in imported if day > last), default=None):
        wanted[later] = goal.criterion_on(later).threshold
    wanted |= {day: target for day, target in stored.items() if not first <= day <= last}
    found: list[Criterion] = []
    for day, target in sorted(wanted.items()):
        if not found or target != found[-1].threshold:
            terms = goal.criterion_on(day).values | {"threshold": target}
            terms["confirmed"] |= first <= day <= last
            found.append(Criterion(goal=goal, starts_on=day, **terms))
    is_same = {each.starts_on: each.threshold for each in found} == stored
    # One whose words disagree with its target stays unsure.
    return [] if is_same and (goal.sentence or goal.criterion_on(last).confirmed) else found
