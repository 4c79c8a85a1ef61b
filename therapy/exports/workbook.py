"""Writes tables as the sheets of an .xlsx workbook, working round what a sheet cannot hold."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from itertools import chain, count, islice
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from therapy.exports.tables import Column, ExportTable, cell_of

MOST_ROWS = 1_048_576
# A cell holds 32,767 units of UTF-16. The rest is room for the words that say where it goes on.
_MOST_UNITS = 32_600
_OVERFLOW = "long_text"
_OVERFLOW_COLUMNS = [Column(name, "", "") for name in ("sheet", "row", "column", "part", "text")]
_WIDTHS = {"id": 38, "moment": 28, "text": 22, "JSON": 30, "pseudonym": 20}
# A spreadsheet would spoil a longer number or an earlier day, so those are text.
_EXACT_BELOW = 10**15
_FIRST_SAFE_DAY = date(1900, 3, 1)
_NUMBER = int | float | Decimal


def write_workbook(file: IO[bytes], *, about: Sequence[str], tables: Iterable[ExportTable]) -> None:
    with _book_in(file, {date: "yyyy-mm-dd"}) as book:
        book.add_page("about", about)
        for table in tables:
            book.add(table)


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
    with _book_in(file, formats) as book:
        book.add(table, widths)


@contextmanager
def _book_in(file: IO[bytes], formats: Mapping[Any, str]) -> Iterator["_Book"]:
    # Zipped in memory: a zip that meets a full disk prints a traceback when it is collected.
    zipped = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        workbook = Workbook(zipped, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book = _Book(workbook, formats)
        yield book
        book.add_long_text()
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(zipped.getbuffer())


class _Book:
    def __init__(self, workbook: Workbook, formats: Mapping[Any, str]) -> None:
        self._workbook = workbook
        self._bold = workbook.add_format({"bold": True})
        self._formats = {
            kind: workbook.add_format({"num_format": shown}) for kind, shown in formats.items()
        }
        self._written_as_they_are = {type(None), str, bool, int, *formats}
        self._long_text: list[Sequence[object]] = []

    def add_page(self, name: str, lines: Sequence[str]) -> None:
        sheet = self._workbook.add_worksheet(name)
        sheet.set_column(0, 0, 130)
        for row, line in enumerate(lines):
            sheet.write_string(row, 0, line)

    def add(self, table: ExportTable, widths: Sequence[int] = ()) -> None:
        """Rows past a sheet's limit go in another, named like "taps 2"."""
        headings = [column.name for column in table.columns]
        widths = widths or [_WIDTHS.get(column.type, 12) for column in table.columns]
        rows = iter(table.rows)
        for number in count(1):
            if not (first := list(islice(rows, 1))) and number > 1:
                return
            name = f"{table.name} {number}" if number > 1 else table.name
            sheet = self._workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, (heading, width) in enumerate(zip(headings, widths, strict=True)):
                sheet.set_column(column, column, max(len(heading) + 3, width))
                sheet.write_string(0, column, heading, self._bold)
            for row, values in enumerate(islice(chain(first, rows), MOST_ROWS - 1), 1):
                self._write_row(sheet, row, values, headings)

    def add_long_text(self) -> None:
        if self._long_text:
            self.add(ExportTable(_OVERFLOW, "", _OVERFLOW_COLUMNS, self._long_text))

    def _write_row(
        self, sheet: Worksheet, row: int, values: Sequence[Any], headings: Sequence[str]
    ) -> None:
        """Never `sheet.write`, which takes text for a formula or a link."""
        for column, given in enumerate(values):
            value = given if type(given) in self._written_as_they_are else cell_of(given)
            if value is None or value == "":
                continue
            if isinstance(value, str) and len(value) <= _MOST_UNITS // 2:
                sheet.write_string(row, column, value)
            elif isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, _NUMBER) and -_EXACT_BELOW < value < _EXACT_BELOW:
                sheet.write_number(row, column, value)
            elif isinstance(value, time) or (isinstance(value, date) and value >= _FIRST_SAFE_DAY):
                sheet.write_datetime(row, column, value, self._formats[type(value)])
            else:
                text, *rest = _parts(str(value))
                if rest:
                    text += f" [continued in the sheet {_OVERFLOW}]"
                    place = (sheet.get_name(), row + 1, headings[column])
                    self._long_text += [(*place, *part) for part in enumerate(rest, 2)]
                sheet.write_string(row, column, text)


def _parts(text: str) -> list[str]:
    if len(text) <= _MOST_UNITS // 2 or len(text.encode("utf-16-le")) <= 2 * _MOST_UNITS:
        return [text]
    half = len(text) // 2
    return _parts(text[:half]) + _parts(text[half:])
