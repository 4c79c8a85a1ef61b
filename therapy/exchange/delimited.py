"""Reads delimited text as people save it. It knows nothing of what the columns mean."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext as _

from therapy.exchange.decoding import decode
from therapy.exchange.problems import BadFile, Problem

__all__ = ["MAX_ROWS", "NoHeader", "Row", "Table", "read_table"]

MAX_ROWS = 200_000

HeaderScore = Callable[[Sequence[str]], int]

_DELIMITERS = ",;\t|"
_MAX_COLUMNS = 16_384  # as in Excel
_MAX_TITLE_LINES = 100
_SEP_LINE = re.compile(r'"?sep=([^\w"\n])"?[,;\t ]*\n', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"|\'([0-9]+)')
_INVISIBLE = re.compile(r"[\x0e-\x1b\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]


@dataclass
class Table:
    """Each row has one cell for each header. A row that cannot be read is in `problems`."""

    headers: list[str]
    rows: list[Row] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class NoHeader(Exception):
    """The caller knows which columns it wanted, so the caller words the message."""


def read_table(data: bytes, header_score: HeaderScore) -> Table:
    """The header is the early row that `header_score` rates highest; 0 means "not a header"."""
    text, warnings = decode(data)
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    delimiters = _DELIMITERS
    if declared := _SEP_LINE.match(text):
        # Excel hides this line, so it has no row number.
        delimiters, text = declared[1], text[declared.end() :]
    if not text.strip(_DELIMITERS + ' "\n'):
        raise BadFile(
            _("This file is empty. Check that it was saved, and that it is the right one.")
        )
    if text.count("\n") > 10 * MAX_ROWS:
        raise _too_many_rows()
    lines = io.StringIO(text).readlines()
    delimiter, header_row, header_line = _find_header(lines, delimiters, header_score)
    records = _records(lines[header_line:], delimiter)
    _start, headers, sound = next(records)
    table = Table([_clean(header) for header in headers], warnings=warnings)
    if not sound:
        raise BadFile([_open_quote(header_row)])
    for number, (_start, cells, sound) in enumerate(records, header_row + 1):
        if sound:
            _add_row(table, number, cells)
        else:
            table.problems.append(_open_quote(number))
        if len(table.rows) + len(table.problems) > MAX_ROWS:
            raise _too_many_rows()
    if not table.rows and not table.problems:
        raise BadFile(
            _("This file has a header but no rows under it. Add the rows and save again.")
        )
    return table


def _find_header(lines: list[str], delimiters: str, score: HeaderScore) -> tuple[str, int, int]:
    """The delimiter, the header's row number, and the index of its first line."""
    top = lines[:_MAX_TITLE_LINES]
    best, found, width = 0, None, 0
    for delimiter in delimiters:
        for number, (start, cells, _sound) in enumerate(_records(top, delimiter), 1):
            if len(cells) <= _MAX_COLUMNS and (points := score(list(map(_clean, cells)))) > best:
                best, found, width = points, (delimiter, number, start), len(cells)
    if not found:
        for number, line in enumerate(top, 1):
            pieces = re.split("[,;\t|]", line.replace('"', ""), maxsplit=_MAX_COLUMNS)
            if line.count('"') % 2 and score(pieces):
                raise BadFile([_open_quote(number)])
        raise NoHeader
    if width == 1 and not any(re.search(",[^ ]", line) for line in lines[found[2] :]):
        # In a list of one column, the comma of "Lee, Sam" divides nothing.
        return "\t", found[1], found[2]
    return found


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str], bool]]:
    """Each record's first line, its cells, and whether its quotes pair up."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            source = "".join(lines[start : reader.line_num])
            yield start, cells, '"' not in source or _quotes_pair_up(source, delimiter)
            start = reader.line_num
    except csv.Error:  # a cell past the module's size limit, as an open quote makes
        yield start, [], False


def _quotes_pair_up(source: str, delimiter: str) -> bool:
    # A lenient reader lets an open quote swallow rows; a strict one refuses padding.
    unpadded = re.sub(r'" +', '"', source)
    with suppress(csv.Error):
        list(csv.reader([unpadded], delimiter=delimiter, skipinitialspace=True, strict=True))
        return True
    return False


def _add_row(table: Table, number: int, raw: list[str]) -> None:
    cells = [_clean(cell) for cell in raw]
    width = len(table.headers)
    if any(cells[width:]):
        text = _("This row has more cells than the header. Put quotes around a cell with a comma.")
        table.problems.append(Problem(text, number))
    elif any(cells):
        cells = cells[:width] + [""] * (width - len(cells))
        if cells != table.headers:  # printed lists repeat the header on each page
            table.rows.append(Row(number, cells))


def _clean(cell: str) -> str:
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).strip()
    if kept := _KEPT_AS_TEXT.fullmatch(text):
        return (kept[1] or kept[2] or "").strip()
    return "" if text == r"\N" else text


def _open_quote(row: int) -> Problem:
    return Problem(
        _('A quote (") opens a cell here and is not closed at its end. Close it or remove it.'), row
    )


def _too_many_rows() -> BadFile:
    return BadFile(_("This file has more than %s rows. Split it.") % f"{MAX_ROWS:,}")
