"""Undoes an import of results, except for what later work depends on."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext_lazy

from therapy.audit.digests import digest_of
from therapy.audit.models import AuditEvent
from therapy.catalog.models import Activity, Skill
from therapy.db.bulk import batches, delete
from therapy.goals.models import Criterion, Goal
from therapy.imports.models import ImportedChild, UndoPlan
from therapy.imports.results.changes import NOTE_SECTION, note_of
from therapy.notes.models import Note
from therapy.sessions.models import BaselineMark, Participant, Result, Session, Tap, WorkSample
from therapy.sessions.taps import rebuild_totals, seal_taps

_CATALOG_EDITS = ("activity.edit", "activity.retire", "skill.edit", "skill.retire")
_REMOVED = ngettext_lazy("%d session is removed.", "%d sessions are removed.")
_RESTORED = ngettext_lazy(
    "%d session from an earlier import goes back to what it was.",
    "%d sessions from an earlier import go back to what they were.",
)
_GOALS = ngettext_lazy("%d goal is removed.", "%d goals are removed.")
_TARGETS = ngettext_lazy("%d new target is removed.", "%d new targets are removed.")


def state_of(visit: Participant, note: str) -> str:
    """Differs once a later import has added to the visit."""
    missed = [] if visit.is_present else [visit.attendance]
    return digest_of([visit.tap_count, visit.minutes, note, *missed])[:12]


def plan_undo(plan: UndoPlan) -> list[UUID]:
    """Returns the goals that go."""
    undoing = _Undoing()
    for child in plan.children:
        plan.participants[child.client_id], reasons = undoing.consider(child)
        plan.kept += [(child.client, reason) for reason in reasons]
    plan.will(_remove, undoing.removed, _REMOVED)
    plan.will(_restore, undoing.restored, _RESTORED)
    plan.will(_remove_goals, undoing.goals, _GOALS)
    plan.will(lambda ids: delete(Criterion, ids), undoing.criteria, _TARGETS)
    slugs = {slug for child in plan.children for slug in child.changes.get("catalog", [])}
    plan.actions.append(lambda: _remove_unused(slugs))
    return undoing.goals


@dataclass
class _Undoing:
    removed: list[Participant] = field(default_factory=list)
    # Each with what it was before.
    restored: list[tuple[Participant, dict[str, Any]]] = field(default_factory=list)
    goals: list[UUID] = field(default_factory=list)
    criteria: list[UUID] = field(default_factory=list)

    def consider(self, child: ImportedChild) -> tuple[list[UUID], list[str]]:
        """The ids of the visits that go, and the reasons for anything that stays."""
        imported = Participant.objects.filter(client=child.client_id, session__is_imported=True)
        visits = {str(visit.pk): visit for visit in imported.select_related("note")}
        # By visit, how many of its taps stay.
        staying: dict[UUID, int] = {}
        removed, reasons, used = [], set(), _used_since(child, visits)
        for change in child.changes.get("visits", []):
            if not (visit := visits.get(change["id"])):
                continue
            was, note = change.get("was"), note_of(visit)
            if state_of(visit, note) != change["left"]:
                if not (was and _is_as_it_was(visit, note, was)):
                    reasons.add(_("A later import changed some sessions. Undo that one first."))
            elif visit.pk in used:
                reasons.add(used[visit.pk])
            elif was:
                self.restored.append((visit, was))
                staying[visit.pk] = was["taps"]
            else:
                removed.append(visit)
                staying[visit.pk] = 0
        self.removed += removed
        if not self._consider_goals(child, staying):
            reasons.add(_("A goal that has been used or changed since stays, with its target."))
        return [visit.pk for visit in removed], sorted(reasons)

    def _consider_goals(self, child: ImportedChild, staying: dict[UUID, int]) -> bool:
        """Whether all that the import did to goals can go."""
        results = Result.objects.filter(participant__client=child.client_id).order_by()
        last_days: dict[UUID | None, Any] = {}
        for goal_id, visit_id, first_tap, day in results.values_list(
            "goal", "participant", "first_tap", "participant__session__date"
        ):
            if first_tap <= staying.get(visit_id, first_tap):
                last_days[goal_id] = max(day, last_days.get(goal_id, day))
        edits = AuditEvent.objects.filter(
            client_id=child.client_id, at__gt=child.source.at, action__startswith="goal."
        ).exclude(action__in=("goal.view", "goal.add"))
        details = edits.values_list("detail", flat=True)
        edited = {detail.get("goal") for detail in details if not detail.get("imported")}
        photographed = WorkSample.objects.filter(participant__client=child.client_id)
        edited.update(map(str, photographed.values_list("goal", flat=True)))
        goals = dict(Goal.objects.filter(client=child.client_id).values_list("pk", "parent"))
        added = {pk for pk in goals if str(pk) in child.changes.get("goals", [])}
        # A report keeps her judgment and comment under the goal's id.
        reports = child.client.reports.values_list("wording", flat=True)
        written = str(list(reports))
        going = {
            pk for pk in added - set(last_days) if str(pk) not in edited and str(pk) not in written
        }
        going -= {parent for pk, parent in goals.items() if pk not in going}
        self.goals += going
        criteria = Criterion.objects.filter(pk__in=child.changes.get("criteria", []))
        idle = [
            each.pk
            for each in criteria
            if str(each.goal_id) not in edited
            and not (each.goal_id in last_days and last_days[each.goal_id] >= each.starts_on)
        ]
        self.criteria += idle
        return going == added and len(idle) == len(criteria)


def _used_since(child: ImportedChild, imported: dict[str, Participant]) -> dict[UUID, str]:
    """The child's imported visits that later work rests on, each with the reason."""
    since = child.source.at
    used: dict[Any, str] = {}
    finalized = child.client.reports.current().filter(versions__at__gt=since)
    for first, last in finalized.values_list("starts_on", "versions__covers_until"):
        covered = (v.pk for v in imported.values() if first <= v.date <= last and not v.voided_at)
        used |= dict.fromkeys(covered, _("Sessions that a finalized report covers stay."))
    chosen = AuditEvent.objects.filter(
        client_id=child.client_id, action="goal.baseline", at__gt=since
    )
    marks = BaselineMark.objects.filter(
        goal__in=list(chosen.values_list("detail__goal", flat=True))
    )
    reason = _("Sessions that were since chosen as a goal’s baseline stay.")
    used |= dict.fromkeys(marks.values_list("participant", flat=True), reason)
    own = [change["id"] for change in child.changes.get("visits", [])]
    make_ups = Participant.objects.filter(client=child.client_id, makes_up__isnull=False)
    for visit_id, missed_id in make_ups.values_list("pk", "makes_up"):
        if str(visit_id) not in own or visit_id in used:
            used[missed_id] = _("A missed session that has since been made up stays.")
    return used


def _is_as_it_was(visit: Participant, note: str, was: dict[str, Any]) -> bool:
    now = (visit.tap_count, visit.minutes, len(note))
    is_alike = visit.attendance == was.get("attendance", visit.attendance)
    return is_alike and now == (was["taps"], was["minutes"], was["note_length"])


def _remove(removed: list[Participant]) -> None:
    for visits in batches(removed):
        Tap.objects.filter(participant__in=visits).only("pk").erase()
        for model in (BaselineMark, Note, Result):
            model._default_manager.filter(participant__in=visits).only("pk").delete()
        Participant.objects.filter(pk__in=[visit.pk for visit in visits]).only("pk").delete()
        Session.objects.filter(pk__in=[visit.session_id for visit in visits]).only("pk").delete()


def _remove_goals(goals: list[UUID]) -> None:
    for ids in batches(goals):
        BaselineMark.objects.filter(goal__in=ids).delete()
        Goal.objects.filter(pk__in=ids).update(parent=None)
    for ids in batches(goals):
        Goal.objects.filter(pk__in=ids).delete()


def _remove_unused(slugs: set[str]) -> None:
    """The skills and activities that came with an export, unless they were edited since."""
    edits = AuditEvent.objects.filter(action__in=_CATALOG_EDITS)
    edited = set(filter(None, edits.values_list("detail__entry", flat=True)))
    unused = Q(slug__in=slugs, results=None, samples=None) & ~Q(pk__in=edited)
    measuring = Goal.objects.exclude(measured_by=None).values("measured_by")
    Activity.objects.filter(unused).exclude(pk__in=measuring).delete()
    Skill.objects.filter(unused, goals=None, activities=None).delete()


def _restore(visits: list[tuple[Participant, dict[str, Any]]]) -> None:
    for visit, was in visits:
        Tap.objects.filter(participant=visit, position__gt=was["taps"]).erase()
        visit.results.filter(first_tap__gt=was["taps"]).delete()
        for result in visit.results.all():
            rebuild_totals(result)
        BaselineMark.objects.filter(pk__in=was["marks"]).delete()
        notes = Note.objects.filter(participant=visit)
        if text := note_of(visit)[: was["note_length"]]:
            notes.update(sections={NOTE_SECTION: text})
        else:
            notes.delete()
        visit.tap_count, visit.minutes = was["taps"], was["minutes"]
        visit.attendance = was.get("attendance", visit.attendance)
        visit.save(update_fields=["tap_count", "minutes", "attendance"])
        seal_taps(None, visit, afresh=True)
