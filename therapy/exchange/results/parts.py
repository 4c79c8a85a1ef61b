"""What an import would do to one goal, and to one session."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property

from therapy.clients.models import Client
from therapy.exchange.results.entries import Entry
from therapy.goals.models import Goal
from therapy.goals.queries import result_days
from therapy.notes.models import Section
from therapy.sessions.models import Participant

__all__ = ["NOTE_SECTION", "GoalPlan", "VisitPlan"]

NOTE_SECTION = Section.ASSESSMENT.value
_BREAK = "\n\n"


@dataclass
class GoalPlan:
    client: Client
    goal: Goal  # unsaved where it is new
    is_new: bool
    added: list[Entry] = field(default_factory=list)
    present: list[Entry] = field(default_factory=list)

    @property
    def first_day(self) -> date:
        return min(entry.day for entry in self.added + self.present)

    @property
    def last_day(self) -> date:
        return max(entry.day for entry in self.added + self.present)

    @cached_property
    def targets(self) -> list[tuple[Entry, Decimal]]:
        """The file's first target and each change of it, by date."""
        found: list[tuple[Entry, Decimal]] = []
        for entry in sorted(self.added + self.present, key=lambda entry: entry.day):
            if entry.target is not None and (not found or found[-1][1] != entry.target):
                found.append((entry, entry.target))
        return found

    @cached_property
    def target_changes(self) -> list[tuple[Entry, Decimal]]:
        """Those that become criteria. None may reach back over sessions already judged."""
        changes = self.targets[1:]
        if self.is_new or not changes:
            return changes
        latest = self.goal.criterion_on(date.max)
        settled = max([latest.starts_on, *result_days(self.goal)])
        ahead = [(entry, target) for entry, target in changes if entry.day > settled]
        return ahead[1:] if ahead and ahead[0][1] == latest.threshold else ahead


@dataclass
class VisitPlan:
    client: Client
    day: date
    first_row: int
    stored: Participant | None
    minutes: int | None
    note: str
    # The last row that adds to the note, if any does.
    note_row: int | None = None
    results: list[tuple[Entry, GoalPlan]] = field(default_factory=list)

    @classmethod
    def on_top_of(cls, stored: Participant | None, first: Entry) -> "VisitPlan":
        note = getattr(stored, "note", None)
        minutes, text = stored.minutes if stored else None, note.texts[NOTE_SECTION] if note else ""
        return cls(first.client, first.day, first.row, stored, minutes, text)

    def take(self, entry: Entry, goal: GoalPlan | None) -> None:
        """`goal` is None for a result that is on record. An empty cell erases nothing."""
        if goal:
            self.results.append((entry, goal))
        if entry.minutes is not None:
            self.minutes = entry.minutes
        if entry.note and f"{_BREAK}{entry.note}{_BREAK}" not in f"{_BREAK}{self.note}{_BREAK}":
            self.note, self.note_row = _BREAK.join(filter(None, [self.note, entry.note])), entry.row

    @property
    def changes_anything(self) -> bool:
        new_length = self.stored is not None and self.minutes != self.stored.minutes
        return bool(self.results or self.note_row or new_length)
