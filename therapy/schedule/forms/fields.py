from collections.abc import Callable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from therapy.accounts.fields import DatePicker
from therapy.schedule.limits import validate_year


class DayField(forms.DateField):
    widget = DatePicker
    default_validators = [validate_year]


class TimePicker(forms.TimeInput):
    input_type = "time"

    def __init__(self) -> None:
        super().__init__(format="%H:%M")


class ServiceForm(forms.Form):
    """A form whose rules live in a service, with the service's refusals beside its fields."""

    def submit(self, service: Callable[..., Any], **context: Any) -> bool:
        if not self.is_valid():
            return False
        try:
            self.result = service(**context, **self.cleaned_data)
        except ValidationError as refusal:
            for name, errors in refusal.update_error_dict({}).items():
                self.add_error(name if name in self.fields else None, ValidationError(errors))
            return False
        return True
