"""Who a report is from and about: the top of its first page, and the foot of every page."""

from dataclasses import replace
from io import BytesIO

from django.utils.translation import gettext as _
from reportlab.platypus import Flowable, Image, Spacer

from therapy.accounts.models import Clinic, Logo
from therapy.reports.characters import one_line
from therapy.reports.charts.marks import ACCENT
from therapy.reports.dates import period_text
from therapy.reports.heading import correction_lines, details_of
from therapy.reports.pdf.blocks import Blocks, Cell, grid, rule
from therapy.reports.pdf.text import BODY, HEADING, QUIET, STRONG, SUBHEADING, TITLE, Span
from therapy.reports.subject import Subject

_LOGO_WIDTH, _LOGO_HEIGHT, _TITLE_WIDTH = 110, 34, 150


def letterhead(
    blocks: Blocks, clinic: Clinic, logo: Logo | None, title: str, subject: Subject
) -> list[Flowable]:
    service = _("Occupational therapy")
    source = [blocks.paragraph(one_line(clinic.name) or service, style=HEADING)]
    source += [blocks.paragraph(service, style=QUIET)] if clinic.name else []
    what = [
        blocks.paragraph(title, style=replace(HEADING, right=True)),
        blocks.paragraph(period_text(subject.start, subject.end), style=replace(BODY, right=True)),
    ]
    cells: list[Cell] = [source, what]
    widths = [blocks.width - _TITLE_WIDTH, _TITLE_WIDTH]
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
