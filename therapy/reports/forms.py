from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _


def _day_field(label: Any) -> forms.DateField:
    return forms.DateField(label=label, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))


class ReportForm(forms.Form):
    start = _day_field(_("From"))
    end = _day_field(_("To"))
    notes = forms.BooleanField(label=_("Include session notes and remarks"), required=False)

    def clean(self) -> None:
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start and end and end < start:
            self.add_error("end", _("The period ends before it starts. Choose a later date."))
