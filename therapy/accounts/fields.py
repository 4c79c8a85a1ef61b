"""Form parts that every feature shares."""

from typing import Any

from django import forms


class DatePicker(forms.DateInput):
    """The tablet's own date picker, which reads and writes ISO dates only."""

    input_type = "date"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%d")
