"""Says so on the sheet itself when something a user typed could not be printed."""

from django.utils.translation import gettext as _
from reportlab.platypus import Flowable

from therapy.reports.pdf.blocks import Blocks

__all__ = ["missing_text_warning"]


def missing_text_warning(blocks: Blocks) -> list[Flowable]:
    """Ask once all the text has been set."""
    if not blocks.warnings:
        return []
    return [blocks.notice(_("Warning: some text is missing"), *blocks.warnings)]
