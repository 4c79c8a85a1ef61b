"""Drafts next year's goal from this year's. Nothing is stored until she accepts it."""

from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from django.db.models import Max
from django.forms.models import model_to_dict

from therapy.clients.models import Client, ReviewKind
from therapy.clients.services import next_due
from therapy.goals.models import Goal
from therapy.goals.rewording import with_baseline, with_due_date
from therapy.progress.changes import task_changed_on
from therapy.progress.points import Point
from therapy.progress.queries import GoalProgress
from therapy.reports.drafting import latest_of
from therapy.reviews.models import Continuation
from therapy.reviews.present_levels import IN_HAND, Review


def baseline_point(progress: GoalProgress) -> Point | None:
    """The result that the reports quote as the latest, unless it was for another task."""
    since = task_changed_on(progress.goal, progress.end) or date.min
    return latest_of([point for point in progress.points if point.date >= since])


def reported_until(client: Client) -> date:
    """The last day that a finalized report covers."""
    return client.reports.in_force().aggregate(end=Max("ends_on"))["end"] or date.min


def usual_dates(review: Review) -> tuple[date, date]:
    """Those of the goal that she last accepted. Before any, the new plan starts at its review."""
    client, today = review.client, review.today
    accepted = Continuation.objects.filter(goal__client=client, goal__starts_on__gte=today)
    last = accepted.select_related("goal").order_by("goal__created_at").last()
    if last and last.goal.due_on:
        return last.goal.starts_on, last.goal.due_on
    start, due = today, client.review_on
    if due and not review.held_on and today < due <= today + IN_HAND:
        start = due
    start = max(start, reported_until(client) + timedelta(days=1))
    is_next_years = due and due > start + IN_HAND
    return start, due if due and is_next_years else next_due(ReviewKind.REVIEW, start)


def drafted(progress: GoalProgress, starts_on: date, due_on: date) -> dict[str, Any]:
    """The new goal's fields and its criterion's columns. The task and the target carry over."""
    goal, point = progress.goal, baseline_point(progress)
    baseline = _stored(goal, point.value) if point else None
    words = "" if goal.sentence_is_built else goal.sentence
    return {
        **model_to_dict(goal),
        **progress.criterion.values,
        "threshold": progress.criterion.confirmed_threshold,
        "measured_by": goal.measured_by,
        "sentence": with_baseline(with_due_date(words, goal, due_on), goal, baseline),
        "baseline": baseline,
        "starts_on": starts_on,
        "due_on": due_on,
    }


def redated(goal: Goal, starts_on: date) -> dict[str, Any]:
    """The fields of an accepted goal that starts on another day. One due in a year still is."""
    if goal.due_on != next_due(ReviewKind.REVIEW, goal.starts_on):
        return {"starts_on": starts_on}
    due_on = next_due(ReviewKind.REVIEW, starts_on)
    words = with_due_date(goal.sentence, goal, due_on)
    return {"starts_on": starts_on, "due_on": due_on} | (
        {} if goal.sentence_is_built else {"sentence": words}
    )


def _stored(goal: Goal, value: Fraction) -> Decimal:
    """To as many places as the measure's field takes."""
    places = getattr(goal.measured_as.field(""), "decimal_places", 0)
    return round(Decimal(value.numerator) / value.denominator, places)
