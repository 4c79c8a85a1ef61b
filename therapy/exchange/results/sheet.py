"""A file of past results cut down to the columns that an import uses."""

import re
from collections.abc import Sequence

from django.utils.translation import gettext as _

from therapy.clients.names import fold
from therapy.exchange.delimited import NoHeader, Row, read_table
from therapy.exchange.problems import BadFile, Problem, quoted
from therapy.exchange.roster.columns import rank_columns
from therapy.exchange.roster.sheet import Sheet, is_footer

__all__ = ["read_sheet"]

# Best first. The child's ID goes by the same headers as in a roster.
_SYNONYMS = {
    "date": "date sessiondate dateofsession dateofservice servicedate visitdate dos day",
    "goal": "goal goaltitle goalname goals objective",
    "successes": """
        successes success correct numbercorrect correcttrials successfultrials successestrials
        correcttotal score result""",
    "trials": "trials totaltrials numberoftrials trial attempts opportunities outof total",
    "assistance": "assistance assistancelevel levelofassistance assist assistlevel help helplevel"
    " levelofhelp",
    "phase": "phase",
    "target": "target targetpercent targetaccuracy criterion",
    "minutes": "minutes sessionminutes mins min sessionlength duration",
    "note": "note notes sessionnote sessionnotes comment comments remark remarks",
}
_MEANINGS = {
    key: (field, rank) for field, keys in _SYNONYMS.items() for rank, key in enumerate(keys.split())
}
_REQUIRED = ("client_id", "date", "goal", "successes")


def read_sheet(data: bytes) -> Sheet:
    try:
        table = read_table(data, _header_score)
    except NoHeader:
        raise BadFile(
            _(
                "No header row was found. Above the results, put a row with "
                "client_id, date, goal, successes and trials."
            )
        ) from None
    ranked, headers = _rank(table.headers), table.headers
    positions = {name: found[0] for name, found in sorted(ranked.items(), key=lambda x: x[1])}
    missing = [name for name in _REQUIRED if name not in positions]
    if "trials" not in positions and not (
        "successes" in positions
        and any(re.search("/|of", row.cells[positions["successes"]]) for row in table.rows)
    ):
        missing.append("trials")
    faults = [
        _("There is no %s column. Add it, or rename its header.") % quoted(n) for n in missing
    ]
    faults += [
        _("Several columns are headed %s. Keep one.") % quoted(headers[best])
        for best, *others in ranked.values()
        if any(_key(headers[at]) == _key(headers[best]) for at in others)
    ]
    if faults:
        raise BadFile([*map(Problem, faults), *table.problems])
    sheet = Sheet(
        headers={name: headers[at] for name, at in positions.items()},
        unused_headers=[h for at, h in enumerate(headers) if h and at not in positions.values()],
        warnings=table.warnings,
        problems=table.problems,
    )
    for number, cells in table.rows:
        if is_footer(cells):
            sheet.skipped.append((number, _("a total or a note, not a result")))
        else:
            sheet.rows.append(Row(number, [cells[at] for at in positions.values()]))
    return sheet


def _header_score(cells: Sequence[str]) -> int:
    found = len(_rank(cells))
    return found if found > 1 else 0


def _rank(headers: Sequence[str]) -> dict[str, list[int]]:
    """For each field, the positions of the columns that could hold it, best first."""
    ids = rank_columns(headers).get("external_id")
    ranked = {"client_id": ids} if ids else {}
    meanings = ((_MEANINGS.get(_key(header)), at) for at, header in enumerate(headers))
    for (field, _place), position in sorted((found, at) for found, at in meanings if found):
        ranked.setdefault(field, []).append(position)
    return ranked


def _key(header: str) -> str:
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[^a-z0-9]", "", fold(header[:200]))
