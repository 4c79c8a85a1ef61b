"""The dates that a plan may have. A mistyped year is refused before any arithmetic sees it."""

from datetime import date

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

EARLIEST, LATEST = date(2000, 1, 1), date(2099, 12, 31)


def validate_year(day: date) -> None:
    if not EARLIEST <= day <= LATEST:
        raise ValidationError(_("Check the year: it must be from 2000 to 2099."))


def validate_dates(starts_on: date, ends_on: date | None) -> None:
    for field, day in (("starts_on", starts_on), ("ends_on", ends_on)):
        try:
            validate_year(day or starts_on)
        except ValidationError as error:
            raise ValidationError({field: error}) from None
    if ends_on and ends_on < starts_on:
        raise ValidationError({"ends_on": _("This is before the first day. Choose a later date.")})
