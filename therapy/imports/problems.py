"""What is wrong with a file and where, and how large a file may be."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

MAX_BYTES = 50_000_000
MAX_UNPACKED = 300_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 500
MAX_CELLS = 12_000_000

_ROWS_NAMED = 10


@dataclass(frozen=True)
class Problem:
    text: str
    row: int | None = None
    column: str = ""
    tab: str = ""  # where the file has several
    position: int | None = None  # of the column

    def __str__(self) -> str:
        places = [_("tab %s") % quoted(self.tab)] if self.tab else []
        if self.row:
            places.append(_("row %d") % self.row)
        if self.column:
            places.append(_("column %s") % quoted(self.column))
        return f"{', '.join(places)}: {self.text}" if places else self.text


class BadFile(Exception):
    """Carries every problem that was found, in row order."""

    def __init__(self, problems: str | Iterable[Problem]) -> None:
        found = [Problem(problems)] if isinstance(problems, str) else problems
        self.problems = sorted(found, key=lambda problem: (problem.tab, problem.row or 0))
        super().__init__("\n".join(map(str, self.problems)))

    def within(self, name: str) -> "BadFile":
        """The same problems, of one of the files in a zip."""
        place = _("In the zip archive’s %s:") % quoted(name)
        return type(self)(replace(each, text=f"{place} {each.text}") for each in self.problems)


class HasStrangers(BadFile):
    """Among its problems are rows of children who are not in the caseload."""


class PlanChanged(Exception):
    """The records changed after the preview, so the import would do something else."""

    def __init__(self, is_begun: bool) -> None:
        self.is_begun = is_begun


def quoted(cell: str) -> str:
    """Enough of a cell to find it by, on one line."""
    text = " ".join(cell.split())
    return f"“{text}”" if len(text) <= 40 else f"“{text[:40]}…”"


def by_rows(found: Mapping[str, Sequence[int] | Sequence[str]]) -> list[str]:
    """Each warning, headed by the numbers of its rows."""
    return [f"{_rows([*dict.fromkeys(map(str, rows))])}: {text}" for text, rows in found.items()]


def _rows(rows: list[str]) -> str:
    named = ", ".join(rows[:_ROWS_NAMED])
    if more := len(rows[_ROWS_NAMED:]):
        return _("Rows %(rows)s and %(more)d more") % {"rows": named, "more": more}
    return ngettext("Row %s", "Rows %s", len(rows)) % named


def too_large() -> BadFile:
    text = _("This file is larger than %d MB. Remove the columns you do not need, or split it.")
    return BadFile(text % (MAX_BYTES // 1_000_000))


def too_many_rows() -> BadFile:
    return BadFile(_("This file has more than %s rows. Split it.") % f"{MAX_ROWS:,}")


def too_many_cells() -> BadFile:
    text = _(
        "This file has more than %(columns)d columns or %(cells)s cells. "
        "Remove the columns you do not need."
    )
    return BadFile(text % {"columns": MAX_COLUMNS, "cells": f"{MAX_CELLS:,}"})
