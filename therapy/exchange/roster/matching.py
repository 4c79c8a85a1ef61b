"""Which stored child each entry is: by ID, or else by name and birth date."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.exchange.roster.entries import Entry

__all__ = ["changes", "match"]

_Key = tuple[str, date | None]


def match(entries: Sequence[Entry], stored: Sequence[Client]) -> tuple[dict[int, Client], set[int]]:
    """The child of each row that has one, and the rows that could be more than one child."""
    by_id = {client.external_id: client for client in stored if client.external_id}
    matched = {e.row: by_id[e.external_id] for e in entries if e.external_id in by_id}
    taken = set(matched.values())
    free: dict[_Key, list[Client]] = defaultdict(list)
    for client in sorted(stored, key=lambda client: client.external_id):
        if client not in taken:
            free[fold(str(client)), client.birth_date].append(client)
    waiting: dict[_Key, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.row not in matched:
            waiting[entry.name_and_birth].append(entry)
    unclear: set[int] = set()
    for key, namesakes in waiting.items():
        if key in free:
            unclear |= _match_namesakes(namesakes, free[key], matched)
    return matched, unclear


def changes(entry: Entry, client: Client) -> dict[str, Any]:
    """The values that the entry would alter."""
    kept = {"external_id"} if client.external_id else set()
    if entry.split_is_a_guess and entry.name == str(client):
        kept |= {"given_name", "family_name"}
    return {
        name: value
        for name, value in entry.values.items()
        # A browser stores the line ends of a text box as CRLF.
        if name not in kept and str(getattr(client, name)).replace("\r\n", "\n") != str(value)
    }


def _match_namesakes(
    entries: list[Entry], free: list[Client], matched: dict[int, Client]
) -> set[int]:
    """Pairs entries and children of one name and birth date. Returns the rows left in doubt."""
    left = []
    for entry in entries:
        if same := next((c for c in free if _may_be(entry, c) and not changes(entry, c)), None):
            matched[entry.row] = same
            free.remove(same)
        else:
            left.append(entry)
    pairs = [(entry, client) for entry in left for client in free if _may_be(entry, client)]
    if len(pairs) == 1:
        matched[pairs[0][0].row] = pairs[0][1]
        return set()
    return {entry.row for entry, _client in pairs}


def _may_be(entry: Entry, client: Client) -> bool:
    """Two IDs are two children, unless a spreadsheet has only written one as a number."""
    ids = (entry.external_id, client.external_id)
    return not all(ids) or _unformatted(ids[0]) == _unformatted(ids[1])


def _unformatted(external_id: str) -> str:
    """The same for 004512, 4512, 4512.0 and 4,512."""
    return re.sub(r"[.,]00?$|[,.\s]", "", fold(external_id)).lstrip("0")
