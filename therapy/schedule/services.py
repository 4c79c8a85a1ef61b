"""Ties what happened to what was planned. The plan itself is changed in `planning`."""

from datetime import date
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.schedule.models import Slot, SlotSession
from therapy.schedule.occurrences import find_occurrence
from therapy.sessions.models import PRESENT, Attendance, Participant, Session
from therapy.sessions.services import record_absence

__all__ = ["OTHER_REASONS", "link_session", "mark_missed"]

# "Absent" has a button of its own.
OTHER_REASONS = [each for each in Attendance if each not in (*PRESENT, Attendance.STUDENT_ABSENT)]


@transaction.atomic
def link_session(*, user: User, session: Session, slot_id: UUID, planned_on: date) -> None:
    """Does nothing if the occurrence has gone or is not hers: the session matters more."""
    slot = Slot.objects.filter(pk=slot_id, therapist=user).first()
    if slot and slot.falls_on(planned_on):
        SlotSession.objects.get_or_create(
            session=session, defaults={"slot": slot, "planned_on": planned_on}
        )


@transaction.atomic
def mark_missed(
    *, user: User, slot_id: UUID, planned_on: date, client_id: UUID, attendance: str
) -> Participant:
    """Records why a child missed a planned session. Sent twice, it records one absence."""
    Slot.objects.select_for_update().filter(pk=slot_id).first()
    occurrence = find_occurrence(user, slot_id, planned_on)
    seats = occurrence.seats if occurrence else []
    seat = next((seat for seat in seats if seat.client.pk == client_id), None)
    if not (occurrence and seat):
        raise ValidationError(_("That session is no longer on your schedule."))
    if seat.visit and seat.visit.attendance == attendance and not seat.visit.is_present:
        return seat.visit
    if seat.visit:
        message = _("%(child)s is already recorded for this session: %(state)s.")
        state = seat.visit.get_attendance_display()
        raise ValidationError(message % {"child": seat.client, "state": state})
    visit = record_absence(
        user=user,
        client=seat.client,
        on=occurrence.date,
        attendance=attendance,
        service=occurrence.slot.service,
    )
    link_session(user=user, session=visit.session, slot_id=slot_id, planned_on=planned_on)
    return visit
