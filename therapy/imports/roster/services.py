"""Stores a roster's plan."""

from collections.abc import Container
from copy import copy
from datetime import date
from functools import partial
from typing import Any

from therapy.accounts.models import Clinic, User
from therapy.clients.models import Client
from therapy.imports.dates import DateOrder
from therapy.imports.goals import services as goals
from therapy.imports.goals.plan import GoalChange
from therapy.imports.models import Import, ImportKind
from therapy.imports.roster import mandates
from therapy.imports.roster.entries import RosterRow
from therapy.imports.roster.plan import Match, RosterChanges, plan_import
from therapy.imports.sheet import Sheet
from therapy.imports.storing import Turn, store
from therapy.imports.undoing.children import of_added, of_changed

_Membership = Client.care_team.through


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
    source = Import(kind=ImportKind.ROSTER, user=user, therapist=therapist)
    plan = partial(plan_import, sheet, user=user, therapist=therapist, order=order, chosen=chosen)
    stored: RosterChanges = store(source, sheet, plan, partial(_prepare, therapist), previewed)
    return stored


def _prepare(therapist: User | None, turn: Turn, plan: RosterChanges, items: list[Any]) -> None:
    today = Clinic.load().today()
    for item in items:
        match item:
            case RosterRow(row=row, other_ids=other_ids, values=values):
                _add(turn, Client(id=plan.new_ids[row], other_ids=other_ids, **values), therapist)
            case Match(client=client):
                _change(turn, item, therapist if client.pk in plan.joining else None, today)
            case GoalChange():
                goals.prepare(turn, plan, [item])
            case _:
                turn.counts["mandates"] += len(item)
                turn.steps.append(partial(mandates.write, turn, item))


def _add(turn: Turn, client: Client, therapist: User | None) -> None:
    client.set_search_text()
    turn.write(client)
    if therapist:
        turn.write(_Membership(client_id=client.pk, user_id=therapist.pk))
    turn.record("client.add", client.pk, care_team=[therapist.pk] if therapist else [])
    turn.notes[client.pk] |= of_added(client)
    turn.counts["added"] += 1


def _change(turn: Turn, found: Match, joins: User | None, today: date) -> None:
    client, changes = copy(found.client), found.changes
    if "school" in changes:
        changes = changes | client.moved_to(changes["school"], today)
    if changes:
        vars(client).update(changes)
        client.set_search_text()
        turn.write(client, [*sorted(changes), "search_text"])
        turn.record("client.edit", client.pk, fields=sorted(changes))
        turn.counts["changed"] += 1
    if joins:
        turn.write(_Membership(client_id=client.pk, user_id=joins.pk))
        turn.record("care_team.join", client.pk, member=joins.pk)
        turn.counts["joined"] += 1
    turn.notes[client.pk] |= of_changed(found.client, changes, joins)
