"""A goal's start, last period, latest result and target, on the plan's own scale."""

from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction

from django.utils.dateformat import format as format_date
from django.utils.text import capfirst, get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.goals.models import Criterion, Goal
from therapy.goals.wording import no_target_text, ratio_phrase
from therapy.measures.base import description
from therapy.measures.pooling import Pooled
from therapy.measures.scales import Cue, cue_words, help_words
from therapy.progress.changes import pooled_over, task_changed_on
from therapy.progress.points import Point, value_over
from therapy.progress.queries import GoalProgress
from therapy.reports.drafting import latest_of, quotable
from therapy.reports.family.content import Figure, Start
from therapy.reports.wording import short_day


def sentence(words: str) -> str:
    return str(capfirst(words.rstrip("."))) + "." if words else ""


def start_of(progress: GoalProgress) -> Start | None:
    """The figure written with the goal, or else its baseline sessions, or else its first."""
    goal, began = progress.goal, task_changed_on(progress.goal, progress.end)
    points = [each for each in progress.history if each.date >= (began or date.min)]
    if goal.baseline is not None:
        day = began or min([goal.starts_on, *(each.date for each in points[:1])])
        return Start(day, Fraction(goal.baseline), [])
    first = [each for each in points if each.is_baseline] or list(quotable(points)[:1])
    value = value_over(first)
    return None if value is None else Start(first[0].date, value, first)


def newest_of(progress: GoalProgress) -> Point | None:
    """The period's latest session; with none, the latest before it."""
    return latest_of(progress.points or progress.history)


def plans_tries(goal: Goal, criterion: Criterion) -> int | None:
    """The 5 of a plan that says "3 out of 5"."""
    is_ratio = criterion.confirmed and goal.measured_as.counts_trials
    return criterion.min_trials if is_ratio and ratio_phrase(goal, criterion) else None


def figures_of(progress: GoalProgress, goal: Goal, start: Start | None) -> Iterator[Figure]:
    """`goal` is the progress's own, with its unit and levels in the report's language."""
    newest, criterion = newest_of(progress), progress.criterion
    # One session is not shown twice.
    is_only = bool(start and start.points == [newest])
    if start and start.points and not is_only:
        yield _of_sessions(_("Start"), goal, criterion, start.points)
    elif start and not is_only:
        text, detail = _value_text(goal, criterion, start.value), _described(goal, start.value)
        yield Figure(_("Start"), short_day(start.day), text, detail)
    last = progress.last_points
    if progress.points and last and not (start and all(each in start.points for each in last)):
        yield _of_sessions(_("Last period"), goal, criterion, last)
    if newest:
        label = _("Now") if progress.points else _("Last result")
        yield _of_sessions(label, goal, criterion, [newest], is_now=True)
    if not criterion.confirmed:
        yield Figure(_("Target"), "", no_target_text())
        return
    due = _("by %(day)s") % {"day": short_day(goal.due_on)} if goal.due_on else ""
    yield Figure(_("Target"), due, *target_words(goal, criterion))


def _of_sessions(
    label: str, goal: Goal, criterion: Criterion, points: Sequence[Point], *, is_now: bool = False
) -> Figure:
    pooled = pooled_over(points)
    value, measure = value_over(points) or Fraction(0), goal.measured_as
    text, when = _value_text(goal, criterion, value), short_day(points[-1].date)
    details = [_described(goal, value)]
    if len(points) > 1:
        when = format_date(points[-1].date, _("M Y"))
        if (first := format_date(points[0].date, _("M Y"))) != when:
            is_one_year = points[0].date.year == points[-1].date.year
            first = format_date(points[0].date, _("M")) if is_one_year else first
            when = f"{first}–{when}"
        if not measure.is_rated:  # whose figure is the last of them
            over = ngettext("Across %(count)s session.", "Across %(count)s sessions.", len(points))
            details.append(over % {"count": len(points)})
    elif measure.counts_trials:
        tries = ngettext(
            "%(successes)s of %(trials)s try (%(share)s)",
            "%(successes)s of %(trials)s tries (%(share)s)",
            pooled.trials,
        )
        text = tries % {**vars(pooled), "share": measure.text(value, criterion.target)}
    if measure.is_help and not value and pooled.may_be_cued_when_alone:
        text = _("With cues")
    details += list(_helped_steps(points, is_now=is_now)) or _support(
        pooled, is_the_figure=measure.is_help, in_detail=len(points) == 1
    )
    return Figure(label, when, text, " ".join(filter(None, details)), is_now)


def _value_text(goal: Goal, criterion: Criterion, value: Fraction) -> str:
    text = goal.measured_as.everyday_alone(goal, value, criterion.target)
    if not (tries := plans_tries(goal, criterion)):
        return text
    nearest = round(value * tries / 100)
    words, gap = (
        _("About %(successes)s of %(trials)s (%(share)s)"),
        value - Fraction(100 * nearest, tries),
    )
    if abs(gap) < Fraction(1, 100):  # 2 of 3 is stored as 66.67%
        words = _("%(successes)s of %(trials)s (%(share)s)")
    elif nearest == round(criterion.target * tries / 100):  # "about" would read as on target
        words = _("Over %(successes)s of %(trials)s (%(share)s)")
        if gap < 0:
            words = _("Under %(successes)s of %(trials)s (%(share)s)")
    return words % {"successes": nearest, "trials": tries, "share": text}


def _described(goal: Goal, value: Fraction) -> str:
    return sentence(description(goal, int(value)).strip()) if goal.measured_as.is_rated else ""


def _helped_steps(points: Sequence[Point], *, is_now: bool) -> Iterator[str]:
    """Whether the figure counts the steps of a checklist that took help."""
    counted = {
        bool(mark.points)
        for point in points
        for marks in point.goal.measured_as.under(point.criterion).marks(point.pooled)
        for mark in marks
        if mark.was_helped
    }
    if counted == {False}:
        # Said once for the goal. The empty text still keeps out "With no help".
        yield _("Steps that took help or a cue are not counted.") if is_now else ""
    elif counted:
        yield _("This counts steps with help or a cue that the goal allows.")
        if False in counted:
            yield _("Steps that took more help are not counted.")


def _support(pooled: Pooled, *, is_the_figure: bool, in_detail: bool) -> Iterator[str]:
    """The help and the cues. Where there was a cue, it never says that there was no help."""
    usual, most = pooled.usual_help or 0, max(pooled.help_uses, default=0)
    levels = {"usual": help_words(usual), "most": help_words(most)}
    if usual < most and (is_the_figure or not usual):
        text = _("At times with %(most)s.")
    elif is_the_figure or not pooled.help_uses:
        text = ""
    elif usual < most:
        text = _("Mostly with %(usual)s, and at times with %(most)s.")
    elif most:
        text = _("Mostly with %(usual)s.") if len(pooled.help_uses) > 1 else _("With %(usual)s.")
    else:
        text = "" if pooled.cues.total() else _("With no help.")
    yield text % levels
    is_partial = pooled.help_uses.total() < pooled.trials or pooled.unrecorded_uses
    if text and is_partial:
        yield _("Help was not always recorded.")
    if cues := [cue_words(cue, pooled.cues[cue]) for cue in Cue if pooled.cues[cue]]:
        if in_detail:
            yield _("Cues: %(cues)s.") % {"cues": get_text_list(list(cues), _("and"))}
        elif pooled.touches:
            yield _("Hands-on cues were given.")
        else:
            yield _("Cues were given.")


def target_words(goal: Goal, criterion: Criterion) -> tuple[str, str]:
    """The figure to reach, and what else is asked. Her own rules are set apart from the plan's."""
    measure, target, higher = goal.measured_as, criterion.target, goal.higher_is_better
    text = _value_text(goal, criterion, target)
    if plans_tries(goal, criterion):
        text = ratio_phrase(goal, criterion)
    if target != (measure.highest if higher else measure.lowest):
        words = _("%(value)s or more") if higher else _("%(value)s or less")
        if measure.has_unit and not (higher or measure.is_rate):
            words = _("%(value)s or fewer")
        text = (_("%(value)s or better") if measure.is_ordinal else words) % {"value": text}
    if measure.is_help and not target and criterion.max_cues:
        text = _("Cues at most")
    terms = _terms(criterion)
    details = [_described(goal, target)]
    details += [each for term, each in terms.items() if term not in criterion.own_terms]
    if "threshold" in criterion.own_terms:
        details.insert(0, _("The therapist chose this figure."))
    if hers := [each for term, each in terms.items() if term in criterion.own_terms]:
        details += [ngettext("Therapist’s own rule:", "Therapist’s own rules:", len(hers)), *hers]
    return text, " ".join(filter(None, details))


def _terms(criterion: Criterion) -> dict[str, str]:
    terms, cues, most = {}, criterion.max_cues, criterion.max_assistance
    if criterion.out_of > criterion.needed:
        terms["needed"] = _("In %(needed)s of %(out_of)s sessions.")
    elif criterion.needed > 1:
        terms["needed"] = _("In %(needed)s sessions in a row.")
    if criterion.min_level:
        terms["min_level"] = _("At level %(min_level)s or harder.")
    if cues == 0:
        terms["max_cues"] = _("With no cues.")
    elif cues and criterion.cues_per_trial:
        terms["max_cues"] = ngettext(
            "At most %(max_cues)s cue for each try.",
            "At most %(max_cues)s cues for each try.",
            cues,
        )
    elif cues:
        terms["max_cues"] = ngettext(
            "At most %(max_cues)s cue in a session.",
            "At most %(max_cues)s cues in a session.",
            cues,
        )
    if most:
        terms["max_assistance"] = _("With no more than %(help)s.")
    elif most == 0:
        terms["max_assistance"] = _("With no other help.") if cues else _("With no help.")
    values = criterion.terms | {"help": help_words(most or 0)}
    return {term: text % values for term, text in terms.items()}
