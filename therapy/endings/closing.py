"""Closes a child's goals, mandates and slots after a day, and puts them back.

Each closer returns plain values, from which its reopener works. A reopener leaves alone whatever
somebody has changed since.
"""

from datetime import date
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.endings.models import Discharge
from therapy.goals.models import GoalState
from therapy.goals.services import set_state
from therapy.schedule.mandates import add_mandate, end_mandate, remove_mandate
from therapy.schedule.models import Mandate, Slot, SlotChange
from therapy.schedule.periods import DAY
from therapy.schedule.planning import cut, record_change
from therapy.sessions.services import MOST_CHILDREN

Closed = list[dict[str, Any]]
_TERMS = ("therapist_id", "repeat", "time", "minutes", "place", "service")


def close_goals(user: User, client: Client, day: date, today: date, met: set[UUID]) -> Closed:
    """Objectives follow their goal. One that was set to close later keeps its outcome."""
    closed = []
    for goal in client.goals.filter(parent=None).exclude(closed_on__lte=max(day, today)):
        was = {"state": goal.state, "closed_on": goal.closed_on}
        state = GoalState.MET if goal.pk in met else GoalState.DISCONTINUED
        state = state if goal.is_active else GoalState(goal.state)
        set_state(user=user, goal=goal, state=state, on=max(day, goal.starts_on))
        closed.append({"id": goal.pk, "was": was, "on": goal.closed_on})
    return closed


def reopen_goals(user: User, client: Client, closed: Closed) -> None:
    for each in closed:
        if goal := client.goals.filter(pk=each["id"], closed_on=each["on"]).first():
            # Reopened on the day that it closed, a goal has no gap in its history.
            on = date.fromisoformat(each["was"]["closed_on"] or each["on"])
            set_state(user=user, goal=goal, state=GoalState(each["was"]["state"]), on=on)


def close_mandates(user: User, client: Client, day: date) -> Closed:
    closed: Closed = []
    for mandate in client.mandates.all():
        if mandate.starts_on > day:
            closed.append({"removed": _values(mandate, "id", "client_id")})
            remove_mandate(user=user, mandate=mandate)
        elif (mandate.last_day or date.max) > day:
            closed.append({"id": mandate.pk, "was": mandate.stopped_on, "on": day})
            end_mandate(user=user, mandate=mandate, stopped_on=day)
    return closed


def reopen_mandates(user: User, client: Client, closed: Closed) -> None:
    for each in closed:
        if "removed" in each:
            add_mandate(user=user, client=client, **_parsed(Mandate, each["removed"]))
        elif mandate := client.mandates.filter(pk=each["id"], stopped_on=each["on"]).first():
            was = each["was"] and date.fromisoformat(each["was"])
            end_mandate(user=user, mandate=mandate, stopped_on=was)


def close_slots(user: User, client: Client, day: date) -> Closed:
    """Every therapist's. A group goes on without the child, as a new part of its series."""
    closed: Closed = []
    for slot in client.slots.all():
        if not (first := slot.next_day(day + DAY)):
            continue
        audit.record(user, "slot.end", client.pk, slot=slot.pk, stops_on=day + DAY)
        others = set(slot.clients.exclude(pk=client.pk))
        later = slot.changes.filter(planned_on__gte=first)
        rest = _values(slot, "id") | {"starts_on": first}
        closed.append({"slot": rest, "changes": [_values(each, "id", "slot_id") for each in later]})
        if others:
            going_on = Slot.objects.create(**rest)
            going_on.clients.set(others)
            later.update(slot=going_on)
            record_change(user, "slot.change", going_on, replaces=slot.pk)
        cut(slot, first)
    return closed


def reopen_slots(user: User, client: Client, closed: Closed) -> None:
    for each in closed:
        for slot in _rejoined(client, each):
            slot.clients.add(client)
            audit.record(user, "slot.add", client.pk, slot=slot.pk)


def _rejoined(client: Client, closed: dict[str, Any]) -> list[Slot]:
    """What a group has become since or, where nothing went on, the slot as it was."""
    was = Slot(**_parsed(Slot, closed["slot"]))
    parts = Slot.objects.filter(series=was.series)
    found = list(parts.filter(starts_on__range=(was.starts_on, was.ends_on or date.max)))
    if any(part.clients.count() >= MOST_CHILDREN for part in found):
        raise ValidationError(
            _("This child’s group is now full. Take another child out of it first.")
        )
    if not found:
        return _put_back(client, closed)
    ends_on = max(part.ends_on or date.max for part in found)
    if ends_on < (was.ends_on or date.max) and (rest := _closed_with_another(was, ends_on + DAY)):
        found += _rejoined(client, rest)
    return found


def _closed_with_another(group: Slot, day: date) -> dict[str, Any] | None:
    """The rest of a group that stopped on that day only because its last child was discharged."""
    others = Discharge.objects.filter(client__slots__series=group.series, returned_on=None)
    wanted = (str(group.series), day.isoformat())
    for closed in others.values_list("closed", flat=True):
        for each in closed["slots"]:
            if (each["slot"]["series"], each["slot"]["starts_on"]) == wanted:
                return dict(each)
    return None


def _put_back(client: Client, closed: dict[str, Any]) -> list[Slot]:
    """Joined to the part before it, unless that has been changed or shared since."""
    slot = Slot(**_parsed(Slot, closed["slot"]))
    before = client.slots.filter(series=slot.series, ends_on=slot.starts_on - DAY)
    same = {name: getattr(slot, name) for name in _TERMS}
    if (whole := before.filter(**same).first()) and whole.clients.count() == 1:
        whole.ends_on, slot = slot.ends_on, whole
    slot.save()
    for change in closed["changes"]:
        SlotChange(slot=slot, **_parsed(SlotChange, change)).save()
    return [slot]


def _values(row: models.Model, *without: str) -> dict[str, Any]:
    names = (field.attname for field in row._meta.fields)
    return {name: getattr(row, name) for name in names if name not in without}


def _parsed(model: type[models.Model], values: dict[str, Any]) -> dict[str, Any]:
    fields = (field for field in model._meta.fields if field.attname in values)
    return {field.attname: field.to_python(values[field.attname]) for field in fields}
