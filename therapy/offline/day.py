"""Today's children, as a tablet keeps them. docs/offline.md lists every field."""

import base64
from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format, time_format

from therapy.accounts.models import Clinic, User
from therapy.audit import services as audit
from therapy.clients.models import Client
from therapy.notes.content import last_format
from therapy.schedule.occurrences import Occurrence, load_schedule
from therapy.sessions.models import Participant
from therapy.sync import state
from therapy.sync.clocks import server_clock
from therapy.sync.state import Json, milliseconds

FORMAT = 1
# Long enough for a session that begins just before midnight.
_AT_LEAST = timedelta(hours=3)
# Enough to stop a guess at the keypad, and too little to tell a long PIN from its neighbors.
_PIN_CHECK_BYTES = 2


def day_for(user: User, clinic: Clinic, chosen: Collection[UUID]) -> Json:
    """`chosen` are children whom she expects to see, though they are not on her schedule."""
    today, now = clinic.today(), timezone.now()
    occurrences = load_schedule(user, today, today).on(today)
    planned = [each for each in occurrences if each.waiting]
    sessions = _open_sessions(user, today)
    wanted = {*chosen, *(client.pk for each in occurrences for client in each.may_still_come)}
    children = list(Client.objects.visible_to(user).current().filter(pk__in=wanted))
    seated = {visit.client_id for visits in sessions for visit in visits}
    kept = sorted(seated | {child.pk for child in children})
    audit.record_each(user, "offline.view", ((client_id, {}) for client_id in kept))
    midnight = datetime.combine(today + timedelta(days=1), time(), clinic.zone)
    return {
        "format": FORMAT,
        "user": user.pk,
        **server_clock(),
        "expires_at": milliseconds(max(midnight, now + _AT_LEAST)),
        "heading": date_format(today, "l, F j"),
        "date": date_format(today, state.DATE_FORMAT),
        "therapist": user.signature,
        "note_format": last_format(user.pk),
        "pin": _pin_check(user),
        "chosen": [child.pk for child in children if child.pk in chosen],
        "planned": [_planned(each) for each in planned],
        "children": [
            {"id": child.pk, **state.child_state(user, child, today)} for child in children
        ],
        "common": state.common_state(user, clinic),
        "sessions": [state.session_state(user, clinic, visits) for visits in sessions],
    }


def _open_sessions(user: User, today: date) -> list[list[Participant]]:
    """Hers that are running, and today's that still have a note to write."""
    visible = Participant.objects.visible_to(user)
    unsigned = visible.still_open().filter(Q(session__ended_at=None) | Q(date=today))
    # Not in the query, or SQLite would go through every session that she ever held.
    held = unsigned.values_list("session", "session__therapist")
    visits = visible.filter(session__in=[pk for pk, therapist in held if therapist == user.pk])
    sessions = defaultdict(list)
    for visit in visits.select_related("session", "client").in_order():
        sessions[visit.session_id].append(visit)
    return list(sessions.values())


def _planned(occurrence: Occurrence) -> Json:
    return {
        "slot": occurrence.slot.pk,
        "planned_on": occurrence.planned_on,
        "time": time_format(occurrence.time, "g:i A"),
        "minutes": occurrence.minutes,
        "service": occurrence.slot.service,
        "place": occurrence.place,
        "running": occurrence.running and occurrence.running.pk,
        "clients": [client.pk for client in occurrence.waiting],
    }


def _pin_check(user: User) -> Json | None:
    algorithm, *parts = user.pin_hash.split("$")
    if algorithm != "pbkdf2_sha256":
        return None
    iterations, salt, digest = parts
    begins = list(base64.b64decode(digest)[:_PIN_CHECK_BYTES])
    return {"iterations": int(iterations), "salt": salt, "begins": begins}
