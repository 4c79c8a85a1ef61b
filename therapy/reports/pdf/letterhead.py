"""Who a report is from and about: the top of its first page, and the foot of every page."""

from dataclasses import replace

from django.utils.translation import gettext as _
from reportlab.platypus import Flowable, Spacer

from therapy.accounts.models import Clinic
from therapy.reports.characters import one_line
from therapy.reports.charts.marks import ACCENT
from therapy.reports.dates import day_text, period_text
from therapy.reports.pdf.blocks import Blocks, grid, rule
from therapy.reports.pdf.text import BODY, HEADING, QUIET, STRONG, SUBHEADING, TITLE, Span
from therapy.reports.subject import Subject


def letterhead(blocks: Blocks, clinic: Clinic, title: str, subject: Subject) -> list[Flowable]:
    service = _("Occupational therapy")
    source = [blocks.paragraph(one_line(clinic.name) or service, style=HEADING)]
    source += [blocks.paragraph(service, style=QUIET)] if clinic.name else []
    what = [
        blocks.paragraph(title, style=replace(HEADING, right=True)),
        blocks.paragraph(period_text(subject.start, subject.end), style=replace(BODY, right=True)),
    ]
    name = one_line(str(subject.client))
    story = [
        grid([[source, what]], [blocks.width - 180, 180]),
        rule(ACCENT, 2, before=6, after=9),
        blocks.paragraph(name, style=TITLE if len(name) < 80 else SUBHEADING),
        blocks.paragraph(*_details(clinic, subject)),
    ]
    if clinic.is_demo:
        demo = _("Demo report: this child and every figure here are fictional.")
        story.append(blocks.paragraph(demo, style=STRONG))
    return [*story, Spacer(0, 2)]


def footer_text(clinic: Clinic, title: str, subject: Subject) -> str:
    parts = [one_line(str(subject.client)), title, period_text(subject.start, subject.end)]
    return " · ".join([*parts, _("Fictional demo data")] if clinic.is_demo else parts)


def _details(clinic: Clinic, subject: Subject) -> list[Span]:
    client = subject.client
    details = [
        (_("ID"), client.external_id),
        (_("Born"), day_text(client.birth_date) if client.birth_date else ""),
        (_("School"), client.school),
        (_("Grade"), client.grade),
        (_("Printed"), day_text(clinic.today())),
    ]
    spans: list[Span] = []
    for label, value in details:
        if value:
            spans += [(f"{' · ' if spans else ''}{label}: ", QUIET), one_line(value)]
    return spans
