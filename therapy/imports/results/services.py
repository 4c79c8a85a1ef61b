"""Stores a plan of results."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.core import serializers
from django.db.models import Model

from therapy.accounts.models import User
from therapy.db.bulk import delete
from therapy.goals import agreement
from therapy.imports.children import Choice
from therapy.imports.dates import DateOrder
from therapy.imports.models import Import, ImportKind
from therapy.imports.results.changes import (
    NOTE_SECTION,
    GoalPlan,
    ResultChanges,
    VisitPlan,
    note_of,
)
from therapy.imports.results.plan import plan_import
from therapy.imports.sheet import Sheet
from therapy.imports.storing import Turn, store
from therapy.imports.undoing.goals import replace_criteria
from therapy.imports.undoing.visits import state_of
from therapy.notes.models import Note, NoteFormat
from therapy.sessions.imported import drafted
from therapy.sessions.models import BaselineMark, Tap
from therapy.sessions.taps import SEAL, seal_of_new


def import_results(
    *,
    user: User | None,
    sheet: Sheet,
    order: DateOrder | None = None,
    choice: Choice | None = None,
    previewed: str | None = None,
) -> ResultChanges:
    make_plan = partial(plan_import, sheet, user=user, order=order, choice=choice)
    return store(Import(kind=ImportKind.RESULTS, user=user), sheet, make_plan, prepare, previewed)


def prepare(turn: Turn, plan: ResultChanges, items: list[GoalPlan | VisitPlan]) -> None:
    goals = [each for each in items if isinstance(each, GoalPlan)]
    visits = [each for each in items if isinstance(each, VisitPlan)]
    turn.counts.update(ResultChanges(goals, visits, present=0).counts)
    for goal in goals:
        _add_goal(turn, goal)
    for visit in visits:
        plan.clock += timedelta(microseconds=1)
        _add_visit(turn, visit, plan.clock)
    # Any child may use these, so the first turn stores them all, and its undoing comes last.
    for entry in plan.catalog:
        turn.record(f"{entry._meta.model_name}.add", None, entry=entry.pk)
        for client_id in turn.notes:
            turn.note(client_id, "catalog", entry.slug)
    _write(turn, [*plan.catalog, *plan.catalog_links])
    turn.steps += [plan.catalog.clear, plan.catalog_links.clear]


def _write(turn: Turn, rows: Iterable[Model]) -> None:
    for row in rows:
        fields = () if row._state.adding else row._meta.fields
        turn.write(row, [each.name for each in fields if not each.primary_key])


def _add_goal(turn: Turn, plan: GoalPlan) -> None:
    client_id, goal = plan.client.pk, plan.goal
    for newest in plan.criteria[-1:]:
        if agreement.disagrees(vars(goal) | newest.values):
            newest.confirmed = False
    if plan.is_corrected:
        was = serializers.serialize("json", goal.criteria.all())
        left = [str(each.pk) for each in plan.criteria]
        turn.note(client_id, "targets", {"id": str(goal.pk), "was": was, "left": left})
        turn.steps.append(partial(replace_criteria, plan.criteria))
    else:
        _write(turn, [*plan.criteria, *plan.related_rows])
    if plan.is_new:
        turn.write(goal)
        turn.note(client_id, "goals", str(goal.pk))
        turn.record("goal.add", client_id, goal=goal.pk, imported=True)
        return
    for criterion in plan.criteria:
        if not plan.is_corrected:
            turn.note(client_id, "criteria", str(criterion.pk))
        terms = {"on": criterion.starts_on, "threshold": criterion.threshold}
        turn.record("goal.criterion", client_id, goal=goal.pk, **terms, imported=True)


def _add_visit(turn: Turn, plan: VisitPlan, at: datetime) -> None:
    visit, rows = drafted(plan, at)
    if plan.stored:
        turn.visits.append(visit)
    else:
        seal = seal_of_new(visit, (row for row in rows if isinstance(row, Tap)))
        turn.record(SEAL, plan.client.pk, **seal)
    before = note_of(plan.stored)
    if plan.note_row:
        note = getattr(plan.stored, "note", None) or Note(participant_id=visit.pk)
        note.is_imported, note.format = True, NoteFormat.NARRATIVE
        note.sections, note.saved_at = {NOTE_SECTION: plan.note}, at
        rows.append(note)
    rows += [BaselineMark(goal_id=goal, participant_id=visit.pk) for goal in plan.marks]
    if plan.unmarks:
        turn.steps.append(partial(delete, BaselineMark, [mark.pk for mark in plan.unmarks]))
    _write(turn, rows)
    change: dict[str, Any] = {"id": str(visit.pk), "left": state_of(visit, plan.note)}
    if plan.stored:
        change["was"] = {
            "taps": plan.stored.tap_count,
            "minutes": plan.stored.minutes,
            "attendance": plan.stored.attendance,
            # An import only ever adds to the end of a note.
            "note_length": len(before),
            "marks": [str(row.pk) for row in rows if isinstance(row, BaselineMark)],
            "unmarked": {str(mark.pk): str(mark.goal_id) for mark in plan.unmarks},
        }
    turn.note(plan.client.pk, "visits", change)
