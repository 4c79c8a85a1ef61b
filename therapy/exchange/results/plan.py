"""What importing a sheet of results would do. Nothing is stored here."""

from dataclasses import dataclass, field
from datetime import date
from uuid import UUID

from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.audit.models import digest_of
from therapy.clients.models import Client, ClientQuerySet
from therapy.exchange.dates import DateOrder
from therapy.exchange.problems import BadFile, Problem, quoted
from therapy.exchange.results.conflicts import conflicts
from therapy.exchange.results.doubts import doubts
from therapy.exchange.results.entries import Entry, read_entries
from therapy.exchange.results.parts import GoalPlan, VisitPlan
from therapy.exchange.results.stored import Stored
from therapy.exchange.roster.sheet import Sheet
from therapy.goals.measures import Measure
from therapy.goals.models import Goal
from therapy.notes.models import LONGEST_TEXT

__all__ = ["Plan", "clients_of", "plan_import"]

_LONGEST_TITLE = 80


@dataclass
class Plan:
    goals: list[GoalPlan]
    # Only those that gain something.
    visits: list[VisitPlan]
    skipped: list[tuple[int, str]]
    warnings: list[str] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        return {
            "sessions": sum(visit.stored is None for visit in self.visits),
            "results": sum(len(each.added) for each in self.goals),
            "goals_created": sum(each.is_new for each in self.goals),
            "already_present": sum(len(each.present) for each in self.goals),
            "sessions_updated": sum(visit.stored is not None for visit in self.visits),
        }

    @property
    def fingerprint(self) -> str:
        """Differs between two plans for one sheet if they would write different things."""
        goals = [
            (each.is_new or each.goal.pk, each.client.pk, [entry.row for entry in each.added])
            for each in self.goals
        ]
        return digest_of([goals, self.counts])


def clients_of(user: User | None) -> ClientQuerySet:
    """`user` is None for the command line, which sees everyone."""
    return Client.objects.visible_to(user) if user else Client.objects.all()


def plan_import(sheet: Sheet, *, user: User | None, order: DateOrder | None = None) -> Plan:
    """Raises BadFile with every problem, or else OrderUnknown."""
    today = Clinic.load().today()
    reading = read_entries(sheet, clients=clients_of(user), order=order, today=today)
    entries, problems = reading.entries, reading.problems
    problems += conflicts(entries, sheet.headers)
    stored = Stored({entry.client.pk for entry in entries})
    goals = _sort_into_goals(entries, stored)
    for each in goals:
        if each.goal.measure != Measure.ACCURACY:
            text = _("%(goal)s is measured as “%(measure)s”, not in trials. Use another title.")
            text %= {"goal": quoted(each.goal.title), "measure": each.goal.get_measure_display()}
            problems += [Problem(text, entry.row, sheet.headers["goal"]) for entry in each.added]
    visits = _sort_into_visits(entries, goals, stored)
    for visit in visits:
        if visit.note_row and len(visit.note) > LONGEST_TEXT:
            text = _("One session’s notes hold at most %d characters.") % LONGEST_TEXT
            problems.append(Problem(text, visit.note_row, sheet.headers["note"]))
    if problems:
        raise BadFile(problems)
    if reading.question:
        raise reading.question
    changing = [visit for visit in visits if visit.changes_anything]
    warnings = [*reading.warnings, *doubts(goals, changing, stored)]
    return Plan(goals, changing, sorted(reading.skipped), warnings)


def _sort_into_goals(entries: list[Entry], stored: Stored) -> list[GoalPlan]:
    plans: dict[object, GoalPlan] = {}
    for entry in entries:
        candidates = stored.goals_for(entry)
        holder = next((goal for goal in candidates if stored.claim(entry, goal)), None)
        goal = holder or next(iter(candidates), None)
        key = goal.pk if goal else (entry.client.pk, entry.title_key)
        if key not in plans:
            plans[key] = GoalPlan(entry.client, goal or _draft_goal(entry), is_new=goal is None)
        (plans[key].present if holder else plans[key].added).append(entry)
    return list(plans.values())


def _draft_goal(entry: Entry) -> Goal:
    """A goal written out in full becomes the statement, under a shortened title."""
    title = entry.title
    if len(title) <= _LONGEST_TITLE:
        return Goal(title=title)
    return Goal(title=f"{title[: _LONGEST_TITLE - 1].rstrip()}…", sentence=title)


def _sort_into_visits(
    entries: list[Entry], goals: list[GoalPlan], stored: Stored
) -> list[VisitPlan]:
    goal_of_new_row = {entry.row: each for each in goals for entry in each.added}
    visits: dict[tuple[UUID, date], VisitPlan] = {}
    for entry in entries:
        key = (entry.client.pk, entry.day)
        if key not in visits:
            visits[key] = VisitPlan.on_top_of(stored.visits.get(key), entry)
        visits[key].take(entry, goal_of_new_row.get(entry.row))
    return list(visits.values())
