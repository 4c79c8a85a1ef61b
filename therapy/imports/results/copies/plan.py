"""The plan for an export's data.csv. What was logged here is never changed by it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields
from datetime import date
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit.digests import digest_of
from therapy.catalog.models import Activity, Skill
from therapy.imports.results.changes import ResultChanges, VisitPlan
from therapy.imports.results.copies.goals import Catalog, FreeIds, known_as, plan_goals
from therapy.imports.results.copies.rows import CopiedResult, CopiedSession, CopyReader
from therapy.jobs.progress import counted
from therapy.sessions.imported import PastResult
from therapy.sessions.models import Participant, Result, Session, TapKind
from therapy.sessions.targets import Target
from therapy.sessions.totals import Totals

# Remarks are not compared: the export may have hidden another child's name in one. Nor is which
# tries had the cues, which an older export does not say.
_COMPARED = [each.name for each in fields(Totals) if each.name not in ("remark", "cued_tries")]
_EMPTY = vars(Totals())


def _figures_of(totals: dict[str, Any]) -> str:
    return digest_of([totals.get(name, _EMPTY[name]) for name in _COMPARED])


class StoredVisits:
    """One child's stored visits, which the file's sessions are matched against."""

    def __init__(self, client_id: UUID, in_file: Collection[UUID]) -> None:
        self._client_id = client_id
        found = Participant.objects.filter(client=client_id).select_related("session", "note")
        # An imported session that was removed is brought in afresh.
        kept = found.exclude(session__is_imported=True, voided_at__isnull=False)
        self._by_session = {visit.session_id: visit for visit in kept}
        # By the visit's id, then the result's key.
        self.results: defaultdict[UUID, dict[str, str]] = defaultdict(dict)
        observed = Result.objects.filter(participant__client=client_id, observed=True).order_by()
        for row in observed.values("participant", "key", *_COMPARED):
            self.results[row["participant"]][row["key"]] = _figures_of(row)
        named = {each for written in in_file for each in known_as(client_id, written)}
        self.unnamed: defaultdict[date, list[Participant]] = defaultdict(list)
        for visit in kept:
            counts = visit.is_present and not (visit.voided_at or visit.session.is_practice)
            if counts and visit.session_id not in named:
                self.unnamed[visit.session.date].append(visit)

    def find(self, written: UUID, day: date, results: dict[str, str]) -> Participant | None:
        """By its id; or else a session of that day with just those results."""
        for session_id in known_as(self._client_id, written):
            if session_id in self._by_session:
                return self._by_session[session_id]
        for visit in self.unnamed[day]:
            if self.results[visit.pk] == results:
                self.unnamed[day].remove(visit)
                return visit
        return None


def plan_copies(reader: CopyReader, *, author: User | None) -> ResultChanges:
    """Problems are left in the reader. `author` gets the skills and activities that are new."""
    reader.read_all()
    return _Planner(reader, Catalog(reader.definitions, author)).plan()


class _Planner:
    def __init__(self, reader: CopyReader, catalog: Catalog) -> None:
        self._reader, self._catalog = reader, catalog
        self._goals = plan_goals(reader, catalog)
        self._ids = FreeIds(Session, reader.sessions)
        self._present = 0

    def plan(self) -> ResultChanges:
        by_child: defaultdict[UUID, dict[UUID, CopiedSession]] = defaultdict(dict)
        for (client_id, written), session in self._reader.sessions.items():
            by_child[client_id][written] = session
        visits: list[VisitPlan] = []
        for client_id, sessions in counted(by_child.items(), _("Sorting into sessions")):
            stored = StoredVisits(client_id, sessions)
            in_order = sorted(sessions, key=lambda key: sessions[key].terms["session_order"])
            visits += filter(None, (self._visit(key, sessions[key], stored) for key in in_order))
        plan = ResultChanges(list(self._goals.values()), visits, self._present)
        used: set[Any] = {getattr(row, "skill", None) for g in plan.goals for row in g.related_rows}
        for target in (result.target for visit in visits for result in visit.results):
            used.update((target.skill, target.activity))
        plan.catalog, plan.catalog_links = self._catalog.needed(used)
        return plan

    def _visit(
        self, written: UUID, copied: CopiedSession, stored: StoredVisits
    ) -> VisitPlan | None:
        client, terms, results = copied.client, copied.terms, self._results(copied)
        figures = {}
        if stored.results:  # or there is nothing to compare them with
            figures = {key: _figures_of(result.totals) for key, (result, _t) in results.items()}
        found = stored.find(written, terms["date"], figures or dict.fromkeys(results, ""))
        visit = VisitPlan.on_top_of(found, client=client, day=terms["date"], row=copied.row)
        here = stored.results[found.pk] if found else {}
        for key, (result, target) in results.items():
            if key in here and here[key] == figures[key]:
                self._present += 1
            elif key in here or (found and not found.session.is_imported):
                self._reader.skip(_("the session is here with other figures"), result.row)
            else:
                visit.results.append(
                    PastResult(
                        target, TapKind.COPIED, result.totals, is_baseline=result.is_baseline
                    )
                )
                if result.goal_id:
                    self._goals[client.pk, result.goal_id].added.append(result.row)
        if found and not found.session.is_imported:
            return None
        if not visit.note:
            for row, note in copied.notes:
                visit.take(row, None, note)
        if visit.minutes is None:
            visit.minutes = terms["minutes"]
        if not found:
            visit.session_id, visit.service = self._ids.take(client.pk, written), terms["service"]
            if any(each.session.is_imported for each in stored.unnamed[visit.day]):
                text = _("The child already has an imported session that day. This adds another.")
                self._reader.note(text, copied.row)
        return visit if visit.changes_anything else None

    def _results(self, copied: CopiedSession) -> dict[str, tuple[CopiedResult, Target]]:
        """By key, in order."""
        found: dict[str, tuple[CopiedResult, Target]] = {}
        for result in sorted(copied.results, key=lambda each: each.order):
            if not (target := self._target(copied, result)):
                continue
            first, _target = found.setdefault(target.key, (result, target))
            if first is not result and first.totals == result.totals:
                self._reader.skip(_("it repeats row %d") % first.row, result.row)
            elif first is not result:
                text = _("Row %d is the same result, with other figures.") % first.row
                self._reader.fault("session_id", text, result.row)
        return found

    def _target(self, copied: CopiedSession, result: CopiedResult) -> Target | None:
        fields = dict(result.target)
        if result.goal_id:
            if not (plan := self._goals.get((copied.client.pk, result.goal_id))):
                return None
            fields["goal"] = plan.goal
        try:
            if "skill" in fields:
                fields["skill"] = self._catalog.find(Skill, *fields["skill"])
            if "activity" in fields:
                fields["activity"] = self._catalog.find(Activity, *fields["activity"])
        except ValueError as error:
            self._reader.fault("result_details", str(error), result.row)
            return None
        return Target(**fields)
