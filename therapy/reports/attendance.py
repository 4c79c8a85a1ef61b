"""A period's attendance in three figures, for every kind of report."""

from dataclasses import dataclass, replace

from django.utils.translation import ngettext
from reportlab.platypus import Flowable

from therapy.reports.pdf.blocks import WASH, Blocks, grid
from therapy.reports.pdf.text import SMALL, SUBHEADING
from therapy.sessions.summaries import AttendanceSummary

__all__ = ["Tally", "attendance_panel", "tallies_of"]


@dataclass(frozen=True)
class Tally:
    number: str
    words: str
    detail: str = ""


def tallies_of(summary: AttendanceSummary) -> list[Tally]:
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
    minutes = ngettext("minute of therapy", "minutes of therapy", summary.minutes)
    reasons = ", ".join(f"{reason}: {times}" for reason, times in summary.missed)
    return [
        Tally(str(attended), ngettext("session attended", "sessions attended", attended)),
        # With nothing ended, the minutes are unknown rather than zero.
        Tally("", "", uncounted)
        if uncounted and running + unknown == attended
        else Tally(str(summary.minutes), minutes, uncounted),
        Tally(str(missed), ngettext("session missed", "sessions missed", missed), reasons),
    ]


def attendance_panel(blocks: Blocks, figures: list[Tally]) -> Flowable:
    cells = [
        [
            *(
                [blocks.paragraph((each.number, SUBHEADING), f" {each.words}")]
                if each.number
                else []
            ),
            *([blocks.paragraph(each.detail, style=replace(SMALL, size=8))] if each.detail else []),
        ]
        for each in figures
    ]
    shares = (0.22, 0.48, 0.3) if figures[1].detail else (0.3, 0.3, 0.4)
    return grid(
        [cells],
        [blocks.width * share for share in shares],
        ("BACKGROUND", (0, 0), (-1, -1), WASH),
        ("INNERGRID", (0, 0), (-1, -1), 3, "#ffffff"),
        padding=(3, 8),
        spaceBefore=4,
    )
