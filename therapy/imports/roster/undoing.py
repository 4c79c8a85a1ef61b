"""What a roster import notes about each child, and how that is undone.

A child's `changes` is {"added": digest of the details}, or else
{"fields": {name: [before, after]}, "joined": the id of a user or null}. It may also have
"mandates", with those that the child had and was left with, and what an import of goals notes.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db.models import ManyToOneRel, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import ngettext_lazy

from therapy.accounts.models import User
from therapy.audit.digests import digest_of
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.db.bulk import Update, batches, delete
from therapy.imports.goals import undoing as goals
from therapy.imports.models import Import, ImportedChild, UndoPlan
from therapy.imports.roster.columns import label
from therapy.imports.roster.mandates import terms_of
from therapy.jobs.progress import counted
from therapy.schedule.models import Mandate, Slot
from therapy.sessions.models import Participant

_Membership = Client.care_team.through
_DETAILS = [field for field in Client._meta.fields if field.name not in ("id", "search_text")]
_TEAM_CHANGES = {"care_team.join", "care_team.leave"}
# Uses that show only in the audit trail. A tablet that kept the child may hold an unsent session.
_COPIES_TAKEN = {"offline.view", "report.print", "client.export"}
_REMOVED = ngettext_lazy("%d child is removed.", "%d children are removed.")
_RESTORED = ngettext_lazy(
    "%d child’s details go back to what they were.",
    "%d children’s details go back to what they were.",
)
_MANDATES_REMOVED = ngettext_lazy("%d mandate is removed.", "%d mandates are removed.")
_MANDATES_RESTORED = ngettext_lazy(
    "%d mandate goes back to what it was.", "%d mandates go back to what they were."
)
_LEAVING = ngettext_lazy(
    "%d child leaves the therapist’s caseload.", "%d children leave the therapist’s caseload."
)


def of_added(client: Client) -> dict[str, Any]:
    return {"added": _digest(client)}


def of_changed(client: Client, changes: Mapping[str, Any], joined: User | None) -> dict[str, Any]:
    fields = {name: [_plain(getattr(client, name)), _plain(new)] for name, new in changes.items()}
    return {"fields": fields, "joined": str(joined.pk) if joined else None}


def update_of(clients: Iterable[Client], fields: Iterable[str]) -> Update:
    update = Update(Client, [*fields, "search_text"])
    for client in clients:
        client.set_search_text()
        update.add(client)
    return update


def plan_undo(plan: UndoPlan) -> None:
    removed, restored, leaving = [], [], []
    fields: set[str] = set()
    concerned = plan.source.children.values("client")
    work = _work_done(concerned, _plan_goals_and_mandates(plan))
    rows = _Membership.objects.filter(client__in=concerned).values_list("client", "user", "pk")
    teams = {(client, str(user)): pk for client, user, pk in rows}
    members = defaultdict(set)
    for client_id, user_id in teams:
        members[client_id].add(user_id)
    first_team, since = _team_given(plan.source), _done_since(plan.source, concerned)
    visits = Participant.objects.filter(client__in=concerned).order_by().distinct()
    seen = {(c, str(user)) for c, user in visits.values_list("client", "session__therapist")}
    places = Slot.objects.filter(clients__in=concerned).values_list("clients", "therapist")
    planned = {(client_id, str(user)) for client_id, user in places}
    for child in counted(plan.children, _("Looking for later work")):
        client, changes = child.client, child.changes
        actions = {action for action, _user in since[client.pk]}
        if "added" not in changes:
            if back := _restore(client, changes["fields"], plan):
                restored.append(client)
                fields |= back
            member = client.pk, changes["joined"]
            if member in teams and member in seen:
                reason = _("Stays with the therapist, who has had a session with this child.")
                plan.kept.append((client, reason))
            elif member in teams and actions & _TEAM_CHANGES:
                plan.kept.append((client, _("The care team has changed since.")))
            elif member in teams and (
                member in planned or _has_worked(member[1], since[client.pk])
            ):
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
    plan.will(_remove, removed, _REMOVED)
    plan.will(lambda clients: update_of(clients, fields).run(), restored, _RESTORED)
    plan.will(lambda keys: delete(_Membership, keys), leaving, _LEAVING)


def _plan_goals_and_mandates(plan: UndoPlan) -> set[object]:
    """Returns the ids of those that go."""
    planned = [each for each in plan.children if each.changes.keys() & {"goals", "worded"}]
    going: set[object] = {*goals.plan_undo(replace(plan, children=planned))} if planned else set()
    added, changed = [], []
    for child in (each for each in plan.children if "mandates" in each.changes):
        was, now = child.changes["mandates"]["was"], terms_of(child.client_id)
        if now == child.changes["mandates"]["left"]:
            added += [UUID(pk) for pk in now if pk not in was]
            changed += [(pk, terms) for pk, terms in was.items() if terms != now[pk]]
        elif now != was:
            plan.kept.append((child.client, _("The mandates have been changed since, and stay.")))
    plan.will(lambda ids: delete(Mandate, ids), added, _MANDATES_REMOVED)
    plan.will(_restore_mandates, changed, _MANDATES_RESTORED)
    return going.union(added)


def _restore_mandates(changed: list[tuple[str, dict[str, Any]]]) -> None:
    for pk, terms in changed:
        Mandate.objects.filter(pk=pk).update(**terms)


def _remove(client_ids: list[UUID]) -> None:
    for batch in batches(client_ids):
        Client.objects.filter(pk__in=batch).delete()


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


def _place_in_trail(source: Import, by: str = "sequence") -> Subquery:
    own = AuditEvent.objects.filter(action="roster.import", detail__source=str(source.pk))
    return Subquery(own.values(by)[:1])


def _team_given(source: Import) -> set[str]:
    """The care team of the children that it added: their events come just before its own."""
    added = AuditEvent.objects.filter(
        action="client.add",
        at__gte=source.at,
        at__lte=_place_in_trail(source, "at"),
        sequence__lt=_place_in_trail(source),
    )
    return set(added.values_list("detail__care_team", flat=True).last() or [])


def _done_since(source: Import, clients: Any) -> dict[UUID, set[tuple[str, str]]]:
    """By child, each later action and who did it."""
    events = AuditEvent.objects.filter(client_id__in=clients, sequence__gt=_place_in_trail(source))
    done: dict[Any, set[tuple[str, str]]] = defaultdict(set)
    rows = events.exclude(action="import.undo").order_by().distinct()
    for client_id, action, user_id in rows.values_list("client_id", "action", "user"):
        done[client_id].add((action, str(user_id)))
    return done


def _has_worked(user_id: str, done: set[tuple[str, str]]) -> bool:
    return any(
        who == user_id and (action in _COPIES_TAKEN or not action.endswith(".view"))
        for action, who in done
    )


def _work_done(clients: Any, going: set[object]) -> dict[UUID, set[str]]:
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
