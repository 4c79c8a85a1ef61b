"""What importing a sheet of goals would do. Nothing is stored here."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Any, Literal
from uuid import UUID

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.clients.names import fold
from therapy.clients.services import refuse_goal_if_leaving
from therapy.goals import agreement
from therapy.goals.from_words import values_from_words
from therapy.goals.models import Criterion, Goal
from therapy.goals.reading import Reading, read
from therapy.goals.wording import criterion_text
from therapy.imports.checking import RowReader
from therapy.imports.children import Children
from therapy.imports.dates import DateOrder
from therapy.imports.goals.sheet import GoalRow, read_goals
from therapy.imports.problems import BadFile, quoted
from therapy.imports.sheet import Sheet
from therapy.imports.storing import BY_SERVICE, Part, Plan
from therapy.jobs.progress import counted

MOST_GOALS = 5_000
# What its words give to a goal that came with imported results, and had only a title.
WORDED = ("sentence", "unit", "baseline", "starts_on", "due_on", *Criterion.VALUES)


@dataclass
class GoalChange:
    entry: GoalRow
    reading: Reading
    action: Literal["add", "word", "none"]
    # The stored goal's, if nothing changes.
    values: dict[str, Any]
    stored: Goal | None = None
    above: "GoalChange | None" = None  # for an objective
    added: Goal | None = None  # once it is stored

    def drafts(self) -> tuple[Goal, Criterion]:
        terms = {name: self.values[name] for name in Criterion.VALUES if name in self.values}
        goal = Goal(**{name: value for name, value in self.values.items() if name not in terms})
        return goal, Criterion(goal=goal, starts_on=goal.starts_on, **terms)

    @property
    def target_text(self) -> str:
        return criterion_text(*self.drafts())


@dataclass
class GoalChanges(Plan):
    goals: list[GoalChange]

    @property
    def writes(self) -> list[GoalChange]:
        return [each for each in self.goals if each.action != "none"]

    @property
    def client_ids(self) -> set[UUID]:
        return {each.entry.client.pk for each in self.goals}

    @property
    def counts(self) -> dict[str, int]:
        actions = [each.action for each in self.goals]
        return {
            "created": actions.count("add"),
            "updated": actions.count("word"),
            "unchanged": actions.count("none"),
            "unsure": sum(not each.values["confirmed"] for each in self.writes),
        }

    def make_parts(self) -> Iterator[Part]:
        for each in self.writes:
            mark = [each.entry.row, each.values["title"], each.stored and values_of(each.stored)]
            yield Part(each.entry.client.pk, each.entry.row, BY_SERVICE, mark, each)


def values_of(goal: Goal) -> dict[str, Any]:
    names = (*Goal.DATED, "measure", "higher_is_better", "total", "starts_on")
    return {name: getattr(goal, name) for name in names} | goal.criterion_on(date.max).values


def plan_import(sheet: Sheet, *, user: User | None, order: DateOrder | None = None) -> GoalChanges:
    """Raises BadFile with every problem, or OrderUnknown. No user is the command line."""
    plan = plan_goals(sheet, Children.of(user), order)
    plan.check_weights()
    return plan


def plan_goals(sheet: Sheet, children: Children, order: DateOrder | None) -> GoalChanges:
    too_many = _("This file has more than %s goals and objectives. Split it.") % f"{MOST_GOALS:,}"
    worded = {name for name in sheet.headers if name.startswith(("goal", "obj"))}
    if sum(not worded.isdisjoint(record.cells) for record in sheet.records) > MOST_GOALS:
        raise BadFile(too_many)
    reader, today = RowReader(sheet, order), Clinic.load().today()
    entries = read_goals(reader, children, today)
    if len(entries) > MOST_GOALS:
        raise BadFile(too_many)
    planner = _Planner(entries, today, reader)
    for entry in counted(entries, _("Reading goals")):
        try:
            planner.consider(entry)
        except ValidationError as error:
            reader.fault(entry.column, " ".join(error.messages), entry.row)
    reader.check()
    changes = [*planner.changes.values()]
    return GoalChanges(changes, skipped=sorted(reader.skipped), warnings=reader.warnings)


class _Planner:
    def __init__(self, entries: list[GoalRow], today: date, reader: RowReader) -> None:
        self.changes: dict[GoalRow, GoalChange] = {}
        self._today, self._reader = today, reader
        # Each stored goal answers for one entry. Results find a goal by its title, so none repeats.
        self._free: dict[object, list[Goal]] = defaultdict(list)
        self._titles: set[tuple[object, str]] = set()
        stored = Goal.objects.filter(client__in={entry.client.pk for entry in entries})
        for goal in stored.prefetch_related("criteria"):
            self._free[goal.client_id, goal.parent_id].append(goal)
            if goal.is_active:
                self._titles.add((goal.client_id, fold(goal.title)))

    def consider(self, entry: GoalRow) -> None:
        if entry.parent and entry.parent not in self.changes:
            return  # its goal has a problem
        for text, name in ((entry.words, "sentence"), (entry.title, "title")):
            if len(text) > (most := getattr(Goal, name).field.max_length):
                message = _("%(cell)s has more than %(most)d characters. Shorten it.")
                raise ValidationError(message % {"cell": quoted(text), "most": most})
        parent = self.changes[entry.parent].stored if entry.parent else None
        is_under_new = entry.parent and not parent
        free = [] if is_under_new else self._free[entry.client.pk, parent and parent.pk]
        change = self.changes[entry] = self._change(entry, free)
        change.above = self.changes[entry.parent] if entry.parent else None
        if change.stored:
            free.remove(change.stored)
        if change.action == "add":
            refuse_goal_if_leaving(entry.client)
        if change.action != "none":
            if parent and not parent.is_active:
                raise ValidationError(
                    _("The goal above this objective is closed. Reopen it first.")
                )
            goal, criterion = change.drafts()
            if goal.due_on and goal.due_on < (entry.starts_on or date.min):
                raise ValidationError(_("A goal cannot be due before it starts."))
            goal.clean_fields(exclude=["client"])
            criterion.clean_fields(exclude=["goal"])
            goal.clean()
            criterion.clean()

    def _change(self, entry: GoalRow, free: list[Goal]) -> GoalChange:
        reading, words = read(entry.words), fold(entry.words)
        decided: dict[str, Any] = {"starts_on": entry.starts_on or self._today}
        decided |= {"due_on": entry.due_on} if entry.due_on else {}
        values = values_from_words(entry.words, **decided)
        title = entry.title or values["title"]
        same = [goal for goal in free if words in _wordings(goal, is_named=not reading.measure)]
        same.sort(key=lambda goal: fold(goal.title) != fold(title))
        titled = [g for g in free if not g.sentence and fold(g.title) in (fold(title), words)]
        # A results sheet stores a long title as the sentence, over a target that it never read.
        unread = [g for g in same[:1] if g.sentence and agreement.disagrees(values_of(g))]
        for goal in unread if same else titled:
            if (worded := _worded(goal, entry, decided)) is not None:
                return GoalChange(entry, reading, "word", worded, goal)
        if same:
            return GoalChange(entry, reading, "none", values_of(same[0]), same[0])
        names = (f"{title[:73]} ({n})" if n > 1 else title for n in count(1))
        values["title"] = next(n for n in names if (entry.client.pk, fold(n)) not in self._titles)
        self._titles.add((entry.client.pk, fold(values["title"])))
        if values["title"] != title:
            text = _("The child has another goal called %(old)s, so this is %(new)s.")
            facts = {"old": quoted(title), "new": quoted(values["title"])}
            self._reader.note(text % facts, entry.row)
        return GoalChange(entry, reading, "add", values)


def _wordings(goal: Goal, *, is_named: bool) -> set[str]:
    """All that the goal has ever said. Words with no criterion may be just its title."""
    earlier = (each.replaced.get("sentence", "") for each in goal.criteria.all())
    return {*map(fold, (goal.sentence, *earlier, goal.title if is_named else ""))}


def _worded(goal: Goal, entry: GoalRow, decided: dict[str, Any]) -> dict[str, Any] | None:
    """The goal under these words, unless its results are of another kind, or come too early."""
    fixed = {name: getattr(goal, name) for name in ("measure", "higher_is_better", "total")}
    values = values_from_words(entry.words, **decided | fixed | {"starts_on": goal.starts_on})
    differs = {each.term for each in agreement.conflicts(entry.words, values)} & fixed.keys()
    is_later = entry.starts_on and entry.starts_on > goal.starts_on
    return None if differs or is_later or not goal.is_active else values | {"title": goal.title}
