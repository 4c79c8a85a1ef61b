"""Audit entries as a person reads them, on a page or in a CSV file: with names in place of ids."""

import codecs
import csv
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import IO
from uuid import UUID

from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit.actions import Kind, kind_of, words_for
from therapy.audit.models import AuditEvent, ListedChild
from therapy.audit.queries import Search, in_batches
from therapy.clients.models import Client
from therapy.clients.namesakes import Namesakes
from therapy.imports.formulas import guard
from therapy.jobs.progress import counted

# The keys of a detail that hold a user's id.
_COLLEAGUES = ("member", "added", "successor")
_COLUMNS = (
    "sequence",
    "local_time",
    "user",
    "kind",
    "what",
    "child",
    "at",
    "user_id",
    "action",
    "client_id",
    "listed_client_ids",
    "listing",
    "detail",
    "previous_digest",
    "digest",
)


@dataclass(frozen=True)
class TrailLine:
    event: AuditEvent
    kind: Kind
    who: str
    what: str
    # The colleague concerned, the fields changed, the address signed in from.
    more: str
    child: str
    listed: list[UUID]


class TrailNames:
    """Reads the users once, for any number of batches."""

    def __init__(self) -> None:
        self.users = {str(user.pk): user for user in User.objects.all()}
        self.namesakes = Namesakes.among(Client.objects.all())

    def user(self, user_id: object) -> str:
        return str(self.users.get(str(user_id), user_id)) if user_id else _("The command line")

    def lines(self, events: Sequence[AuditEvent]) -> list[TrailLine]:
        ids = {event.client_id for event in events if event.client_id}
        found = Client.objects.only("given_name", "family_name").order_by().in_bulk(ids)
        children = {pk: self.namesakes.name(child) for pk, child in found.items()}
        lists = defaultdict(list)
        rows = ListedChild.objects.filter(listing__in={each.listing for each in events} - {""})
        for listing, client_id in rows.values_list("listing", "client_id"):
            lists[listing].append(client_id)
        gone = _("An erased child")
        return [
            TrailLine(
                event,
                kind_of(event.action),
                self._who(event),
                words_for(event.action),
                self._more(event),
                children.get(event.client_id, gone) if event.client_id else "",
                lists[event.listing],
            )
            for event in events
        ]

    def _who(self, event: AuditEvent) -> str:
        if event.action != "user.sign_in_failed":
            return self.user(event.user_id)
        if tried := event.detail.get("tried"):
            return _("Someone, as %(name)s") % {"name": self.user(tried)}
        return _("Someone, under an unknown name")

    def _more(self, event: AuditEvent) -> str:
        detail = event.detail
        colleagues = [self.users.get(str(detail.get(key))) for key in _COLLEAGUES]
        parts = [" → ".join(str(user) for user in colleagues if user)]
        parts.append(", ".join(detail.get("fields", [])).replace("_", " "))
        if address := detail.get("address"):
            parts.append(_("from %(address)s") % {"address": address})
        if detail.get("locked_out"):
            parts.append(_("while locked out"))
        if event.action == "audit.verify":
            parts.append(_("damage found") if detail.get("found") else _("no damage found"))
        if detail.get("afresh"):
            parts.append(_("sealed again after an erasure or an undone import"))
        return " · ".join(filter(None, parts))


def write_trail(file: IO[bytes], search: Search, zone: tzinfo) -> None:
    # The byte order mark tells a spreadsheet that the text is UTF-8.
    writer, names = csv.writer(codecs.getwriter("utf-8-sig")(file)), TrailNames()
    writer.writerow(_COLUMNS)
    for events in counted(in_batches(search), _("Reading the audit trail"), every=1):
        writer.writerows(_row(line, zone) for line in names.lines(events))


def _row(line: TrailLine, zone: tzinfo) -> list[object]:
    event = line.event
    return [
        event.sequence,
        event.at.astimezone(zone).strftime("%Y-%m-%d %H:%M:%S"),
        guard(line.who),
        line.kind.value,
        guard(f"{line.what} ({line.more})" if line.more else line.what),
        guard(line.child),
        event.at.astimezone(UTC).isoformat(timespec="microseconds"),
        event.user_id,
        guard(event.action),
        event.client_id,
        " ".join(sorted(map(str, line.listed))),
        event.listing,
        json.dumps(event.detail, sort_keys=True),
        event.previous_digest,
        event.digest,
    ]
