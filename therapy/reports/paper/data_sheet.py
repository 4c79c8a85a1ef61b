"""A blank sheet for logging a child's active goals with a pencil, a column for each date."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from reportlab.platypus import Flowable, KeepInFrame, Spacer

from therapy.accounts.models import Clinic
from therapy.clients.models import Client
from therapy.clients.other_children import OtherChildren
from therapy.goals.models import Criterion, Goal, in_use_on
from therapy.goals.queries import in_outline_order
from therapy.goals.wording import criterion_text
from therapy.measures.samples import step_name
from therapy.measures.scales import Assistance, Cue, Source, rating_text
from therapy.reports.charts.marks import ACCENT, INK, MUTED
from therapy.reports.pdf.blocks import EVERY_CELL, WASH, Blocks, Cell, grid, rule
from therapy.reports.pdf.pages import PdfPart, text_width, write_pages
from therapy.reports.pdf.text import HEADING, QUIET, SMALL, STRONG, SUBHEADING, TITLE, Span, Style
from therapy.reports.wording import day_text, one_line
from therapy.stats.figures import RATINGS

_ACROSS, _BOX = 5, 15.5
_FEWEST_BOXES, _MOST_BOXES = 10, 50
_HINT = Style(8.5, color=MUTED, centered=True)

_DATES, _BLANK_GOALS, _KEYS_A_LINE = 5, 4, 6
_LABEL_WIDTH, _PADDING = 82, 2.5
# A goal and its boxes share a page, so wording taller than this is set smaller.
_TALLEST_WORDING = 340
# A longer rubric or checklist may run on to the next page.
_ROWS_KEPT_TOGETHER = 6
_LABEL, _CODE = Style(8.5), Style(8.5, bold=True)


def _help_code(level: Assistance) -> str:
    return [
        pgettext("help level", "I"),
        pgettext("help level", "Mod I"),
        pgettext("help level", "SU"),
        pgettext("help level", "S"),
        pgettext("help level", "SBA"),
        pgettext("help level", "CGA"),
        pgettext("help level", "Min A"),
        pgettext("help level", "Mod A"),
        pgettext("help level", "Max A"),
        pgettext("help level", "D"),
    ][level]


def _cue_code(cue: Cue) -> str:
    """Its initials: V for verbal, HOH for hand-over-hand."""
    return "".join(word[0] for word in cue.label.replace("-", " ").split()).upper()


@dataclass(frozen=True)
class EntryRow:
    label: str
    # What goes under every date.
    cell: Flowable


class EntryRows:
    def __init__(self, blocks: Blocks, width: float, levels: Sequence[Assistance]) -> None:
        """`width` is that of one date's cell; `levels` are those the clinic uses."""
        self._blocks, self._width, self._levels = blocks, width, levels

    def for_goal(self, goal: Goal, *, trials: int) -> list[EntryRow]:
        measure = goal.measured_as
        boxes = [(shape.format(total=goal.total), label) for shape, label in measure.boxes]
        if measure.has_steps:
            steps = goal.rows or [{"label": ""}] * (goal.total or 0)
            boxes[:0] = [("", step_name(step, index)) for index, step in enumerate(steps)]
        else:
            boxes[:0] = [(f"/ {row['most']}", one_line(row["label"])) for row in goal.rows]
            boxes += [*([] if measure.is_help else [("", _("Help level"))]), ("", _("Cues"))]
        return [self._row(shape, str(label), trials) for shape, label in boxes]

    def for_any_goal(self) -> list[EntryRow]:
        other = EntryRow(_("Tally, time or rating"), Spacer(0, 24))
        lines = [self._row("", label) for label in (_("Help level"), _("Cues"))]
        return [self._row("trials", _("Trials (+ or −)")), other, *lines]

    def _row(self, shape: str, label: str, trials: int = 0) -> EntryRow:
        match shape:
            case "trials":
                rows = ceil(min(max(trials, _FEWEST_BOXES), _MOST_BOXES) / _ACROSS)
                return EntryRow(label, _TrialBoxes(rows, self._width))
            case "tally":
                return EntryRow(label, Spacer(0, 28))
            case "help":
                return EntryRow(label, self._centered([*map(_help_code, self._levels)], 3, 15))
            case "rating":
                return EntryRow(label, self._centered([*map(rating_text, RATINGS)], 5, 15))
        # Any other shape is printed on a line to write on, such as "/".
        return EntryRow(label, self._centered([shape], 1, 12))

    def _centered(self, texts: Sequence[str], across: int, height: float) -> Flowable:
        padded = [*texts, *[""] * (-len(texts) % across)] or [""] * across
        rows = [padded[start : start + across] for start in range(0, len(padded), across)]
        cells = [[self._blocks.paragraph(text, style=_HINT) for text in row] for row in rows]
        middle = ("VALIGN", (0, 0), (-1, -1), "MIDDLE")
        return grid(cells, [self._width / across] * across, middle, rowHeights=height)


class _TrialBoxes(Flowable):
    def __init__(self, rows: int, width: float) -> None:
        super().__init__()
        self._rows, self.width, self.height = rows, width, rows * _BOX

    def draw(self) -> None:
        left = (self.width - _ACROSS * _BOX) / 2
        self.canv.setStrokeColor(MUTED)
        self.canv.setLineWidth(0.4)
        for row in range(self._rows):
            for column in range(_ACROSS):
                self.canv.rect(left + column * _BOX, row * _BOX, _BOX, _BOX)


# A goal's wording, and the rows under it.
GoalSection = tuple[list[Flowable], list[EntryRow]]


def data_sheet_pdf(client: Client, clinic: Clinic) -> bytes:
    blocks, title = Blocks(text_width(clinic.paper)), _("Data sheet")
    levels = [level for level in Assistance if level not in clinic.hidden_assistance]
    date_width = (blocks.width - _LABEL_WIDTH) / _DATES
    entries = EntryRows(blocks, date_width - 2 * _PADDING, levels)
    sections: list[GoalSection] = []
    active = client.goals.filter(in_use_on(timezone.localdate())).prefetch_related("criteria")
    goals = [goal.as_of(clinic.today()) for goal in active]
    others, client = OtherChildren.of(client.pk), copy(client)
    others.hide_in(client, *goals)
    for goal in in_outline_order(goals):
        criterion = goal.criterion_on(clinic.today())
        rows = entries.for_goal(goal, trials=criterion.min_trials)
        sections.append((_wording(blocks, goal, criterion), rows))
    if not sections:
        blank: list[Flowable] = [blocks.paragraph(_("Goal:"), style=STRONG), Spacer(0, 8)]
        sections = [(blank, entries.for_any_goal())] * _BLANK_GOALS
    head = _head(blocks, client, clinic, title)
    body = [*_key(blocks, levels), _table(blocks, sections, date_width)]
    footer = [one_line(str(client)), title, *([_("Fictional demo data")] if clinic.is_demo else [])]
    part = PdfPart(blocks, [*head, *blocks.missing_text_notice(), *body], " · ".join(footer))
    # The title names no child: a browser keeps it in its history.
    return write_pages([part], paper=clinic.paper, title=title)


def _head(blocks: Blocks, client: Client, clinic: Clinic, title: str) -> list[Flowable]:
    name = one_line(str(client))
    facts = {
        _("Goes by"): client.preferred_name,
        _("ID"): client.external_id,
        _("Dominant hand"): client.get_dominant_hand_display(),
        _("Goals as of"): day_text(clinic.today()),
    }
    details = " · ".join(f"{label}: {one_line(text)}" for label, text in facts.items() if text)
    who = [
        blocks.paragraph(name, style=TITLE if len(name) < 40 else SUBHEADING),
        blocks.paragraph(details, style=QUIET),
    ]
    what = [
        blocks.paragraph(title, style=replace(HEADING, right=True)),
        blocks.paragraph(one_line(clinic.name), style=replace(QUIET, right=True)),
    ]
    head = [
        grid([[who, what]], [blocks.width - 160, 160], ("VALIGN", *EVERY_CELL, "BOTTOM")),
        rule(ACCENT, 2, before=5, after=5),
    ]
    if clinic.is_demo:
        head.append(blocks.paragraph(_("Demo sheet: this child is fictional."), style=STRONG))
    if precautions := client.precautions.strip():
        lines = "; ".join(filter(None, map(one_line, precautions.splitlines())))
        words = blocks.paragraph((f"{_('Precautions:')} ", STRONG), lines)
        box = ("BOX", *EVERY_CELL, 1.4, INK)
        head.append(
            grid([[words]], [blocks.width], box, padding=(4, 7), spaceBefore=3, splitInRow=1)
        )
    return head


def _key(blocks: Blocks, levels: Sequence[Assistance]) -> list[Flowable]:
    keys: dict[str, list[tuple[str, object]]] = {
        _("Help, least first"): [(_help_code(level), level.label) for level in levels],
        _("Cues, such as V2"): [(_cue_code(cue), cue.label) for cue in Cue],
        _("Trials"): [("+", _("Success")), ("−", _("Miss"))],
    }
    rows = []
    for title, meanings in keys.items():
        spans: list[Span] = [""]
        for index, (code, meaning) in enumerate(meanings):
            # Broken by hand, so that no code is parted from its meaning.
            gap = "\n" if index == _KEYS_A_LINE else " · "
            spans += [gap if index else "", (code, _CODE), f" {meaning}"]
        rows.append([blocks.paragraph(title, style=SMALL), blocks.paragraph(*spans, style=_LABEL)])
    key = grid(rows, [_LABEL_WIDTH, blocks.width - _LABEL_WIDTH], padding=(0.5, 0))
    return [Spacer(0, 4), key, Spacer(0, 7)]


def _wording(blocks: Blocks, goal: Goal, criterion: Criterion) -> list[Flowable]:
    notes = [
        _("Objective") if goal.parent_id else "",
        str(Source.SCREEN.label) if goal.source == Source.SCREEN else "",
        _("Counts %(unit)s") % {"unit": one_line(goal.unit)} if goal.unit else "",
        _("Target: %(criterion)s") % {"criterion": criterion_text(goal, criterion)},
    ]
    title = (one_line(goal.title), Style(10.5, bold=True))
    lines: list[Flowable] = [
        blocks.paragraph(title, "".join(f" · {note}" for note in notes if note), style=_LABEL)
    ]
    if goal.sentence:
        lines.append(blocks.paragraph(one_line(goal.sentence), style=SMALL))
    if goal.measured_as.has_steps:
        how = _("For each step: + alone, − not done, or the help or cue. Blank is not observed.")
        lines.append(blocks.paragraph(how, style=SMALL))
    if goal.measured_as.is_rated:
        for rating, level in zip(RATINGS, goal.attainment_levels, strict=False):
            code = rating_text(rating)
            lines.append(blocks.paragraph((code, _CODE), f" {one_line(level)}", style=_LABEL))
    return lines


def _table(blocks: Blocks, sections: Sequence[GoalSection], date_width: float) -> Flowable:
    """One table, so that the dates head every page."""
    rows: list[list[Cell]] = [
        [blocks.paragraph(_("Date and initials"), style=_CODE), *[Spacer(0, 18)] * _DATES]
    ]
    commands: list[tuple[Any, ...]] = [
        ("GRID", *EVERY_CELL, 0.5, MUTED),
        ("VALIGN", *EVERY_CELL, "MIDDLE"),
        ("LEFTPADDING", (0, 0), (0, -1), 4),
    ]
    for wording, entries in sections:
        first = len(rows)
        words = KeepInFrame(blocks.width - 8, _TALLEST_WORDING, wording, mode="shrink")
        rows.append([words, *[""] * _DATES])
        rows += [
            [blocks.paragraph(entry.label, style=_LABEL), *[entry.cell] * _DATES]
            for entry in entries
        ]
        commands += [
            ("SPAN", (0, first), (-1, first)),
            ("BACKGROUND", (0, first), (-1, first), WASH),
            ("LINEABOVE", (0, first), (-1, first), 1.2, INK),
            ("NOSPLIT", (0, first), (-1, min(len(rows) - 1, first + _ROWS_KEPT_TOGETHER))),
        ]
    widths = [_LABEL_WIDTH, *[date_width] * _DATES]
    return grid(rows, widths, *commands, padding=(_PADDING, _PADDING), repeatRows=1)
