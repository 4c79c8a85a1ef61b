"""Writes tables as the sheets of an .xlsx workbook, working round what a sheet cannot hold."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from io import BytesIO
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from therapy.exports.tables import Column, ExportTable, cell_of

MOST_ROWS = 1_048_576
# A cell holds 32,767 units of UTF-16. The rest is room for the words that say where it goes on.
_MOST_UNITS = 32_600
# An escaped character takes seven units at most.
_ALWAYS_FITS = _MOST_UNITS // 7
_EXACT_BELOW = 10**15
_FIRST_SAFE_DAY = date(1900, 3, 1)
# What XML cannot carry is written _x0007_, so an underscore that would read as that is too.
_NEEDS_ESCAPING = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_OVERFLOW = ExportTable(
    "long_text",
    "The rest of any text too long for one cell.",
    [Column(name, "", "") for name in ("sheet", "row", "column", "part", "text")],
    (),
)
_WIDTHS = {"id": 38, "moment": 28, "text": 22, "JSON": 30, "pseudonym": 20}


def write_workbook(file: IO[bytes], *, about: Sequence[str], tables: Iterable[ExportTable]) -> None:
    with _saved_to(file) as book:
        front = book.create_sheet("about")
        front.column_dimensions["A"].width = 130
        for line in about:
            front.append([_text(front, line)])
        overflow = _Sheets(book, _OVERFLOW, None)
        for table in tables:
            _Sheets(book, table, overflow).write()


def write_sheet(
    file: IO[bytes],
    name: str,
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    widths: Sequence[int],
    formats: Mapping[Any, str],
) -> None:
    """A workbook of one table, for people. `formats` says how a type, such as a time, is shown."""
    table = ExportTable(name, "", [Column(heading, "", "") for heading in headings], rows)
    with _saved_to(file) as book:
        _Sheets(book, table, _Sheets(book, _OVERFLOW, None), widths, formats).write()


@contextmanager
def _saved_to(file: IO[bytes]) -> Iterator[Workbook]:
    book = Workbook(write_only=True)
    try:
        yield book
        book.save(file)
    except BaseException:
        _discard(book)
        raise


class _Sheets:
    """The sheets of one table. Rows past a sheet's limit go in another, named like "taps 2"."""

    def __init__(
        self,
        book: Workbook,
        table: ExportTable,
        overflow: "_Sheets | None",
        widths: Sequence[int] = (),
        formats: Mapping[Any, str] | None = None,
    ) -> None:
        self._book, self._table, self._overflow = book, table, overflow
        self._widths = widths or [_WIDTHS.get(column.type, 12) for column in table.columns]
        self._formats = formats or {}
        self._sheet: Any = None
        self._count = self._rows = 0

    def write(self) -> None:
        self.begin()
        for row in self._table.rows:
            self.append(row)

    def begin(self) -> None:
        self._count, self._rows = self._count + 1, 1
        name = self._table.name if self._count == 1 else f"{self._table.name} {self._count}"
        sheet = self._sheet = self._book.create_sheet(name)
        sheet.freeze_panes = "A2"
        headers = []
        for number, column in enumerate(self._table.columns, 1):
            width = max(len(column.name) + 3, self._widths[number - 1])
            sheet.column_dimensions[get_column_letter(number)].width = width
            headers.append(_text(sheet, column.name))
            headers[-1].font = Font(bold=True)
        sheet.append(headers)

    def append(self, row: Sequence[object]) -> None:
        if not self._sheet or self._rows == MOST_ROWS:
            self.begin()
        self._rows += 1
        cells = zip(row, self._table.columns, strict=True)
        self._sheet.append([self._held(value, column) for value, column in cells])

    def _held(self, value: Any, column: Column) -> object:
        cell = cell_of(value)
        too_early = isinstance(cell, date) and cell < _FIRST_SAFE_DAY
        if too_early or (isinstance(cell, int) and abs(cell) >= _EXACT_BELOW):
            cell = str(cell)
        elif number_format := self._formats.get(type(value)):
            shown = WriteOnlyCell(self._sheet, value)
            shown.number_format = number_format
            return shown
        if not isinstance(cell, str):
            return cell
        if self._overflow and not _fits(cell):
            cell, *rest = _parts(cell)
            for number, part in enumerate(rest, 2):
                self._overflow.append([self._sheet.title, self._rows, column.name, number, part])
            cell += f" [continued in the sheet {_OVERFLOW.name}]"
        return _text(self._sheet, cell) if cell else None


def _text(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, _escaped(text))
    cell.data_type = "s"  # or =1+1 would be a formula, and #N/A an error
    return cell


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPING.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _fits(text: str) -> bool:
    return len(text) <= _ALWAYS_FITS or len(_escaped(text).encode("utf-16-le")) <= 2 * _MOST_UNITS


def _parts(text: str) -> list[str]:
    if _fits(text):
        return [text]
    half = len(text) // 2
    return _parts(text[:half]) + _parts(text[half:])


def _discard(book: Workbook) -> None:
    """Removes the sheets' temporary files, which hold records. openpyxl does so only on saving."""
    while book.worksheets:
        with suppress(Exception):
            book.save(BytesIO())
            return
        book.remove(book.worksheets[0])  # a save stops at a sheet that was saved already
