"""Undoes imported sessions, except those that later work rests on."""

from collections import defaultdict
from dataclasses import fields
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import ngettext_lazy

from therapy.audit.digests import digest_of
from therapy.audit.models import AuditEvent
from therapy.catalog.models import Activity, Skill
from therapy.db.bulk import Update, batches, delete
from therapy.goals.models import Goal
from therapy.imports.results.changes import NOTE_SECTION, note_of
from therapy.imports.undoing.plan import Step, UndoPlan
from therapy.notes.models import Note
from therapy.reports.models import Report
from therapy.sessions.models import BaselineMark, Participant, Result, Session, Tap
from therapy.sessions.taps import seal_taps
from therapy.sessions.totals import Totals

_CATALOG_EDITS = ("activity.edit", "activity.retire", "skill.edit", "skill.retire")


def state_of(visit: Participant, note: str) -> str:
    """Differs once a later import has added to the visit."""
    missed = [] if visit.is_present else [visit.attendance]
    return digest_of([visit.tap_count, visit.minutes, note, *missed])[:12]


def plan_visits(plan: UndoPlan) -> dict[UUID, int]:
    """Returns how many taps stay of each visit that goes, or goes back to what it was."""
    if not (children := plan.having("visits")):
        return {}
    changes = {UUID(v["id"]): v for each in children.values() for v in each.changes["visits"]}
    imported = Participant.objects.filter(session__is_imported=True).select_related("note")
    visits = [visit for ids in batches([*changes]) for visit in imported.filter(pk__in=ids)]
    removed, restored, used = [], [], _used_since(plan, visits)
    for visit in visits:
        was, note = changes[visit.pk].get("was"), note_of(visit)
        client = children[visit.client_id].client
        if state_of(visit, note) != changes[visit.pk]["left"]:
            if not (was and _is_as_it_was(visit, note, was)):
                reason = _("A later import changed some sessions. Undo that one first.")
                plan.kept.append((client, reason))
        elif visit.pk in used:
            plan.kept.append((client, used[visit.pk]))
        elif was:
            restored.append((visit, was))
        else:
            removed.append(visit)
    plan.will(REMOVE, removed)
    plan.will(_RESTORE, restored)
    chosen = _baselines_chosen(plan)
    marks = [
        BaselineMark(id=pk, goal_id=goal, participant_id=visit.pk)
        for visit, was in restored
        for pk, goal in was.get("unmarked", {}).items()
        if goal not in chosen
    ]
    # A later import may have marked one again.
    plan.will(Step(partial(BaselineMark.objects.bulk_create, ignore_conflicts=True)), marks)
    return {visit.pk: 0 for visit in removed} | {visit.pk: was["taps"] for visit, was in restored}


def plan_catalog(plan: UndoPlan) -> None:
    slugs = {slug for child in plan.children for slug in child.changes.get("catalog", [])}
    plan.will(Step(_remove_unused), [*slugs])


def _used_since(plan: UndoPlan, visits: list[Participant]) -> dict[UUID, str]:
    """Those that later work rests on, each with the reason."""
    used: dict[Any, str] = {}
    children, own = {visit.client_id for visit in visits}, {visit.pk for visit in visits}
    reports = Report.objects.current().filter(client__in=children, versions__at__gt=plan.source.at)
    for child, first, last in reports.values_list("client", "starts_on", "versions__covers_until"):
        hers = (visit for visit in visits if visit.client_id == child and not visit.voided_at)
        covered = (visit.pk for visit in hers if first <= visit.date <= last)
        used |= dict.fromkeys(covered, _("Sessions that a finalized report covers stay."))
    marks = BaselineMark.objects.filter(goal__in=_baselines_chosen(plan))
    marked = marks.values_list("participant", flat=True)
    used |= dict.fromkeys(marked, _("Sessions that were since chosen as a goal’s baseline stay."))
    make_ups = Participant.objects.filter(client__in=children, makes_up__isnull=False)
    for visit_id, missed_id in make_ups.values_list("pk", "makes_up"):
        if visit_id not in own or visit_id in used:
            used[missed_id] = _("A missed session that has since been made up stays.")
    return used


def _baselines_chosen(plan: UndoPlan) -> set[str | None]:
    """The goals whose baseline someone has chosen since."""
    return {e.goal for since in plan.since.values() for e in since if e.action == "goal.baseline"}


def _is_as_it_was(visit: Participant, note: str, was: dict[str, Any]) -> bool:
    now = (visit.tap_count, visit.minutes, len(note))
    is_alike = visit.attendance == was.get("attendance", visit.attendance)
    return is_alike and now == (was["taps"], was["minutes"], was["note_length"])


def _remove(removed: list[Participant]) -> None:
    keys = [visit.pk for visit in removed]
    for model in (Tap, BaselineMark, Note, Result):
        delete(model, keys, by="participant")
    delete(Participant, keys)
    delete(Session, [visit.session_id for visit in removed])


def _remove_unused(slugs: list[str]) -> None:
    """The skills and activities that came with an export, unless they were edited since."""
    edits = AuditEvent.objects.filter(action__in=_CATALOG_EDITS)
    edited = set(filter(None, edits.values_list("detail__entry", flat=True)))
    unused = Q(slug__in=slugs, results=None, samples=None) & ~Q(pk__in=edited)
    measuring = Goal.objects.exclude(measured_by=None).values("measured_by")
    Activity.objects.filter(unused).exclude(pk__in=measuring).delete()
    Skill.objects.filter(unused, goals=None, activities=None).delete()


def _restore(visits: list[tuple[Participant, dict[str, Any]]]) -> None:
    for some in batches([(v.pk, was["taps"]) for v, was in visits if v.tap_count > was["taps"]]):
        _take_back_taps(dict(some))
    notes, unnoted = Update(Note, ["sections"]), []
    restored = Update(Participant, ["tap_count", "minutes", "attendance"])
    for visit, was in visits:
        if text := note_of(visit)[: was["note_length"]]:
            visit.note.sections = {NOTE_SECTION: text}
            notes.add(visit.note)
        else:
            unnoted.append(visit.pk)
        visit.tap_count, visit.minutes = was["taps"], was["minutes"]
        visit.attendance = was.get("attendance", visit.attendance)
        restored.add(visit)
    delete(BaselineMark, [pk for _visit, was in visits for pk in was["marks"]])
    delete(Note, unnoted, by="participant")
    notes.run()
    restored.run()
    seal_taps(None, *(visit for visit, _was in visits), afresh=True)


def _take_back_taps(staying: dict[UUID, int]) -> None:
    """`staying` is how many taps each visit keeps."""
    kept: defaultdict[UUID, list[Tap]] = defaultdict(list)
    gone: list[Tap] = []
    for tap in Tap.objects.filter(participant__in=staying).defer("at", "received_at"):
        (kept[tap.result_id] if tap.position <= staying[tap.participant_id] else gone).append(tap)
    changed = {tap.result_id for tap in gone}
    results = Update(Result, ["observed", *(each.name for each in fields(Totals))])
    for pk in changed & kept.keys():
        Totals.of(kept[pk]).store_in(result := Result(id=pk))
        results.add(result)
    delete(Tap, [tap.pk for tap in gone])
    delete(Result, changed - kept.keys())
    results.run()


REMOVE = Step(_remove, ngettext_lazy("%d session is removed.", "%d sessions are removed."))
_RESTORE = Step(
    _restore,
    ngettext_lazy(
        "%d session from an earlier import goes back to what it was.",
        "%d sessions from an earlier import go back to what they were.",
    ),
)
