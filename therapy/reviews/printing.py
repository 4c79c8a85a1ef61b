from django.utils.translation import gettext as _

from therapy.accounts.models import Clinic, Logo
from therapy.reports.pdf.blocks import Blocks, ending_with
from therapy.reports.pdf.pages import PdfPart, footer_text, letterhead, text_width, write_pages
from therapy.reports.pdf.text import FONTS_IN_USE
from therapy.reports.subject import Subject
from therapy.reviews.present_levels import Page


def pdf_of(page: Page, subject: Subject) -> bytes:
    clinic, title = Clinic.load(), _("Present levels")
    with FONTS_IN_USE:
        blocks = Blocks(text_width(clinic.paper))
        top = letterhead(blocks, clinic, Logo.objects.first(), title, subject)
        body = [
            *blocks.heading(title),
            *blocks.prose(page.text),
            *blocks.heading(_("Test scores")),
            *blocks.prose(page.scores_text),
        ]
        body = ending_with(body, blocks.signature(subject.signer_name), blocks.width)
        story = [*top, *blocks.missing_text_notice(), *body]
        part = PdfPart(blocks, story, footer_text(clinic, title, subject))
        return write_pages([part], paper=clinic.paper, title=title)
