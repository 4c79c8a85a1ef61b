"""A roster file cut down to what an import uses. Passwords, SSNs and staff rows end here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from therapy.exchange.delimited import NoHeader, Row, Table, read_table
from therapy.exchange.problems import BadFile, Problem, quoted
from therapy.exchange.roster import columns

__all__ = ["Sheet", "is_footer", "read_sheet"]

_CHILD_ROLE = re.compile(r"\b(student|pupil|learner|child|client|patient)s? *($|[,;|])", re.I)
_FOOTER = re.compile(
    r"[#*]|page \d|((grand )?totals?|count)\b\W*(\d|$|students|children|rows|records)"
    r"|(printed|generated|exported|end of|confidential)\b|(source|notes?):"
    r"|\(?\d+ (rows?|records?|students|children)\b",
    re.IGNORECASE,
)


@dataclass
class Sheet:
    headers: dict[str, str]  # by field, in the order of each row's cells
    unused_headers: list[str]
    rows: list[Row] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read_sheet(data: bytes) -> Sheet:
    try:
        table = read_table(data, columns.header_score)
    except NoHeader:
        raise BadFile(
            _(
                "No column of children’s names was found. Above the children, put a header row "
                "with “First name” and “Last name”, or with “Name”."
            )
        ) from None
    positions = _choose_columns(table)
    sheet = Sheet(
        headers={name: table.headers[at] for name, at in positions.items()},
        unused_headers=[
            h for at, h in enumerate(table.headers) if h and at not in positions.values()
        ],
        warnings=[*table.warnings, *_doubts(table.headers, positions)],
        problems=table.problems,
    )
    for number, cells in table.rows:
        role = cells[positions["role"]] if "role" in positions else ""
        if role and not _CHILD_ROLE.search(role):
            sheet.skipped.append((number, _("role is %s") % " ".join(role.lower().split())[:40]))
        elif is_footer(cells):
            sheet.skipped.append((number, _("a total or a note, not a child")))
        else:
            sheet.rows.append(Row(number, [cells[at] for at in positions.values()]))
    return sheet


def _choose_columns(table: Table) -> dict[str, int]:
    """The best column for each field, in file order. An empty column gives way to a filled one."""

    def is_filled(position: int) -> bool:
        return any(row.cells[position] for row in table.rows)

    chosen = {
        name: next(filter(is_filled, ranked), ranked[0])
        for name, ranked in columns.rank_columns(table.headers).items()
    }
    if all(name in chosen and is_filled(chosen[name]) for name in ("given_name", "family_name")):
        chosen.pop("full_name", None)
    return dict(sorted(chosen.items(), key=lambda pair: pair[1]))


def _doubts(headers: list[str], positions: dict[str, int]) -> Iterator[str]:
    for at in positions.values():
        if headers.count(headers[at]) > 1:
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


def is_footer(cells: list[str]) -> bool:
    first, *others = filter(None, cells)
    only_figures = all(re.fullmatch(r"[\d.,]+", cell) for cell in others)
    return only_figures and bool(_FOOTER.match(first))
