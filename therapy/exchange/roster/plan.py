"""What importing a sheet would do. Nothing is stored here."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, User
from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.exchange.dates import DateOrder
from therapy.exchange.roster.entries import Entry, read_entries
from therapy.exchange.roster.matching import changes, match
from therapy.exchange.roster.sheet import Sheet

__all__ = ["Match", "Plan", "plan_import"]


@dataclass
class Match:
    entry: Entry
    client: Client
    changes: dict[str, Any]


@dataclass
class Plan:
    added: list[Entry] = field(default_factory=list)
    changed: list[Match] = field(default_factory=list)
    unchanged: list[Match] = field(default_factory=list)
    skipped: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        known = [found.entry for found in self.changed + self.unchanged]
        return sorted(self.added + known, key=lambda entry: entry.row)

    @property
    def writes(self) -> int:
        return len(self.added) + len(self.changed)

    @property
    def fingerprint(self) -> str:
        """Differs between two plans for one sheet if they would write different things."""
        added = [entry.row for entry in self.added]
        changed = [(found.entry.row, found.client.pk, [*found.changes]) for found in self.changed]
        return hashlib.sha256(repr((added, changed)).encode()).hexdigest()


def plan_import(sheet: Sheet, *, user: User | None, order: DateOrder | None = None) -> Plan:
    """Raises BadFile or OrderUnknown. `user` is None for the command line, which sees everyone.

    Of children outside a user's care only the IDs are read. Matching their names too would tell
    her who else is in therapy.
    """
    stored = list(Client.objects.visible_to(user) if user else Client.objects.all())
    stored_ids = set(Client.objects.exclude(external_id="").values_list("external_id", flat=True))
    out_of_reach = stored_ids - {client.external_id for client in stored}
    entries, repeats = read_entries(
        sheet, order=order, today=Clinic.load().today(), stored_ids=stored_ids
    )
    matched, unclear = match([e for e in entries if e.external_id not in out_of_reach], stored)
    names_left_over = {fold(str(client)) for client in set(stored) - set(matched.values())}
    plan = Plan(skipped=sheet.skipped + repeats, warnings=list(sheet.warnings))
    for entry in entries:
        if entry.external_id in out_of_reach:
            reason = _(
                "this ID belongs to a child outside your caseload; "
                "ask an admin to add you to their care team"
            )
            plan.skipped.append((entry.row, reason))
        elif entry.row in unclear:
            reason = _(
                "more than one child has this name and birth date; "
                "give each their ID, in Deftdeck and in the file"
            )
            plan.skipped.append((entry.row, reason))
        elif client := matched.get(entry.row):
            found = Match(entry, client, changes(entry, client))
            (plan.changed if found.changes else plan.unchanged).append(found)
            if client.archived_at:
                text = _("Row %(row)d: %(name)s is archived, and stays archived.")
                plan.warnings.append(text % {"row": entry.row, "name": client})
            if found.changes and _looks_like_another_child(found):
                text = _("Row %(row)d has the ID of %(name)s, but a different name. Check the ID.")
                plan.warnings.append(text % {"row": entry.row, "name": client})
        else:
            plan.added.append(entry)
            if fold(entry.name) in names_left_over:
                text = _(
                    "Row %(row)d adds a second %(name)s, because the ID or birth date is not that "
                    "of the one already here. If they are one child, make those agree first."
                )
                plan.warnings.append(text % {"row": entry.row, "name": entry.name})
    plan.skipped.sort()
    return plan


def _looks_like_another_child(found: Match) -> bool:
    words = set(fold(found.entry.name).split())
    return bool(words) and words.isdisjoint(fold(str(found.client)).split())
