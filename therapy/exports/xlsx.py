"""Streams rows into an .xlsx file (ECMA-376), with no temporary file.

The spreadsheet libraries make an object of each cell, which was over half of an export's time, and
keep each sheet in a named file, which a killed process leaves behind.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from html import escape
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl.utils import get_column_letter

Value = str | bool | int | float | Decimal | date | time | None

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_FROZEN = (
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews>"
)
_STYLES = f"""<styleSheet {_MAIN}>
<numFmts count="2"><numFmt numFmtId="164" formatCode="%s"/><numFmt numFmtId="165" formatCode="%s"/>
</numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border/></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="4"><xf numFmtId="0" fontId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" xfId="0" applyFont="1"/>
<xf numFmtId="164" fontId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" xfId="0" applyNumberFormat="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>"""
_BOLD, _DATE, _TIME = ' s="1"', ' s="2"', ' s="3"'  # places in cellXfs
_DAY_ZERO = date(1899, 12, 30).toordinal()
_FIRST_SAFE_DAY = date(1900, 3, 1)
_EXACT_BELOW = 10**15
# What XML cannot carry is written _x0007_, so an underscore that would read as that is too.
_NEEDS_ESCAPING = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ROWS_AT_ONCE = 200
# Well short of the size that needs ZIP64, which not every spreadsheet program reads.
MOST_BYTES = 1_500_000_000


class Book:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self.names: list[str] = []

    def add_sheet(
        self,
        name: str,
        widths: Sequence[int],
        rows: Iterable[Sequence[Value]],
        headings: Sequence[str] = (),
    ) -> None:
        """Text is never a formula. Rows that would make the sheet too large are left unread."""
        self.names.append(name)
        letters = [get_column_letter(number) for number in range(1, len(widths) + 1)]
        columns = "".join(
            f'<col min="{number}" max="{number}" width="{width}" customWidth="1"/>'
            for number, width in enumerate(widths, 1)
        )
        view = _FROZEN if headings else ""
        waiting = [f"{_XML}<worksheet {_MAIN}>{view}<cols>{columns}</cols><sheetData>"]
        if headings:
            waiting.append(_row(1, letters, headings, _BOLD))
        size = 0
        with self._archive.open(f"xl/worksheets/sheet{len(self.names)}.xml", "w") as part:
            for number, row in enumerate(rows, 2 if headings else 1):
                waiting.append(_row(number, letters, row))
                if len(waiting) >= _ROWS_AT_ONCE:
                    size += part.write("".join(waiting).encode())
                    waiting.clear()
                    if size > MOST_BYTES:
                        break
            part.write("".join([*waiting, "</sheetData></worksheet>"]).encode())


@contextmanager
def book_in(file: IO[bytes], formats: Mapping[Any, str]) -> Iterator[Book]:
    """`formats` may say how a `date` and a `time` are shown."""
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        book = Book(archive)
        yield book
        shown = (formats.get(date, "yyyy-mm-dd"), formats.get(time, "h:mm:ss"))
        parts = {"xl/styles.xml": _STYLES % tuple(map(escape, shown)), **_contents(book.names)}
        for name, xml in parts.items():
            with archive.open(name, "w") as part:  # this way it has no date
                part.write(f"{_XML}{xml}".encode())


def escaped(text: str) -> str:
    if text.isprintable() and "_x" not in text:
        return text
    return _NEEDS_ESCAPING.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _row(number: int, letters: Sequence[str], values: Sequence[Value], style: str = "") -> str:
    cells = [
        f'<c r="{letter}{number}"{style}{_cell(value)}</c>'
        for letter, value in zip(letters, values, strict=True)
        if value is not None and value != ""
    ]
    return f'<row r="{number}">{"".join(cells)}</row>'


def _cell(value: Value) -> str:
    """Its tag's last attributes, and its content. What a number would spoil is text."""
    if not isinstance(value, str):
        if isinstance(value, bool):
            return f' t="b"><v>{value:d}</v>'
        if isinstance(value, int | float | Decimal) and -_EXACT_BELOW < value < _EXACT_BELOW:
            return f"><v>{value}</v>"
        if isinstance(value, date) and value >= _FIRST_SAFE_DAY:
            return f"{_DATE}><v>{value.toordinal() - _DAY_ZERO}</v>"
        if isinstance(value, time):
            seconds = value.hour * 3600 + value.minute * 60 + value.second
            return f"{_TIME}><v>{seconds / 86400}</v>"
        value = str(value)
    text = escape(escaped(value), quote=False)
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


def _contents(names: Sequence[str]) -> dict[str, str]:
    """The parts that list the others."""
    parts = [(f"worksheets/sheet{n}.xml", "worksheet") for n in range(1, len(names) + 1)]
    parts.append(("styles.xml", "styles"))
    sheets = "".join(
        f'<sheet name="{escape(name)}" sheetId="{number}" r:id="rId{number}"/>'
        for number, name in enumerate(names, 1)
    )
    types = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_TYPE}.{kind}+xml"/>'
        for path, kind in [("workbook.xml", "sheet.main"), *parts]
    )
    return {
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _links(parts),
        "_rels/.rels": _links([("xl/workbook.xml", "officeDocument")]),
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
    }


def _links(parts: Iterable[tuple[str, str]]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_LINKS}/{kind}" Target="{path}"/>'
        for number, (path, kind) in enumerate(parts, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
