"""Plans the import of a therapist's own sheet: its goals, sessions and corrections."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from typing import Any
from uuid import UUID, uuid4

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from therapy.audit.digests import digest_of
from therapy.audit.models import AuditEvent
from therapy.clients.services import refuse_goal_if_leaving
from therapy.db.bulk import batches
from therapy.goals.models import Goal, in_force_on
from therapy.goals.queries import result_days
from therapy.imports.problems import quoted
from therapy.imports.results import figures, targets
from therapy.imports.results.changes import GoalPlan, ResultChanges, VisitPlan
from therapy.imports.results.entries import Entry, EntryReader
from therapy.imports.results.wording import note_too_long
from therapy.imports.results.words import read_service
from therapy.imports.sheet import on_tab
from therapy.jobs.progress import counted
from therapy.measures.scales import NO_HELP_RECORDED
from therapy.notes.models import LONGEST_TEXT
from therapy.sessions.imported import READ_AS, PastResult
from therapy.sessions.models import PRESENT, BaselineMark, Participant, Result, Tap, TapKind
from therapy.sessions.targets import observed_target

_LONGEST_TITLE = 80
_FIGURES = ("successes", "trials", "count", "seconds", "rating", "percent", "score")

_SETTING = ("goal.add", "goal.criterion", "goal.criterion_remove", "goal.baseline")

_DISAGREES = {
    "attendance": gettext_lazy("Row %d says otherwise about whether the child came that day."),
    "service": gettext_lazy("Row %d gives this session another service."),
    "minutes": gettext_lazy("Row %d gives this session another length. Give its whole length."),
    "phase": gettext_lazy("Row %d puts this goal in the other phase on the same day."),
    "target": gettext_lazy("Row %d gives this goal another target on the same day."),
}

_Day = tuple[UUID, date]  # with a child's or a goal's id


def _alike(values: Mapping[str, Any], level: int | None, cues: Iterable[Any] = ()) -> object:
    """The same for two results with the same figures and help."""
    return *map(values.get, _FIGURES), level, tuple(sorted(cues))


def _mark(*titles: str) -> str:
    """A digest kept with each imported tap, so that a renamed goal is found by its old title."""
    text = " › ".join(filter(None, titles)).casefold().replace("’", "'")
    return digest_of(" ".join(text.split()))[:20]


class _Stored:
    """What is already on record for the children in a file."""

    def __init__(self, client_ids: Collection[UUID]) -> None:
        self.mark = cache(_mark)
        self.visits: dict[_Day, Participant] = {}
        self.days_logged_here: set[_Day] = set()
        self.made_up: set[UUID | None] = set()
        self.baselines: dict[tuple[UUID, UUID], BaselineMark] = {}  # by goal and visit
        self.days: defaultdict[UUID, set[date]] = defaultdict(set)  # of a goal's imported results
        # The goals whose target, or baseline, someone has set in Deftdeck. No sheet corrects that.
        self.her_targets: set[str] = set()
        self.her_baselines: set[str] = set()
        self.results: defaultdict[_Day, Counter[object]] = defaultdict(Counter)
        self.titled: defaultdict[tuple[UUID, str], set[Goal]] = defaultdict(set)
        for batch in batches(list(client_ids), 20):  # without WAL, writers wait for each read
            self._load(batch)

    def goal_for(self, entry: Entry, *titles: str) -> Goal | None:
        """At best, one that has results from that day, or else that was open on it."""

        def fit(goal: Goal) -> tuple[object, ...]:
            was_open = goal.starts_on <= entry.day <= (goal.closed_on or date.max)
            has_results = (goal.pk, entry.day) in self.results
            return not has_results, goal.measured_as.needs_screen, not was_open, goal.created_at

        found = self.titled.get((entry.client.pk, self.mark(*titles)), ())
        return next(iter(found)) if len(found) == 1 else min(found, key=fit, default=None)

    def has_sheets_target(self, goal: Goal) -> bool:
        """Whether all of its criteria came from a sheet, and not from her or a plan's words."""
        has_words = goal.sentence and not goal.title.endswith("…")
        has_history = any(each.replaced for each in goal.criteria.all())
        return not (has_words or has_history or str(goal.pk) in self.her_targets)

    def _load(self, client_ids: Collection[UUID]) -> None:
        visits = Participant.objects.counted().filter(client__in=client_ids)
        imported = visits.filter(session__is_imported=True)
        for visit in imported.select_related("session", "note").order_by("session__entered_at"):
            self.visits[visit.client_id, visit.date] = visit
        logged = visits.filter(session__is_imported=False)
        self.days_logged_here.update(logged.values_list("client", "date"))
        self.made_up.update(visits.exclude(makes_up=None).values_list("makes_up", flat=True))
        marks = BaselineMark.objects.filter(participant__in=imported)
        self.baselines |= {(mark.goal_id, mark.participant_id): mark for mark in marks}
        events = AuditEvent.objects.filter(client_id__in=client_ids, action__in=_SETTING)
        for action, detail in events.order_by().values_list("action", "detail"):
            if not detail.get("imported"):
                hers = self.her_baselines if action == "goal.baseline" else self.her_targets
                hers.add(detail["goal"])
        goals = Goal.objects.filter(client__in=client_ids).prefetch_related("criteria")
        by_id = {goal.pk: goal for goal in goals}
        for goal in by_id.values():
            self.titled[goal.client_id, self.mark(goal.title)].add(goal)
            if goal.parent_id:
                self.titled[goal.client_id, self.mark(by_id[goal.parent_id].title, goal.title)].add(
                    goal
                )
        taps = Tap.objects.filter(participant__in=imported, result__goal__isnull=False)
        live = taps.filter(undone_by=None, undoes=None).order_by("participant_id", "position")
        cues = Counter[str]()
        for goal_id, day, kind, values, level in live.values_list(
            "result__goal", "participant__date", "kind", "values", "assistance"
        ):
            self.days[goal_id].add(day)
            if kind == TapKind.CUE:
                cues[values["cue"]] += 1
            elif kind == TapKind.COPIED:
                for key, (successes, uses) in (values.get("help") or {"0": (0, 0)}).items():
                    tried = (
                        {"successes": successes, "trials": uses} if "trials" in values else values
                    )
                    level = None if key == NO_HELP_RECORDED else int(key)
                    self.results[goal_id, day][_alike(tried, level)] += 1
            else:
                mark = values.get(READ_AS) or values["id"][:20]
                self.titled[by_id[goal_id].client_id, mark].add(by_id[goal_id])
                self.results[goal_id, day][_alike(values, level, cues.items())] += 1
                cues.clear()


@dataclass
class _GoalRows:
    plan: GoalPlan
    # By day, each entry with the values of its tap.
    days: defaultdict[date, list[tuple[Entry, dict[str, Any]]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    targets: dict[date, tuple[Entry, Decimal]] = field(default_factory=dict)


def plan_trials(reader: EntryReader) -> ResultChanges:
    """Problems are left in the reader."""
    entries = reader.entries()
    return _Planner(reader, _Stored({entry.client.pk for entry in entries})).plan(entries)


class _Planner:
    def __init__(self, reader: EntryReader, stored: _Stored) -> None:
        self._reader, self._stored, self._now = reader, stored, timezone.now()
        self._goals: dict[UUID, _GoalRows] = {}
        self._visits: dict[_Day, VisitPlan] = {}
        self._first: dict[object, tuple[int, object]] = {}
        self._present = 0

    def plan(self, entries: list[Entry]) -> ResultChanges:
        # A new goal is measured as its first entry is, and trials say more than a percentage.
        percentages = []
        for entry in counted(entries, _("Sorting into sessions")):
            self._reader.take(entry.record)
            if self._join_visit(entry) and entry.scores:
                if not entry.trials and next(iter(entry.scores.values())).kind == "percent":
                    percentages.append(entry)
                else:
                    self._join_goal(entry)
        for entry in percentages:
            self._reader.take(entry.record)
            self._join_goal(entry)
        for rows in self._goals.values():
            self._set_criteria(rows)
            for day in rows.days:
                self._add_results(rows, day)
        visits = [each for each in self._visits.values() if each.changes_anything]
        for each in visits:
            each.results.sort(key=lambda result: result.row)
        return ResultChanges([rows.plan for rows in self._goals.values()], visits, self._present)

    def _note(self, entry: Entry, text: str) -> None:
        self._reader.noted[text].append(on_tab(str(entry.record.row), entry.record.table))

    def _agree(self, entry: Entry, name: str, value: object, *of: object) -> None:
        key, row = (name, entry.client.pk, entry.day, *of), entry.record.row
        if value is not None and (first := self._first.setdefault(key, (row, value)))[1] != value:
            self._reader.fault(name, _DISAGREES[name] % first[0])

    def _join_visit(self, entry: Entry) -> bool:
        reader, key, came = self._reader, (entry.client.pk, entry.day), entry.attendance in PRESENT
        stored, is_logged = self._stored.visits.get(key), key in self._stored.days_logged_here
        if stored and not stored.is_present and came and stored.pk in self._stored.made_up:
            reader.skip(_("the session is here as missed, and has been made up"))
            return False
        if is_logged and not (came or stored):
            reader.skip(_("the child already has a visit in Deftdeck that day"))
            return False
        self._agree(entry, "attendance", came)
        self._agree(entry, "minutes", entry.minutes)
        service = reader.read("service", read_service)
        self._agree(entry, "service", service)
        if not (visit := self._visits.get(key)):
            visit = VisitPlan.on_top_of(stored, client=entry.client, day=entry.day, row=reader.row)
            self._visits[key] = visit
            visit.attendance = entry.attendance
            if stored and not came:
                visit.minutes, visit.replaces = None, list(stored.results.filter(observed=True))
        if stored and entry.minutes is not None and stored.minutes not in (None, entry.minutes):
            self._note(entry, _("The session’s minutes replace those imported earlier."))
        visit.service = service or visit.service
        visit.take(reader.row, entry.minutes, reader.cells.get("note", ""))
        if len(visit.note) > LONGEST_TEXT and "note" in reader.cells:
            reader.fault("note", note_too_long())
        return True

    def _join_goal(self, entry: Entry) -> None:
        reader, faults = self._reader, len(self._reader.problems)
        name, score = next(iter(entry.scores.items()))
        if score.help and not any(entry.help):
            entry.help = score.help
        figures.complete(reader, entry, self._stored.goal_for(entry, entry.parent, entry.title))
        if len(reader.problems) > faults or entry.scores[name].kind == "":
            return
        if name != "rating" and entry.scores[name].kind == "number":
            return  # its trials are at fault
        goal = self._stored.goal_for(entry, entry.parent, entry.title) or self._draft(entry)
        rows = self._rows_of(entry, goal)
        try:
            if rows.plan.is_new:
                refuse_goal_if_leaving(entry.client)
            rows.days[entry.day].append((entry, figures.values_of(entry, goal)))
        except ValueError as error:
            reader.fault(name, str(error))
        except ValidationError as refusal:
            reader.fault("goal", refusal.messages[0])
        for other in entry.scores.keys() - {name, "percent"}:
            if not goal.measured_as.is_rate:
                text = _("The column %s was ignored, as the goal is not measured by it.")
                self._note(entry, text % quoted(entry.record.header(other)))
        self._agree(entry, "phase", entry.is_baseline, goal.pk)
        if target := reader.read("target", lambda cell: figures.read_target(cell, goal)):
            self._agree(entry, "target", target[0], goal.pk)
            rows.targets[entry.day] = entry, target[0]
            if target[1]:
                self._note(entry, _("A target such as 0.8 was read as a percentage, 80%."))

    def _rows_of(self, entry: Entry, goal: Goal) -> _GoalRows:
        if goal.pk not in self._goals:
            self._goals[goal.pk] = _GoalRows(
                GoalPlan(entry.client, goal, goal._state.adding, entry.record.row)
            )
        if goal._state.adding:
            for each in filter(None, (goal, goal.parent)):
                each.starts_on = min(each.starts_on, entry.day)
        return self._goals[goal.pk]

    def _draft(self, entry: Entry, *, as_parent: bool = False) -> Goal:
        """A goal written out in full becomes the statement, under a shortened title."""
        titles = (entry.parent,) if as_parent else (entry.parent, entry.title)
        goal = figures.new_goal(entry)
        goal.title, goal.starts_on = titles[-1], entry.day
        if entry.parent and not as_parent:
            parent = self._stored.goal_for(entry, entry.parent)
            goal.parent = (parent and (parent.parent or parent)) or self._draft(
                entry, as_parent=True
            )
        if len(goal.title) > _LONGEST_TITLE:
            goal.title, goal.sentence = f"{goal.title[: _LONGEST_TITLE - 1].rstrip()}…", goal.title
            text = _(
                "The goal is too long for a title, so it is the statement under a shortened one."
            )
            self._note(entry, text)
        if goal.measured_as.first_target is None and goal.measured_as.higher_is_better is None:
            text = _("For %s, is a higher or a lower figure better?") % quoted(entry.title)
            choices = {
                "higher": _("Higher: more, or longer"),
                "lower": _("Lower: fewer, or faster"),
            }
            hint = _("Add --higher-is-better or --lower-is-better, with that title.")
            answer = self._reader.ask(f"direction {entry.title}", text, choices, hint)
            goal.higher_is_better = answer != "lower"
        # Goals are listed by this, and a coarse clock would tie them.
        goal.created_at = self._now + timedelta(microseconds=len(self._goals))
        self._stored.titled[entry.client.pk, self._stored.mark(*titles)].add(goal)
        self._rows_of(entry, goal)
        return goal

    def _set_criteria(self, rows: _GoalRows) -> None:
        """A target that she set herself takes only changes after its last result."""
        plan, goal = rows.plan, rows.plan.goal
        said = {day: rows.targets[day][1] for day in sorted(rows.targets)}
        if plan.is_new:
            plan.criteria = targets.for_new_goal(goal, said)
        if plan.is_new or not said:
            return
        stored = [*goal.criteria.all()]
        settled = max([stored[-1].starts_on, *result_days(goal)])
        plan.criteria = targets.changes_after(settled, stored[-1], said)
        criteria = [*stored, *plan.criteria]
        if all(in_force_on(criteria, day).confirmed_threshold == said[day] for day in said):
            return
        if self._stored.has_sheets_target(goal):
            plan.criteria = targets.corrected(goal, said, rows.days, self._stored.days[goal.pk])
            plan.is_corrected = bool(plan.criteria)
        for day, (entry, target) in rows.targets.items():
            if (was := in_force_on(criteria, day).threshold) == target:
                continue
            text = _(
                "The goal keeps the target that it has in Deftdeck. Change it on the goal’s page."
            )
            if plan.is_corrected:
                text = _("This changes the target of %(goal)s from %(old)g to %(new)g.")
                text %= {"goal": quoted(goal.title), "old": was, "new": target}
            self._note(entry, text)

    def _correct_phase(self, goal: Goal, visit: VisitPlan, entries: list[Entry]) -> None:
        """Of an earlier import's results. Under a phase column, blank is treatment."""
        mark = self._stored.baselines.get((goal.pk, visit.stored.pk)) if visit.stored else None
        is_baseline = any(entry.is_baseline for entry in entries)
        if is_baseline == bool(mark) or not any("phase" in each.record.columns for each in entries):
            return
        if str(goal.pk) in self._stored.her_baselines:
            text = _("The goal keeps the baseline that was chosen on its page.")
        else:
            text = _("This changes the phase that was imported for that day.")
            visit.marks += [] if mark else [goal.pk]
            visit.unmarks += [mark] if mark else []
        self._note(entries[0], text)

    def _add_results(self, rows: _GoalRows, day: date) -> None:
        """The file's rows for a goal on a day are all of its imported results for that day."""
        goal, listed = rows.plan.goal, rows.days[day]
        visit, target = self._visits[rows.plan.client.pk, day], observed_target(goal=goal)
        alike = [_alike(values, *entry.help) for entry, values in listed]
        here = Counter(self._stored.results.get((goal.pk, day)))
        if is_here := bool(here):
            self._correct_phase(goal, visit, [entry for entry, _values in listed])
        if here - Counter(alike) and visit.stored:
            earlier = Result.objects.filter(goal=goal, observed=True, participant__date=day)
            earlier = earlier.filter(
                participant__session__is_imported=True, participant__voided_at=None
            )
            if any(each.participant_id != visit.stored.pk for each in earlier):
                self._reader.take(listed[0][0].record)
                text = _("That day has several imported sessions. Remove the wrong one first.")
                self._reader.fault("successes", text)
            visit.replaces += earlier
            here.clear()
            self._note(listed[0][0], _("This replaces the result that was imported for that day."))
        seen = set()
        for key, (entry, values) in zip(alike, listed, strict=True):
            if here[key]:
                here[key] -= 1
                self._present += 1
            else:
                if key in seen and "trial" not in entry.record.cells:
                    text = _(
                        "This repeats an earlier row, and both will count. "
                        "If it was entered twice, remove it from the file."
                    )
                    self._note(entry, text)
                mark = self._stored.mark(entry.parent, entry.title)
                kind, own = TapKind.TOTALS, {READ_AS: mark}
                if goal.measured_as.is_sampled:
                    kind, own = TapKind.SAMPLE, {"id": f"{mark}-{uuid4().hex[:15]}"}
                level, cues = entry.help
                details = (level, bool(entry.is_baseline) and not is_here, cues, entry.record.row)
                visit.results.append(PastResult(target, kind, values | own, *details))
                rows.plan.added.append(entry.record.row)
            seen.add(key)
