"""What a roster import notes about each child, and how that is undone.

A child's `changes` is {"added": digest of the details}, or else
{"fields": {name: [before, after]}, "joined": the id of a user or null}.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import ManyToOneRel
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.accounts.models import User
from therapy.audit.digests import digest_of
from therapy.clients.models import Client
from therapy.exchange.history.services import UndoPlan
from therapy.exchange.models import ImportedChild
from therapy.exchange.progress import counted
from therapy.exchange.roster.columns import label
from therapy.sessions.models import Participant
from therapy.sql.writes import Update, batches

__all__ = ["of_added", "of_changed", "plan_undo"]

_Membership = Client.care_team.through
_DETAILS = [field.name for field in Client._meta.fields if field.name not in ("id", "search_text")]


def of_added(client: Client) -> dict[str, Any]:
    return {"added": _digest(client)}


def of_changed(client: Client, changes: Mapping[str, Any], joined: User | None) -> dict[str, Any]:
    fields = {name: [_plain(getattr(client, name)), _plain(new)] for name, new in changes.items()}
    return {"fields": fields, "joined": str(joined.pk) if joined else None}


def plan_undo(children: Sequence[ImportedChild]) -> UndoPlan:
    removed: list[UUID] = []
    restored: dict[tuple[str, ...], list[Client]] = defaultdict(list)
    leaving: list[int] = []

    def apply() -> None:
        for batch in batches(removed):
            Client.objects.filter(pk__in=batch).delete()
        for fields, clients in restored.items():
            update = Update(Client, [*fields, "search_text"])
            for client in clients:
                update.add(client)
            update.run()
        for memberships in batches(leaving):
            _Membership.objects.filter(pk__in=memberships).delete()

    plan = UndoPlan(apply)
    if not children:
        return plan
    concerned = ImportedChild.objects.filter(source=children[0].source_id).values("client")
    work = _work_done(concerned)
    rows = _Membership.objects.filter(client__in=concerned).values_list("client", "user", "pk")
    teams = {(client, str(user)): pk for client, user, pk in rows}
    visits = Participant.objects.filter(client__in=concerned).order_by().distinct()
    seen = {(c, str(user)) for c, user in visits.values_list("client", "session__therapist")}
    for child in counted(children, _("Looking for later work")):
        client, changes = child.client, child.changes
        if "added" not in changes:
            if fields := _restore(client, changes["fields"], plan):
                restored[fields].append(client)
            member = client.pk, changes["joined"]
            if member in teams and member in seen:
                reason = _("Stays with the therapist, who has had a session with this child.")
                plan.kept.append((client, reason))
            elif member in teams:
                leaving.append(teams[member])
        elif client.pk in work:
            plan.kept.append((client, _("Now has %s.") % ", ".join(sorted(work[client.pk]))))
        elif changes["added"] != _digest(client):
            plan.kept.append((client, _("Has been edited since.")))
        else:
            removed.append(client.pk)
    plan.steps = _sentences(len(removed), sum(map(len, restored.values())), len(leaving))
    return plan


def _restore(client: Client, fields: Mapping[str, list[Any]], plan: UndoPlan) -> tuple[str, ...]:
    """Sets back the values that are still as the import left them, and names those."""
    now = {name: _plain(getattr(client, name)) for name in ("given_name", "family_name", *fields)}
    back = {name: old for name, (old, new) in fields.items() if now[name] == new}
    if not ((now | back)["given_name"] or (now | back)["family_name"]):
        back = {name: old for name, old in back.items() if not name.endswith("_name")}
    if stay := [name for name, (old, _new) in fields.items() if (now | back)[name] != old]:
        plan.kept.append((client, _("Changed again since: %s.") % ", ".join(map(label, stay))))
    for name, old in back.items():
        setattr(client, name, getattr(Client, name).field.to_python(old))
    client.set_search_text()
    return tuple(sorted(back))


def _work_done(clients: Any) -> dict[UUID, set[str]]:
    """What else refers to each child. It asks every model, so that a new one is never missed."""
    words = {
        "participant": _("sessions"),
        "goal": _("goals"),
        "slot_clients": _("a place on the schedule"),
        "mandate": _("a mandate"),
        "accessoptions": _("access options"),
    }
    work = defaultdict(set)
    for relation in Client._meta.get_fields(include_hidden=True):
        model: Any = relation.related_model
        if isinstance(relation, ManyToOneRel) and model not in (ImportedChild, _Membership):
            name = relation.field.name
            rows = model._base_manager.filter(**{f"{name}__in": clients}).order_by().distinct()
            for client_id in rows.values_list(name, flat=True):
                work[client_id].add(words.get(model._meta.model_name, _("other records")))
    return work


def _sentences(removed: int, restored: int, leaving: int) -> list[str]:
    sentences = {
        ngettext("%d child is removed.", "%d children are removed.", removed): removed,
        ngettext(
            "%d child’s details go back to what they were.",
            "%d children’s details go back to what they were.",
            restored,
        ): restored,
        ngettext(
            "%d child leaves the therapist’s caseload.",
            "%d children leave the therapist’s caseload.",
            leaving,
        ): leaving,
    }
    return [sentence % count for sentence, count in sentences.items() if count]


def _digest(client: Client) -> str:
    # Only what is filled in, so that a field that a later release adds changes nothing.
    return digest_of({name: value for name in _DETAILS if (value := getattr(client, name))})[:20]


def _plain(value: object) -> object:
    return value if value is None or isinstance(value, str | bool) else str(value)
