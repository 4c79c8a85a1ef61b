"""Hands children and their planned sessions to another user, for good or for a time."""

import uuid
from collections import defaultdict
from collections.abc import Collection
from copy import copy
from datetime import date, datetime, time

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
        shares = [(successor, new_series[slot.series], children & moving)]
        if staying := children - moving:
            shares.append((slot.therapist, slot.series, staying))
        starts_on = _next_day(slot, first_day_to_come(slot))
        for change in _moved_in(slot, starts_on, until):
            for therapist, _series, theirs in shares:
                record_change(user, "slot.add", _once(change, therapist, theirs), replaces=slot.pk)
            _cancel(change)
        if not starts_on or (until and starts_on > until):
            continue
        parts = []
        if until:
            # One that was moved to after the cover is not the colleague's.
            for change in slot.changes.filter(
                is_canceled=False, planned_on__range=(starts_on, until), date__gt=until
            ):
                parts.append(_once(change, slot.therapist, children))
                _cancel(change)
            if back_on := _next_day(slot, until + DAY):
                parts.append(_continue(slot, back_on, None, slot.therapist, slot.series, children))
        parts += [_continue(slot, starts_on, until, *share) for share in shares]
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


def _once(change: SlotChange, therapist: User, clients: set[Client]) -> Slot:
    terms = {name: getattr(change, name) for name in ("time", "minutes", "place")}
    days = {"starts_on": change.date, "ends_on": change.date}
    new = therapist.slots.create(repeat=Repeat.ONCE, service=change.slot.service, **days, **terms)
    new.clients.set(clients)
    return new


def _next_day(slot: Slot, since: date) -> date | None:
    day = max(since, slot.starts_on)
    return next(iter(slot.dates(day, day + 7 * max(Repeat) * DAY)), None)


def _continue(
    slot: Slot,
    starts_on: date,
    until: date | None,
    therapist: User,
    series: uuid.UUID,
    clients: set[Client],
) -> Slot:
    ends_on = min(filter(None, (slot.ends_on, until)), default=None)
    same = ("repeat", "time", "minutes", "place", "service")
    new = therapist.slots.create(
        series=series,
        starts_on=starts_on,
        ends_on=ends_on,
        **{name: getattr(slot, name) for name in same},
    )
    new.clients.set(clients)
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
    # Entered again, a cover takes the place of the one before: that is how its date is changed.
    _end(user, Cover.objects.current().filter(covers_for=member, client__in=clients))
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
        alike[cover.user, cover.covers_for, cover.last_day].append(cover.client)
        audit.record(user, "cover.end", cover.client_id, member=cover.user_id)
    for (colleague, member, last_day), clients in alike.items():
        # A colleague who is on the child's team too keeps the sessions that were always hers.
        lent = colleague.slots.filter(ends_on__lte=last_day)
        hand_over_slots(user=user, slots=lent, successor=member, clients=clients)
    covers.update(last_day=Clinic.load().today(), ends_at=timezone.now())
