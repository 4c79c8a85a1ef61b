"""What an import would do: to one goal, to one session, and in all."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from uuid import UUID

from django.db.models import Model
from django.utils import timezone

from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client
from therapy.goals.models import Criterion, Goal
from therapy.imports.storing import Part, Plan
from therapy.notes.models import Section
from therapy.sessions.imported import PastVisit
from therapy.sessions.models import PRESENT, Attendance, BaselineMark, Participant

NOTE_SECTION = Section.ASSESSMENT.value
_BREAK = "\n\n"


def note_of(visit: Participant | None) -> str:
    """An imported visit's text."""
    note = getattr(visit, "note", None)
    return str(note.sections.get(NOTE_SECTION, "")) if note else ""


@dataclass
class GoalPlan:
    client: Client
    goal: Goal  # unsaved where it is new
    is_new: bool
    first_row: int
    # The rows of its results that are new.
    added: list[int] = field(default_factory=list)
    # Unsaved: its new criteria, and a new goal's phase lines and links to skills.
    criteria: list[Criterion] = field(default_factory=list)
    related_rows: list[Model] = field(default_factory=list)
    # Whether `criteria` take the place of all that it has.
    is_corrected: bool = False


@dataclass(kw_only=True)
class VisitPlan(PastVisit):
    first_row: int
    note: str
    # The last row that adds to the note, if any does.
    note_row: int | None = None
    # For results from an earlier import: the goals for which it becomes a baseline session, and
    # the marks of those for which it no longer is one.
    marks: list[UUID] = field(default_factory=list)
    unmarks: list[BaselineMark] = field(default_factory=list)

    @classmethod
    def on_top_of(
        cls, stored: Participant | None, *, client: Client, day: date, row: int
    ) -> "VisitPlan":
        minutes, note = stored.minutes if stored else None, note_of(stored)
        plan = cls(client=client, day=day, stored=stored, minutes=minutes, first_row=row, note=note)
        plan.attendance = stored.attendance if stored else plan.attendance
        return plan

    def take(self, row: int, minutes: int | None, note: str) -> None:
        """An empty cell erases nothing."""
        if minutes is not None:
            self.minutes = minutes
        if note and f"{_BREAK}{note}{_BREAK}" not in f"{_BREAK}{self.note}{_BREAK}":
            self.note, self.note_row = _BREAK.join(filter(None, [self.note, note])), row

    @property
    def changes_anything(self) -> bool:
        if not self.stored:
            return True
        was = (self.stored.minutes, self.stored.attendance)
        is_added_to = self.results or self.note_row or self.marks or self.unmarks
        return bool(is_added_to or (self.minutes, self.attendance) != was)

    @property
    def weight(self) -> int:
        """What is here already counts more: undoing must add up its taps again."""
        taps = sum(1 + sum(times for _cue, times in each.cues) for each in self.results)
        earlier = self.stored.tap_count * (2 if taps or self.replaces else 1) if self.stored else 0
        return 10 + taps + 2 * len(self.results) + earlier + 8 * len(self.replaces)

    @property
    def missed_as(self) -> str:
        return "" if self.attendance in PRESENT else str(Attendance(self.attendance).label)


@dataclass
class ResultChanges(Plan):
    goals: list[GoalPlan]
    # Only those that gain something.
    visits: list[VisitPlan]
    # How many of the file's results are on record.
    present: int
    # Unsaved: the clinic's own skills and activities that an export brings, and their links.
    catalog: list[Skill | Activity] = field(default_factory=list)
    catalog_links: list[Model] = field(default_factory=list)
    # When the last session was entered. It orders the sessions of one day.
    clock: datetime = field(default_factory=timezone.now)

    @property
    def writes(self) -> bool:
        return bool(self.visits) or any(each.criteria for each in self.goals)

    @property
    def counts(self) -> dict[str, int]:
        return {
            "sessions": sum(not (visit.stored or visit.missed_as) for visit in self.visits),
            "results": sum(len(visit.results) for visit in self.visits),
            "goals_created": sum(each.is_new for each in self.goals),
            "already_present": self.present,
            "sessions_updated": sum(visit.stored is not None for visit in self.visits),
            "missed": sum(bool(visit.missed_as) for visit in self.visits if not visit.stored),
            "replaced": sum(len(visit.replaces) for visit in self.visits),
            "targets_corrected": sum(each.is_corrected for each in self.goals),
        }

    @property
    def client_ids(self) -> set[UUID]:
        return {each.client.pk for each in self.goals} | {each.client.pk for each in self.visits}

    @property
    def outdated_by(self) -> str:
        return r"^(skill|activity)\." if self.catalog else ""

    def make_parts(self) -> Iterator[Part]:
        for each in sorted(self.goals, key=lambda each: bool(each.goal.parent_id)):
            if each.criteria:
                targets = [
                    (criterion.starts_on, criterion.threshold) for criterion in each.criteria
                ]
                mark = [each.client.pk, each.is_new or each.goal.pk, each.added, targets]
                weight = 10 + len(targets) + len(each.related_rows) + 50 * each.is_corrected
                yield Part(each.client.pk, each.first_row, weight, mark, each)
        for visit in self.visits:
            was = visit.stored and (visit.stored.pk, visit.stored.tap_count, visit.stored.minutes)
            lists = (visit.results, visit.replaces, visit.marks, visit.unmarks)
            facts = [visit.client.pk, visit.first_row, *(len(each) for each in lists), was]
            yield Part(visit.client.pk, visit.first_row, visit.weight, facts, visit)
