"""data.csv: every counted result, in the form that `imports/results/copies` reads back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import groupby
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Exists, Model, OuterRef

from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client
from therapy.clients.other_children import OtherChildren
from therapy.exports.scope import Scope
from therapy.goals.models import Criterion, Goal
from therapy.imports.reading.table import tidy
from therapy.imports.results.copies.shapes import GOAL_FIELDS
from therapy.imports.results.notation import (
    DATA_FORMAT,
    EXACT_COLUMNS,
    criteria_text,
    json_text,
    plain_help,
)
from therapy.imports.sheet import is_placeholder
from therapy.measures.pooling import Pooled
from therapy.measures.scales import Assistance
from therapy.notes.document import signed_in_place
from therapy.notes.models import LONGEST_TEXT, Addendum, Note
from therapy.progress.points import points_of
from therapy.sessions.models import BaselineMark, Participant, Result, kind_of
from therapy.sessions.queries import without_repeats

_Entry = Skill | Activity | None

_Row = dict[str, Any]
_Catalog = dict[UUID | None, Skill | Activity]
_Record = TypeVar("_Record", bound=Model)
_CHILDREN_AT_ONCE = 5
_CUT_SHORT = " [cut short: the whole note is in the export’s other tables]"
# Escaped, longer text could outgrow a cell.
_LONGEST_EXACT = 2_500
_HELP_NAMES = {level.value: level.name.lower().replace("_", " ") for level in Assistance}


def _goal_details(goal: Goal, measured_by: _Entry) -> dict[str, Any]:
    return _filled(
        {name: getattr(goal, name) for name in GOAL_FIELDS}
        | {
            "parent": goal.parent_id,
            "measured_by": measured_by and measured_by.slug,
            "skills": [skill.slug for skill in goal.skills.all()],
            "phases": [{"starts_on": p.starts_on, "label": p.label} for p in goal.phases.all()],
            "versions": [
                {"starts_on": each.starts_on, **details}
                for each in goal.criteria.all()
                if (details := _version_details(each))
            ],
        }
    )


def _version_details(version: Criterion) -> dict[str, Any]:
    """What the criteria column does not say."""
    kept = {"own_terms": version.own_terms, "replaced": version.replaced}
    return _filled(kept | {"unsure": not version.confirmed})


def _result_details(
    result: Result, usual_help: int | None, skill: _Entry, activity: _Entry
) -> dict[str, Any]:
    names = (
        *("counter", "game_id", "samples", "worked_on"),
        *("cues", "scores", "measures", "hand", "remark"),
    )
    found = _filled(
        {
            "skill": skill and skill.slug,
            "activity": activity and activity.slug,
            "settings": {key: each for key, each in result.settings.items() if key != "level"},
            "cued_tries": result.cued_tries,
            "timings": result.timings if len(result.timings) > 1 else None,
            **{name: getattr(result, name) for name in names},
        }
    )
    if result.help != plain_help(result.successes, result.trials, usual_help):
        found["help"] = result.help
    return found


def _catalog_details(entry: Skill | Activity) -> dict[str, Any]:
    shared = {name: getattr(entry, name) for name in ("slug", "name", "position", "retired_at")}
    if isinstance(entry, Skill):
        return _filled(shared | {"about": entry.description, "watch_for": entry.watch_for})
    own = {
        "about": entry.summary,
        "watch_for": entry.guide.get("watch_for"),
        "how_to_play": [step["text"] for step in entry.guide.get("how_to_play", [])],
        "translations": entry.guide.get("translations"),
        "counters": [
            {name: counter[name] for name in ("label", "type", "slot")}
            for counter in entry.counters
        ],
        "skills": [skill.slug for skill in entry.skills.all()],
    }
    return _filled(shared | own)


def _filled(values: dict[str, Any]) -> dict[str, Any]:
    """Without empty values and False. Zero is kept."""
    return {
        name: value
        for name, value in values.items()
        if value is not False and value not in (None, "", [], {})
    }


def data_rows(scope: Scope) -> Iterator[_Row]:
    entries: list[Skill | Activity] = [
        *Skill.objects.all(),
        *Activity.objects.prefetch_related("skills"),
    ]
    if outsiders := scope.outsiders(None):
        outsiders.hide_in(*(entry for entry in entries if entry.is_own))
    catalog: _Catalog = {entry.pk: entry for entry in entries}
    has_goals = Exists(Goal.objects.filter(client=OuterRef("pk")))
    has_visits = Exists(Participant.objects.filter(client=OuterRef("pk")))
    clients = list(scope.clients.filter(has_goals | has_visits))
    for first in range(0, len(clients), _CHILDREN_AT_ONCE):
        these = clients[first : first + _CHILDREN_AT_ONCE]
        loaded = _Loaded(these)
        for client in these:
            constant = {"client_id": _identifier(client), "data_format": DATA_FORMAT}
            for row in _History(client, loaded, catalog, scope.outsiders(client.pk)).rows():
                yield _readable(row) | constant


class _Loaded:
    """A few children's records. More would fill memory, and fewer would take more queries."""

    def __init__(self, clients: list[Client]) -> None:
        goals = Goal.objects.filter(client__in=clients)
        self.goals = _by("client_id", goals.prefetch_related("criteria", "phases", "skills"))
        marks = BaselineMark.objects.filter(participant__client__in=clients)
        self.baselines = set(marks.values_list("goal", "participant"))
        visits = Participant.objects.counted().present().filter(client__in=clients)
        results = Result.objects.filter(participant__in=visits, observed=True)
        self.results = _by("participant_id", results)
        notes = Note.objects.filter(participant__in=visits).select_related("signature")
        self.notes = {note.participant_id: note for note in notes}
        self.addenda = _by("note_id", Addendum.objects.filter(note__participant__in=visits))
        # As `counted_results` orders them.
        in_order = visits.order_by(*visits.in_order().query.order_by[:-1], "pk")
        self.visits = _by("client_id", in_order.select_related("session"))


def _by(key: str, rows: Iterable[_Record]) -> defaultdict[UUID, list[_Record]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[getattr(row, key)].append(row)
    return grouped


def _with_repeats(day: list[Participant]) -> list[list[Participant]]:
    """Each visit, then the imported sessions that repeat it. Apart, they would import as two."""
    found = [[visit] for visit in without_repeats(day)]
    logged = {kind_of(own[0].session.service): own for own in found if own[0].session.therapist_id}
    for repeat in [visit for visit in day if [visit] not in found]:
        logged[kind_of(repeat.session.service)].append(repeat)
    return found


class _History:
    """One child's rows."""

    def __init__(
        self, client: Client, loaded: _Loaded, catalog: _Catalog, outsiders: OtherChildren | None
    ) -> None:
        self._client, self._catalog, self._outsiders = client, catalog, outsiders
        self._loaded, goals = loaded, loaded.goals[client.pk]
        self._goals: dict[UUID | None, Goal] = {goal.pk: goal for goal in goals}
        for goal in goals:
            self._hide_in(goal, *goal.phases.all(), *goal.criteria.all())
        self._criteria = {goal.pk: criteria_text(goal.criteria.all()) for goal in goals}
        self._described: set[UUID] = set()

    def rows(self) -> Iterator[_Row]:
        notes = self._loaded.notes
        for _day, those in groupby(self._loaded.visits[self._client.pk], lambda v: v.session.date):
            for order, (visit, *repeats) in enumerate(_with_repeats([*those]), 1):
                shared = self._of_visit(visit) | {"session_order": order}
                rows = self._of_results(visit, repeats) or [{}]
                texts = (self._note_text(notes.get(each.pk)) for each in (visit, *repeats))
                rows[0]["note"] = "\n\n".join(filter(None, texts))
                for place, row in enumerate(rows, 1):
                    yield shared | row | {"result_order": place if "source" in row else None}
        for goal in self._goals.values():
            if goal.pk not in self._described:
                yield self._of_goal(goal) | {"source": goal.source}

    def _of_results(self, visit: Participant, repeats: list[Participant]) -> list[_Row]:
        """A repeat adds only what the visit itself lacks, such as a value for a goal."""
        rows, taken = [], set[object]()
        for each in (visit, *repeats):
            new = [r for r in self._loaded.results[each.pk] if (r.goal_id or r.key) not in taken]
            for result in new:
                rows.append(row := self._of_result(result, each))
                if not result.goal_id or row["value"] is not None:
                    taken.add(result.goal_id or result.key)
        return rows

    def _of_visit(self, visit: Participant) -> _Row:
        return {
            "date": visit.session.date,
            "minutes": visit.minutes,
            "service": visit.session.service,
            "session_id": visit.session_id,
        }

    def _of_goal(self, goal: Goal) -> _Row:
        row = {
            "goal": goal.title,
            "goal_id": goal.pk,
            "measure": goal.measure,
            "direction": "higher" if goal.higher_is_better else "lower",
            "criteria": self._criteria[goal.pk],
        }
        if goal.pk not in self._described:
            self._described.add(goal.pk)
            row["goal_details"] = _goal_details(goal, self._catalog.get(goal.measured_by_id))
            row["catalog"] = self._definitions(*goal.skills.all())
        return row

    def _of_result(self, result: Result, visit: Participant) -> _Row:
        skill, activity = map(self._catalog.get, (result.skill_id, result.activity_id))
        usual_help = Pooled.of([result]).usual_help
        self._hide_in(result)
        row: _Row = {
            "successes": result.successes if result.trials else None,
            "trials": result.trials or None,
            "assistance": None if usual_help is None else _HELP_NAMES[usual_help],
            **{name: getattr(result, name) for name in ("source", "count", "seconds", "rating")},
            "skill": skill and skill.name,
            "counter": result.label,
            "activity": activity and activity.name,
            "level": result.settings.get("level"),
            "settings": result.settings_text,
            "result_details": _result_details(result, usual_help, skill, activity),
        }
        if goal := self._goals.get(result.goal_id):
            result.participant = visit
            value = next((point.value for point in points_of(goal, [result], ())), None)
            row |= self._of_goal(goal) | {
                "phase": "baseline"
                if (goal.pk, visit.pk) in self._loaded.baselines
                else "treatment",
                "goal_that_day": goal.as_of(visit.date).title,
                "target": goal.criterion_on(visit.session.date).confirmed_threshold,
                "value": None if value is None else Decimal(round(value * 1000)) / 1000,
            }
        row["catalog"] = [*row.get("catalog", []), *self._definitions(skill, activity)]
        return row

    def _definitions(self, *entries: Skill | Activity | None) -> list[_Row]:
        found = []
        # The catalog's own rows, in which names are hidden.
        for entry in (self._catalog[each.pk] for each in entries if each):
            if entry.is_own and entry.pk not in self._described:
                self._described.add(entry.pk)
                if isinstance(entry, Activity):
                    found += self._definitions(*entry.skills.all())
                found.append(_catalog_details(entry))
        return found

    def _note_text(self, note: Note | None) -> str:
        if not note:
            return ""
        parts = [self._hidden(note.text, note.is_screened), *filter(None, [signed_in_place(note)])]
        for each in self._loaded.addenda[note.pk]:
            parts.append(f"Addendum by {each.name}: {self._hidden(each.text, each.is_screened)}")
        return "\n\n".join(parts).replace("\r\n", "\n").strip()

    def _hidden(self, text: str, screened: bool) -> str:
        return str(self._outsiders.hidden_in(text, screened=screened)) if self._outsiders else text

    def _hide_in(self, *rows: Model) -> None:
        if self._outsiders:
            self._outsiders.hide_in(*rows)


def _identifier(client: Client) -> object:
    """The UUID, unless the school's id will come through a roster's import as it is."""
    written = client.external_id
    is_safe = " ".join(tidy(written).split()) == written
    return written if is_safe and not is_placeholder("external_id", written) else client.pk


def _readable(row: _Row) -> _Row:
    if len(note := row.get("note", "")) > LONGEST_TEXT:
        row["note"] = note[: LONGEST_TEXT - len(_CUT_SHORT)] + _CUT_SHORT
    row["exact_text"] = {}
    for name in EXACT_COLUMNS:
        if (text := row.get(name)) and (tidied := tidy(text)) != text:
            row[name] = tidied
            if len(text) <= _LONGEST_EXACT:
                row["exact_text"][name] = text
    for name in ("goal_details", "result_details", "catalog", "exact_text"):
        row[name] = json_text(row[name]) if row.get(name) else None
    return row
