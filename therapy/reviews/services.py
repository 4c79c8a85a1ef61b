from datetime import date, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.clients.models import Client, HeldReview
from therapy.goals.editing import delete_goal
from therapy.goals.models import Criterion, Goal, GoalState
from therapy.goals.queries import result_days
from therapy.goals.services import add_goal, correct_goal, set_state
from therapy.reports.wording import day_text
from therapy.reviews.models import Assessment, Continuation, PresentLevels
from therapy.reviews.next_year import redated, reported_until
from therapy.reviews.present_levels import Review


@transaction.atomic
def save_present_levels(*, user: User, review: Review, text: str, is_up_to_date: bool) -> None:
    """Unless she says that it `is_up_to_date`, wording that she edits again keeps its period."""
    row = review.saved or PresentLevels(client=review.client, starts_on=review.start)
    if is_up_to_date or not review.saved:
        row.ends_on, row.draft_digest = review.today, review.draft_digest
    row.text, row.user, row.at = text, user, timezone.now()
    row.save()
    audit.record(user, "present_levels.edit", row.client_id, present_levels=row.pk)


@transaction.atomic
def add_assessment(*, user: User, client: Client, **fields: Any) -> Assessment:
    return _save(user, "assessment.add", Assessment(client=client, user=user), fields)


@transaction.atomic
def edit_assessment(*, user: User, assessment: Assessment, **fields: Any) -> Assessment:
    return _save(user, "assessment.edit", assessment, fields)


def _save(user: User, action: str, assessment: Assessment, fields: dict[str, Any]) -> Assessment:
    for name, value in fields.items():
        setattr(assessment, name, value)
    assessment.clean_fields()
    assessment.save()
    audit.record(user, action, assessment.client_id, assessment=assessment.pk)
    return assessment


@transaction.atomic
def remove_assessment(*, user: User, assessment: Assessment) -> None:
    audit.record(user, "assessment.remove", assessment.client_id, assessment=assessment.pk)
    assessment.delete()


@transaction.atomic
def continue_goal(*, user: User, earlier: Goal, outcome: str, **fields: Any) -> Goal:
    """If `earlier` is open, it closes as `outcome` on the new goal's first day."""
    earlier = Goal.objects.get(pk=earlier.pk)
    client, starts_on = earlier.client, fields["starts_on"]
    if client.archived_at:
        raise ValidationError(_("This child has been discharged. Take that back first."))
    if Continuation.objects.filter(earlier=earlier).exists():
        raise ValidationError(_("This goal has been continued already."))
    parent = Goal.objects.filter(continues__earlier=earlier.parent_id or earlier.pk).first()
    if earlier.parent_id and not parent:
        raise ValidationError(_("Continue this objective’s goal first."))
    if starts_on <= (day := reported_until(client)):
        problem = _("A finalized report covers the days up to %(day)s. Choose a later day.")
        raise ValidationError({"starts_on": problem % {"day": day_text(day)}})
    if starts_on < (day := max([earlier.starts_on, *result_days(earlier)])):
        problem = _("The earlier goal was in use on %(day)s. Choose that day or a later one.")
        raise ValidationError({"starts_on": problem % {"day": day_text(day)}})
    terms = {name: fields.pop(name) for name in Criterion.VALUES}
    fields["translations"] = earlier.translations
    goal = add_goal(user=user, client=client, parent=parent, criterion=terms, **fields)
    Continuation.objects.create(earlier=earlier, goal=goal, closed_earlier=earlier.is_active)
    if earlier.is_active:
        set_state(user=user, goal=earlier, state=GoalState(outcome), on=starts_on)
    return goal


@transaction.atomic
def start_with_review(*, user: User, review: HeldReview) -> date | None:
    """Goals that were waiting for the due date start when it was held. Returns their new day."""
    links = list(_unused(review).filter(goal__starts_on=review.due_on)) if review.due_on else []
    used = (day for link in links for day in (link.earlier.starts_on, *result_days(link.earlier)))
    day = max(review.held_on, reported_until(review.client) + timedelta(days=1), *used)
    return _move_start(user, [link for link in links if day < link.goal.starts_on], day)


@transaction.atomic
def wait_for_review(*, user: User, review: HeldReview, today: date) -> date | None:
    """For a review that was not held after all: the reverse of `start_with_review`."""
    if not review.due_on or review.due_on <= today:
        return None
    moved = _unused(review).filter(goal__starts_on__range=(review.held_on, today))
    return _move_start(user, list(moved), review.due_on)


def _unused(review: HeldReview) -> QuerySet[Continuation]:
    """Accepted before the review was recorded, with nothing logged since."""
    links = Continuation.objects.filter(goal__client=review.client, goal__created_at__lte=review.at)
    return links.filter(goal__results=None, goal__samples=None, goal__state=GoalState.ACTIVE)


def _move_start(user: User, links: list[Continuation], day: date) -> date | None:
    # A goal that she has made due sooner cannot start after that.
    links = [link for link in links if day <= (link.goal.due_on or day)]
    for link in links:
        goal, earlier = link.goal, link.earlier
        if link.closed_earlier and earlier.closed_on == goal.starts_on:
            set_state(user=user, goal=earlier, state=GoalState(earlier.state), on=day)
        correct_goal(user=user, goal=goal, **redated(goal, day))
    return day if links else None


@transaction.atomic
def undo_continuation(*, user: User, earlier: Goal) -> None:
    """Deletes the new goal, unless something has been logged for it."""
    if not (link := Continuation.objects.filter(earlier=earlier).first()):
        return
    earlier = link.earlier
    if earlier.client.archived_at:
        raise ValidationError(_("This child has been discharged. Take that back first."))
    delete_goal(user=user, goal=link.goal)
    if link.closed_earlier and earlier.closed_on:
        set_state(user=user, goal=earlier, state=GoalState.ACTIVE, on=earlier.closed_on)
