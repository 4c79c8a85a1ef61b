"""Each goal with its figures and chart, and its objectives under it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from django.utils.translation import gettext as _
from reportlab.platypus import Flowable, Spacer

from therapy.goals.measures import Measure, value_text
from therapy.goals.models import GoalState
from therapy.reports.charts import draw_chart
from therapy.reports.dates import day_text
from therapy.reports.pdf.blocks import Blocks, grid, rule
from therapy.reports.pdf.chart import Chart
from therapy.reports.pdf.endings import Together
from therapy.reports.pdf.text import QUIET, STRONG, SUBHEADING, Span, Style
from therapy.sessions.progress import GoalProgress

_CHART_WIDTH, _CHART_HEIGHT, _CHART_TEXT = 276, 132, 8
_GUTTER = 14


def goals_section(blocks: Blocks, goals: Sequence[GoalProgress]) -> list[Flowable]:
    flowables: list[Flowable] = []
    for progress, label in zip(goals, _labels(goals), strict=True):
        above = [rule(before=7, after=6)] if flowables else blocks.heading(_("Goals"), room=0)
        flowables.append(Together([*above, *_goal(blocks, progress, label)]))
    return flowables


def _labels(goals: Sequence[GoalProgress]) -> Iterator[str]:
    number, step, current = 0, 0, None
    for goal in (progress.goal for progress in goals):
        if goal.parent is None:
            number, step, current = number + 1, 0, goal.pk
            yield _("Goal %(number)s") % {"number": number}
        elif goal.parent_id == current:
            step += 1
            yield _("Objective %(number)s") % {"number": f"{number}.{step}"}
        else:
            yield _("Objective toward “%(goal)s”") % {"goal": goal.parent.title}


def _goal(blocks: Blocks, progress: GoalProgress, label: str) -> list[Flowable]:
    goal = progress.goal
    style = Style(10.5, bold=True) if goal.parent else SUBHEADING
    title = blocks.paragraph(
        (f"{label}: ", replace(QUIET, size=style.size)), goal.title, style=style
    )
    standing = blocks.paragraph(_standing(progress), style=replace(QUIET, right=True))
    return [
        grid(
            [[title, standing]],
            [blocks.width - 200, 200],
            ("TOPPADDING", (1, 0), (1, 0), style.size - QUIET.size),
        ),
        *(blocks.prose(goal.sentence) if goal.sentence.strip() else []),
        Spacer(0, 4),
        _figures(blocks, progress),
        *(blocks.labeled(name, text) for name, text in _conditions(progress) if text),
    ]


def _standing(progress: GoalProgress) -> str:
    """As it stood at the period's end."""
    goal = progress.goal
    if goal.closed_on and goal.closed_on <= progress.end:
        is_met = goal.state == GoalState.MET
        wording = _("Marked met %(day)s") if is_met else _("Discontinued %(day)s")
        state = wording % {"day": day_text(goal.closed_on)}
    elif goal.due_on:
        state = _("Active, due %(day)s") % {"day": day_text(goal.due_on)}
    else:
        state = str(GoalState.ACTIVE.label)
    return f"{goal.get_source_display()} · {state}"


def _figures(blocks: Blocks, progress: GoalProgress) -> Flowable:
    if not progress.points:
        return blocks.facts(_facts(progress), blocks.width)
    drawing = draw_chart(progress, width=_CHART_WIDTH, height=_CHART_HEIGHT, text_size=_CHART_TEXT)
    beside = blocks.width - _CHART_WIDTH
    cells = [blocks.facts(_facts(progress), beside - _GUTTER), Chart(drawing, blocks)]
    return grid([cells], [beside, _CHART_WIDTH], spaceAfter=2)


def _facts(progress: GoalProgress) -> list[tuple[str, Span]]:
    latest, pooled = progress.latest, progress.pooled
    is_about_help = progress.goal.measure == Measure.ASSISTANCE
    return [
        (_("This period"), (progress.value_text or _("Not observed"), STRONG)),
        (_("Sessions"), str(len(progress.points)) if latest else ""),
        (
            _("Latest"),
            _("%(value)s on %(day)s") % {"value": latest.text, "day": day_text(latest.date)}
            if latest
            else "",
        ),
        (_("Baseline"), progress.baseline_text or _("Not recorded")),
        (_("Help"), "" if is_about_help or not latest else pooled.help_text or _("Not recorded")),
        (_("Cues"), pooled.cues_text),
        (_("Criterion"), progress.criterion_text),
        (_("Status"), _criterion_status(progress)),
    ]


def _criterion_status(progress: GoalProgress) -> Span:
    if day := progress.criterion_reached_on:
        return (_("Criterion reached on %(day)s") % {"day": day_text(day)}, STRONG)
    if progress.earlier_criteria_reached:
        return _("This criterion not yet reached; an earlier one was")
    return _("Criterion not yet reached") if progress.history else ""


def _conditions(progress: GoalProgress) -> list[tuple[str, str]]:
    """What a reader needs in order to compare one session with another."""
    settings = dict.fromkeys(
        f"{result.activity} ({result.settings_text})"
        if result.settings_text
        else str(result.activity)
        for point in progress.points
        for result in point.results
        if result.activity
    )
    changes = (
        _("%(change)s from %(day)s") % {"change": line.label, "day": day_text(line.starts_on)}
        for line in progress.phase_lines
    )
    levels = [
        (_("Level %(level)s") % {"level": value_text(Measure.ATTAINMENT, Fraction(level))}, text)
        for level, text in enumerate(progress.goal.attainment_levels, -2)
    ]
    earlier = [
        (_("Earlier criterion reached on %(day)s") % {"day": day_text(day)}, criterion)
        for criterion, day in progress.earlier_criteria_reached
    ]
    return [
        *earlier,
        (_("Activities and settings"), "; ".join(settings)),
        (_("Changes"), "; ".join(changes)),
        *levels,
    ]
