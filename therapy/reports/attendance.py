from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from reportlab.platypus import Flowable

from therapy.reports.pdf.blocks import Blocks
from therapy.reports.pdf.text import FIGURE, SMALL
from therapy.sessions.summaries import AttendanceSummary


def attendance_section(blocks: Blocks, summary: AttendanceSummary) -> list[Flowable]:
    def figure(number: int, words: str, detail: str = "") -> list[Flowable]:
        line = blocks.paragraph((str(number), FIGURE), f" {words}")
        return [line, blocks.paragraph(detail, style=SMALL)] if detail else [line]

    attended, running, missed = summary.attended, summary.still_running, summary.missed_total
    still_running = ngettext(
        "%(count)s session is still running; its minutes are not counted yet.",
        "%(count)s sessions are still running; their minutes are not counted yet.",
        running,
    ) % {"count": running}
    unknown = summary.without_minutes
    imported = ngettext(
        "%(count)s imported session has no minutes recorded.",
        "%(count)s imported sessions have no minutes recorded.",
        unknown,
    ) % {"count": unknown}
    uncounted = f"{still_running if running else ''} {imported if unknown else ''}".strip()
    minutes = figure(
        summary.minutes,
        ngettext("minute of therapy", "minutes of therapy", summary.minutes),
        uncounted,
    )
    reasons = ", ".join(f"{reason}: {times}" for reason, times in summary.missed)
    panels = [
        figure(attended, ngettext("session attended", "sessions attended", attended)),
        # With nothing ended, the minutes are unknown rather than zero.
        [blocks.paragraph(uncounted)] if uncounted and running + unknown == attended else minutes,
        figure(missed, ngettext("session missed", "sessions missed", missed), reasons),
    ]
    return [*blocks.heading(_("Attendance")), blocks.panels(panels, [4, 5, 5])]
