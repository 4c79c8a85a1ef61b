"""Minutes delivered against minutes owed, for each mandate in force in the period."""

from collections.abc import Sequence

from django.utils.translation import gettext as _
from reportlab.platypus import Flowable, Spacer

from therapy.reports.dates import period_text
from therapy.reports.pdf.blocks import Blocks
from therapy.reports.pdf.text import SMALL, STRONG, Span
from therapy.schedule.minutes import Balance

__all__ = ["mandates_section"]


def mandates_section(blocks: Blocks, balances: Sequence[Balance]) -> list[Flowable]:
    if not balances:
        return []
    headings = [_("Mandate"), _("In force"), _("Owed"), _("Delivered"), _("Balance")]
    rows: list[list[Span]] = [
        [
            str(each.mandate),
            period_text(each.start, each.end),
            str(each.owed),
            str(each.delivered),
            (_balance(each), STRONG),
        ]
        for each in balances
    ]
    # Without this, "Delivered" would seem to disagree with the period's total.
    how = _(
        "Only the mandate’s own service counts. A make-up counts on the date that it makes up, "
        "whenever it was held. Missed sessions do not lower what is owed."
    )
    return [
        *blocks.heading(_("Minutes delivered against minutes owed")),
        blocks.table(headings, rows, [30, 30, 10, 13, 19], right=(2, 3, 4)),
        Spacer(0, 3),
        blocks.paragraph(how, style=SMALL),
    ]


def _balance(balance: Balance) -> str:
    if balance.remaining:
        return _("%(minutes)s remaining") % {"minutes": balance.remaining}
    return _("%(minutes)s extra") % {"minutes": balance.extra} if balance.extra else _("Met")
