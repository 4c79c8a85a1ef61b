"""The building blocks of a report, all as wide as the page's text."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _
from reportlab.platypus import CondPageBreak, Flowable, HRFlowable, Spacer, Table

from therapy.reports.charts.marks import ACCENT, GRID, INK, MUTED
from therapy.reports.pdf.text import BODY, HEADING, QUIET, SMALL, STRONG, Span, Typesetter

WASH = "#f3f1ec"
Cell = Flowable | Sequence[Flowable] | str
_EVERY_CELL = ((0, 0), (-1, -1))


def grid(
    rows: Sequence[Sequence[Cell]],
    widths: Sequence[float],
    *commands: tuple[Any, ...],
    padding: tuple[float, float] = (0, 0),
    **options: Any,
) -> Table:
    """A table with no look of its own. `padding` is vertical, then horizontal."""
    vertical, horizontal = padding
    style = [
        ("VALIGN", *_EVERY_CELL, "TOP"),
        *((f"{side}PADDING", *_EVERY_CELL, vertical) for side in ("TOP", "BOTTOM")),
        *((f"{side}PADDING", *_EVERY_CELL, horizontal) for side in ("LEFT", "RIGHT")),
        *commands,
    ]
    return Table(list(map(list, rows)), list(widths), style=style, hAlign="LEFT", **options)


def rule(
    color: str = GRID, thickness: float = 0.6, before: float = 0, after: float = 0
) -> Flowable:
    return HRFlowable("100%", thickness, "butt", color, spaceBefore=before, spaceAfter=after)


class Blocks(Typesetter):
    def __init__(self, width: float) -> None:
        super().__init__()
        self.width = width

    def heading(self, title: str, *, room: float = 85) -> list[Flowable]:
        """Moves to the next page unless this one has `room` points for it and what follows."""
        return [
            CondPageBreak(room),
            Spacer(0, 11),
            self.paragraph(title, style=HEADING),
            rule(ACCENT, 0.9, before=1, after=5),
        ]

    def labeled(self, label: str, text: str) -> Flowable:
        return self.paragraph((f"{label}: ", QUIET), text)

    def table(
        self,
        headings: Sequence[str],
        rows: Sequence[Sequence[Span]],
        shares: Sequence[float],
        *,
        right: Collection[int] = (),
        heading_size: float = SMALL.size,
        padding: float = 2.5,
    ) -> Table:
        """Runs over pages, inside a row if it must, and repeats its headings.

        `right` lists the columns of numbers, counting from 0.
        """
        head = [(text, replace(SMALL, size=heading_size, bold=True)) for text in headings]
        return grid(
            [
                [self._cell(span, right=n in right) for n, span in enumerate(row)]
                for row in (head, *rows)
            ],
            [self.width * share / sum(shares) for share in shares],
            ("LINEBELOW", *_EVERY_CELL, 0.5, GRID),
            ("LINEBELOW", (0, 0), (-1, 0), 0.6, MUTED),
            ("RIGHTPADDING", *_EVERY_CELL, 8),
            *(("RIGHTPADDING", (n, 0), (n, -1), 13) for n in right),
            padding=(padding, 0),
            repeatRows=1,
            splitInRow=1,
        )

    def notice(self, title: str, *lines: str) -> Table:
        cell = [self.paragraph(title, style=STRONG), *map(self.paragraph, lines)]
        box = ("BOX", *_EVERY_CELL, 0.9, INK)
        return grid(
            [[cell]], [self.width], box, padding=(7, 10), spaceBefore=8, spaceAfter=2, splitInRow=1
        )

    def no_data(self, explanation: str) -> Table:
        return self.notice(_("No data for this period"), explanation)

    def signature(self, name: str) -> Flowable:
        """`name` may be empty, for whoever signs to fill in."""
        under = [self.paragraph(name)] if name else []
        under.append(self.paragraph(_("Signature"), style=SMALL))
        lines = grid(
            [[under, Spacer(0, 0), self.paragraph(_("Date"), style=SMALL)]],
            [self.width * share for share in (0.62, 0.08, 0.3)],
            *(("LINEABOVE", (column, 0), (column, 0), 0.7, INK) for column in (0, 2)),
            padding=(2, 0),
        )
        return grid([[lines]], [self.width], ("TOPPADDING", *_EVERY_CELL, 32))

    def signed(self, words: str) -> Flowable:
        line = ("LINEABOVE", *_EVERY_CELL, 0.7, INK)
        cell = self.paragraph(words, style=STRONG)
        return grid([[cell]], [self.width], line, padding=(3, 0), spaceBefore=14)

    def _cell(self, span: Span, *, right: bool = False) -> Flowable:
        text, style = (span, BODY) if isinstance(span, str) else span
        return self.paragraph(text, style=replace(style, right=right))
