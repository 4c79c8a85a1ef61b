"""The children that a sheet describes, each once, or everything that is wrong with it."""

from collections import Counter
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from therapy.accounts.fields import validate_year
from therapy.clients.names import fold
from therapy.clients.services import validate_birth_date
from therapy.imports.checking import DateReader, RowReader
from therapy.imports.dates import DateOrder, any_reading
from therapy.imports.identity import LOCAL, all_ids, is_same_name, split_name, unformatted, words_of
from therapy.imports.problems import BadFile, quoted
from therapy.imports.roster.cells import language_in, read_value
from therapy.imports.roster.columns import (
    MORE_IDS,
    NAME_FIELDS,
    PLAN_FIELDS,
    issuer,
    label,
    puts_family_name_first,
)
from therapy.imports.sheet import Sheet

_IDENTITY = {"given_name", "family_name", "birth_date"}
MOST_NAMESAKES = 50

# How many years ahead a two-digit year may lie.
_DATE_FIELDS = {"birth_date": 0, "review_on": 20, "reevaluation_on": 20}
_READ_ELSEWHERE = {*_DATE_FIELDS, "role"}


@dataclass(slots=True)
class RosterRow:
    """What one row says about a child."""

    row: int
    values: dict[str, Any] = field(default_factory=dict)  # by Client field; never an empty value
    uuid: UUID | None = None  # in a roster that Deftdeck exported
    other_ids: dict[str, str] = field(default_factory=dict)  # as a Client has them
    repeats: tuple[int, ...] = ()  # the other rows about this child
    split_is_a_guess: bool = False  # "Ana María López" does not say where the last name starts

    @property
    def name(self) -> str:
        return f"{self.values.get('given_name', '')} {self.values.get('family_name', '')}".strip()

    @property
    def external_id(self) -> str:
        return str(self.values.get("external_id", ""))

    @property
    def ids(self) -> dict[str, str]:
        return all_ids(self.external_id, self.other_ids)

    @property
    def written_ids(self) -> dict[str, str]:
        return ({self.external_id: LOCAL} if self.external_id else {}) | self.other_ids

    @property
    def name_and_birth(self) -> tuple[object, ...]:
        """Without middle names."""
        words = words_of(self.name)
        return words[:1], words[-1:], self.values.get("birth_date")


def _without_repeats(
    entries: list[RosterRow], reader: RowReader
) -> tuple[list[RosterRow], list[tuple[int, str]]]:
    """The first entry for each child, with empty cells filled from the others, and those rows."""
    kept, repeats = [], []
    by_id: dict[object, RosterRow] = {}
    by_name: dict[object, list[RosterRow]] = {}
    # Rows with an ID go first, so that one without can be found to repeat a later row.
    for entry in sorted(entries, key=lambda entry: (not entry.uuid, not entry.external_id)):
        namesakes = by_name.setdefault(key := entry.name_and_birth, [])
        ids: list[object] = [each for each in (entry.uuid, entry.external_id) if each]
        shared_id = next((each for each in ids if each in by_id), None)
        if entry.external_id and not entry.uuid:
            ids.append((unformatted(entry.external_id), key))  # one row may have lost its zeros
        first = by_id.get(shared_id or ids[-1]) if ids else _same_by_name(entry, namesakes)
        if not first:
            kept.append(entry)
            namesakes.append(entry)
            by_id |= dict.fromkeys(ids, entry)
        elif shared_id and _is_someone_else(first, entry):
            text = _("Row %(row)d has the ID %(id)s too, with another name, birth date or ID.")
            text %= {"row": first.row, "id": quoted(str(shared_id))}
            reader.fault("uuid" if shared_id == entry.uuid else "external_id", text, entry.row)
        else:
            repeats.append((entry.row, _reason(first, entry)))
            first.repeats += (entry.row,)
            first.values = entry.values | first.values
            first.other_ids = entry.other_ids | first.other_ids
            by_id |= dict.fromkeys(ids, first)
            by_name.setdefault(first.name_and_birth, [first])
    # What several children have, such as a state's initials, identifies nobody.
    holders = Counter(each for entry in kept for each in entry.other_ids)
    for entry in (each for each in kept if each.other_ids and not each.uuid):
        own = (each for each in entry.other_ids if holders[each] == 1 or each == entry.external_id)
        entry.other_ids = {each: entry.other_ids[each] for each in own}
    return sorted(kept, key=lambda entry: entry.row), repeats


def _same_by_name(entry: RosterRow, namesakes: list[RosterRow]) -> RosterRow | None:
    alike = (each for each in islice(namesakes, MOST_NAMESAKES) if _has_same_name(each, entry))
    if "birth_date" in entry.values:
        return next(alike, None)
    # With only a name to go by, any difference makes it another child.
    return next((e for e in alike if not (e.external_id or _differences(e, entry))), None)


def _has_same_name(first: RosterRow, second: RosterRow) -> bool:
    return is_same_name(words_of(first.name), words_of(second.name))


def _is_someone_else(first: RosterRow, second: RosterRow) -> bool:
    other_uuid = second.uuid not in (None, first.uuid)
    ids = {unformatted(each) for each in (first.external_id, second.external_id) if each}
    telling = {"birth_date"} if _has_same_name(first, second) else _IDENTITY
    return other_uuid or len(ids) > 1 or not telling.isdisjoint(_differences(first, second))


def _differences(first: RosterRow, second: RosterRow) -> list[str]:
    return [
        name
        for name, value in second.values.items()
        if (other := first.values.get(name, value)) != value
        and fold(str(other)) != fold(str(value))
    ]


def _reason(first: RosterRow, repeat: RosterRow) -> str:
    if differing := _differences(first, repeat):
        facts = {"row": first.row, "fields": ", ".join(label(name).lower() for name in differing)}
        return _("repeats row %(row)d, which is used where they differ: %(fields)s") % facts
    return _("repeats row %d") % first.row


def read_entries(
    sheet: Sheet,
    *,
    order: DateOrder | None,
    today: date,
    is_stored: Callable[[RosterRow], bool] = lambda _entry: False,
    chosen: Container[int] | None = None,
) -> tuple[list[RosterRow], list[tuple[int, str]]]:
    """The entries, and the rows that were skipped. Raises BadFile, or else OrderUnknown.

    Rows that are not `chosen` need not be correct, and only help to settle the order of dates.
    """
    reader, entries, dates = RowReader(sheet, order), [], {}
    if chosen is not None:
        reader.problems.clear()
    for name in (name for name in _DATE_FIELDS if name in sheet.headers):
        # A fault in a row that she left out would hide the question about the order.
        cells = [
            (n, c)
            for n, c in reader.column(name)
            if chosen is None or n in chosen or any_reading(c)
        ]
        dates[name] = reader.dates(name, cells, today.year + _DATE_FIELDS[name])
    for _record in (each for each in reader.records() if chosen is None or each.row in chosen):
        faults = len(reader.problems)
        entries.append(entry := _read_row(reader))
        if not (entry.name or len(reader.problems) > faults or is_stored(entry)):
            name = next(name for name in NAME_FIELDS if name in sheet.headers)
            reader.fault(name, _("The child’s name is missing."))
        _read_dates(reader, entry, dates, today)
    kept, repeats = _without_repeats(entries, reader)
    if reader.problems:
        raise BadFile(reader.problems)
    reader.check()
    unreadable = [(p.row or 0, _("it could not be read. %s") % p.text) for p in sheet.problems]
    return kept, repeats + unreadable


def _read_dates(
    reader: RowReader, entry: RosterRow, dates: dict[str, DateReader], today: date
) -> None:
    for name, date_of in dates.items():
        if day := reader.read(name, date_of):
            entry.values[name] = day
            try:
                if name == "birth_date":
                    validate_birth_date(day, today)
                elif not entry.uuid:  # Deftdeck's own export comes back whole
                    validate_year(day)
            except ValidationError as error:
                reader.fault(name, error.messages[0])


def _read_row(reader: RowReader) -> RosterRow:
    entry, sheet, filled = RosterRow(reader.row), reader.sheet, reader.record.cells
    exact = "uuid" in filled
    texts = {
        name: cell
        for name, cell in (filled if exact else reader.cells).items()
        if name not in _READ_ELSEWHERE and not name.startswith(PLAN_FIELDS)
    }
    more_ids = {name: texts.pop(name) for name in [*texts] if name.startswith(MORE_IDS)}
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
        kept_as = "other_language" if name == "language" and not language_in(text) else name
        try:
            if text:
                entry.values[kept_as] = read_value(kept_as, text, exact=exact)
        except ValueError as error:
            reader.fault(name if name in filled else "full_name", str(error))
    entry.uuid = entry.values.pop("uuid", None)
    entry.other_ids = entry.values.pop("other_ids", {})
    for name, text in more_ids.items():
        with suppress(ValueError):  # a spare ID that a spreadsheet has rounded is of no use
            entry.other_ids[str(read_value("external_id", text))] = issuer(sheet.headers[name])
    if entry.external_id and not exact:
        entry.other_ids.pop(entry.external_id, None)
        if (issued_by := issuer(sheet.headers["external_id"])) != LOCAL:
            entry.other_ids[entry.external_id] = issued_by
    return entry
