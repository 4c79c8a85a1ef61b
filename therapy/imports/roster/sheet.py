"""Reduces a roster to what an import uses, dropping passwords, SSNs and staff rows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from therapy.imports.goals import sheet as goal_sheet
from therapy.imports.problems import BadFile, quoted
from therapy.imports.questions import Question
from therapy.imports.reading import Row, Table, read_table
from therapy.imports.roster import columns, mandate_columns
from therapy.imports.roster.bundles import read_bundle
from therapy.imports.sheet import Columns, Sheet, SheetKind, best_columns, cut, is_footer

_HEADING = re.compile(
    r"\b((pre|high)?school|elementary|primary|middle|academy|campus|cent(er|re)|district|head start"
    r"|kindergarten|pre-?k|grade|class(room)?|room|period|caseload|group|students|(sub)?totals?)\b"
    r"|^(mrs?|ms|miss)\b|^(mon|tues|wednes|thurs|fri)days?$|:",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(teacher|room|school|class|grade|period|section|(sub)?total)\b[\w ]*[#:]", re.I
)
_PAGE = re.compile(r"page:? \d+( of \d+)?", re.IGNORECASE)
_STATUS = re.compile(r"((student|enroll?(ment)?)[ _]?)?status", re.IGNORECASE)
# Not "transferred", which can describe a child who is arriving.
_GONE = {"tobedeleted", "inactive", "withdrawn", "exited", "graduated", "transferred out"}
# PowerSchool's numbers, under its own header. Elsewhere a 1 may mean active.
_ENROLL_STATUS = {"1": "inactive", "2": "transferred out", "3": "graduated", "4": "inactive"}


def read_roster(data: bytes) -> Table:
    return read_bundle(data) or read_table(data, columns.header_score, in_zip=["roster.csv"])


def guess_columns(table: Table) -> Columns:
    ranked = columns.rank_columns(table.headers)
    chosen = best_columns(table, ranked)
    ids = [*filter(table.is_filled, ranked.get("external_id", ()))]
    chosen |= {f"{columns.MORE_IDS}{at}": at for at in ids[1:]}
    halves = ("given_name", "family_name")
    if all(name in chosen and table.is_filled(chosen[name]) for name in halves):
        chosen.pop("full_name", None)
    if not columns.is_our_export(table.headers):
        chosen.pop("uuid", None)
        chosen.pop("other_ids", None)
    goals = {
        n: at
        for n, at in goal_sheet.guess_columns(table).items()
        if n.startswith(columns.GOAL_FIELDS)
    }
    worded = (at for name, at in goals.items() if name.startswith("goal_"))
    cells = {row.cells[at] for at in worded for row in table.rows}
    if cells == {""} or any(re.search(r"[^\W\d]{4}", cell) for cell in cells):  # not a count
        chosen |= {name: at for name, at in goals.items() if at not in chosen.values()}
    services = mandate_columns.guess_columns(table)
    return chosen | {name: at for name, at in services.items() if at not in chosen.values()}


def labels() -> dict[str, str]:
    goals = goal_sheet.labels().items()
    of_goals = {name: label for name, label in goals if name.startswith(columns.GOAL_FIELDS)}
    return columns.labels() | mandate_columns.labels() | of_goals


def _fill_down(table: Table, positions: Columns, statuses: list[int]) -> None:
    """A row with a goal or a service, and no child, is about the child above it."""
    plan = [at for name, at in positions.items() if name.startswith(columns.PLAN_FIELDS)]
    child = [at for at in positions.values() if at not in plan]
    for above, row in pairwise(table.rows) if plan else ():
        is_childless = not any(row.cells[at] for at in child) and not is_footer(row.cells)
        is_worded = any(char.isalpha() for at in plan for char in row.cells[at])  # not a sum
        if is_childless and is_worded and row.number == above.number + 1:
            for at in child:
                row.cells[at] = above.cells[at]
            for at in statuses:
                row.cells[at] = row.cells[at] or above.cells[at]


def make_sheet(table: Table, positions: Columns) -> Sheet:
    if positions.keys().isdisjoint(columns.NAME_FIELDS):
        raise BadFile(
            _("Choose the column with the children’s names, or their first and last names.")
        )

    statuses = [at for at, header in enumerate(table.headers) if _STATUS.fullmatch(header)]
    _fill_down(table, positions, statuses)
    headings = _headings(table, positions)
    coded = [at for at, header in enumerate(table.headers) if header.lower() == "enroll_status"]

    def why_skip(cells: list[str]) -> str | None:
        role = cells[positions["role"]] if "role" in positions else ""
        said = [cells[at].lower() for at in statuses] + [
            _ENROLL_STATUS.get(cells[at]) for at in coded
        ]
        if gone := _GONE.intersection(said):
            return _("marked %s") % min(gone)
        if role and not columns.is_child_role(role):
            return _("role is %s") % " ".join(role.lower().split())[:40]
        if "uuid" in positions and cells[positions["uuid"]]:
            return None
        if is_footer(cells):
            return _("a total or a note, not a child")
        return _("a heading, not a child") if headings and tuple(cells) in headings else None

    sheet = cut(table, positions, why_skip)
    sheet.warnings += _warnings(table.headers, positions)
    return sheet


def _headings(table: Table, positions: Columns) -> set[tuple[str, ...]]:
    """The rows that name a school, a class or a page, told by their words or by their places."""
    identifying = (*columns.NAME_FIELDS, "external_id", "birth_date")
    naming = {at for name, at in positions.items() if name in identifying}
    titles = {next(filter(None, row.cells), "") for row in table.above}
    found, alone = set(), []
    for row, following in pairwise([*table.rows, Row(0, [])]):
        filled = {at: cell for at, cell in enumerate(row.cells) if cell}
        first = next((cell for at, cell in filled.items() if at in naming), "")
        has_no_birth = not re.search(
            r"\d{4}|\d[/.-]\d", filled.get(positions.get("birth_date", -1), "")
        )
        if (
            _LABEL.match(first)
            or (len(filled) < 5 and any(map(_PAGE.fullmatch, filled.values())))
            or (len(filled) < 3 and first in titles)
            or (len(filled) < 3 and has_no_birth and _HEADING.search(first))
            or (len(filled) == 1 and not first and has_no_birth)
        ):
            found.add(tuple(row.cells))
        elif len(filled) == 1 and sum(map(bool, following.cells)) > 2:
            alone.append(row)
    if not alone or "uuid" in positions or sum(map(bool, table.rows[0].cells)) > 1:
        return found
    # The list opens with a cell by itself. Others like it may be headings, or bare names.
    if not found:
        return {tuple(row.cells) for row in alone} if len(alone) > 1 else found
    for number, cells in alone:
        text = _("Is %(cell)s, in row %(row)d, a child or a heading?")
        question = Question(
            key=f"heading {cells}",
            text=text % {"cell": quoted("".join(cells)), "row": number},
            choices={"child": _("A child"), "heading": _("A heading")},
            cells=[table.headers, cells],
            hint=_("Remove the row, or add the child’s ID or birth date."),
        )
        if table.answers.ask(question) == "heading":
            found.add(tuple(cells))
    table.answers.check()
    return found


def _warnings(headers: list[str], positions: dict[str, int]) -> Iterator[str]:
    for at in positions.values():
        if headers[at] and headers.count(headers[at]) > 1:
            text = _("Several columns are headed %(header)s. Column %(number)d is the one used.")
            yield text % {"header": quoted(headers[at]), "number": at + 1}
    if "role" not in positions and columns.lists_users(headers):
        yield _(
            "This file lists users but has no role column, so it may hold staff or parents. "
            "Every row is taken as a child."
        )
    if "full_name" not in positions:
        for half in {"given_name", "family_name"} - set(positions):
            text = _("No column was read as %s. If the file has one, give it that header.")
            yield text % quoted(columns.label(half))


ROSTER = SheetKind(
    read=read_roster,
    labels=labels,
    guess_columns=guess_columns,
    make_sheet=make_sheet,
    no_header=gettext_lazy(
        "No column of children’s names was found. Above the children, put a header row "
        "with “First name” and “Last name”, or with “Name”."
    ),
)
read_sheet = ROSTER.read_sheet
