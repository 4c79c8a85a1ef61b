"""Makes tables of the tabs of a workbook that have the header that an importer wants."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from django.utils.translation import gettext as _

from therapy.imports import problems
from therapy.imports.problems import BadFile, quoted
from therapy.imports.reading.cells import Line, Tab, place
from therapy.imports.reading.table import TITLE_ROWS, HeaderScore, Row, Table, empty_file, fill
from therapy.jobs.progress import counted, report

_LAST_ROW = 1_048_576
# A tab named like this may be another version of the list, and not a part of it.
_PAST = re.compile(
    r"20\d\d|\d[-–/.]\d\d|['’]\d\d"
    r"|\b([sf]y|fall|winter|spring|summer|jan|feb|mar|apr|may|ju[nl]"
    r"|aug|sep|oct|nov|dec)[a-z]* ?\d\d"
    r"|\b(old|last|past|prev|former|archiv|discharg|dismiss|exit|inactive|wait|copy|example)",
    re.IGNORECASE,
)


def read_workbook(tabs: Iterable[Tab], header_score: HeaderScore, every_tab: bool) -> Table:
    report(_("Opening the workbook"))
    room = _Room()
    try:
        found = [_Candidate(tab, header_score, room) for tab in tabs]
        if not found:
            raise empty_file()
        best = max(found, key=lambda c: (c.has_rows * c.score, c.score, c.has_rows, c.tab.is_open))
        wanted = [each for each in found if every_tab and each.score and each.has_rows] or [best]
        if not every_tab:
            wanted += [each for each in found if each is not best and each.continues(best)]
        read = [each.read() for each in wanted]
        read = read if every_tab else [_as_one(read)]
    except BadFile:
        raise
    except Exception as error:  # the libraries let through whatever damage happens to raise
        raise BadFile(
            _(
                "This workbook is damaged, is protected by a password, or is not a workbook. "
                "Open it in a spreadsheet and save it again as .xlsx or CSV."
            )
        ) from error
    table, *table.others = (fill(each, rows) for each, rows in read)
    others = [
        quoted(each.tab.name)
        for each in found
        if each not in wanted and each.has_rows and (every_tab or 2 * each.score >= best.score)
    ]
    if others:
        text = _(
            "Only the sheet %(read)s was read, not %(others)s. To import another sheet, "
            "save it as a file of its own, or paste its cells into the import page."
        )
        names = ", ".join(quoted(each.tab.name) for each in wanted)
        table.warnings.append(text % {"read": names, "others": ", ".join(others)})
    if any(each.tab.lacks_results for each in wanted):
        table.warnings.append(
            _(
                "Some formulas in this workbook have no saved result, and count as empty cells. "
                "To include them, open the workbook in a spreadsheet and save it again."
            )
        )
    return table


def _as_one(read: list[tuple[Table, list[Row]]]) -> tuple[Table, list[Row]]:
    """One list that is spread over tabs, as by school. Each tab's rows start a new thousand."""
    (table, rows), *rest = read
    spans = [(table.name, 0, max((row.number for row in rows), default=0))]
    for tab, more in rest:
        last = max(number for number, _cells in (*rows, *table.skipped))
        start = (last // 1000 + 1) * 1000
        order = [*range(len(tab.headers))]
        if tab.headers != table.headers:
            order = [tab.headers.index(header) for header in table.headers]
        rows += [Row(start + n, ["".join(row[at : at + 1]) for at in order]) for n, row in more]
        spans.append((tab.name, start, rows[-1].number))
        table.skipped += [(start + number, why) for number, why in tab.skipped]
        text = _("The sheet %(name)s was read too. Its row 2 is called row %(row)d here.")
        table.warnings.append(text % {"name": quoted(tab.name), "row": start + 2})
    table.doubtful_tabs = [span for span in spans if rest and _PAST.search(span[0])]
    return table, rows


class _Room:
    """The limits hold for all tabs together."""

    rows, cells = 0, 0

    def take(self, line: Line) -> None:
        self.rows, self.cells = self.rows + 1, self.cells + len(line.cells)
        if self.rows > problems.MAX_ROWS + 50 * TITLE_ROWS or line.number > _LAST_ROW:
            raise problems.too_many_rows()
        if self.cells > problems.MAX_CELLS:
            raise problems.too_many_cells()


class _Candidate:
    """A tab of which only the top has been read."""

    def __init__(self, tab: Tab, header_score: HeaderScore, room: _Room) -> None:
        self.tab, self._rest = tab, _lines(tab, room)
        self._top = [*islice(self._rest, TITLE_ROWS + 1)]
        scores = [header_score(line.cells) for line in self._top]
        self.score = max(scores, default=0)
        self._start = scores.index(self.score) + 1 if self.score else 0
        self.has_rows = self._start < len(self._top)

    def continues(self, other: "_Candidate") -> bool:
        """Whether it has rows under the same headers, in any order."""
        if not (self.score and self.has_rows and other.score):
            return False
        own, theirs = (each._top[each._start - 1].cells for each in (self, other))
        return own == theirs or sorted({*own}) == sorted(own) == sorted(theirs)

    def read(self) -> tuple[Table, list[Row]]:
        head = [Row(number, cells) for number, cells, _is_hidden in self._top[: self._start]]
        table = Table(head.pop().cells if head else [], has_header=bool(self.score))
        table.name, table.above, rows = self.tab.name, head, []
        lines = chain(self._top[self._start :], self._rest)
        for line in counted(lines, _("Reading rows"), self.tab.length):
            if line.is_hidden:
                table.skipped.append((line.number, _("hidden in the spreadsheet, as by a filter")))
            else:
                rows.append(Row(line.number, line.cells))
        if table.skipped and not rows:
            raise BadFile(_("Every row of %s is hidden. Clear its filter.") % quoted(table.name))
        return table, rows


def _lines(tab: Tab, room: _Room) -> Iterator[Line]:
    """A merged cell counts in each of its rows. Across, it stays one cell, as a title must."""
    reaching: dict[int, tuple[str, int]] = {}
    for line in tab.lines:
        reaching = {at: held for at, held in reaching.items() if held[1] >= line.number}
        for column, (text, _last) in reaching.items():
            place(line.cells, column, text)
        for column, last in tab.merged.get(line.number, ()):
            reaching[column] = ("".join(line.cells[column : column + 1]), last)
        room.take(line)
        yield line
