"""The third step of every import begins here: records are read as values, and faults collected."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import TypeVar

from django.utils.translation import gettext as _

from therapy.imports.dates import DateOrder, OrderUnknown, date_reader
from therapy.imports.problems import BadFile, HasStrangers, Problem, by_rows
from therapy.imports.sheet import Record, Sheet, is_placeholder, on_tab
from therapy.jobs.progress import counted

DateReader = Callable[[str], date | None]

_Value = TypeVar("_Value")


class RowReader:
    """Takes each record in hand, and collects every problem instead of stopping at the first."""

    record: Record
    row: int
    cells: dict[str, str]  # those that say anything, by field

    def __init__(self, sheet: Sheet, order: DateOrder | None) -> None:
        self.sheet, self.order = sheet, order
        self.problems, self.skipped = [*sheet.problems], [*sheet.skipped]
        self.noted: defaultdict[str, list[str]] = defaultdict(list)  # the rows of each warning
        self.has_unknown_children = False
        self._unknown_order: OrderUnknown | None = None

    def is_blank(self, name: str, cell: str) -> bool:
        return is_placeholder(name, cell)

    def records(self) -> Iterator[Record]:
        for record in counted(self.sheet.records, _("Checking rows")):
            self.take(record)
            yield record

    def take(self, record: Record) -> None:
        self.record, self.row = record, record.row
        self.cells = {n: cell for n, cell in record.cells.items() if not self.is_blank(n, cell)}

    def column(self, name: str) -> list[tuple[int, str]]:
        cells = ((each.row, each.cells.get(name, "")) for each in self.sheet.records)
        return [(row, cell) for row, cell in cells if cell and not self.is_blank(name, cell)]

    def dates(self, name: str, cells: Iterable[tuple[int, str]], latest_year: int) -> DateReader:
        """Settles the order from a field's (row, text) cells. Returns a reader of one of them."""
        header = self.sheet.headers.get(name) or _("the header")
        try:
            return date_reader(header, cells, self.order, latest_year)
        except OrderUnknown as question:
            self._unknown_order = self._unknown_order or question
            return lambda cell: None

    def read(self, name: str, reader: Callable[[str], _Value]) -> _Value | None:
        """`reader` raises ValueError with what to tell the user."""
        try:
            return reader(self.cells[name]) if name in self.cells else None
        except ValueError as error:
            self.fault(name, str(error))
            return None

    def require(self, *names: str) -> None:
        for name in (name for name in names if name not in self.cells):
            self.fault(name, _("This cell needs a value."))

    def fault(self, name: str, text: str, row: int | None = None) -> None:
        """`row` is for a plain list, where every record has the same columns."""
        table, at = self.record.table, self.record.columns.get(name)
        self.problems.append(
            Problem(text, row or self.row, self.record.header(name), table.name, at)
        )

    def skip(self, reason: str, row: int | None = None) -> None:
        self.skipped.append((row or self.row, on_tab(reason, self.record.table)))

    def note(self, text: str, row: int | None = None) -> None:
        self.noted[text].append(on_tab(str(row or self.row), self.record.table))

    @property
    def warnings(self) -> list[str]:
        return [*self.sheet.warnings, *by_rows(self.noted)]

    def check_questions(self) -> None:
        self.sheet.answers.check()
        if self._unknown_order:
            raise self._unknown_order

    def check(self) -> None:
        """Raises Unanswered, OrderUnknown, or else BadFile."""
        self.check_questions()
        if self.problems:
            faults = dict.fromkeys(self.problems)  # one cell may serve many records
            raise (HasStrangers if self.has_unknown_children else BadFile)(faults)
