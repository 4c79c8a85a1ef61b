"""The figures beside a goal's chart, for a clinician or for a family. Empty ones are dropped."""

from datetime import date

from django.utils.translation import gettext as _

from therapy.goals.measures import Measure
from therapy.reports.dates import day_text
from therapy.reports.everyday import figure_text, help_label, target_text
from therapy.reports.progress.content import Fact
from therapy.sessions.progress import GoalProgress

__all__ = ["clinical_facts", "dated", "everyday_facts"]


def clinical_facts(progress: GoalProgress) -> list[Fact]:
    latest, pooled = progress.latest, progress.pooled
    says_help = latest and progress.goal.measure != Measure.ASSISTANCE
    return [
        Fact(_("This period"), progress.value_text or _("Not observed"), strong=True),
        Fact(_("Sessions"), str(len(progress.points)) if latest else ""),
        Fact(_("Latest"), dated(latest.text, latest.date) if latest else ""),
        Fact(_("Baseline"), progress.baseline_text or _("Not recorded")),
        Fact(_("Help"), (pooled.help_text or _("Not recorded")) if says_help else ""),
        Fact(_("Cues"), pooled.cues_text),
        Fact(_("Criterion"), progress.criterion_text),
        Fact(_("Status"), _status(progress), strong=bool(progress.criterion_reached_on)),
    ]


def everyday_facts(progress: GoalProgress) -> list[Fact]:
    goal, latest, target = progress.goal, progress.latest, progress.criterion.target
    is_accuracy = goal.measure == Measure.ACCURACY
    given = latest.pooled.usual_help if latest and goal.measure != Measure.ASSISTANCE else None
    start = "" if progress.baseline is None else figure_text(goal, progress.baseline, target)
    now, overall = _("Not observed in this period"), ""
    if latest:
        result = latest.text if is_accuracy else figure_text(goal, latest.value, target)
        now = dated(result, latest.date)
    if progress.value is not None and len(progress.points) > 1:
        overall = progress.value_text if is_accuracy else figure_text(goal, progress.value, target)
    reached = progress.criterion_reached_on
    return [
        Fact(_("Starting point"), start),
        Fact(_("Latest"), now, strong=True),
        Fact(_("Latest help"), "" if given is None else help_label(given)),
        Fact(
            _("All tries") if is_accuracy else _("Typical"),
            "" if goal.measure == Measure.ATTAINMENT else overall,
        ),
        Fact(_("Target"), target_text(goal, progress.criterion)),
        Fact(_("Reached on"), day_text(reached) if reached else "", strong=True),
    ]


def dated(value: str, day: date) -> str:
    return _("%(value)s on %(day)s") % {"value": value, "day": day_text(day)}


def _status(progress: GoalProgress) -> str:
    if day := progress.criterion_reached_on:
        return _("Criterion reached on %(day)s") % {"day": day_text(day)}
    if progress.earlier_criteria_reached:
        return _("This criterion not yet reached; an earlier one was")
    return _("Criterion not yet reached") if progress.history else ""
