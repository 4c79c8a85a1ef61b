"""Arranges a family's report on paper."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.translation import gettext as _
from reportlab.platypus import CondPageBreak, Flowable, Spacer

from therapy.reports.charts.marks import ACCENT, GRID, MUTED
from therapy.reports.family.chart import draw_chart, draw_track
from therapy.reports.family.content import FamilyContent, FamilyGoal, Figure
from therapy.reports.family.photos import PhotoPlace
from therapy.reports.pdf.blocks import WASH, Blocks, Cell, Chart, Together, grid, rule
from therapy.reports.pdf.text import BODY, QUIET, SMALL, STRONG, Span, Style
from therapy.reports.progress.layout import notes_section

_CHART_WIDTH, _CHART_HEIGHT, _CHART_TEXT = 226, 104, 7.5
_GUTTER, _LABEL_WIDTH, _TRACK_WIDTH, _STANDING_WIDTH = 12, 80, 140, 150
_PHOTO_HEIGHT = 130
_HEADING = Style(12, bold=True, color=ACCENT)
_FINE = Style(8, color=MUTED)


def lay_out(content: FamilyContent, blocks: Blocks) -> list[Flowable]:
    flowables = [Spacer(0, 3), blocks.paragraph(content.attendance, style=Style(10))]
    if content.footnote:
        flowables.append(blocks.paragraph(content.footnote, style=SMALL))
    if content.goals:
        flowables.append(_glance(blocks, content.goals))
    for entry in content.goals:
        flowables += _goal(blocks, entry)
    for section in content.closing:
        flowables += [CondPageBreak(48), *_heading(blocks, section.title)]
        flowables += blocks.prose(section.text, replace(BODY, bullet=section.is_list))
    return [*flowables, *notes_section(blocks, content.notes)]


def _heading(blocks: Blocks, *spans: Span, size: float = _HEADING.size) -> list[Flowable]:
    title = blocks.paragraph(*spans, style=replace(_HEADING, size=size))
    return [Spacer(0, 9), title, rule(ACCENT, 0.7, before=1, after=3)]


def _glance(blocks: Blocks, goals: Sequence[FamilyGoal]) -> Flowable:
    def track(entry: FamilyGoal | None) -> Cell:
        if all(each.share is None for each in goals):
            return []
        return Chart(draw_track(entry, width=_TRACK_WIDTH, text_size=8), blocks)

    rows: list[list[Cell]] = [
        [blocks.paragraph(_("Goals at a glance"), style=_HEADING), track(None), []]
    ]
    rows += [
        [
            blocks.paragraph(
                (each.number and f"{each.number} · ", QUIET), each.title, style=Style(10)
            ),
            track(each),
            blocks.paragraph(each.standing, style=Style(10, bold=True)),
        ]
        for each in goals
    ]
    indented = [row for row, each in enumerate(goals, 1) if each.is_under_its_goal]
    return grid(
        rows,
        [blocks.width - _TRACK_WIDTH - _STANDING_WIDTH, _TRACK_WIDTH, _STANDING_WIDTH],
        ("BACKGROUND", (0, 0), (-1, -1), WASH),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        ("LINEABOVE", (0, 1), (-1, -1), 1, "#ffffff"),
        ("LEFTPADDING", (0, 0), (0, -1), 9),
        ("LEFTPADDING", (2, 0), (2, -1), 6),
        *(("LEFTPADDING", (0, row), (0, row), 20) for row in indented),
        padding=(2.5, 0),
        spaceBefore=7,
        repeatRows=1,
    )


def _goal(blocks: Blocks, entry: FamilyGoal) -> list[Flowable]:
    size = 11 if entry.is_under_its_goal else _HEADING.size
    parts = _heading(
        blocks, (f"{entry.label}: ", replace(QUIET, size=size)), entry.title, size=size
    )
    if entry.sentence:
        parts += blocks.prose(entry.sentence, replace(QUIET, size=9))
    judged: list[Span] = []
    if entry.judgement:
        judged = [
            (f"{_('Therapist’s judgment')}: ", QUIET),
            (entry.judgement, Style(10, bold=True)),
        ]
    if entry.sessions:
        judged.append((f"{' · ' if judged else ''}{entry.sessions}", SMALL))
    parts += [Spacer(0, 2), blocks.paragraph(*judged)] if judged else []
    parts.append(_figures(blocks, entry))
    if entry.remarks:
        parts.append(blocks.paragraph(entry.remarks))
    comment = [_comment(blocks, entry)] if entry.comment else []
    return [Together(parts), *comment, *([_photos(blocks, entry)] if entry.photos else [])]


def _comment(blocks: Blocks, entry: FamilyGoal) -> Flowable:
    """It may land on the next page, so it names its goal."""
    first, _break, rest = entry.comment.partition("\n")
    lead = (f"{entry.comment_label}: ", STRONG)
    paragraphs = [blocks.paragraph(lead, first), *(blocks.prose(rest) if rest else [])]
    bar = ("LINEBEFORE", (0, 0), (0, 0), 2, ACCENT, "butt")
    return grid([[paragraphs]], [blocks.width], bar, padding=(0, 7), spaceBefore=3, splitInRow=1)


def _figures(blocks: Blocks, entry: FamilyGoal) -> Flowable:
    has_chart = bool(entry.progress.history)
    width = blocks.width - (_CHART_WIDTH + _GUTTER if has_chart else 0)
    now = [row for row, each in enumerate(entry.figures) if each.is_now]
    table = grid(
        [_figure(blocks, each) for each in entry.figures],
        [_LABEL_WIDTH, width - _LABEL_WIDTH],
        ("LINEABOVE", (0, 1), (-1, -1), 0.4, GRID),
        *(("BACKGROUND", (0, row), (-1, row), WASH) for row in now),
        padding=(1.5, 4),
    )
    cells: list[Cell] = [table]
    if has_chart:
        drawing = draw_chart(entry, width=_CHART_WIDTH, height=_CHART_HEIGHT, text_size=_CHART_TEXT)
        cells.append(Chart(drawing, blocks))
    widths = [blocks.width - _CHART_WIDTH, _CHART_WIDTH] if has_chart else [blocks.width]
    return grid([cells], widths, spaceBefore=4, spaceAfter=3)


def _figure(blocks: Blocks, figure: Figure) -> list[Cell]:
    label = [blocks.paragraph(figure.label, style=STRONG if figure.is_now else BODY)]
    label += [blocks.paragraph(figure.when, style=_FINE)] if figure.when else []
    text = [blocks.paragraph(figure.text, style=Style(11, bold=True) if figure.is_now else STRONG)]
    text += [blocks.paragraph(figure.detail, style=SMALL)] if figure.detail else []
    return [label, text]


def _photos(blocks: Blocks, entry: FamilyGoal) -> Flowable:
    """They may land on the next page, so each caption names the goal."""
    half = blocks.width / 2
    cells = [
        [
            PhotoPlace(photo.sample, blocks, half - _GUTTER, _PHOTO_HEIGHT),
            blocks.paragraph(f"{entry.title} · {photo.caption}", style=SMALL),
        ]
        for photo in entry.photos
    ]
    return grid([cells], [half] * len(cells), spaceBefore=5)
