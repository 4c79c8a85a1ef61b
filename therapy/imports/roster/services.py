"""Stores a roster's plan."""

from collections import defaultdict
from collections.abc import Container, Mapping
from copy import copy
from typing import Any
from uuid import UUID, uuid4

from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.imports.dates import DateOrder
from therapy.imports.goals import services as goals
from therapy.imports.models import ImportedChild, ImportKind
from therapy.imports.roster import mandates, undoing
from therapy.imports.roster.entries import RosterRow
from therapy.imports.roster.plan import Match, RosterChanges, StoredClients, plan_import
from therapy.imports.sheet import Sheet
from therapy.imports.storing import Writes, store
from therapy.jobs.progress import counted

_Membership = Client.care_team.through
# An event for each child lets `verify` notice if one vanishes, but holds the write lock longer.
_MOST_SINGLE_EVENTS = 10_000


def import_roster(
    *,
    user: User | None,
    sheet: Sheet,
    therapist: User | None,
    order: DateOrder | None = None,
    chosen: Container[int] | None = None,
    previewed: str | None = None,
) -> RosterChanges:
    """Stores the sheet, and puts `therapist` on each child's care team."""
    return store(
        lambda: plan_import(sheet, user=user, order=order, chosen=chosen),
        lambda plan: _Writes(plan, user, therapist),
        previewed,
    )


def _caseload(therapist: User | None) -> set[UUID]:
    return set(therapist.clients.order_by().values_list("pk", flat=True)) if therapist else set()


class _Writes(Writes):
    def __init__(self, plan: RosterChanges, user: User | None, therapist: User | None) -> None:
        super().__init__(ImportKind.ROSTER, plan, user)
        self._stored, self._therapist, self._caseload = plan.stored, therapist, _caseload(therapist)
        # What undoing needs of these children is known only once their goals are stored.
        self._plan, self._notes = plan, {pk: dict[str, Any]() for pk in plan.planned_for}
        self._added = [self._add(entry) for entry in counted(plan.added, _("Preparing"))]
        self._joined: list[UUID] = []
        self._changed: dict[tuple[str, ...], list[Client]] = defaultdict(list)
        for found in counted(plan.changed + plan.unchanged, _("Preparing")):
            self._change(found)
        self._updates = [undoing.update_of(each, names) for names, each in self._changed.items()]
        counts = {
            "added": len(plan.added),
            "changed": len(plan.changed),
            "joined": len(self._joined),
            "mandates": len(plan.mandates),
            "goals_created": plan.goals.counts["created"],
            "goals_worded": plan.goals.counts["updated"],
        }
        self.source.counts, self.is_needed = counts, any(counts.values())

    def is_outdated(self, seen: int) -> bool:
        """Any child may bear on a row, so all are compared."""
        now = StoredClients.load(self.user), _caseload(self._therapist)
        if self._notes and super().is_outdated(seen):
            return True
        return now != (self._stored, self._caseload)

    def note(self, client_id: UUID, changes: Mapping[str, Any]) -> None:
        if client_id in self._notes:
            self._notes[client_id].update(changes)
        else:
            super().note(client_id, changes)

    def run(self) -> None:
        super().run()
        for update in self._updates:
            update.run()
        user, team = self.user, [self._therapist.pk] if self._therapist else []
        if len(self._added) > _MOST_SINGLE_EVENTS:
            audit.record_list(user, "client.add", self._added, care_team=team)
        else:
            audit.record_each(user, "client.add", ((pk, {"care_team": team}) for pk in self._added))
        for fields, children in self._changed.items():
            audit.record_list(user, "client.edit", children, fields=fields)
        if self._joined:
            audit.record_list(user, "care_team.join", self._joined, member=team[0])
        for client_id, terms in mandates.write(self._plan.mandates, user).items():
            self._notes[client_id]["mandates"] = terms
        for client_id, done in goals.write(self._plan.goals, user).items():
            self._notes[client_id].update(done)
        ImportedChild.objects.bulk_create(
            ImportedChild(source=self.source, client_id=client_id, changes=changes)
            for client_id, changes in self._notes.items()
        )
        audit.record(user, "roster.import", None, source=self.source.pk, **self.source.counts)

    def _add(self, entry: RosterRow) -> UUID:
        pk = self._plan.new_ids.get(entry.row) or entry.uuid or uuid4()
        client = Client(id=pk, other_ids=entry.other_ids, **entry.values)
        client.set_search_text()
        self.insert(client)
        self.note(client.pk, undoing.of_added(client))
        if self._therapist:
            self.insert(_Membership(client_id=client.pk, user_id=self._therapist.pk))
        return client.pk

    def _change(self, found: Match) -> None:
        client = copy(found.client)
        if joins := None if client.pk in self._caseload else self._therapist:
            self.insert(_Membership(client_id=client.pk, user_id=joins.pk))
            self._joined.append(client.pk)
        if found.changes:
            vars(client).update(found.changes)
            self._changed[tuple(sorted(found.changes))].append(client)
        if found.changes or joins or client.pk in self._notes:
            self.note(client.pk, undoing.of_changed(found.client, found.changes, joins))
