"""Each row of an export's data.csv as values, and everything that is wrong with its cells."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic
from therapy.clients.models import Client
from therapy.imports.checking import RowReader
from therapy.imports.children import Children
from therapy.imports.dates import DateOrder
from therapy.imports.problems import quoted
from therapy.imports.reading.table import tidy
from therapy.imports.results import cells as readers
from therapy.imports.results.copies import shapes
from therapy.imports.results.copies.shapes import MOST
from therapy.imports.results.notation import DATA_FORMAT, plain_help, read_criteria
from therapy.imports.results.words import read_assistance
from therapy.imports.sheet import Record, Sheet
from therapy.measures import MEASURES
from therapy.measures.scales import NO_HELP_RECORDED, Source
from therapy.sessions.models import Service
from therapy.stats.figures import RATINGS, usual_level

_FIGURES = {
    "successes": (0, MOST),
    "trials": (1, MOST),
    "count": (0, MOST),
    "seconds": (0, MOST),
    "rating": (RATINGS[0], RATINGS[-1]),
}
_AS_THEY_ARE = (
    *("timings", "samples", "worked_on", "help"),
    *("cues", "cued_tries", "scores", "measures", "hand", "remark"),
)

_LONGEST = {"goal": 80, "skill": 100, "counter": 100, "activity": 100, "settings": 300}


def _totals_of(reader: RowReader, details: dict[str, Any]) -> dict[str, Any]:
    """The fields of `Totals` that are not empty."""
    totals = {name: details[name] for name in _AS_THEY_ARE if name in details}
    for name, bounds in _FIGURES.items():
        if name in reader.cells:
            try:
                totals[name] = readers.read_whole(reader.cells[name], *bounds)
            except ValueError as error:
                reader.fault(name, str(error))
    assistance = reader.read("assistance", read_assistance)
    if "successes" in reader.cells or "trials" in reader.cells:
        reader.require("successes", "trials")
    successes, trials = totals.get("successes", 0), totals.get("trials", 0)
    if trials and successes > trials:
        reader.fault("successes", readers.too_many_successes(successes, trials))
    if "seconds" in totals:
        totals.setdefault("timings", [totals["seconds"]])
    if "help" not in totals and (totals or assistance is not None):
        totals["help"] = plain_help(successes, trials, assistance)
    elif totals:
        _check_help(reader, totals, assistance)
    if sum(totals.get("timings", [])) != totals.get("seconds", 0):
        reader.fault("seconds", _disagrees())
    return {name: value for name, value in totals.items() if value not in ({}, [], "")}


def _check_help(reader: RowReader, totals: dict[str, Any], assistance: int | None) -> None:
    """If she has changed a plain cell, the details must not silently overrule it."""
    counts = totals["help"]
    uses = Counter({int(key): each[1] for key, each in counts.items() if key != NO_HELP_RECORDED})
    if sum(each[0] for each in counts.values()) != totals.get("successes", 0):
        reader.fault("successes", _disagrees())
    if sum(each[1] for each in counts.values()) < totals.get("trials", 0):
        reader.fault("trials", _disagrees())
    if usual_level(uses) != assistance:
        reader.fault("assistance", _disagrees())


def _disagrees() -> str:
    return _("This disagrees with the row’s result_details. Change both, or neither.")


@dataclass
class CopiedGoal:
    row: int
    client: Client
    # Its title, measure, direction and criteria, which every row of it repeats.
    terms: dict[str, Any]
    source: str
    details: dict[str, Any] | None = None


@dataclass(slots=True)
class CopiedResult:
    row: int
    order: int
    goal_id: UUID | None
    is_baseline: bool
    # The fields of its `Target`, but with a skill or an activity as (slug, name).
    target: dict[str, Any]
    totals: dict[str, Any]


@dataclass
class CopiedSession:
    row: int
    client: Client
    # Its date, minutes, service and order, which every row of it repeats.
    terms: dict[str, Any]
    notes: list[tuple[int, str]] = field(default_factory=list)
    results: list[CopiedResult] = field(default_factory=list)


class CopyReader(RowReader):
    def __init__(self, sheet: Sheet, order: DateOrder | None, children: Children) -> None:
        super().__init__(sheet, order)
        self._children = children
        self._read_criteria, self._read_id = cache(read_criteria), cache(_read_id)
        # By the child's id and their own.
        self.goals: dict[tuple[UUID, UUID], CopiedGoal] = {}
        self.sessions: dict[tuple[UUID, UUID], CopiedSession] = {}
        self.definitions: dict[str, dict[str, Any]] = {}

    def take(self, record: Record) -> None:
        """No cell of an export is a placeholder."""
        self.record, self.row, self.cells = record, record.row, dict(record.cells)

    def children(self) -> Iterator[tuple[Client | None, bool]]:
        return (self._children.take(self, None) for _record in self.records())

    def read_all(self) -> None:
        read_day = self.dates("date", self.column("date"), Clinic.load().today().year + 20)
        for _record in self.records():
            if self.cells.get("data_format") != str(DATA_FORMAT):
                self._refuse_format()
                continue
            client, is_wanted = self._children.take(self, None)
            if is_wanted:
                self._read_row(client, self.read("date", read_day))

    def whole(self, name: str, least: int = 0, most: int = shapes.MOST) -> int | None:
        return self.read(name, lambda cell: readers.read_whole(cell, least, most))

    def _refuse_format(self) -> None:
        if "data_format" in self.cells:
            text = _("A newer Deftdeck wrote this row. Update Deftdeck, then import it again.")
        else:
            text = _("This row is not from the export. Put rows that you add in another file.")
        self.fault("data_format", text)

    def _read_row(self, client: Client | None, day: date | None) -> None:
        faults_before = len(self.problems)
        self._restore_exact_text()
        for entry in self._json("catalog", shapes.CATALOG) or []:
            self.definitions.setdefault(entry["slug"], entry)
        goal_id, session_id = (self.read(name, self._read_id) for name in ("goal_id", "session_id"))
        source = self._one_of("source", Source.values) or Source.TABLE.value
        has_goal = not self.cells.keys().isdisjoint({"goal", "goal_id"})
        has_session = not has_goal or not self.cells.keys().isdisjoint({"date", "session_id"})
        goal_terms, details = self._goal_terms() if has_goal else ({}, None)
        session_terms = self._session_terms(day) if has_session else {}
        result = self._result(goal_id, source) if has_session else None
        if not client or len(self.problems) > faults_before or (has_session and not day):
            return
        if goal_id:
            first = CopiedGoal(self.row, client, goal_terms, source)
            goal = self.goals.setdefault((client.pk, goal_id), first)
            self._agree(goal, goal_terms, _("Row %d says otherwise about this goal."))
            goal.details = goal.details or details
        if session_id:
            first_seen = CopiedSession(self.row, client, session_terms)
            session = self.sessions.setdefault((client.pk, session_id), first_seen)
            self._agree(session, session_terms, _("Row %d says otherwise about this session."))
            session.notes += [(self.row, self.cells["note"])] if "note" in self.cells else []
            session.results += [result] if result else []

    def _goal_terms(self) -> tuple[dict[str, Any], dict[str, Any] | None]:
        self.require("goal_id", "goal", "measure", "direction", "criteria")
        terms = {
            "goal": self.cells.get("goal"),
            "measure": self._one_of("measure", list(MEASURES)),
            "direction": self._one_of("direction", ["higher", "lower"]),
            "criteria": self.read("criteria", self._read_criteria),
        }
        return terms, self._json("goal_details", shapes.GOAL)

    def _session_terms(self, day: date | None) -> dict[str, Any]:
        self.require("session_id", "date")
        return {
            "date": day,
            "minutes": self.whole("minutes", most=32_767),
            "service": self._one_of("service", Service.values) or Service.INDIVIDUAL.value,
            "session_order": self.whole("session_order", most=9_999) or 0,
        }

    def _result(self, goal_id: UUID | None, source: str) -> CopiedResult | None:
        cells, details = self.cells, self._json("result_details", shapes.RESULT) or {}
        totals = _totals_of(self, details)
        subjects = ["goal_id" in cells, "skill" in details, "counter" in details]
        if not any(subjects) and not totals:
            return None
        if sum(subjects) != 1 or (subjects[2] and "activity" not in details):
            self.fault("goal", _("A result is of one goal, one skill or one activity’s counter."))
        elif not totals:
            self.require("successes")
        target = {
            "source": source,
            "counter": details.get("counter"),
            "label": cells.get("counter"),
            "game_id": details.get("game_id"),
            "settings": details.get("settings", {}),
            "settings_text": cells.get("settings"),
            **{n: (details[n], cells.get(n, "")) for n in ("skill", "activity") if n in details},
        }
        if level := self.whole("level", 1, 999):
            target["settings"]["level"] = level
        is_baseline = bool(self.read("phase", readers.read_is_baseline))
        filled = {name: value for name, value in target.items() if value}
        order = self.whole("result_order") or 0
        return CopiedResult(self.row, order, goal_id, is_baseline, filled, totals)

    def _restore_exact_text(self) -> None:
        for name, text in (self._json("exact_text", shapes.EXACT_TEXT) or {}).items():
            if text and tidy(text) == self.cells.get(name, ""):  # or else she has changed the cell
                self.cells[name] = text
        for name, most in _LONGEST.items():
            if len(self.cells.get(name, "")) > most:
                self.fault(name, _("This may have %d characters at most.") % most)

    def _agree(self, first: CopiedGoal | CopiedSession, terms: dict[str, Any], text: str) -> None:
        for name, value in terms.items():
            if first.terms[name] is None:
                first.terms[name] = value
            elif value not in (None, first.terms[name]):
                self.fault(name, text % first.row)

    def _json(self, name: str, shape: Callable[[Any], Any]) -> Any:
        return self.read(name, partial(shapes.read_json, shape))

    def _one_of(self, name: str, values: Collection[str]) -> str | None:
        if (cell := self.cells.get(name, "").lower()) and cell not in values:
            facts = {"cell": quoted(cell), "values": ", ".join(values)}
            self.fault(name, _("%(cell)s is not one of these: %(values)s.") % facts)
        return cell or None


def _read_id(cell: str) -> UUID:
    try:
        return UUID(cell)
    except ValueError:
        raise ValueError(_("%s is not an id that Deftdeck wrote.") % quoted(cell)) from None
