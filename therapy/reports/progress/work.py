"""The skills and activities that were worked on, with or without a goal."""

from collections.abc import Sequence

from django.utils.translation import gettext as _
from reportlab.platypus import Flowable

from therapy.catalog.scales import Source
from therapy.goals.measures import duration_text
from therapy.reports.pdf.blocks import Blocks
from therapy.reports.pdf.text import STRONG, Span
from therapy.sessions.pooling import Pooled
from therapy.sessions.summaries import ActivitySummary, SkillSummary


def skills_section(blocks: Blocks, skills: Sequence[SkillSummary]) -> list[Flowable]:
    if not skills:
        return []
    columns = [
        (_("Skill"), 30),
        (_("Sessions"), 12),
        (_("Logged directly"), 19),
        (_("Help and cues"), 24),
        (_("Through goals and activities"), 42),
    ]
    rows: list[list[Span]] = [
        [
            (each.skill.name, STRONG),
            str(each.sessions),
            _logged(each.pooled) if each.results else "",
            _help(each.pooled),
            "; ".join(each.through),
        ]
        for each in skills
    ]
    return [*blocks.heading(_("Skills worked on")), _table(blocks, columns, rows)]


def activities_sections(blocks: Blocks, activities: Sequence[ActivitySummary]) -> list[Flowable]:
    """Real cards and the screen each get their own table: the two are never pooled."""
    titles = {Source.TABLE: _("Activities at the table"), Source.SCREEN: _("Activities on screen")}
    columns = [
        (_("Activity"), 22),
        (_("Sessions"), 14),
        (_("Measure"), 26),
        (_("Result"), 34),
        (_("Settings"), 28),
        (_("Help and cues"), 22),
    ]
    flowables = []
    for source, title in titles.items():
        rows: list[list[Span]] = [
            [
                (each.activity.name, STRONG),
                str(each.sessions),
                each.label,
                each.text or _("Worked on"),
                each.settings_text,
                _help(each.pooled),
            ]
            for each in activities
            if each.source == source
        ]
        if rows:
            flowables += [*blocks.heading(title), _table(blocks, columns, rows)]
    return flowables


def _table(
    blocks: Blocks, columns: Sequence[tuple[str, int]], rows: Sequence[Sequence[Span]]
) -> Flowable:
    """Leaves out a column with nothing in it. An empty cell gets a dash, which is not a zero."""
    used = [n for n in range(len(columns)) if any(row[n] for row in rows)]
    cells = [[row[n] or "–" for n in used] for row in rows]
    return blocks.table([columns[n][0] for n in used], cells, [columns[n][1] for n in used])


def _logged(pooled: Pooled) -> str:
    parts = [pooled.accuracy_text()]
    if pooled.count is not None:
        parts.append(_("%(count)s counted in all") % {"count": pooled.count})
    if pooled.seconds is not None:
        parts.append(_("%(time)s in all") % {"time": duration_text(pooled.seconds)})
    return ", ".join(filter(None, parts)) or _("Worked on")


def _help(pooled: Pooled) -> str:
    cues = _("Cues: %(cues)s") % {"cues": pooled.cues_text} if pooled.cues_text else ""
    return "\n".join(filter(None, [pooled.help_text, cues]))
