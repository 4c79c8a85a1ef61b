"""Plans what a roster adds and changes. Nothing is stored here."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.imports.checking import RowReader
from therapy.imports.children import Children, Choice
from therapy.imports.dates import DateOrder, proven_order
from therapy.imports.goals.plan import MOST_GOALS, GoalChanges, plan_goals
from therapy.imports.identity import LOCAL, all_ids, unformatted
from therapy.imports.problems import BadFile
from therapy.imports.roster.columns import GOAL_FIELDS, PLAN_FIELDS
from therapy.imports.roster.entries import RosterRow, read_entries
from therapy.imports.roster.mandate_columns import MandateReader
from therapy.imports.roster.mandates import MandateChange, MandatePlanner
from therapy.imports.roster.matching import Matching, changes
from therapy.imports.sheet import Sheet
from therapy.imports.storing import BY_SERVICE, Part, Plan
from therapy.jobs.progress import counted, report

_DATED = ("birth_date", "review_on", "reevaluation_on", "starts_on", "due_on", "from_", "until_")
_FIELDS = [field.attname for field in Client._meta.fields]


@dataclass
class StoredClients:
    """The records that a plan rests on.

    Of children outside a user's care only the IDs are read. Matching their names too would tell
    her who else is in therapy.
    """

    rows: list[tuple[Any, ...]]
    # Each with its issuer, and the main ones and UUIDs by themselves too.
    ids_out_of_reach: set[object]

    @classmethod
    def load(cls, user: User | None) -> "StoredClients":
        """`user` is None for the command line, which sees everyone."""
        everyone = Client.objects.order_by("pk")
        if not user:
            return cls(list(everyone.values_list(*_FIELDS)), set())
        others = everyone.exclude(care_team=user).values_list("pk", "external_id", "other_ids")
        ids: set[object] = {
            each
            for pk, main, rest in others
            for each in (pk, main or pk, *all_ids(main, rest).items())
        }
        # Not those whom she only covers: a match would put her on their care team for good.
        return cls(list(everyone.filter(care_team=user).values_list(*_FIELDS)), ids)

    @cached_property
    def clients(self) -> list[Client]:
        return [Client.from_db("default", _FIELDS, row) for row in self.rows]

    @cached_property
    def _ids(self) -> set[object]:
        return {each for c in self.clients for each in (c.pk, *all_ids(c.external_id, c.other_ids))}

    def has_id_of(self, entry: RosterRow) -> bool:
        return not self._ids.isdisjoint([entry.uuid, *entry.ids]) or self.may_be_anothers(entry)

    def is_anothers(self, entry: RosterRow) -> bool:
        return not self.ids_out_of_reach.isdisjoint([entry.uuid, entry.external_id])

    def may_be_anothers(self, entry: RosterRow) -> bool:
        """A school's second series of numbers can overlap its first, so that proves nothing."""
        main = unformatted(entry.external_id)
        telling = (pair for pair in entry.ids.items() if pair[0] == main or pair[1] != LOCAL)
        return self.is_anothers(entry) or not self.ids_out_of_reach.isdisjoint(telling)


@dataclass(slots=True)
class Match:
    entry: RosterRow
    client: Client
    changes: dict[str, Any]


@dataclass
class RosterChanges(Plan):
    added: list[RosterRow] = field(default_factory=list)
    changed: list[Match] = field(default_factory=list)
    unchanged: list[Match] = field(default_factory=list)
    goals: GoalChanges = field(default_factory=lambda: GoalChanges([]))
    mandates: list[MandateChange] = field(default_factory=list)
    # By row, the ids of the children to add.
    new_ids: dict[int, UUID] = field(default_factory=dict)
    # The stored children who are not yet in the therapist's caseload.
    joining: set[UUID] = field(default_factory=set)

    @property
    def entries(self) -> list[RosterRow]:
        known = [found.entry for found in self.changed + self.unchanged]
        return sorted(self.added + known, key=lambda entry: entry.row)

    @property
    def client_ids(self) -> list[UUID]:
        return [found.client.pk for found in self.changed + self.unchanged]

    @property
    def counts(self) -> dict[str, int]:
        return {n: len(getattr(self, n)) for n in ("added", "changed", "unchanged", "skipped")}

    @property
    def writes(self) -> int:
        return len(self.added) + len(self.changed)

    @property
    def planned_for(self) -> set[UUID]:
        """The children who get goals or mandates."""
        with_goals = {each.entry.client.pk for each in self.goals.writes}
        return with_goals | {each.mandate.client_id for each in self.mandates}

    @property
    def outdated_by(self) -> str:
        """Any child may bear on a row."""
        return r"^(client\.(add|edit|erase$)|import\.undo)"

    def make_parts(self) -> Iterator[Part]:
        for entry in self.added:
            yield Part(self.new_ids[entry.row], entry.row, 8, entry.row, entry)
        for found in self.changed + self.unchanged:
            client = found.client
            # With each value that is replaced: she agreed to replace only the one that she saw.
            mark = [found.entry.row, client.pk, [(n, getattr(client, n)) for n in found.changes]]
            if found.changes or client.pk in self.joining:
                yield Part(client.pk, found.entry.row, 8, mark, found)
        mandates = defaultdict(list)
        for change in self.mandates:
            mandates[change.mandate.client_id].append(change)
        for client_id, own in mandates.items():
            terms = [
                (str(m), m.starts_on, m.last_day) for c in own for m in (c.mandate, c.was) if m
            ]
            yield Part(client_id, own[0].row, BY_SERVICE * len(own), [own[0].row, terms], own)
        yield from self.goals.parts


def plan_import(
    sheet: Sheet,
    *,
    user: User | None,
    therapist: User | None = None,
    order: DateOrder | None = None,
    chosen: Container[int] | None = None,
) -> RosterChanges:
    """Raises BadFile, OrderUnknown or Unanswered. `chosen` is the rows to take, if not all."""
    stored = StoredClients.load(user)
    entries, skipped = read_entries(
        sheet, order=order, today=Clinic.load().today(), is_stored=stored.has_id_of, chosen=chosen
    )
    report(_("Looking for children who are here already"))
    hers = [entry for entry in entries if not stored.is_anothers(entry)]
    matching = Matching(hers, stored.clients, sheet.answers)
    sheet.answers.check()
    matched, unclear = matching.matched, matching.skipped
    names_left_over = {fold(str(client)) for client in set(stored.clients) - set(matched.values())}
    plan = RosterChanges(skipped=sheet.skipped + skipped, warnings=list(sheet.warnings))
    for entry in counted(entries, _("Comparing")):
        if entry.row not in matched and stored.ids_out_of_reach and stored.may_be_anothers(entry):
            reason = _(
                "this ID belongs to a child outside your caseload; "
                "ask an admin to add you to their care team"
            )
            plan.skipped.append((entry.row, reason))
        elif entry.row in unclear:
            plan.skipped.append((entry.row, unclear[entry.row]))
        elif client := matched.get(entry.row):
            found = Match(entry, client, changes(entry, client))
            (plan.changed if found.changes else plan.unchanged).append(found)
            if client.is_archived and "archived_at" not in entry.values:
                text = _("Row %(row)d: %(name)s is discharged, and stays so.")
                plan.warnings.append(text % {"row": entry.row, "name": client})
            if "given_name" in found.changes or "family_name" in found.changes:
                text = _("Row %(row)d changes the name of %(name)s.")
                plan.warnings.append(text % {"row": entry.row, "name": client})
        elif not entry.name:
            plan.skipped.append((entry.row, _("it has no name, and its ID is another row’s")))
        else:
            plan.added.append(entry)
            if names_left_over and fold(entry.name) in names_left_over:
                text = _(
                    "Row %(row)d adds a second %(name)s, because the ID or birth date is not that "
                    "of the one already here. If they are one child, make those agree first."
                )
                plan.warnings.append(text % {"row": entry.row, "name": entry.name})
    plan.new_ids = {entry.row: entry.uuid or uuid4() for entry in plan.added}
    if therapist:
        plan.joining = {*plan.client_ids} - {*therapist.clients.values_list("pk", flat=True)}
    if unspoken := {entry.values.get("other_language", "") for entry in plan.added} - {""}:
        text = _("Noted on the child’s page, but games and papers stay in English: %s.")
        plan.warnings.append(text % Truncator(", ".join(sorted(unspoken))).chars(200))
    if any(name.startswith(PLAN_FIELDS) for name in sheet.headers):
        _plan_goals_and_mandates(plan, sheet, order, can_ask=bool(user))
    plan.skipped.sort()
    plan.check_weights()
    return plan


def _plan_goals_and_mandates(
    plan: RosterChanges, sheet: Sheet, order: DateOrder | None, *, can_ask: bool
) -> None:
    children = [(e, Client(id=plan.new_ids[e.row], **e.values)) for e in plan.added]
    children += [(found.entry, found.client) for found in plan.changed + plan.unchanged]
    child_in = {
        row: client
        for e, client in children
        for row in (e.row, *e.repeats)
        if not client.archived_at
    }
    records = [
        each
        for each in sheet.records
        if each.row in child_in and any(name.startswith(PLAN_FIELDS) for name in each.cells)
    ]
    if len(records) > MOST_GOALS:
        text = _("More than %s rows have goals or services. Split the file, or leave those out.")
        raise BadFile(text % f"{MOST_GOALS:,}")
    # Every service may end on one day, such as 06/11/2027, so the other columns must tell.
    dated = [name for name in sheet.headers if name.startswith(_DATED)]
    order = order or proven_order({each.cells.get(name, "") for each in records for name in dated})
    rows = Sheet(sheet.headers, [], records, answers=sheet.answers)
    reader, today = RowReader(rows, order), Clinic.load().today()
    services, listed, with_goals = MandateReader(reader, today), defaultdict(list), []
    for record in reader.records():
        if (found := services.read()) is not None:
            for each in found:
                listed[child_in[record.row]].append(each)
            cells = record.cells | {"client_id": str(child_in[record.row].pk)}
            with_goals.append(replace(record, cells=cells))
    reader.check()
    plan.mandates = MandatePlanner(reader, today, can_ask).plan(listed)
    reader.check()
    if any(name.startswith("goal_") for name in sheet.headers):
        headers = {n: text for n, text in sheet.headers.items() if n.startswith(GOAL_FIELDS)}
        headers["client_id"] = ""
        for record in with_goals:
            record.cells = {name: cell for name, cell in record.cells.items() if name in headers}
        rows = replace(rows, headers=headers, records=with_goals)
        plan.goals = plan_goals(rows, Children({*child_in.values()}, Choice()), order)
    plan.warnings += reader.warnings + plan.goals.warnings
    known, planned_for = plan.changed + plan.unchanged, plan.planned_for
    plan.changed, plan.unchanged = [], []
    for match in sorted(known, key=lambda match: match.entry.row):
        is_changed = match.changes or match.client.pk in planned_for
        (plan.changed if is_changed else plan.unchanged).append(match)
    # A child's further rows were not skipped after all.
    used = {record.row for record in records}
    plain = {(row, _("repeats row %d") % e.row) for e, _client in children for row in e.repeats}
    for row, reason in (each for each in plan.skipped if each[0] in used and each not in plain):
        plan.warnings.append(_("Row %(row)d %(reason)s.") % {"row": row, "reason": reason})
    plan.skipped = [each for each in plan.skipped if each[0] not in used]
