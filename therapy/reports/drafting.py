"""Text drafted in everyday words. Every sentence restates something that was recorded."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.catalog.models import Activity
from therapy.clients.models import Client
from therapy.goals.measures import Measure
from therapy.goals.models import GoalState
from therapy.reports.dates import day_text
from therapy.reports.everyday import amount_text, help_words, level_text
from therapy.sessions.models import Result
from therapy.sessions.points import Point
from therapy.sessions.progress import GoalProgress
from therapy.sessions.queries import counted_results

__all__ = ["draft_home_play", "draft_paragraph", "home_play_from"]

_MOST_SUGGESTIONS = 3


def draft_paragraph(progress: GoalProgress, client: Client) -> str:
    """The verdict is left out: it prints above the paragraph, however she rewords this."""
    name = client.short_name
    if progress.latest:
        sentences = [
            _how_often(progress, name),
            _help(progress.latest, name),
            _start(progress, name),
        ]
    else:
        sentences = [_not_observed(progress, name)]
    return " ".join(filter(None, [*sentences, _standing(progress, name)]))


def draft_home_play(client: Client, start: date, end: date) -> str:
    """A line for each of the activities used most. Empty where none has a suggestion."""
    results = counted_results(since=start, until=end).filter(participant__client=client)
    return home_play_from(results.prefetch_related("activity"))


def home_play_from(results: Iterable[Result]) -> str:
    visits: defaultdict[Activity, set[object]] = defaultdict(set)
    for result in results:
        if result.activity and result.activity.guide.get("at_home"):
            visits[result.activity].add(result.participant_id)
    most_used = sorted(visits, key=lambda activity: (-len(visits[activity]), activity.position))
    return "\n".join(f"{each}: {each.guide['at_home']}" for each in most_used[:_MOST_SUGGESTIONS])


def _how_often(progress: GoalProgress, name: str) -> str:
    latest, count = progress.points[-1], len(progress.points)
    return ngettext(
        "This goal was measured in one session, on %(day)s, when %(result)s.",
        "This goal was measured in %(count)s sessions. In the latest, on %(day)s, %(result)s.",
        count,
    ) % {"count": count, "day": day_text(latest.date), "result": _result(latest, name)}


def _result(point: Point, name: str) -> str:
    """A clause, such as "Maya succeeded in 6 of 11 tries (55%)"."""
    goal, pooled = point.goal, point.pooled
    parts = {"name": name, "value": amount_text(goal, point.value, point.criterion.target)}
    if goal.screen_measure:
        parts["label"] = goal.screen_measure_label
        return _("the figure for “%(label)s” was %(value)s") % parts
    match goal.measure:
        case Measure.ACCURACY:
            tries = ngettext(
                "%(successes)s of %(trials)s try",
                "%(successes)s of %(trials)s tries",
                pooled.trials,
            )
            parts["tries"] = tries % {"successes": pooled.successes, "trials": pooled.trials}
            # Where fewer is better, what was tallied is no success.
            if goal.higher_is_better:
                return _("%(name)s succeeded in %(tries)s (%(value)s)") % parts
            return _("it happened in %(tries)s (%(value)s)") % parts
        case Measure.COUNT | Measure.RATE:
            return _("%(name)s’s count was %(value)s") % parts
        case Measure.DURATION:
            return _("%(name)s’s time was %(value)s") % parts
        case Measure.ASSISTANCE:
            return _("%(name)s worked with %(value)s") % parts
    parts["value"] = level_text(goal, point.value)
    return _("%(name)s was at %(value)s") % parts


def _start(progress: GoalProgress, name: str) -> str:
    if all(point.is_baseline for point in progress.history):
        return _("So far, the results only show the starting point.")
    if progress.baseline is None:
        first = progress.points[0]
        parts = {"day": day_text(first.date), "result": _result(first, name)}
        return _("In the first, on %(day)s, %(result)s.") % parts if progress.points[1:] else ""
    value = amount_text(progress.goal, progress.baseline, progress.criterion.target)
    if progress.goal.measure == Measure.ASSISTANCE:
        return _("At the start, %(name)s worked with %(value)s.") % {"name": name, "value": value}
    return _("The starting point was %(value)s.") % {"value": value}


def _help(point: Point, name: str) -> str:
    usual = point.pooled.usual_help
    if usual is None or point.goal.measure == Measure.ASSISTANCE:
        return ""
    words = _("That day, %(name)s worked with %(help)s.")
    if len(point.pooled.help_uses) > 1:
        words = _("That day, %(name)s mostly worked with %(help)s.")
    return words % {"name": name, "help": help_words(usual)}


def _not_observed(progress: GoalProgress, name: str) -> str:
    if not progress.history:
        return _("This goal has not been measured yet.")
    last = progress.history[-1]
    return _(
        "This goal was not measured in this period. The last time, on %(day)s, %(result)s."
    ) % {"day": day_text(last.date), "result": _result(last, name)}


def _so_far(progress: GoalProgress) -> str:
    """Explains why a high latest result is not yet the target."""
    counts = {"met": progress.sessions_toward_criterion, "needed": progress.criterion.needed}
    if not counts["met"]:
        return _("The target has not been reached yet.")
    return _("The goal calls for %(needed)s sessions on target, and has %(met)s so far.") % counts


def _standing(progress: GoalProgress, name: str) -> str:
    goal, sentences = progress.goal, []
    closed_on = goal.closed_on if goal.closed_on and goal.closed_on <= progress.end else None
    if day := progress.criterion_reached_on:
        reached = _("%(name)s reached the target on %(day)s.")
        sentences.append(reached % {"name": name, "day": day_text(day)})
    elif earlier := progress.earlier_criteria_reached:
        reached = _("%(name)s reached an earlier target on %(day)s, and a new one was set.")
        sentences.append(reached % {"name": name, "day": day_text(earlier[-1][1])})
    elif progress.points and not closed_on:
        sentences.append(_so_far(progress))
    if closed_on:
        closed = _("Work on this goal ended on %(day)s.")
        if goal.state == GoalState.MET:
            closed = _("The goal was marked as met on %(day)s.")
        sentences.append(closed % {"day": day_text(closed_on)})
    return " ".join(sentences)
