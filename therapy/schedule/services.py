"""Ties what happened to what was planned. The plan itself is changed in `planning`."""

from datetime import date
from uuid import UUID

from django.db import transaction

from therapy.accounts.models import User
from therapy.schedule.models import Slot, SlotSession
from therapy.sessions.models import Session

__all__ = ["link_session"]


@transaction.atomic
def link_session(*, user: User, session: Session, slot_id: UUID, planned_on: date) -> None:
    """Does nothing if the occurrence has gone or is not hers: the session matters more."""
    slot = Slot.objects.filter(pk=slot_id, therapist=user).first()
    if slot and slot.falls_on(planned_on):
        SlotSession.objects.get_or_create(
            session=session, defaults={"slot": slot, "planned_on": planned_on}
        )
