"""Puts a child who needs a slot on the weekly plan, and takes her off it again."""

from collections.abc import Collection
from datetime import date, time
from math import gcd

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.clients.services import leaves_after
from therapy.schedule import planning
from therapy.schedule.models import Mandate, Slot
from therapy.schedule.needs import standing_slots
from therapy.schedule.periods import DAY
from therapy.sessions.models import THERAPY, Service


def minute_of(at: time) -> int:
    return 60 * at.hour + at.minute


def overlap(one: Slot, other: Slot) -> bool:
    """Whether two repeating sessions are ever on at once."""
    if (one.starts_on - other.starts_on).days % (7 * gcd(one.repeat, other.repeat)):
        return False
    if max(one.starts_on, other.starts_on) > min(each.ends_on or date.max for each in (one, other)):
        return False
    return -one.minutes < minute_of(one.time) - minute_of(other.time) < other.minutes


def proposed(
    *, since: date, weekday: int, at: time, minutes: int, repeat: int, among: Collection[Slot]
) -> Slot:
    """An unsaved slot. One that skips weeks takes the first weeks that are free at that time."""
    first = since + (weekday - since.weekday()) % 7 * DAY
    choices = [
        Slot(starts_on=first + 7 * week * DAY, time=at, minutes=minutes, repeat=repeat)
        for week in range(repeat)
    ]
    return min(choices, key=lambda slot: any(overlap(slot, other) for other in among))


def slots_around(user: User, client: Client | None, since: date) -> dict[Slot, list[Client]]:
    """Hers, and the child's with a colleague, each with the children whom she may see."""
    slots = standing_slots(since)
    found = list(slots.filter(therapist=user))
    if client:
        found += slots.filter(clients=client, therapist__clients=client).exclude(therapist=user)
    children = Client.objects.visible_to(user).current().in_bulk()
    seats = Slot.clients.through.objects.filter(slot__in=found).order_by("client__search_text")
    members: dict[object, list[Client]] = {slot.pk: [] for slot in found}
    for slot_id, client_id in seats.values_list("slot", "client"):
        members[slot_id] += [children[client_id]] if client_id in children else []
    return {slot: members[slot.pk] for slot in found if members[slot.pk]}


@transaction.atomic
def place(
    *,
    user: User,
    mandate: Mandate,
    since: date,
    weekday: int,
    at: time,
    minutes: int,
    repeat: int,
    room: str = "",
) -> Slot:
    """A new session for the mandate's service."""
    around = slots_around(user, mandate.client, since)
    since = max(since, mandate.starts_on)
    slot = proposed(
        since=since, weekday=weekday, at=at, minutes=minutes, repeat=repeat, among=around
    )
    _refuse_twice(mandate.client, slot, around)
    terms = {name: getattr(slot, name) for name in ("starts_on", "time", "minutes", "repeat")}
    terms["ends_on"] = leaves_after(mandate.client)
    return planning.add_slot(
        user=user, clients=[mandate.client], service=mandate.service, place=room, **terms
    )


@transaction.atomic
def join(*, user: User, mandate: Mandate, slot: Slot, since: date) -> Slot:
    """Adds the child to one of her sessions. Individual therapy becomes a group."""
    if slot.service != mandate.service and not {slot.service, mandate.service} <= set(THERAPY):
        message = _("That session is for another service (%s). Choose a free time.")
        raise ValidationError(message % slot.get_service_display())
    _refuse_twice(mandate.client, slot, slots_around(user, mandate.client, since))
    if not (day := _next_day(slot, max(since, mandate.starts_on))):
        raise ValidationError(_("That session ends before this child would join it."))
    service = Service.GROUP if slot.service in THERAPY else slot.service
    return _reseat(user, slot, [*_children(user, slot), mandate.client], service, day)


@transaction.atomic
def take_out(*, user: User, client: Client, slot: Slot, since: date, service: str = "") -> None:
    """From `since` on. `service` is what the session was before the child joined it."""
    parts = user.slots.filter(series=slot.series, clients=client).order_by("starts_on")
    for part in parts:
        if not (day := _next_day(part, since)):
            continue
        if others := [each for each in _children(user, part) if each != client]:
            audit.record(user, "slot.end", client.pk, slot=part.pk, stops_on=day)
            _reseat(user, part, others, service or part.service, day)
        else:
            planning.record_change(user, "slot.end", part, stops_on=day)
            planning.cut(part, day)


def _refuse_twice(client: Client, slot: Slot, around: dict[Slot, list[Client]]) -> None:
    if any(client in children and overlap(slot, other) for other, children in around.items()):
        raise ValidationError(_("%s already has a session at that time.") % client.short_name)


def _children(user: User, slot: Slot) -> list[Client]:
    return list(slot.clients.visible_to(user).current())


def _next_day(slot: Slot, since: date) -> date | None:
    return slot.next_day(max(since, planning.first_open_day(slot)))


def _reseat(user: User, slot: Slot, clients: list[Client], service: str, day: date) -> Slot:
    same = {name: getattr(slot, name) for name in ("time", "minutes", "repeat", "ends_on", "place")}
    return planning.change_slot(
        user=user, slot=slot, clients=clients, starts_on=day, service=service, **same
    )
