"""The progress report. It words and arranges figures; `therapy.sessions` calculates them."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from reportlab.platypus import Flowable

from therapy.reports.attendance import attendance_section
from therapy.reports.pdf.blocks import Blocks
from therapy.reports.pdf.endings import ending_with
from therapy.reports.progress.goals import goals_section
from therapy.reports.progress.notes import notes_section
from therapy.reports.progress.work import activities_sections, skills_section
from therapy.reports.subject import Subject
from therapy.sessions.progress import client_progress
from therapy.sessions.queries import visits_in
from therapy.sessions.summaries import (
    activity_summaries,
    attendance_summary,
    period_results,
    skill_summaries,
)

__all__ = ["TITLE", "story"]

TITLE = gettext_lazy("Progress report")


def story(subject: Subject, blocks: Blocks) -> list[Flowable]:
    period = (subject.client, subject.start, subject.end)
    visits, results = list(visits_in(*period)), period_results(*period)
    flowables = attendance_section(blocks, attendance_summary(visits)) if visits else []
    if not visits:
        nothing = _("No sessions or results were recorded between these dates.")
        flowables.append(blocks.no_data(nothing))
    elif not results:
        flowables.append(blocks.notice(_("No results were recorded in this period.")))
    flowables += [
        *goals_section(blocks, client_progress(*period)),
        *skills_section(blocks, skill_summaries(results)),
        *activities_sections(blocks, activity_summaries(results)),
        *(notes_section(blocks, subject) if subject.with_notes else []),
    ]
    return ending_with(flowables, blocks.signature(subject.signer_name), blocks.width)
