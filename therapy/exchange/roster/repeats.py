"""Rows of one file that are the same child."""

from datetime import date
from itertools import islice

from django.utils.translation import gettext as _

from therapy.clients.names import fold
from therapy.exchange.problems import Problem, quoted
from therapy.exchange.roster.columns import label
from therapy.exchange.roster.entry import Entry
from therapy.exchange.sheet import Sheet

__all__ = ["without_repeats"]

_IDENTITY = {"given_name", "family_name", "birth_date"}
_MOST_NAMESAKES = 50


def without_repeats(
    entries: list[Entry], sheet: Sheet, problems: list[Problem]
) -> tuple[list[Entry], list[tuple[int, str]]]:
    """The first entry for each child, with empty cells filled from the others, and those rows."""
    kept, repeats = [], []
    by_id: dict[object, Entry] = {}
    by_name: dict[tuple[str, date | None], list[Entry]] = {}
    # Rows with an ID go first, so that one without can be found to repeat a later row.
    for entry in sorted(entries, key=lambda entry: (not entry.uuid, not entry.external_id)):
        namesakes = by_name.setdefault(entry.name_and_birth, [])
        ids = [each for each in (entry.uuid, entry.external_id) if each]
        shared_id = next((each for each in ids if each in by_id), None)
        first = by_id.get(shared_id) if ids else _same_by_name(entry, namesakes)
        if not first:
            kept.append(entry)
            namesakes.append(entry)
            by_id |= dict.fromkeys(ids, entry)
        elif shared_id and _is_someone_else(first, entry):
            text = _("Row %(row)d has the ID %(id)s too, with another name, birth date or ID.")
            text %= {"row": first.row, "id": quoted(str(shared_id))}
            column = sheet.headers["uuid" if shared_id == entry.uuid else "external_id"]
            problems.append(Problem(text, entry.row, column))
        else:
            repeats.append((entry.row, _reason(first, entry)))
            first.values = entry.values | first.values
            by_id |= dict.fromkeys(ids, first)
            by_name.setdefault(first.name_and_birth, [first])
    return sorted(kept, key=lambda entry: entry.row), repeats


def _same_by_name(entry: Entry, namesakes: list[Entry]) -> Entry | None:
    if "birth_date" in entry.values:
        return next(iter(namesakes), None)
    # With only a name to go by, any difference makes it another child.
    unnumbered = (e for e in islice(namesakes, _MOST_NAMESAKES) if not e.external_id)
    return next((e for e in unnumbered if not _differences(e, entry)), None)


def _is_someone_else(first: Entry, second: Entry) -> bool:
    other_uuid = second.uuid not in (None, first.uuid)
    ids = {first.external_id, second.external_id} - {""}
    return other_uuid or len(ids) > 1 or not _IDENTITY.isdisjoint(_differences(first, second))


def _differences(first: Entry, second: Entry) -> list[str]:
    return [
        name
        for name, value in second.values.items()
        if (other := first.values.get(name, value)) != value
        and fold(str(other)) != fold(str(value))
    ]


def _reason(first: Entry, repeat: Entry) -> str:
    if differing := _differences(first, repeat):
        facts = {"row": first.row, "fields": ", ".join(label(name).lower() for name in differing)}
        return _("repeats row %(row)d, which is used where they differ: %(fields)s") % facts
    return _("repeats row %d") % first.row
