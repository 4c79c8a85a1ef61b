"""Hands children and their planned sessions to another user, for good or for a time."""

import uuid
from collections import defaultdict
from collections.abc import Collection
from copy import copy
from datetime import date, datetime, time
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts import services
from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.clients.models import Client, Cover
from therapy.clients.services import change_caseload
from therapy.schedule.models import Repeat, Slot, SlotChange
from therapy.schedule.periods import DAY
from therapy.schedule.planning import cut, first_day_to_come, record_change

_LONGEST_COVER = 731 * DAY


class _Share(NamedTuple):
    """Who takes which of a slot's children."""

    therapist: User
    series: uuid.UUID
    covers_for_id: uuid.UUID | None
    clients: set[Client]


@transaction.atomic
def hand_over_slots(
    *,
    user: User,
    slots: QuerySet[Slot],
    successor: User,
    clients: Collection[Client],
    until: date | None = None,
) -> None:
    """A group of which only some children move is split between the two.

    Today's sessions move too. What is recorded for them is filed under the child's appointment,
    so it shows on the successor's card. Those after `until` stay where they are.
    """
    moving = set(clients)
    new_series: dict[uuid.UUID, uuid.UUID] = defaultdict(uuid.uuid4)
    for slot in slots.select_related("therapist").prefetch_related("clients"):
        children = set(slot.clients.all())
        if not children & moving:
            continue
        as_before = _Share(slot.therapist, slot.series, slot.covers_for_id, children)
        lender = slot.therapist_id if until else None
        shares = [_Share(successor, new_series[slot.series], lender, children & moving)]
        if staying := children - moving:
            shares.append(as_before._replace(clients=staying))
        starts_on = slot.next_day(first_day_to_come(slot))
        for change in _moved_in(slot, starts_on, until):
            for share in shares:
                record_change(user, "slot.add", _once(change, share), replaces=slot.pk)
            _cancel(change)
        if not starts_on or (until and starts_on > until):
            continue
        parts = []
        if until:
            # One that was moved to after the cover is not the colleague's.
            for change in slot.changes.filter(
                is_canceled=False, planned_on__range=(starts_on, until), date__gt=until
            ):
                parts.append(_once(change, as_before))
                _cancel(change)
            if back_on := slot.next_day(until + DAY):
                parts.append(_continue(slot, back_on, None, as_before))
        parts += [_continue(slot, starts_on, until, share) for share in shares]
        for part in parts:
            record_change(user, "slot.change", part, replaces=slot.pk)
        cut(slot, starts_on)


def _moved_in(slot: Slot, first: date | None, last: date | None) -> list[SlotChange]:
    """Sessions of other days that were moved to one that is handed over."""
    days = (Clinic.load().today(), last or date.max)
    coming = slot.changes.filter(is_canceled=False, date__range=days)
    return list(coming.exclude(planned_on__range=(first or date.max, days[1])))


def _cancel(change: SlotChange) -> None:
    change.is_canceled, change.date, change.time = True, change.planned_on, change.slot.time
    change.save()


def _once(change: SlotChange, share: _Share) -> Slot:
    terms = {name: getattr(change, name) for name in ("time", "minutes", "place")}
    days = {"starts_on": change.date, "ends_on": change.date}
    terms |= {"service": change.slot.service, "covers_for_id": share.covers_for_id}
    new = share.therapist.slots.create(repeat=Repeat.ONCE, **days, **terms)
    new.clients.set(share.clients)
    return new


def _continue(slot: Slot, starts_on: date, until: date | None, share: _Share) -> Slot:
    ends_on = min(filter(None, (slot.ends_on, until)), default=None)
    same = ("repeat", "time", "minutes", "place", "service")
    new = share.therapist.slots.create(
        series=share.series,
        covers_for_id=share.covers_for_id,
        starts_on=starts_on,
        ends_on=ends_on,
        **{name: getattr(slot, name) for name in same},
    )
    new.clients.set(share.clients)
    for change in slot.changes.filter(planned_on__range=(starts_on, ends_on or date.max)):
        carried = copy(change)
        carried.pk, carried.slot = uuid.uuid4(), new
        carried.save(force_insert=True)
    return new


@transaction.atomic
def hand_over(
    *,
    user: User,
    member: User,
    successor: User,
    clients: Collection[Client],
    assistants: Collection[User] = (),
    until: date | None = None,
) -> None:
    """Her unfinished visits follow the children: see `sessions.rights`.

    With `until`, the successor only covers for her, and she keeps the children.
    """
    if successor == member or not successor.is_active:
        raise ValidationError({"successor": _("Choose another user, who is not disabled.")})
    if not (clients or (assistants and not until)):
        raise ValidationError({"clients": _("Choose at least one child.")})
    if assistants and not until and not successor.can_plan:
        raise ValidationError({"assistants": _("An assistant cannot supervise another.")})
    # This takes the place of any cover before it, which is how a cover's date is changed.
    _end(user, Cover.objects.current().filter(covers_for=member, client__in=clients))
    if until:
        _cover(user, member, successor, clients, until)
        return
    hand_over_slots(user=user, slots=member.slots.all(), successor=successor, clients=clients)
    change_caseload(user=user, member=successor, joins=clients, leaves=())
    change_caseload(user=user, member=member, joins=(), leaves=clients)
    for assistant in assistants:
        services.edit(member=assistant, supervisor=successor)
    audit.record(
        user,
        "user.handover",
        member=member.pk,
        successor=successor.pk,
        children=len(clients),
        assistants=[assistant.pk for assistant in assistants],
    )


def _cover(
    user: User, member: User, colleague: User, clients: Collection[Client], until: date
) -> None:
    clinic = Clinic.load()
    if not clinic.today() <= until <= clinic.today() + _LONGEST_COVER:
        raise ValidationError({"until": _("Choose a day from today on, and within two years.")})
    hand_over_slots(
        user=user, slots=member.slots.all(), successor=colleague, clients=clients, until=until
    )
    ends_at = datetime.combine(until + DAY, time.min, clinic.zone)
    for client in clients:
        client.covers.create(user=colleague, covers_for=member, last_day=until, ends_at=ends_at)
        audit.record(user, "cover.begin", client.pk, member=colleague.pk, until=until)


@transaction.atomic
def end_cover(*, user: User, member: User) -> None:
    """Ends at once all cover for her. The sessions from today on are hers again."""
    _end(user, Cover.objects.current().filter(covers_for=member))


def _end(user: User, covers: QuerySet[Cover]) -> None:
    alike = defaultdict(list)
    for cover in covers.select_related("client", "user", "covers_for"):
        alike[cover.user, cover.covers_for].append(cover.client)
        audit.record(user, "cover.end", cover.client_id, member=cover.user_id)
    for (colleague, member), clients in alike.items():
        lent = colleague.slots.filter(covers_for=member)
        hand_over_slots(user=user, slots=lent, successor=member, clients=clients)
        # What she planned herself stays hers, unless she is about to lose sight of the child.
        own, kept = colleague.slots.filter(covers_for=None), set(colleague.clients.all())
        hand_over_slots(user=user, slots=own, successor=member, clients=set(clients) - kept)
    covers.update(last_day=Clinic.load().today(), ends_at=timezone.now())
