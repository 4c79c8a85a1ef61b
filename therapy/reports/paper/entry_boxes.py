"""The rows that each kind of measure is written in, on a data sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil

from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from reportlab.platypus import Flowable, Spacer

from therapy.catalog.scales import Assistance, Cue
from therapy.goals.measures import ATTAINMENT_NAMES, Measure, value_text
from therapy.reports.charts.marks import MUTED
from therapy.reports.pdf.blocks import Blocks, grid
from therapy.reports.pdf.text import Style

__all__ = ["EntryRow", "EntryRows", "cue_code", "help_code"]

_ACROSS, _BOX = 5, 15.5
_FEWEST_BOXES, _MOST_BOXES = 10, 50
_HINT = Style(8.5, color=MUTED, centered=True)


def help_code(level: Assistance) -> str:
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


def cue_code(cue: Cue) -> str:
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

    def for_measure(self, measure: str, *, trials: int = 0) -> list[EntryRow]:
        tally = EntryRow(_("Tally"), Spacer(0, 28))
        total = self._line(_("Total"))
        help_and_cues = [self._line(_("Help level")), self._line(_("Cues"))]
        match measure:
            case Measure.ACCURACY:
                score = self._line(_("Successes / trials"), "/")
                return [self._trials(trials), score, *help_and_cues]
            case Measure.COUNT:
                return [tally, total, *help_and_cues]
            case Measure.RATE:
                return [tally, total, self._line(_("Minutes watched")), *help_and_cues]
            case Measure.DURATION:
                label = _("Time %(number)s (min:s)")
                times = [self._line(label % {"number": number}, ":") for number in (1, 2, 3)]
                return [*times, *help_and_cues]
            case Measure.REACTION:
                return [self._line(_("Seconds, from the screen")), *help_and_cues]
            case Measure.ASSISTANCE:
                codes = [help_code(level) for level in self._levels]
                return [self._to_circle(_("Help level (circle)"), codes, 3), help_and_cues[1]]
            case Measure.ATTAINMENT:
                ratings = [value_text(measure, Fraction(rating)) for rating in ATTAINMENT_NAMES]
                return [self._to_circle(_("Rating (circle)"), ratings, 5), *help_and_cues]
        raise ValueError(f"No boxes are designed for the measure {measure}.")

    def for_any_goal(self) -> list[EntryRow]:
        other = EntryRow(_("Tally, time or rating"), Spacer(0, 24))
        return [self._trials(0), other, self._line(_("Help level")), self._line(_("Cues"))]

    def _line(self, label: str, divider: str = "") -> EntryRow:
        return EntryRow(label, self._centered([divider], 1, 12))

    def _trials(self, needed: int) -> EntryRow:
        rows = ceil(min(max(needed, _FEWEST_BOXES), _MOST_BOXES) / _ACROSS)
        return EntryRow(_("Trials (+ or −)"), _TrialBoxes(rows, self._width))

    def _to_circle(self, label: str, choices: Sequence[str], across: int) -> EntryRow:
        return EntryRow(label, self._centered(choices, across, 15))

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
