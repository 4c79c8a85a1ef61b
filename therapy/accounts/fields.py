"""Form parts that every feature shares."""

from datetime import date
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

# For every date but a birth date. A mistyped year is refused before any arithmetic sees it.
EARLIEST, LATEST = date(2000, 1, 1), date(2099, 12, 31)


def validate_year(day: date) -> None:
    if not EARLIEST <= day <= LATEST:
        message = _("Check the year: it must be from %(first)d to %(last)d.")
        raise ValidationError(message % {"first": EARLIEST.year, "last": LATEST.year})


class DatePicker(forms.DateInput):
    """The tablet's own date picker, which reads and writes ISO dates only."""

    input_type = "date"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%d")


class TimePicker(forms.TimeInput):
    input_type = "time"

    def __init__(self) -> None:
        super().__init__(format="%H:%M")


class DayField(forms.DateField):
    widget = DatePicker
    default_validators = [validate_year]


class PeriodForm(forms.Form):
    start = DayField(label=gettext_lazy("From"))
    end = DayField(label=gettext_lazy("To"))

    def clean(self) -> None:
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start and end and end < start:
            self.add_error("end", _("The period ends before it starts. Choose a later date."))


class FormRenderer(TemplatesSetting):
    """Gives every form the same labels, help and errors."""

    form_template_name = "site/form.html"
    field_template_name = "site/field.html"
