"""What is wrong with a file, and where."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

__all__ = ["BadFile", "PlanChanged", "Problem", "quoted"]


@dataclass(frozen=True)
class Problem:
    text: str
    row: int | None = None
    column: str = ""

    def __str__(self) -> str:
        places = []
        if self.row:
            places.append(_("row %d") % self.row)
        if self.column:
            places.append(_("column %s") % quoted(self.column))
        return f"{', '.join(places)}: {self.text}" if places else self.text


class BadFile(Exception):
    """Carries every problem that was found, in row order."""

    def __init__(self, problems: str | Iterable[Problem]) -> None:
        found = [Problem(problems)] if isinstance(problems, str) else problems
        self.problems = sorted(found, key=lambda problem: problem.row or 0)
        super().__init__("\n".join(map(str, self.problems)))

    def within(self, name: str) -> "BadFile":
        """The same problems, of one of the files in a zip."""
        place = _("In the zip archive’s %s:") % quoted(name)
        return type(self)(replace(each, text=f"{place} {each.text}") for each in self.problems)


class PlanChanged(Exception):
    """The records changed after the preview, so the import would do something else."""


def quoted(cell: str) -> str:
    """Enough of a cell to find it by, on one line."""
    text = " ".join(cell.split())
    return f"“{text}”" if len(text) <= 40 else f"“{text[:40]}…”"
