"""How dates read in reports and charts."""

from datetime import date

from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _


def day_text(day: date) -> str:
    return format_date(day, _("M j, Y"))


def period_text(start: date, end: date) -> str:
    if start == end:
        return day_text(start)
    return _("%(start)s to %(end)s") % {"start": day_text(start), "end": day_text(end)}
