"""Which children to take from a whole school's file.

The choice travels in one hidden field, and only one page of rows has checkboxes, so a file of any
length makes a small form.
"""

import base64
import zlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import QueryDict

from therapy.clients.names import fold
from therapy.imports.sheet import Sheet

_PAGE = 50

_LAST_ROW = 2_000_000
_FILTERS = ("school", "grade")


def pack(rows: Collection[int]) -> str:
    flags = bytearray(max(rows, default=0) + 1)
    for row in rows:
        flags[row] = 1
    return base64.urlsafe_b64encode(zlib.compress(flags)).decode()


def unpack(text: str | None) -> set[int] | None:
    """None if she has made no choice."""
    if text is None:
        return None
    try:
        flags = zlib.decompressobj().decompress(base64.urlsafe_b64decode(text), _LAST_ROW + 2)
    except (ValueError, zlib.error):
        return set()
    return {row for row, flag in enumerate(flags) if flag}


class RosterLine(NamedTuple):
    """A row as the file has it. Nothing here is checked yet."""

    row: int
    name: str
    external_id: str
    birth_date: str
    school: str
    grade: str


@dataclass
class RowPicker:
    sheet: Sheet
    chosen: set[int]
    form: QueryDict

    def __post_init__(self) -> None:
        self._rows = rows_by_child(self.sheet)
        self._lines = [RosterLine(rows[0], *child) for child, rows in self._rows.items()]
        rows = {line.row for line in self._lines}
        self.chosen = (self.chosen - self._numbers("shown") | self._numbers("take")) & rows
        if self.form.get("pick") in ("all", "none"):
            found = {line.row for line in self._found()}
            self.chosen = self.chosen | found if self.form["pick"] == "all" else self.chosen - found

    @property
    def rows(self) -> set[int]:
        """All the rows of the chosen children."""
        return {row for rows in self._rows.values() if rows[0] in self.chosen for row in rows}

    def describe(self) -> dict[str, Any]:
        found = self._found()
        return {
            "page": Paginator(found, _PAGE).get_page(self.form.get("page") or self._same_page()),
            "chosen": self.chosen,
            "total": len(self._lines),
            "is_filtered": len(found) < len(self._lines),
            "words": self.form.get("words", ""),
            "only_chosen": "only_chosen" in self.form,
            "has": self.sheet.headers,
            **{name: self.form.get(name, "") for name in _FILTERS},
            **{f"{name}s": self._options(name) for name in _FILTERS},
        }

    def _found(self) -> list[RosterLine]:
        lines = self._lines
        for name in _FILTERS:
            if wanted := self.form.get(name):
                lines = [line for line in lines if getattr(line, name) == wanted]
        if "only_chosen" in self.form:
            lines = [line for line in lines if line.row in self.chosen]
        if words := fold(self.form.get("words", "").replace(",", " ")).split()[:10]:
            texts = ((line, fold(f"{line.name} {line.external_id}")) for line in lines)
            lines = [line for line, text in texts if all(word in text for word in words)]
        return lines

    def _same_page(self) -> str | None:
        return self.form.get("was_page") if "pick" in self.form else None

    def _options(self, name: str) -> list[str]:
        values = {getattr(line, name) for line in self._lines} - {""}
        # So that grade 10 comes after grade 9.
        return sorted(values, key=lambda v: (v.isdigit(), v.isdigit() and len(v), fold(v)))[:2_000]

    def _numbers(self, name: str) -> set[int]:
        words = " ".join(self.form.getlist(name)).split()
        return {int(word) for word in words if word.isascii() and word.isdigit() and len(word) < 8}


def rows_by_child(sheet: Sheet) -> dict[tuple[str, ...], list[int]]:
    """A child may have a row for each goal or service."""
    found = defaultdict(list)
    for record in sheet.records:
        cell = record.cells
        halves = (cell.get(name) for name in ("given_name", "full_name", "family_name"))
        details = (" ".join(cell.get(name, "").split())[:150] for name in RosterLine._fields[2:])
        found[" ".join(filter(None, halves))[:200], *details].append(record.row)
    return found
