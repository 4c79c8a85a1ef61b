"""Goes down a sheet's rows, and keeps every problem rather than stopping at the first."""

from collections.abc import Callable, Iterator
from datetime import date
from typing import TypeVar

from django.utils.translation import gettext as _

from therapy.exchange.dates import DateOrder, OrderUnknown, read_dates
from therapy.exchange.problems import Problem
from therapy.exchange.progress import counted
from therapy.exchange.sheet import Sheet

__all__ = ["RowReader"]

_Value = TypeVar("_Value")


class RowReader:
    def __init__(self, sheet: Sheet, is_blank: Callable[[str, str], bool]) -> None:
        self.sheet, self._is_blank = sheet, is_blank
        self.problems, self.skipped = [*sheet.problems], [*sheet.skipped]
        self.warnings = [*sheet.warnings]
        self.question: OrderUnknown | None = None
        self.met_strangers = False
        # The row in hand, and its cells that hold anything, by field.
        self.row = 0
        self.cells: dict[str, str] = {}
        self._date_problems: dict[int | None, list[Problem]] = {}

    def rows(self) -> Iterator[int]:
        for number, row in counted(self.sheet.rows, _("Checking rows")):
            named = zip(self.sheet.headers, row, strict=True)
            self.row = number
            self.cells = {n: cell for n, cell in named if cell and not self._is_blank(n, cell)}
            yield number

    def dates(self, name: str, order: DateOrder | None, latest_year: int) -> dict[int, date]:
        """The whole column, by row. Its problems wait for `check_dates`."""
        if name not in self.sheet.headers:
            return {}
        at = list(self.sheet.headers).index(name)
        cells = [(n, row[at]) for n, row in self.sheet.rows]
        written = [(n, cell) for n, cell in cells if cell and not self._is_blank(name, cell)]
        try:
            days, problems = read_dates(self.sheet.headers[name], written, order, latest_year)
        except OrderUnknown as question:
            self.question = self.question or question
            return {}
        for problem in problems:
            self._date_problems.setdefault(problem.row, []).append(problem)
        return days

    def check_dates(self) -> None:
        self.problems += self._date_problems.pop(self.row, [])

    def read(self, name: str, reader: Callable[[str], _Value]) -> _Value | None:
        try:
            return reader(self.cells[name]) if name in self.cells else None
        except ValueError as error:
            self.fault(name, str(error))
            return None

    def require(self, *names: str) -> None:
        for name in names:
            if name in self.sheet.headers and name not in self.cells:
                self.fault(name, _("This cell needs a value."))

    def fault(self, name: str, text: str, row: int | None = None) -> None:
        self.problems.append(Problem(text, row or self.row, self.sheet.headers.get(name, name)))

    def skip(self, reason: str, row: int | None = None) -> None:
        self.skipped.append((row or self.row, reason))
