"""The skills and activities that were worked on, with or without a goal."""

from collections.abc import Sequence
from itertools import groupby

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from therapy.catalog.models import Activity
from therapy.measures.pooling import Pooled
from therapy.measures.scales import Source, duration_text
from therapy.progress.summaries import (
    ActivitySummary,
    SkillSummary,
    activity_summaries,
    results_by_activity,
    sessions_in,
    skill_summaries,
)
from therapy.reports.progress.content import ReportRow, ReportSection
from therapy.sessions.models import Result


def skills_section(results: Sequence[Result]) -> list[ReportSection]:
    """A row for each skill with results of its own; the others are only named."""
    skills = skill_summaries(results)
    columns = [(_("Skill"), 28), (_("Sessions"), 11), (_("Logged directly"), 25)]
    rows = [
        ReportRow(
            [
                each.skill.name,
                str(each.sessions),
                logged_text(each.pooled),
                support_text(each.pooled),
            ],
            {"skill": str(each.skill.pk)},
        )
        for each in skills
        if each.results
    ]
    columns, rows = _without_empty_columns([*columns, (_("Help and cues"), 56)], rows)
    named = [_mention(each) for each in skills if not each.results]
    section = ReportSection(
        _("Skills worked on"),
        columns=columns,
        rows=rows,
        lead=_("Through goals and activities"),
        mentions=named,
    )
    return [section] if skills else []


def overview_sections(results: Sequence[Result]) -> list[ReportSection]:
    """For a reader who wants no tables."""
    skills = [_mention(each, with_counts=True) for each in skill_summaries(results)]
    return [ReportSection(_("Skills worked on"), mentions=skills)] if skills else []


def activity_groups(results: Sequence[Result]) -> list[list[ActivitySummary]]:
    """The counters of one activity, from one source, under one set of settings."""
    runs = groupby(
        activity_summaries(results), lambda each: (each.activity, each.source, each.settings_text)
    )
    return [list(run) for _key, run in runs]


def activities_sections(results: Sequence[Result]) -> list[ReportSection]:
    """Real cards and the screen each get their own table: the two are never pooled."""
    titles = {Source.TABLE: _("Activities at the table"), Source.SCREEN: _("Activities on screen")}
    if not any(result.source == Source.SCREEN for result in results):
        titles = {Source.TABLE: _("Activities")}
    headings = [(_("Activity and settings"), 40), (_("Sessions"), 11), (_("Results"), 45)]
    groups, sections = activity_groups(results), []
    for source, title in titles.items():
        found = [_activity_row(group) for group in groups if group[0].source == source]
        columns, rows = _without_empty_columns([*headings, (_("Help and cues"), 24)], found)
        used = results_by_activity(result for result in results if result.source == source)
        # A row holds an activity's own counters, so the rest of its use is given beneath.
        named = []
        if any(not result.counter for own in used.values() for result in own):
            named = [_played(each, own, source=source.value) for each, own in used.items()]
        if rows or named:
            lead = _("In all, with work on goals and skills") if rows else _("For goals and skills")
            sections.append(
                ReportSection(title, columns=columns, rows=rows, lead=lead, mentions=named)
            )
    return sections


def logged_text(pooled: Pooled) -> str:
    parts = [pooled.accuracy_text()]
    if pooled.count is not None:
        parts.append(_("%(count)s counted in all") % {"count": pooled.count})
    if pooled.seconds is not None:
        parts.append(_("%(time)s in all") % {"time": duration_text(pooled.seconds)})
    return ", ".join(filter(None, parts)) or _("Worked on")


def _activity_row(group: Sequence[ActivitySummary]) -> ReportRow:
    first, results = group[0], [result for each in group for result in each.results]
    cells = [
        f"{first.activity} ({first.settings_text})" if first.settings_text else str(first.activity),
        str(sessions_in(results)),
        "; ".join(f"{each.label}: {each.text or _('Worked on')}" for each in group),
        support_text(Pooled.of(results)),
    ]
    return ReportRow(cells, {"result": str(results[0].pk)})


def _played(activity: Activity, results: Sequence[Result], **narrowed: str) -> ReportRow:
    text = f"{activity} ({_sessions(sessions_in(results))})"
    return ReportRow([text], {"activity": str(activity.pk), **narrowed})


def _mention(summary: SkillSummary, *, with_counts: bool = False) -> ReportRow:
    about = [_sessions(summary.sessions)]
    if with_counts and summary.pooled.trials:
        about.append(_("successful tries: %(counts)s") % {"counts": summary.pooled.accuracy_text()})
    return ReportRow(
        [f"{summary.skill.name} ({', '.join(about)})"], {"skill": str(summary.skill.pk)}
    )


def _sessions(count: int) -> str:
    return ngettext("%(count)s session", "%(count)s sessions", count) % {"count": count}


def _without_empty_columns(
    columns: Sequence[tuple[str, int]], rows: Sequence[ReportRow]
) -> tuple[list[tuple[str, int]], list[ReportRow]]:
    """An empty cell that is left gets a dash, which is not a zero."""
    used = [n for n in range(len(columns)) if any(row.cells[n] for row in rows)]
    kept = [ReportRow([row.cells[n] or "–" for n in used], row.sessions_query) for row in rows]
    return [columns[n] for n in used], kept


def support_text(pooled: Pooled) -> str:
    cues = _("Cues: %(cues)s") % {"cues": pooled.cues_text} if pooled.cues_text else ""
    return ". ".join(filter(None, [pooled.help_text, cues]))
