from collections.abc import Iterable, Mapping
from copy import copy
from datetime import date, timedelta
from itertools import takewhile
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.catalog.models import Skill
from therapy.clients.models import Client
from therapy.clients.services import refuse_goal_if_leaving
from therapy.goals.models import Criterion, Goal, GoalState, Phase
from therapy.goals.queries import is_only_guessed, result_days
from therapy.goals.screen_measures import offers_of
from therapy.goals.wording import write_sentence
from therapy.measures import MEASURES

# Changing one of these would change what the stored results mean.
FIXED_FIELDS = frozenset({"measure", "higher_is_better", "source", "measured_by", "parent"})
FIXED_FIELDS |= {"screen_measure", "screen_measure_label", "access"}
_CLOSING = ("state", "closed_on")


@transaction.atomic
def add_goal(
    *,
    user: User | None,
    client: Client,
    skills: Iterable[Skill] = (),
    criterion: Mapping[str, Any] | None = None,
    is_checked: bool = False,
    **fields: Any,
) -> Goal:
    """`criterion` holds whatever differs from the measure's usual target, in 3 sessions running.

    If it `is_checked`, constraints are left to the database: trying them is most of the work.
    """
    refuse_goal_if_leaving(client)
    goal = Goal(client=client, **fields)
    if goal.measure in MEASURES:  # full_clean refuses any other
        goal.higher_is_better = goal.measured_as.direction(goal.higher_is_better)
    if parent := goal.parent:
        if parent.client_id != client.pk or parent.parent_id:
            raise ValidationError(_("An objective goes directly under one of this child’s goals."))
        _require_open(parent)
    if goal.measured_by and not goal.measured_by.game:
        raise ValidationError(_("That activity is not played on screen."))
    if goal.measured_by:
        offer = offers_of(goal.measured_by).get(goal.screen_measure)
        if not offer or offer.measure != goal.measure:
            raise ValidationError(_("That activity does not measure this."))
        goal.screen_measure_label = offer.label if offer.key else ""
    checks = {"validate_unique": not is_checked, "validate_constraints": not is_checked}
    goal.full_clean(None, **checks)
    goal.save()
    goal.skills.set(skills)
    usual = goal.measured_as.first_target
    terms = {**({} if usual is None else {"threshold": int(usual)}), **(criterion or {})}
    first = Criterion(goal=goal, starts_on=goal.starts_on, **terms)
    first.full_clean(None, **checks)
    first.save()
    audit.record(user, "goal.add", client.pk, goal=goal.pk)
    return goal


@transaction.atomic
def correct_goal(
    *,
    user: User | None,
    goal: Goal,
    version: Criterion | None = None,
    skills: Iterable[Skill] | None = None,
    **values: Any,
) -> None:
    """Fixes a mistake: the goal reads, and is judged, as if it had been written so.

    `values` are fields of the goal and of `version`, which is its newest unless given.
    """
    goal.refresh_from_db()
    versions = list(goal.criteria.all())
    at = versions.index(version) if version else len(versions) - 1
    _revise(user, goal, versions, at, skills, values, is_fix=True)


@transaction.atomic
def change_goal(
    *,
    user: User | None,
    goal: Goal,
    on: date,
    skills: Iterable[Skill] | None = None,
    **values: Any,
) -> None:
    """Like `correct_goal`, but the days before `on` keep the goal as it was."""
    goal.refresh_from_db()
    versions = list(goal.criteria.all())
    if len(versions) > 1 and on < versions[-1].starts_on:
        message = _("This goal last changed on %(day)s. Choose that day or a later one.")
        raise ValidationError(message % {"day": date_format(versions[-1].starts_on)})
    if on > versions[-1].starts_on:
        versions.append(Criterion(goal=goal, starts_on=on, **versions[-1].values))
    _revise(user, goal, versions, len(versions) - 1, skills, values, is_fix=False)


@transaction.atomic
def undo_change(*, user: User, goal: Goal, version: Criterion) -> None:
    """Takes back the goal's newest change, which `version` must be."""
    *earlier, latest = Criterion.objects.filter(goal=goal)
    if not earlier or latest != version:
        raise ValidationError(_("Only the latest change can be taken back."))
    words = {name: old for name, old in latest.replaced_words.items() if name in Goal.DATED}
    _assign(goal, words)
    goal.full_clean()
    goal.save(update_fields=list(words))
    if not latest.ends_closing_of:
        _remove(user, latest)
    elif words or latest.values != earlier[-1].values:  # changed on the day it was reopened
        _assign(latest, earlier[-1].values)
        latest.replaced = {name: latest.replaced[name] for name in _CLOSING}
        latest.save()
        audit.record(user, "goal.criterion", goal.client_id, goal=goal.pk, on=latest.starts_on)
    else:
        _remove(user, latest)
        for version_below in Criterion.objects.filter(
            goal__parent=goal, starts_on=latest.starts_on
        ):
            if version_below.ends_closing_of == latest.ends_closing_of:
                _forget_closing(user, version_below)


def _forget_closing(user: User, version: Criterion) -> None:
    goal, day = version.goal, version.starts_on
    version.replaced = {name: old for name, old in version.replaced.items() if name in Goal.DATED}
    if version.replaced or version.values != goal.criterion_on(day - timedelta(1)).values:
        version.save()
        audit.record(user, "goal.criterion", goal.client_id, goal=goal.pk, on=day)
    else:
        _remove(user, version)


def _revise(
    user: User | None,
    goal: Goal,
    versions: list[Criterion],
    at: int,
    skills: Iterable[Skill] | None,
    values: dict[str, Any],
    *,
    is_fix: bool,
) -> None:
    """Spells out every version's words, edits those of `versions[at]`, and stores what differs."""
    if fixed := FIXED_FIELDS & values.keys():
        raise TypeError(f"{', '.join(sorted(fixed))} cannot change once a goal is written")
    version = versions[at]
    terms = {name: values.pop(name) for name in Criterion.VALUES if name in values}
    terms = {name: terms[name] for name in _assign(version, terms)}
    words = {name: values.pop(name) for name in Goal.DATED if name in values}
    before = _assign(goal, values)
    if "total" in before:
        require_total_may_change(goal, before["total"])
        version.clean()

    stood = [copy(goal.as_of(each.starts_on)) for each in versions]
    old = _assign(stood[at], words)
    if stood[at].sentence_is_built and "sentence" not in words and (terms or old or before):
        old |= _assign(stood[at], _built(stood[at], version))
    if is_fix:
        _share_fix(stood, versions, at, old, with_sentence=terms.keys().isdisjoint(Criterion.TERMS))
    if any(then.due_on and then.due_on < goal.starts_on for then in stood[:-1]):
        raise ValidationError(_("A goal cannot be due before it starts."))
    before |= _assign(goal, {name: getattr(stood[-1], name) for name in Goal.DATED})
    goal.full_clean()
    goal.save(update_fields=list(before))
    if skills is not None:
        goal.skills.set(skills)
    if before or old or skills is not None:
        audit.record(user, "goal.edit", goal.client_id, goal=goal.pk, fields=sorted(before | old))

    for index, each in enumerate(versions):
        then, earlier = stood[index], stood[max(index - 1, 0)]
        # Not words: the state that a reopening ended.
        replaced = {name: was for name, was in each.replaced_words.items() if name in _CLOSING}
        replaced |= {
            name: getattr(earlier, name)
            for name in Goal.DATED
            if getattr(earlier, name) != getattr(then, name)
        }
        is_newest_change = index == at == len(versions) - 1 > 0
        if (
            is_newest_change
            and not _is_reworded(then, replaced)
            and each.values == versions[index - 1].values
        ):
            if not each._state.adding:
                _remove(user, each)
        elif replaced != each.replaced_words or (each is version and terms):
            each.replaced = replaced
            each.full_clean()
            each.save()
            details = {"on": each.starts_on, **(terms if each is version else {})}
            audit.record(user, "goal.criterion", goal.client_id, goal=goal.pk, **details)


def _share_fix(
    stood: list[Goal],
    versions: list[Criterion],
    at: int,
    old: Mapping[str, Any],
    *,
    with_sentence: bool,
) -> None:
    """Fixes the same mistake in the versions on either side, for as far as they have it.

    A sentence that was fixed along with a term stays where it is: the others keep their terms.
    """
    for side in (range(at - 1, -1, -1), range(at + 1, len(stood))):
        reach = {
            name: set(takewhile(lambda index: getattr(stood[index], name) == was, side))  # noqa: B023
            for name, was in old.items()
        }
        for index in side:
            then, shared = stood[index], {name for name in old if index in reach[name]}
            shared -= {"sentence_is_built"} if with_sentence else {"sentence", "sentence_is_built"}
            if "sentence" in shared:
                shared.add("sentence_is_built")
            _assign(then, {name: getattr(stood[at], name) for name in shared})
            if shared and then.sentence_is_built:
                _assign(then, _built(then, versions[index]))


def _built(goal: Goal, version: Criterion) -> dict[str, str]:
    return {"sentence": write_sentence(goal, version, goal.client.short_name)}


def _is_reworded(goal: Goal, replaced: Mapping[str, Any]) -> bool:
    """Building the sentence afresh from the same parts is no change of the goal."""
    was_her_own = replaced.get("sentence") and replaced.get("sentence_is_built") is False
    if goal.sentence_is_built and not was_her_own:
        return bool(replaced.keys() - {"sentence", "sentence_is_built"})
    return bool(replaced)


def require_total_may_change(goal: Goal, total: int) -> None:
    """Scores out of two totals would share one chart and one median."""
    if result_days(goal) and not is_only_guessed(goal):
        text = _(
            "This goal’s results are out of %(total)s, so its total must stay %(total)s. "
            "For another total, close this goal and add a new one."
        )
        raise ValidationError(text % {"total": total})


def _assign(row: Goal | Criterion, values: Mapping[str, Any]) -> dict[str, Any]:
    """Returns what the changed fields held before."""
    before = {name: getattr(row, name) for name in values if getattr(row, name) != values[name]}
    for name in before:
        setattr(row, name, values[name])
    return before


def _remove(user: User | None, version: Criterion) -> None:
    goal, day = version.goal, version.starts_on
    audit.record(user, "goal.criterion_remove", goal.client_id, goal=goal.pk, on=day)
    version.delete()


@transaction.atomic
def add_phase(*, user: User, goal: Goal, starts_on: date, label: str) -> Phase:
    if same := goal.phases.filter(starts_on=starts_on, label=label).first():
        return same
    phase = Phase(goal=goal, starts_on=starts_on, label=label)
    phase.full_clean()
    phase.save()
    audit.record(user, "goal.phase", goal.client_id, goal=goal.pk, on=starts_on)
    return phase


@transaction.atomic
def remove_phase(*, user: User, phase: Phase) -> None:
    goal = phase.goal
    audit.record(user, "goal.phase_remove", goal.client_id, goal=goal.pk, on=phase.starts_on)
    phase.delete()


@transaction.atomic
def set_state(*, user: User, goal: Goal, state: GoalState, on: date) -> None:
    """Closing a goal closes its open objectives the same way, and reopening it reopens those.

    Closing it again the same way corrects the date. The days before a reopening keep it closed.
    """
    reopening = state == GoalState.ACTIVE
    if state == goal.state and (reopening or on == goal.closed_on):
        return
    if reopening and goal.parent:
        _require_open(goal.parent)
    following = [
        each
        for each in goal.objectives.all()
        if each.closed_with_parent or (each.is_active and not reopening)
    ]
    for each in (goal, *following):
        if reopening:
            _keep_closed_days(each, on)
        each.state, each.closed_with_parent = state, each is not goal and not reopening
        each.closed_on = None if reopening else on
        each.save(update_fields=["state", "closed_on", "closed_with_parent"])
        audit.record(user, "goal.state", each.client_id, goal=each.pk, state=state, on=on)


def _keep_closed_days(goal: Goal, reopens_on: date) -> None:
    """A reopening is a version, and the goal's closed state is what it replaced."""
    first, in_force = goal.criteria.all()[0], goal.criterion_on(reopens_on)
    if not goal.closed_on or reopens_on <= max(goal.closed_on, first.starts_on):
        return
    if in_force.starts_on < reopens_on:
        in_force = Criterion(goal=goal, starts_on=reopens_on, **in_force.values)
    in_force.replaced |= {name: getattr(goal, name) for name in _CLOSING}
    in_force.save()


def _require_open(parent: Goal) -> None:
    if not parent.is_active:
        raise ValidationError(_("The goal above this objective is closed. Reopen it first."))
