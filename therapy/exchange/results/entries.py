"""The results that a sheet describes, and everything that is wrong with its cells."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import TypeVar

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from therapy.clients.models import Client
from therapy.exchange.dates import DateOrder, OrderUnknown, read_dates
from therapy.exchange.problems import Problem, quoted
from therapy.exchange.results import cells as readers
from therapy.exchange.roster.sheet import Sheet

__all__ = ["Entry", "Reading", "read_entries", "title_key"]

_Value = TypeVar("_Value")
_LONGEST_GOAL = 2000


@dataclass
class Entry:
    row: int
    client: Client
    day: date
    title: str
    successes: int
    trials: int
    assistance: int | None
    is_baseline: bool | None
    target: Decimal | None
    minutes: int | None
    note: str

    @property
    def title_key(self) -> str:
        return title_key(self.title)


@dataclass
class Reading:
    """A row with a problem has an entry too where it can, so that later checks still see it."""

    entries: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    question: OrderUnknown | None = None


def title_key(title: str) -> str:
    return " ".join(title.casefold().replace("’", "'").split())


def read_entries(
    sheet: Sheet, *, clients: Iterable[Client], order: DateOrder | None, today: date
) -> Reading:
    return _Reader(sheet, list(clients), today).read(order)


class _Reader:
    def __init__(self, sheet: Sheet, clients: list[Client], today: date) -> None:
        self.sheet, self.today = sheet, today
        self.by_uuid = {str(client.pk): client for client in clients}
        self.by_id = {client.external_id: client for client in clients if client.external_id}
        self.unpadded = {each.lstrip("0"): each for each in self.by_id}
        self.reading = Reading([], [*sheet.problems], [*sheet.skipped], [*sheet.warnings])
        self.row = 0
        self.cells: dict[str, str] = {}
        self.has_shares = False

    def read(self, order: DateOrder | None) -> Reading:
        headers, days = self.sheet.headers, dict[int, date]()
        at = list(headers).index("date")
        written = [(n, row[at]) for n, row in self.sheet.rows if not readers.is_blank(row[at])]
        try:
            # Two-digit years may lie ahead, so that a slip is reported and not put a century back.
            days, faults = read_dates(headers["date"], written, order, self.today.year + 20)
            self.reading.problems += faults
        except OrderUnknown as question:
            self.reading.question = question
        for number, row in self.sheet.rows:
            self.row = number
            named = zip(headers, row, strict=True)
            self.cells = {name: cell for name, cell in named if not readers.is_blank(cell)}
            self._read_row(days.get(number))
        return self.reading

    def _read_row(self, day: date | None) -> None:
        cells = self.cells
        for name in ("client_id", "date", "goal"):
            self._require(name)
        client, title = self._read("client_id", self._client), self._read("goal", _title)
        if day and day > self.today:
            self._fault("date", _("%s is in the future.") % date_format(day))
        elif day and client and client.birth_date and day < client.birth_date:
            self._fault("date", _("%s is before the child was born.") % date_format(day))
        if cells.keys().isdisjoint({"successes", "trials", "minutes", "note"}):
            self.reading.skipped.append((self.row, _("no successes and no trials")))
            return
        successes, trials = self._figures()
        details = (
            self._read("assistance", readers.read_assistance),
            self._read("phase", readers.read_is_baseline),
            self._read("target", self._target),
            self._read("minutes", readers.read_minutes),
        )
        note = cells.get("note", "")
        if client and day and title:
            self.reading.entries.append(
                Entry(self.row, client, day, title, successes, trials, *details, note)
            )

    def _figures(self) -> tuple[int, int]:
        self._require("successes")
        successes, out_of = self._read("successes", readers.read_successes) or (None, None)
        trials = self._read("trials", readers.read_trials)
        if out_of and trials and out_of != trials:
            text = _("This says %(trials)d trials, but the successes are out of %(out_of)d.")
            self._fault("trials", text % {"trials": trials, "out_of": out_of})
        elif successes is not None and not out_of and "trials" not in self.sheet.headers:
            self._fault("successes", _("Out of how many trials? Write it like 8/10."))
        elif not out_of and (successes is not None or "successes" not in self.cells):
            self._require("trials")
        trials = out_of or trials
        if successes and trials and successes > trials:
            text = _("There are more successes (%(successes)d) than trials (%(trials)d).")
            self._fault("successes", text % {"successes": successes, "trials": trials})
        return successes or 0, trials or 0

    def _client(self, cell: str) -> Client:
        if client := self.by_id.get(cell) or self.by_uuid.get(cell.lower()):
            return client
        if padded := self.unpadded.get(cell.lstrip("0")):
            text = _(
                "No child has the ID %(id)s, but one has %(padded)s. Spreadsheets drop leading "
                "zeros unless the column is formatted as text."
            )
            raise ValueError(text % {"id": quoted(cell), "padded": quoted(padded)})
        text = _("No child in the caseload has the ID %s. Add the child first, with this ID.")
        raise ValueError(text % quoted(cell))

    def _target(self, cell: str) -> Decimal:
        percentage, is_share = readers.read_target(cell)
        if is_share and not self.has_shares:
            self.has_shares = True
            text = _("Targets such as %(cell)s in row %(row)d were read as %(percentage)g%%.")
            facts = {"cell": quoted(cell), "row": self.row, "percentage": percentage}
            self.reading.warnings.append(text % facts)
        return percentage

    def _read(self, name: str, reader: Callable[[str], _Value]) -> _Value | None:
        try:
            return reader(self.cells[name]) if name in self.cells else None
        except ValueError as error:
            self._fault(name, str(error))
            return None

    def _require(self, name: str) -> None:
        if name in self.sheet.headers and name not in self.cells:
            self._fault(name, _("This cell needs a value."))

    def _fault(self, name: str, text: str) -> None:
        self.reading.problems.append(Problem(text, self.row, self.sheet.headers[name]))


def _title(cell: str) -> str:
    if len(cell) > _LONGEST_GOAL:
        raise ValueError(_("A goal has at most %d characters.") % _LONGEST_GOAL)
    return " ".join(cell.split())
