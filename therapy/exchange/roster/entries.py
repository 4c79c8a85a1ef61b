"""The children that a sheet describes, each once, or everything that is wrong with it."""

from collections.abc import Container
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from therapy.clients.names import fold
from therapy.clients.services import validate_birth_date
from therapy.exchange.dates import DateOrder, OrderUnknown, read_dates
from therapy.exchange.problems import BadFile, Problem, quoted
from therapy.exchange.roster.cells import is_placeholder, read_text, split_name
from therapy.exchange.roster.columns import NAME_FIELDS, label, puts_family_name_first
from therapy.exchange.roster.sheet import Sheet

__all__ = ["Entry", "read_entries"]

# How many years ahead a two-digit year may lie.
_DATE_FIELDS = {"birth_date": 0, "review_on": 20, "reevaluation_on": 20}
_IDENTITY = {"given_name", "family_name", "birth_date"}


@dataclass
class Entry:
    row: int
    values: dict[str, Any] = field(default_factory=dict)  # by Client field; never an empty value
    split_is_a_guess: bool = False  # "Ana María López" does not say where the last name starts

    @property
    def name(self) -> str:
        return f"{self.values.get('given_name', '')} {self.values.get('family_name', '')}".strip()

    @property
    def external_id(self) -> str:
        return str(self.values.get("external_id", ""))

    @property
    def name_and_birth(self) -> tuple[str, date | None]:
        return fold(self.name), self.values.get("birth_date")


def read_entries(
    sheet: Sheet, *, order: DateOrder | None, today: date, stored_ids: Container[str]
) -> tuple[list[Entry], list[tuple[int, str]]]:
    """The entries, and the rows skipped as repeats. Raises BadFile, or else OrderUnknown."""
    problems = list(sheet.problems)
    filled = {
        number: {
            name: cell
            for name, cell in zip(sheet.headers, cells, strict=True)
            if not is_placeholder(name, cell)
        }
        for number, cells in sheet.rows
    }
    entries = {row: _read_row(sheet, row, cells, problems) for row, cells in filled.items()}
    name_header = next(sheet.headers[name] for name in NAME_FIELDS if name in sheet.headers)
    faulty = {problem.row for problem in problems}
    for row, entry in entries.items():
        if not (entry.name or entry.external_id in stored_ids or row in faulty):
            problems.append(Problem(_("The child’s name is missing."), row, name_header))
    unknown = None
    for name in (name for name in _DATE_FIELDS if name in sheet.headers):
        column = ((row, cells[name]) for row, cells in filled.items() if name in cells)
        latest_year = today.year + _DATE_FIELDS[name]
        try:
            dates, faults = read_dates(sheet.headers[name], column, order, latest_year)
        except OrderUnknown as error:
            unknown = unknown or error
            continue
        problems += faults
        for row, day in dates.items():
            entries[row].values[name] = day
    for row, entry in entries.items():
        try:
            validate_birth_date(entry.values.get("birth_date"), today)
        except ValidationError as error:
            problems.append(Problem(error.messages[0], row, sheet.headers["birth_date"]))
    kept, repeats = _without_repeats(list(entries.values()), sheet, problems)
    if problems:
        raise BadFile(problems)
    if unknown:
        raise unknown
    return kept, repeats


def _read_row(sheet: Sheet, row: int, cells: dict[str, str], problems: list[Problem]) -> Entry:
    entry = Entry(row)
    texts = {name: cell for name, cell in cells.items() if name not in (*_DATE_FIELDS, "role")}
    if whole := texts.pop("full_name", ""):
        part = texts.get("given_name") or texts.get("family_name")
        if part and f" {fold(part)} " not in f" {fold(whole.replace(',', ' '))} ":
            given = family = whole  # "Name" beside "Surname" is the other half
        else:
            family_first = puts_family_name_first(sheet.headers["full_name"])
            given, family = split_name(whole, family_first=family_first)
            entry.split_is_a_guess = "," not in whole
        texts = {"given_name": given, "family_name": family} | texts
    for name, text in texts.items():
        try:
            if text:
                entry.values[name] = read_text(name, text)
        except ValueError as error:
            header = sheet.headers[name if name in cells else "full_name"]
            problems.append(Problem(str(error), row, header))
    return entry


def _without_repeats(
    entries: list[Entry], sheet: Sheet, problems: list[Problem]
) -> tuple[list[Entry], list[tuple[int, str]]]:
    kept, repeats = [], []
    by_id: dict[str, Entry] = {}
    by_name: dict[tuple[str, date | None], list[Entry]] = {}
    # Rows with an ID go first, so that one without can be found to repeat a later row.
    for entry in sorted(entries, key=lambda entry: not entry.external_id):
        namesakes = by_name.setdefault(entry.name_and_birth, [])
        if entry.external_id:
            first = by_id.get(entry.external_id)
        elif "birth_date" in entry.values:
            first = next(iter(namesakes), None)
        else:  # with only a name to go by, any difference makes it another child
            alike = (e for e in namesakes if not e.external_id and not _differences(e, entry))
            first = next(alike, None)
        if not first:
            kept.append(entry)
            namesakes.append(entry)
            by_id[entry.external_id] = entry
        elif entry.external_id and _IDENTITY.intersection(_differences(first, entry)):
            text = _("Row %(row)d has the ID %(id)s too, with another name or birth date.")
            facts = {"row": first.row, "id": quoted(entry.external_id)}
            problems.append(Problem(text % facts, entry.row, sheet.headers["external_id"]))
        else:
            repeats.append((entry.row, _repeat_reason(first, entry)))
            first.values = entry.values | first.values
            by_name.setdefault(first.name_and_birth, [first])
    return sorted(kept, key=lambda entry: entry.row), repeats


def _differences(first: Entry, second: Entry) -> list[str]:
    return [
        name
        for name, value in second.values.items()
        if (other := first.values.get(name, value)) != value
        and fold(str(other)) != fold(str(value))
    ]


def _repeat_reason(first: Entry, repeat: Entry) -> str:
    if differing := _differences(first, repeat):
        facts = {"row": first.row, "fields": ", ".join(label(name).lower() for name in differing)}
        return _("repeats row %(row)d, which is used where they differ: %(fields)s") % facts
    return _("repeats row %d") % first.row
