"""Dates as people write them. Whether day or month comes first is never guessed."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache
from typing import Literal

from django.utils.translation import gettext as _

from therapy.imports.problems import quoted

DateOrder = Literal["mdy", "dmy"]

_ORDERS: tuple[DateOrder, ...] = ("mdy", "dmy")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_TIME = re.compile(
    r"(t|,? (at )?)\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]\.?m\.?)? ?(z|utc|gmt|[a-z]{1,3}[sde]?t)?"
    r" ?([+-][\d:]{1,5})?( \([a-z ]+\))?$"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)( of)?\b")


class OrderUnknown(Exception):
    """Every date in the column reads both ways. Holds the first that differs, as an example."""

    def __init__(self, row: int, column: str, cell: str, readings: dict[DateOrder, date]) -> None:
        super().__init__(column)
        self.row, self.column, self.cell, self.readings = row, column, cell, readings


def date_reader(
    column: str, cells: Iterable[tuple[int, str]], order: DateOrder | None, latest_year: int
) -> Callable[[str], date | None]:
    """A reader of any of a column's (row, text) cells. It raises ValueError for what is no date.

    A two-digit year is the last one up to `latest_year`. Raises OrderUnknown only for a column
    with no other fault.
    """
    readings = cache(lambda cell: _readings(cell, latest_year))  # long files repeat their dates
    read = [(row, cell, readings(cell)) for row, cell in cells]
    settled_by = None
    if not order:
        # The majority settles it, so that the odd one out is the row that gets reported.
        proofs = {way: [row for row, _c, found in read if [*found] == [way]] for way in _ORDERS}
        likeliest = max(_ORDERS, key=lambda way: len(proofs[way]))
        if proofs[likeliest]:
            order, settled_by = likeliest, proofs[likeliest][0]
        else:
            order = _order_in_header(column)
    if not order and all(found for _row, _cell, found in read):
        for row, cell, found in read:
            if found["mdy"] != found["dmy"]:
                raise OrderUnknown(row, column, cell, found)

    def date_of(cell: str) -> date | None:
        if not (found := readings(cell)):
            raise ValueError(_not_a_date(cell))
        if order and order not in found:
            raise ValueError(_wrong_way(cell, order, settled_by))
        return found[order or "mdy"] if order or found["mdy"] == found["dmy"] else None

    return date_of


def proven_order(cells: Iterable[str]) -> DateOrder | None:
    """The order that some of these dates need, if none needs the other."""
    needed = {way for cell in cells if len(ways := _readings(cell, 2099)) == 1 for way in ways}
    return needed.pop() if len(needed) == 1 else None


def any_reading(cell: str) -> date | None:
    return next(iter(_readings(cell, 2099).values()), None)


def lacks_year(cell: str) -> bool:
    return len(cell) < 30 and not any_reading(cell) and bool(any_reading(f"{cell} 2000"))


def is_day(cell: str) -> bool:
    """With or without its year."""
    return bool(any_reading(cell)) or lacks_year(cell)


def _readings(cell: str, latest_year: int) -> dict[DateOrder, date]:
    """What the cell means under each order in which it is a real date."""
    text = " ".join(cell.lower().split())
    if len(text) > 60:
        return {}
    text = _ORDINAL.sub("", _WEEKDAY.sub("", _TIME.sub("", text)))
    if re.fullmatch(r"(19|20)[0-9]{6}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    parts = re.findall(r"[0-9]+|[^0-9 ,./'’‐-―-]+", text)
    if len(parts) != 3:
        return {}
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        mdy = dmy = (first, second, third)
    elif first.isalpha():
        mdy = dmy = (third, first, second)
    elif second.isalpha():
        mdy = dmy = (third, second, first)
    else:
        mdy, dmy = (third, first, second), (third, second, first)
    found = zip(_ORDERS, (_date(*mdy, latest_year), _date(*dmy, latest_year)), strict=True)
    return {way: day for way, day in found if day}


def _date(year: str, month: str, day: str, latest_year: int) -> date | None:
    named = (n for n, name in enumerate(_MONTHS, 1) if len(month) > 2 and name.startswith(month))
    try:
        full_year = latest_year - (latest_year - int(year)) % 100 if len(year) == 2 else int(year)
        found = date(full_year, next(named, None) or int(month), int(day))
    except (ValueError, OverflowError):
        return None
    return found if found.year >= 1000 else None


def _order_in_header(column: str) -> DateOrder | None:
    """As in "DOB (dd/mm/yyyy)"."""
    if re.search(r"\bmm?[/.-]dd?[/.-]yy", column, re.IGNORECASE):
        return "mdy"
    return "dmy" if re.search(r"\bdd?[/.-]mm?[/.-]yy", column, re.IGNORECASE) else None


def _not_a_date(cell: str) -> str:
    if re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", cell):
        text = _("%s is a spreadsheet’s day number. Format the column as dates and save again.")
    else:
        text = _("%s is not a date. Write it like 2017-03-24.")
    return text % quoted(cell)


def _wrong_way(cell: str, order: DateOrder, settled_by: int | None) -> str:
    facts = {
        "cell": quoted(cell),
        "order": _("month first") if order == "mdy" else _("day first"),
        "row": settled_by,
    }
    if settled_by:
        return _("%(cell)s is not a date with the %(order)s, as row %(row)d has it.") % facts
    return _("%(cell)s is not a date with the %(order)s.") % facts
