"""Which stored child each row of a roster is, and what the row would change."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.imports.identity import all_ids, is_same_name, is_same_start, unformatted, words_of
from therapy.imports.questions import Answers, Question
from therapy.imports.reading.table import tidy
from therapy.imports.roster.entries import MOST_NAMESAKES, RosterRow


class _Pair:
    """What a row and a child have in common."""

    def __init__(self, entry: RosterRow, client: Client) -> None:
        self.entry, self.client = entry, client
        name, names = words_of(entry.name), _names(client)
        self.same_name = any(is_same_name(name, each) for each in names)
        self.same_given = any(name[:1] == each[:1] for each in names)
        family = words_of(entry.values.get("family_name", ""))
        self.same_family = not set(family).isdisjoint(words_of(client.family_name))
        born = entry.values.get("birth_date")
        self.same_birth = bool(born) and born == client.birth_date
        self.other_birth = bool(born and client.birth_date) and not self.same_birth
        ids = _ids_of(client)
        self.same_id = any(ids.get(each) == issuer for each, issuer in entry.ids.items())
        # One issuer does not give a child two IDs.
        self.other_id = not self.same_id and not {*ids.values()}.isdisjoint(entry.ids.values())

    @property
    def fits_the_id(self) -> bool:
        """Whether it is plausible that a shared ID is no slip of the hand, nor a sibling's."""
        is_surname_only = self.same_family and "given_name" not in self.entry.values
        if not self.entry.name or is_surname_only:
            return True
        return self.same_given and (self.same_family or not self.other_birth)

    @property
    def is_someone_else(self) -> bool:
        """Whether even the main ID is in doubt. Under that, a name may be corrected."""
        has_both = "family_name" in self.entry.values and self.client.family_name
        is_unlike = has_both and not (self.same_family or self.same_birth)
        is_respelt = self.same_family and fold(self.entry.name)[:3] == fold(str(self.client))[:3]
        return not (self.fits_the_id or is_respelt) and bool(self.other_birth or is_unlike)


class Matching:
    """The surest evidence goes first, and a child is matched to one row at most."""

    def __init__(
        self, entries: Sequence[RosterRow], stored: Sequence[Client], answers: Answers
    ) -> None:
        self.matched: dict[int, Client] = {}
        self.skipped: dict[int, str] = {}
        self._entries, self._free, self._answers = entries, dict.fromkeys(stored), answers
        self._by_main_id()
        for pair in self._pairs(lambda entry: entry.ids, _ids_of):
            if pair.fits_the_id and pair.entry.name:
                self._take(pair)
            elif pair.same_id and (pair.same_birth or pair.same_family):
                self._ask(pair, _("They share an ID, but not a name."))
        self._settle([*self._pairs(lambda e: () if e.name else e.ids, _ids_of)])
        self._by_name()
        for pair in self._pairs(
            lambda e: [(words_of(e.name)[:1], e.values.get("birth_date"))],
            lambda client: {(name[:1], client.birth_date or "") for name in _names(client)},
        ):
            given = words_of(pair.entry.values.get("given_name", ""))
            if pair.other_id:
                if pair.same_name:
                    self._ask(pair, _("They have one name and birth date, but different IDs."))
            elif pair.same_family and is_same_start(given, words_of(pair.client.given_name)):
                self._take(pair)
            elif not pair.same_family:
                self._ask(pair, _("They have one first name and birth date."))

    def _by_main_id(self) -> None:
        holders: dict[object, Client] = {c.external_id: c for c in self._free if c.external_id}
        holders |= {client.pk: client for client in self._free}
        for entry in sorted(self._entries, key=lambda entry: entry.uuid not in holders):
            own, holder = holders.get(entry.uuid), holders.get(entry.external_id)
            if not (client := own or holder):
                continue
            if holder not in (None, client) or client not in self._free:
                text = _(
                    "its ID is one child’s and its uuid another’s; correct one, or empty the uuid"
                )
                self.skipped[entry.row] = text
            elif own or entry.name in ("", str(client)):
                self.matched[entry.row] = client
                del self._free[client]
            elif not (pair := _Pair(entry, client)).is_someone_else:
                self._take(pair)
            else:
                self._ask(pair, _("They share an ID, but not a name."), can_add=False)

    def _by_name(self) -> None:
        def keys(names: Any, born: object) -> list[object]:
            """With the birth date first, so that a crowd of namesakes cannot hide its owner."""
            return [(name[:1], name[-1:], day) for day in (born, "any") for name in names]

        pairs = self._pairs(
            lambda entry: keys([words_of(entry.name)], entry.values.get("birth_date")),
            lambda client: keys(_names(client), client.birth_date),
        )
        possible = [p for p in pairs if p.same_name and not (p.other_birth or p.other_id)]
        agreeing = [p for p in possible if p.entry.values.get("birth_date") == p.client.birth_date]
        exact = [pair for pair in agreeing if fold(pair.entry.name) == fold(str(pair.client))]
        # A child who is just as the row says, and no more, came from it.
        for pair in sorted(exact, key=lambda pair: bool(pair.client.external_id)):
            if self._is_open(pair) and not changes(pair.entry, pair.client):
                self._take(pair)
        for tier in (exact, agreeing, possible):
            self._settle([*filter(self._is_open, tier)])

    def _settle(self, pairs: list[_Pair]) -> None:
        rivals = Counter(each for pair in pairs for each in (pair.entry.row, pair.client))
        for pair in pairs:
            if rivals[pair.entry.row] == rivals[pair.client] == 1:
                self._take(pair)
            else:
                self.skipped[pair.entry.row] = _(
                    "this could be more than one child; "
                    "give each their ID, in Deftdeck and in the file"
                )

    def _pairs(
        self, row_keys: Callable[[RosterRow], Any], child_keys: Callable[[Client], Any]
    ) -> Iterator[_Pair]:
        """The rows and children that are still open and share a key."""
        waiting = [entry for entry in self._entries if self._is_waiting(entry)]
        index = defaultdict(list)
        for client in self._free if waiting else ():
            for key in child_keys(client):
                index[key].append(client)
        for entry in waiting if index else ():
            found = dict.fromkeys(
                client
                for key in row_keys(entry)
                for client in islice(index.get(key, ()), MOST_NAMESAKES)
            )
            yield from filter(self._is_open, (_Pair(entry, client) for client in found))

    def _is_waiting(self, entry: RosterRow) -> bool:
        return entry.row not in self.matched and entry.row not in self.skipped

    def _is_open(self, pair: _Pair) -> bool:
        return pair.client in self._free and self._is_waiting(pair.entry)

    def _take(self, pair: _Pair) -> None:
        self.matched[pair.entry.row] = pair.client
        del self._free[pair.client]

    def _ask(self, pair: _Pair, why: str, *, can_add: bool = True) -> None:
        entry, client = pair.entry, pair.client
        facts = {"row": entry.row, "new": entry.name, "old": client, "why": why}
        born = entry.values.get("birth_date", "")
        question = Question(
            key=f"same child {client.pk} {entry.row}",
            text=_("Is %(new)s, in row %(row)d, the child who is here as %(old)s? %(why)s") % facts,
            choices={
                "same": _("Yes: update %s") % client,
                **({"add": _("No: this is another child")} if can_add else {}),
                "skip": _("Skip this row"),
            },
            cells=[
                ["", _("Name"), _("ID"), _("Birth date")],
                [_("In the file"), entry.name, entry.external_id, str(born)],
                [_("Already here"), str(client), client.external_id, str(client.birth_date or "")],
            ],
            hint=_(
                "For one child, correct the name or ID in Deftdeck. "
                "For two, list both in the file, each with their own ID."
            ),
            remember=False,
            shows=[client.pk],
        )
        answer = self._answers.ask(question)
        if answer == "same":
            self._take(pair)
        elif answer != "add":
            self.skipped[entry.row] = _("you chose to skip it")


def changes(entry: RosterRow, client: Client) -> dict[str, Any]:
    """The values that the entry would alter."""
    kept = {name for name in ("external_id", "archived_at") if getattr(client, name)}
    if client.medicaid_id.lstrip("0") == entry.values.get("medicaid_id"):
        kept.add("medicaid_id")  # a spreadsheet has dropped its zeros
    found = {
        name: value
        for name, value in entry.values.items()
        if name not in kept and _differs(getattr(client, name), value)
    }
    if not entry.uuid and found.keys() & {"given_name", "family_name"}:
        for name in _names_to_keep(entry, client):
            found.pop(name, None)
    if entry.other_ids or entry.external_id != client.external_id:
        known = _ids_of(client)
        given = entry.written_ids if client.external_id else entry.other_ids
        if new := {each: by for each, by in given.items() if unformatted(each) not in known}:
            found["other_ids"] = client.other_ids | new
    return found


def _names_to_keep(entry: RosterRow, client: Client) -> Iterator[str]:
    """A middle name, a nickname, capitals or another split of the same words rename nobody."""
    given, family = (entry.values.get(name, "") for name in ("given_name", "family_name"))
    name, stored = words_of(entry.name), words_of(str(client))
    if entry.split_is_a_guess and (is_same_name(name, stored) or set(name) <= set(stored)):
        yield from ("given_name", "family_name")
    called = (client.given_name, client.preferred_name)
    if any(is_same_start(words_of(given), words_of(each)) for each in called) and not _respells(
        given, client.given_name
    ):
        yield "given_name"
    # "Cruz" for "De la Cruz", unless the other words have moved to the first name.
    is_cut = set(words_of(family)) < set(words_of(client.family_name)) - set(words_of(given))
    is_cut = is_cut and words_of(client.family_name)[0] in ("de", "del", "van", "von", "la", "da")
    if (is_cut or words_of(family) == words_of(client.family_name)) and not _respells(
        family, client.family_name
    ):
        yield "family_name"


def _respells(new: str, old: str) -> bool:
    """Whether it adds accents or proper capitals."""
    is_better = old.isupper() or old.islower() or (old.isascii() and not new.isascii())
    return fold(new) == fold(old) and is_better and not (new.isupper() or new.islower())


def _differs(stored: object, value: object) -> bool:
    # A browser stores the line ends of a text box as CRLF, and reading a file tidies them.
    return stored != value and not (isinstance(stored, str) and tidy(stored) == value)


def _names(client: Client) -> set[tuple[str, ...]]:
    called = (client.given_name, client.preferred_name or client.given_name)
    return {words_of(f"{given} {client.family_name}") for given in called}


def _ids_of(client: Client) -> dict[str, str]:
    return all_ids(client.external_id, client.other_ids)
