"""Flows children's reports onto numbered pages, each under its letterhead."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _
from reportlab import rl_config
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Flowable,
    Frame,
    Image,
    PageBreak,
    PageTemplate,
    Spacer,
)
from reportlab.platypus.doctemplate import ActionFlowable

from therapy.accounts.models import Clinic, Logo, Paper
from therapy.jobs.progress import report
from therapy.reports.charts.marks import ACCENT, GRID
from therapy.reports.pdf.blocks import Blocks, Cell, grid, rule
from therapy.reports.pdf.text import (
    BODY,
    HEADING,
    QUIET,
    SMALL,
    STRONG,
    SUBHEADING,
    TITLE,
    Span,
    main_font,
)
from therapy.reports.subject import Subject, correction_lines, details_of
from therapy.reports.wording import one_line, period_text

# Binary streams are smaller than ASCII85 ones, and much quicker to write.
rl_config.useA85 = 0

PAGE_SIZES = {Paper.LETTER.value: LETTER, Paper.A4.value: A4}
_SIDE, _TOP, _BOTTOM = 48, 42, 62
_PAGE_NUMBER_WIDTH = 80

_LOGO_WIDTH, _LOGO_HEIGHT, _TITLE_WIDTH = 110, 34, 150


@dataclass(eq=False)
class PdfPart:
    """One child's report. `footer` goes on each of its pages."""

    blocks: Blocks
    story: list[Flowable]
    footer: str
    language: str = settings.LANGUAGE_CODE


def text_width(paper: str) -> float:
    return PAGE_SIZES[paper][0] - 2 * _SIDE


def write_pages(parts: Sequence[PdfPart], *, paper: str, title: str, duplex: bool = False) -> bytes:
    """`duplex` ends each part on an even page, so that no sheet holds two children."""
    file = BytesIO()
    frame = Frame(
        _SIDE, _BOTTOM, text_width(paper), PAGE_SIZES[paper][1] - _TOP - _BOTTOM, 0, 0, 0, 0
    )
    document = BaseDocTemplate(
        file,
        pagesize=PAGE_SIZES[paper],
        pageTemplates=[PageTemplate(frames=[frame])],
        title=title,
        author="",
        subject="",
        creator="Deftdeck",
        lang=parts[0].language,
        initialFontName=main_font(),
    )
    story = [
        each
        for n, part in enumerate(parts)
        for each in (PageBreak(), _PartStart(part, n, len(parts)), *part.story)
    ]
    canvas = partial(_NumberingCanvas, duplex=duplex, height=PAGE_SIZES[paper][1])
    document.build(story[1:], canvasmaker=canvas)
    return file.getvalue()


class Continued(ActionFlowable):
    """From here on, each new page starts with these words in its margin. Empty ones end that."""

    def __init__(self, words: str) -> None:
        super().__init__()
        self._words = words

    def apply(self, document: BaseDocTemplate) -> None:
        assert isinstance(document.canv, _NumberingCanvas)
        document.canv.continuing = self._words


class _PartStart(ActionFlowable):
    def __init__(self, part: PdfPart, done: int, total: int) -> None:
        super().__init__()
        self._part, self._progress = part, (done, total)

    def apply(self, document: BaseDocTemplate) -> None:
        report("Drawing the pages", *self._progress)
        assert isinstance(document.canv, _NumberingCanvas)
        document.canv.end_part()
        document.canv.part = self._part


class _NumberingCanvas(Canvas):
    """Each page shows its margins as a form, which is filled once "of y" is known."""

    part: PdfPart
    continuing = ""

    def __init__(self, *args: Any, duplex: bool, height: float, **options: Any) -> None:
        super().__init__(*args, **options)
        self._duplex, self._page_height = duplex, height
        # For each page of the part: its form's name, and the words that head the next page.
        self._margins: list[tuple[str, str]] = []

    def showPage(self) -> None:
        name = f"margins{self.getPageNumber()}"
        self._margins.append((name, self.continuing))
        self.doForm(name)
        super().showPage()

    def end_part(self) -> None:
        pages, self._margins, carried = self._margins, [], ""
        for number, (name, continuing) in enumerate(pages, 1):
            self.beginForm(name)
            with translation.override(self.part.language):
                self._footer(self.part, _("Page %(x)s of %(y)s") % {"x": number, "y": len(pages)})
            if carried:
                self._running_head(self.part.blocks, carried)
            self.endForm()
            carried = continuing
        if self._duplex and len(pages) % 2:
            super().showPage()

    def save(self) -> None:
        self.end_part()
        super().save()

    def _running_head(self, blocks: Blocks, words: str) -> None:
        head = blocks.paragraph(words, style=replace(STRONG, size=SMALL.size, right=True))
        head.wrapOn(self, blocks.width, _TOP)
        head.drawOn(self, _SIDE, self._page_height - _TOP + 6)

    def _footer(self, part: PdfPart, page: str) -> None:
        blocks = part.blocks
        cells = [
            blocks.paragraph(part.footer, style=SMALL),
            blocks.paragraph(page, style=replace(SMALL, right=True)),
        ]
        widths = [blocks.width - _PAGE_NUMBER_WIDTH, _PAGE_NUMBER_WIDTH]
        footer = grid([cells], widths, ("LINEABOVE", (0, 0), (-1, 0), 0.6, GRID), padding=(4, 0))
        _width, height = footer.wrapOn(self, blocks.width, _BOTTOM)
        footer.drawOn(self, _SIDE, _BOTTOM - 10 - height)


def letterhead(
    blocks: Blocks, clinic: Clinic, logo: Logo | None, title: str, subject: Subject
) -> list[Flowable]:
    service, period = _("Occupational therapy"), period_text(subject.start, subject.end)
    source = [blocks.paragraph(one_line(clinic.name) or service, style=HEADING)]
    source += [blocks.paragraph(service, style=QUIET)] if clinic.name else []
    what = [
        blocks.paragraph(title, style=replace(HEADING, right=True)),
        blocks.paragraph(period, style=replace(BODY, right=True)),
    ]
    cells: list[Cell] = [source, what]
    title_width = max(_TITLE_WIDTH, blocks.text_width(period) + 6)
    widths = [blocks.width - title_width, title_width]
    if logo:
        scale = min(_LOGO_WIDTH / logo.width, _LOGO_HEIGHT / logo.height)
        cells.insert(0, Image(BytesIO(logo.png), logo.width * scale, logo.height * scale))
        taken = logo.width * scale + 10
        widths[:1] = [taken, widths[0] - taken]
    name = one_line(str(subject.client))
    details: list[Span] = []
    for label, value in details_of(subject, clinic):
        details += [(f"{' · ' if details else ''}{label}: ", QUIET), value]
    story = [
        grid([cells], widths),
        rule(ACCENT, 2, before=4, after=5),
        blocks.paragraph(name, style=replace(TITLE, size=19) if len(name) < 80 else SUBHEADING),
        blocks.paragraph(*details),
    ]
    if clinic.is_demo:
        demo = _("Demo report: this child and every figure here are fictional.")
        story.append(blocks.paragraph(demo, style=STRONG))
    if correction := correction_lines(subject, clinic):
        story.append(blocks.notice(*correction))
    return [*story, Spacer(0, 2)]


def footer_text(clinic: Clinic, title: str, subject: Subject) -> str:
    parts = [one_line(str(subject.client)), title, period_text(subject.start, subject.end)]
    if subject.finalized and subject.finalized.version > 1:
        parts.append(_("Version %(version)s") % {"version": subject.finalized.version})
    return " · ".join([*parts, _("Fictional demo data")] if clinic.is_demo else parts)
