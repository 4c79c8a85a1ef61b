"""Undoes what a roster did to children, their care teams and their mandates."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import ManyToOneRel
from django.utils.translation import gettext as _
from django.utils.translation import ngettext_lazy

from therapy.accounts.models import User
from therapy.audit.digests import digest_of
from therapy.clients.models import Client
from therapy.db.bulk import Update, delete
from therapy.imports.models import ImportedChild
from therapy.imports.roster.columns import label
from therapy.imports.roster.mandates import terms_of
from therapy.imports.undoing.plan import Event, Step, UndoPlan
from therapy.schedule.models import Mandate, Slot
from therapy.sessions.models import Participant

_Membership = Client.care_team.through
_DETAILS = [field for field in Client._meta.fields if field.name not in ("id", "search_text")]
_TEAM_CHANGES = {"care_team.join", "care_team.leave"}
# Uses that show only in the audit trail. A tablet that kept the child may hold an unsent session.
_COPIES_TAKEN = {"offline.view", "report.print", "client.export"}


def of_added(client: Client) -> dict[str, Any]:
    return {"added": _digest(client)}


def of_changed(client: Client, changes: Mapping[str, Any], joined: User | None) -> dict[str, Any]:
    fields = {name: [_plain(getattr(client, name)), _plain(new)] for name, new in changes.items()}
    return {"fields": fields, "joined": str(joined.pk) if joined else None}


def plan_children(plan: UndoPlan, going: set[UUID]) -> None:
    """`going` is the ids of the goals and mandates that go."""
    if not (concerned := plan.having("added", "fields")):
        return
    removed, restored, leaving = [], [], []
    work = _work_done(plan.having("added"), going)
    rows = _Membership.objects.filter(client__in=concerned).values_list("client", "user", "pk")
    teams = {(client, str(user)): pk for client, user, pk in rows}
    members = defaultdict(set)
    for client_id, user_id in teams:
        members[client_id].add(user_id)
    first_team = {str(plan.source.therapist_id)} if plan.source.therapist_id else set()
    visits = Participant.objects.filter(client__in=concerned).order_by().distinct()
    seen = {(c, str(user)) for c, user in visits.values_list("client", "session__therapist")}
    places = Slot.objects.filter(clients__in=concerned).values_list("clients", "therapist")
    planned = {(client_id, str(user)) for client_id, user in places}
    for child in concerned.values():
        client, changes, since = child.client, child.changes, plan.since[child.client_id]
        actions = {event.action for event in since}
        if "added" not in changes:
            if back := _restore(client, changes["fields"], plan):
                restored.append((client, back))
            member = client.pk, changes["joined"]
            if member in teams and member in seen:
                reason = _("Stays with the therapist, who has had a session with this child.")
                plan.kept.append((client, reason))
            elif member in teams and actions & _TEAM_CHANGES:
                plan.kept.append((client, _("The care team has changed since.")))
            elif member in teams and (member in planned or _has_worked(member[1], since)):
                reason = _("Stays with the therapist, who has worked on this child’s record.")
                plan.kept.append((client, reason))
            elif member in teams:
                leaving.append(teams[member])
        elif client.pk in work:
            plan.kept.append((client, _("Now has %s.") % ", ".join(sorted(work[client.pk]))))
        elif changes["added"] != _digest(client):
            plan.kept.append((client, _("Has been edited since.")))
        elif members[client.pk] != first_team:
            plan.kept.append((client, _("The care team has changed since.")))
        elif actions & _COPIES_TAKEN:
            plan.kept.append((client, _("Has been printed, exported or kept on a tablet since.")))
        else:
            removed.append(client.pk)
    plan.will(_REMOVE, removed)
    plan.will(_RESTORE, restored)
    plan.will(_LEAVE, leaving)


def plan_mandates(plan: UndoPlan) -> list[UUID]:
    """Returns those that go."""
    added, changed = [], []
    for child in plan.having("mandates").values():
        was, now = child.changes["mandates"]["was"], terms_of(child.client_id)
        if now == child.changes["mandates"]["left"]:
            added += [UUID(pk) for pk in now if pk not in was]
            changed += [(pk, terms) for pk, terms in was.items() if terms != now[pk]]
        elif now != was:
            plan.kept.append((child.client, _("The mandates have been changed since, and stay.")))
    plan.will(_REMOVE_MANDATES, added)
    plan.will(_RESTORE_MANDATES, changed)
    return added


def _restore_mandates(changed: list[tuple[str, dict[str, Any]]]) -> None:
    for pk, terms in changed:
        Mandate.objects.filter(pk=pk).update(**terms)


def _save(restored: list[tuple[Client, set[str]]]) -> None:
    update = Update(Client, {"search_text"}.union(*(fields for _client, fields in restored)))
    for client, _fields in restored:
        client.set_search_text()
        update.add(client)
    update.run()


def _restore(client: Client, fields: Mapping[str, list[Any]], plan: UndoPlan) -> set[str]:
    """Sets back the values that are still as the import left them, and names those."""
    now = {name: _plain(getattr(client, name)) for name in ("given_name", "family_name", *fields)}
    back = {name: old for name, (old, new) in fields.items() if now[name] == new}
    if not ((now | back)["given_name"] or (now | back)["family_name"]):
        back = {name: old for name, old in back.items() if not name.endswith("_name")}
    if stay := [name for name, (old, _new) in fields.items() if (now | back)[name] != old]:
        plan.kept.append((client, _("Changed again since: %s.") % ", ".join(map(label, stay))))
    for name, old in back.items():
        setattr(client, name, getattr(Client, name).field.to_python(old))
    return set(back)


def _has_worked(user_id: str, since: set[Event]) -> bool:
    return any(
        who == user_id and (action in _COPIES_TAKEN or not action.endswith(".view"))
        for action, who, _goal in since
    )


def _work_done(clients: Collection[UUID], going: set[UUID]) -> dict[UUID, set[str]]:
    """What else refers to each child. It asks every model, so that a new one is never missed."""
    words = {
        "participant": _("sessions"),
        "goal": _("goals"),
        "slot_clients": _("a place on the schedule"),
        "mandate": _("a mandate"),
        "heldreview": _("a review that was held"),
        "accessoptions": _("access options"),
    }
    work = defaultdict(set)
    for relation in Client._meta.get_fields(include_hidden=True):
        model: Any = relation.related_model
        if isinstance(relation, ManyToOneRel) and model not in (ImportedChild, _Membership):
            name = relation.field.name
            rows = model._base_manager.filter(**{f"{name}__in": clients}).order_by()
            for client_id in {c for c, pk in rows.values_list(name, "pk") if pk not in going}:
                work[client_id].add(words.get(model._meta.model_name, _("other records")))
    return work


def _digest(client: Client) -> str:
    # Only what is filled in, so that a field that a later release adds changes nothing.
    filled = {
        field.name: value
        for field in _DETAILS
        if (value := getattr(client, field.name)) and value != field.default
    }
    return digest_of(filled)[:20]


def _plain(value: object) -> object:
    return value if value is None or isinstance(value, str | bool | dict) else str(value)


_REMOVE = Step(
    lambda ids: Client.objects.filter(pk__in=ids).delete(),
    ngettext_lazy("%d child is removed.", "%d children are removed."),
)
_RESTORE = Step(
    _save,
    ngettext_lazy(
        "%d child’s details go back to what they were.",
        "%d children’s details go back to what they were.",
    ),
)
_LEAVE = Step(
    partial(delete, _Membership),
    ngettext_lazy(
        "%d child leaves the therapist’s caseload.", "%d children leave the therapist’s caseload."
    ),
)
_REMOVE_MANDATES = Step(
    partial(delete, Mandate), ngettext_lazy("%d mandate is removed.", "%d mandates are removed.")
)
_RESTORE_MANDATES = Step(
    _restore_mandates,
    ngettext_lazy("%d mandate goes back to what it was.", "%d mandates go back to what they were."),
)
