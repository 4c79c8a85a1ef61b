"""The gate in front of every change to a visit."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from therapy.sessions.models import Participant


def open_visit(participant_id: UUID) -> Participant:
    """Holds the visit's row until the transaction ends, and refuses one that is locked."""
    visits = Participant.objects.select_for_update(of=["self"]).select_related("session")
    visit = visits.get(pk=participant_id)
    if visit.locked_at:
        raise ValidationError(_("This visit is signed, so it can no longer change."), "locked")
    return visit
