"""The National Provider Identifier: ten digits, of which the last checks the others."""

import re

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

# The check is Luhn's, over the number as it would stand on a US health card.
_CARD_PREFIX = "80840"


def validate_npi(npi: str) -> None:
    if not re.fullmatch(r"[0-9]{10}", npi):
        raise ValidationError(_("An NPI has ten digits."))
    digits = [int(each) for each in reversed(_CARD_PREFIX + npi)]
    doubled = [sum(divmod(2 * each, 10)) for each in digits[1::2]]
    if sum([*digits[::2], *doubled]) % 10:
        raise ValidationError(_("That is not a valid NPI. Look for a wrong or swapped digit."))
