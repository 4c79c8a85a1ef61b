"""Stores a plan of results."""

from collections import defaultdict
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Model
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.db.bulk import batches
from therapy.goals import agreement
from therapy.goals.models import Criterion
from therapy.imports.children import Choice
from therapy.imports.dates import DateOrder
from therapy.imports.models import ImportKind
from therapy.imports.results.changes import (
    NOTE_SECTION,
    GoalPlan,
    ResultChanges,
    VisitPlan,
    note_of,
)
from therapy.imports.results.plan import plan_import
from therapy.imports.results.undoing import state_of
from therapy.imports.sheet import Sheet
from therapy.imports.storing import Writes, store
from therapy.jobs.progress import counted
from therapy.notes.models import Note, NoteFormat
from therapy.sessions.imported import drafted
from therapy.sessions.models import BaselineMark, Participant
from therapy.sessions.taps import seal_taps


class ResultWrites(Writes):
    def __init__(self, plan: ResultChanges, user: User | None) -> None:
        super().__init__(ImportKind.RESULTS, plan, user)
        self.source.counts, self._now = plan.counts, self.source.at
        self._changed: list[Model] = []
        self._visits: list[Participant] = []
        self._events: defaultdict[str, list[Any]] = defaultdict(list)
        # By child, what `undoing` needs.
        self._changes: defaultdict[UUID, defaultdict[str, list[Any]]]
        self._changes = defaultdict(lambda: defaultdict(list))
        for entry in plan.catalog:
            self._events[f"{entry._meta.model_name}.add"].append((None, {"entry": entry.pk}))
        self._write(*plan.catalog, *plan.catalog_links)
        for goal in plan.goals:
            self._add_goal(goal)
        for visit in counted(plan.visits, _("Preparing sessions")):
            self._add_visit(visit)
        for client_id, changes in self._changes.items():
            self.note(client_id, {**changes, "catalog": [e.slug for e in plan.catalog]})

    def run(self) -> None:
        super().run()
        for row in self._changed:
            row.save()
        for action, subjects in self._events.items():
            audit.record_each(self.user, action, subjects)
        for visits in batches(self._visits):
            seal_taps(self.user, *visits)
        detail = {"source": self.source.pk, **self.source.counts}
        audit.record_list(self.user, "results.import", self._changes, **detail)

    def _write(self, *rows: Model) -> None:
        for row in rows:
            if row._state.adding:
                self.insert(row)
            else:
                self._changed.append(row)

    def _add_goal(self, plan: GoalPlan) -> None:
        client_id, goal = plan.client.pk, plan.goal
        for newest in plan.criteria[-1:]:
            if agreement.disagrees(vars(goal) | newest.values):
                newest.confirmed = False
        self._write(*plan.criteria, *plan.related_rows)
        if plan.is_new:
            self._write(goal)
            self._changes[client_id]["goals"].append(str(goal.pk))
            self._events["goal.add"].append((client_id, {"goal": goal.pk, "imported": True}))
        else:
            for criterion in plan.criteria:
                self._add_criterion(client_id, criterion)

    def _add_criterion(self, client_id: UUID, criterion: Criterion) -> None:
        self._changes[client_id]["criteria"].append(str(criterion.pk))
        terms = {"on": criterion.starts_on, "threshold": criterion.threshold, "imported": True}
        self._events["goal.criterion"].append((client_id, {"goal": criterion.goal_id, **terms}))

    def _add_visit(self, plan: VisitPlan) -> None:
        visit, rows = drafted(plan, self._now + timedelta(microseconds=len(self._visits)))
        self._visits.append(visit)
        self._write(*rows)
        before = note_of(plan.stored)
        if plan.note_row:
            note = getattr(plan.stored, "note", None) or Note(participant_id=visit.pk)
            note.is_imported, note.format = True, NoteFormat.NARRATIVE
            note.sections, note.saved_at = {NOTE_SECTION: plan.note}, self._now
            self._write(note)
        change: dict[str, Any] = {"id": str(visit.pk), "left": state_of(visit, plan.note)}
        if plan.stored:
            change["was"] = {
                "taps": plan.stored.tap_count,
                "minutes": plan.stored.minutes,
                "attendance": plan.stored.attendance,
                # An import only ever adds to the end of a note.
                "note_length": len(before),
                "marks": [str(row.pk) for row in rows if isinstance(row, BaselineMark)],
            }
        self._changes[plan.client.pk]["visits"].append(change)


def import_results(
    *,
    user: User | None,
    sheet: Sheet,
    order: DateOrder | None = None,
    choice: Choice | None = None,
    previewed: str | None = None,
) -> ResultChanges:
    return store(
        lambda: plan_import(sheet, user=user, order=order, choice=choice),
        lambda plan: ResultWrites(plan, user),
        previewed,
    )
