"""Reads delimited text as people save it. It knows nothing of what the columns mean."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from therapy.imports import problems
from therapy.imports.formulas import unguard
from therapy.imports.problems import BadFile, Problem
from therapy.imports.reading.refusals import refuse_other_text
from therapy.imports.reading.table import (
    TITLE_ROWS,
    HeaderScore,
    Row,
    Table,
    empty_file,
    fill,
    tidy,
)
from therapy.jobs.progress import counted

# Left to choose among all encodings, the library misreads short lists of names.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# A control character, or the byte-order mark of UTF-8 that is damaged further on.
_NOT_TEXT = re.compile(r"[\x00-\x08]|^ï»¿")

_DELIMITERS = ",;\t|"
_WIDEST = 16_384  # as in Excel, which may end each line with that many commas
_SEP_LINE = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t ]*(\r\n|\r|\n)', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"|\'([0-9]+)')


def decode(data: bytes) -> tuple[str, list[str]]:
    """The file's text, and any warnings."""
    # With a sample of one byte, the first encoding that fits wins. Given more, the library takes
    # valid UTF-8 with an invisible mark in a name for Windows text.
    found = from_bytes(data, steps=1, chunk_size=1, cp_isolation=_ENCODINGS).best()
    text = str(found).lstrip("\ufeff").rstrip("\x00\x1a")
    # Only the first line is checked: further down, a control character was pasted into a note.
    if found is None or "\x00" in text or _NOT_TEXT.search(text[:2000].partition("\n")[0]):
        raise BadFile(
            _(
                "This is not a text file, or its text is damaged or in an unusual encoding. "
                "Open the list in a spreadsheet and save it as “CSV UTF-8”."
            )
        )
    refuse_other_text(text)
    warning = _(
        "The file was read as Windows text. If accented letters look wrong, "
        "save it as “CSV UTF-8” instead."
    )
    return text, [warning] if found.encoding == "cp1252" and not text.isascii() else []


def read_delimited(data: bytes, header_score: HeaderScore) -> Table:
    text, warnings = decode(data)
    if re.match(r"[^\r\n]*\r\r\n", text):
        text = text.replace("\r\r\n", "\n")
    delimiters = _DELIMITERS
    if declared := _SEP_LINE.match(text):
        # Excel hides this line, so it has no row number.
        delimiters, text = declared[1], text[declared.end() :]
    if not text.strip(_DELIMITERS + ' "\r\n'):
        raise empty_file()
    line_ends = max(text.count("\n"), text.count("\r"))
    if line_ends > 10 * problems.MAX_ROWS:
        raise problems.too_many_rows()
    lines = io.StringIO(text, newline="").readlines()
    del text
    delimiter, header_row, header_line = _find_header(lines, delimiters, header_score)
    if line_ends > problems.MAX_ROWS:
        _count_rows(lines[header_line:], delimiter)
    records = _records(lines[header_line:], delimiter)
    table = Table([], warnings=warnings, has_header=bool(header_row))
    if header_row:
        _start, headers, sound = next(records)
        if not sound:
            raise BadFile([_open_quote(header_row)])
        table.headers = [_clean(header) for header in headers]
        titles = enumerate(_records(lines[:header_line], delimiter), 1)
        table.above = [
            Row(n, [*map(_clean, cells)]) for n, (_at, cells, _ok) in titles if any(cells)
        ]
    records = counted(records, _("Reading rows"), len(lines))
    return fill(table, _rows(table, records, header_row + 1))


def _rows(
    table: Table, records: Iterator[tuple[int, list[str], bool]], first: int
) -> Iterator[Row]:
    width = len(table.headers)
    for number, (_start, raw, sound) in enumerate(records, first):
        if len(raw) > _WIDEST:
            raise problems.too_many_cells()
        cells = [cell and _clean(cell) for cell in raw]
        if not sound:
            table.problems.append(_open_quote(number))
        elif table.has_header and any(cells[width:]):
            text = _(
                "This row has more cells than the header. Put quotes around a cell with a comma."
            )
            table.problems.append(Problem(text, number))
        else:
            yield Row(number, cells)
            continue
        yield Row(number, [])  # so that rows with problems count toward the limit


def _count_rows(lines: list[str], delimiter: str) -> None:
    """Refuses a file that is too long before any work is done on its cells."""
    with suppress(csv.Error):
        if sum(map(any, csv.reader(lines, delimiter=delimiter))) > problems.MAX_ROWS + 1:
            raise problems.too_many_rows()


def _find_header(lines: list[str], delimiters: str, score: HeaderScore) -> tuple[str, int, int]:
    """The delimiter, the header's row number (0 if it has none), and its first line's index."""
    top = lines[:TITLE_ROWS]
    if any(len(line) > 1_000_000 for line in top):
        raise problems.too_many_cells()
    best, found, width = 0, None, 0
    for delimiter in delimiters:
        for number, (start, cells, _sound) in enumerate(_records(top, delimiter), 1):
            if (points := score([*map(_clean, cells[: problems.MAX_COLUMNS])])) > best:
                best, found, width = points, (delimiter, number, start), len(cells)
    if not found:
        for number, line in enumerate(top, 1):
            pieces = re.split("[,;\t|]", line.replace('"', ""), maxsplit=problems.MAX_COLUMNS)
            if line.count('"') % 2 and score(pieces):
                raise BadFile([_open_quote(number)])
        # Pasted cells have tabs between them, and perhaps commas within them.
        commonest = max(delimiters, key=lambda d: (sum(d in line for line in top), d != ","))
        return commonest, 0, 0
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
    except csv.Error:  # an unclosed quote made a cell longer than the csv module allows
        yield start, [], False


def _quotes_pair_up(source: str, delimiter: str) -> bool:
    # A lenient reader lets an open quote swallow rows; a strict one refuses padding.
    unpadded = re.sub(r'" +', '"', source)
    with suppress(csv.Error):
        list(csv.reader([unpadded], delimiter=delimiter, skipinitialspace=True, strict=True))
        return True
    return False


def _clean(cell: str) -> str:
    if (guarded := unguard(cell)) != cell:
        return guarded
    text = tidy(cell)
    if text[:1] in "='" and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        return (kept[1] or kept[2] or "").strip()
    return "" if text == r"\N" else text


def _open_quote(row: int) -> Problem:
    return Problem(
        _('A quote (") opens a cell here and is not closed at its end. Close it or remove it.'), row
    )
