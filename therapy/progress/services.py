"""Marks a goal's first sessions as its baseline."""

from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.goals.models import Goal
from therapy.sessions.models import BaselineMark, Participant


@transaction.atomic
def set_baseline(*, user: User | None, goal: Goal, through: UUID | None) -> None:
    """The baseline becomes the goal's visits up to and including `through`; None clears it.

    Signed visits can be marked too: a mark changes how results are read, not the results.
    """
    logged = goal.results.filter(observed=True, source=goal.source).values("participant")
    visits = Participant.objects.counted().present().filter(pk__in=logged).in_order()
    in_order = list(visits.values_list("pk", flat=True))
    if through and through not in in_order:
        raise ValidationError(_("That session has no results for this goal."))
    marked = in_order[: in_order.index(through) + 1] if through else []
    goal.baseline_marks.all().delete()
    BaselineMark.objects.bulk_create(BaselineMark(goal=goal, participant_id=pk) for pk in marked)
    audit.record(user, "goal.baseline", goal.client_id, goal=goal.pk, participants=marked)
