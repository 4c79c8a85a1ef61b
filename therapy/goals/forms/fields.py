"""A field for each measure's value, in the unit that she thinks in."""

from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from therapy.catalog.scales import Assistance
from therapy.goals.measures import ATTAINMENT_NAMES, Measure

__all__ = ["field_value", "value_field"]


class _MinutesAndSeconds(forms.MultiWidget):
    template_name = "goals/minutes_and_seconds.html"

    def __init__(self) -> None:
        whole = {"min": 0, "inputmode": "numeric"}
        super().__init__([forms.NumberInput(whole), forms.NumberInput(whole)])

    def decompress(self, value: Any) -> list[int | None]:
        return [None, None] if value is None else list(divmod(int(value), 60))


class _SecondsField(forms.MultiValueField):
    def __init__(self, **options: Any) -> None:
        parts = [
            forms.IntegerField(min_value=0, max_value=most, required=False) for most in (600, 3600)
        ]
        super().__init__(parts, widget=_MinutesAndSeconds(), require_all_fields=False, **options)

    def compress(self, parts: list[int | None]) -> int | None:
        return 60 * (parts[0] or 0) + (parts[1] or 0) if parts else None


def value_field(measure: str, name: str) -> forms.Field:
    """Never required: whether it is needed depends on the measure chosen."""
    options: dict[str, Any] = {"required": False, "label": name}
    blank = [("", _("Not set"))]
    match measure:
        case Measure.ACCURACY:
            options["label"] = _("%(name)s, in percent") % {"name": name}
            return forms.DecimalField(min_value=0, max_value=100, decimal_places=2, **options)
        case Measure.COUNT:
            options["label"] = _("%(name)s, per session") % {"name": name}
            return forms.IntegerField(min_value=0, max_value=9999, **options)
        case Measure.RATE:
            options["label"] = _("%(name)s, per minute") % {"name": name}
            return forms.DecimalField(min_value=0, max_value=9999, decimal_places=2, **options)
        case Measure.REACTION:
            options["label"] = _("%(name)s, in seconds") % {"name": name}
            return forms.DecimalField(min_value=0, max_value=600, decimal_places=2, **options)
        case Measure.DURATION:
            return _SecondsField(**options)
    levels = Assistance.choices if measure == Measure.ASSISTANCE else ATTAINMENT_NAMES.items()
    return forms.TypedChoiceField(
        choices=[*blank, *levels], coerce=int, empty_value=None, **options
    )


def field_value(value: Decimal | int | None) -> Decimal | int | None:
    """A stored 80.00 as the 80 that she typed."""
    if value is None:
        return None
    return int(value) if value == int(value) else Decimal(value).normalize()
