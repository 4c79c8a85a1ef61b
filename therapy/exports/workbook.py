"""Writes tables as the sheets of an .xlsx workbook, working round what a sheet cannot hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import time
from itertools import chain, count, islice
from typing import IO, Any

from therapy.exports.tables import Column, ExportTable, cell_of
from therapy.exports.xlsx import Book, Value, book_in, escaped

MOST_ROWS = 1_048_576
# A cell holds 32,767 units of UTF-16. The rest is room for the words that say where it goes on.
_MOST_UNITS = 32_600
# An escaped character takes seven units at most.
_ALWAYS_FITS = _MOST_UNITS // 7
_OVERFLOW = "long_text"
_OVERFLOW_COLUMNS = [Column(name, "", "") for name in ("sheet", "row", "column", "part", "text")]
_WIDTHS = {"id": 38, "moment": 28, "text": 22, "JSON": 30, "pseudonym": 20}


def write_workbook(file: IO[bytes], *, about: Sequence[str], tables: Iterable[ExportTable]) -> None:
    with book_in(file, {}) as book:
        book.add_sheet("about", [130], ([line] for line in about))
        sheets = _Sheets(book)
        for table in tables:
            sheets.add(table)
        sheets.add_long_text()


def write_sheet(
    file: IO[bytes],
    name: str,
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    widths: Sequence[int],
    formats: Mapping[Any, str],
) -> None:
    """A workbook of one table, for people. `formats` says how a date and a time are shown."""
    table = ExportTable(name, "", [Column(heading, "", "") for heading in headings], rows)
    with book_in(file, formats) as book:
        sheets = _Sheets(book, has_times=time in formats)
        sheets.add(table, widths)
        sheets.add_long_text()


class _Sheets:
    def __init__(self, book: Book, *, has_times: bool = False) -> None:
        self._book = book
        self._as_is = {type(None), str, int, bool, *([time] if has_times else [])}
        self._long_text: list[Sequence[object]] = []

    def add(self, table: ExportTable, widths: Sequence[int] = ()) -> None:
        """Rows past a sheet's limit go in another, named like "taps 2"."""
        headings = [column.name for column in table.columns]
        widths = widths or [_WIDTHS.get(column.type, 12) for column in table.columns]
        widths = [max(len(name) + 3, each) for name, each in zip(headings, widths, strict=True)]
        rows = iter(table.rows)
        for number in count(1):
            if not (first := list(islice(rows, 1))) and number > 1:
                return
            name = f"{table.name} {number}" if number > 1 else table.name
            its_rows = islice(chain(first, rows), MOST_ROWS - 1)
            self._book.add_sheet(name, widths, self._cells(name, headings, its_rows), headings)

    def add_long_text(self) -> None:
        if self._long_text:
            self.add(ExportTable(_OVERFLOW, "", _OVERFLOW_COLUMNS, self._long_text))

    def _cells(
        self, sheet: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]
    ) -> Iterator[list[Value]]:
        for number, row in enumerate(rows, 2):
            cells = [each if type(each) in self._as_is else cell_of(each) for each in row]
            for at, cell in enumerate(cells):
                if type(cell) is str and len(cell) > _ALWAYS_FITS and not _fits(cell):
                    first, *rest = _parts(cell)
                    cells[at] = f"{first} [continued in the sheet {_OVERFLOW}]"
                    place = (sheet, number, headings[at])
                    self._long_text += [(*place, *part) for part in enumerate(rest, 2)]
            yield cells


def _fits(text: str) -> bool:
    return len(escaped(text).encode("utf-16-le")) <= 2 * _MOST_UNITS


def _parts(text: str) -> list[str]:
    if _fits(text):
        return [text]
    half = len(text) // 2
    return _parts(text[:half]) + _parts(text[half:])
