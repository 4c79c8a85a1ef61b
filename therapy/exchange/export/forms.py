from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.exchange.export.scope import Reach


class ExportForm(forms.Form):
    reach = forms.TypedChoiceField(
        label=_("Whose records"),
        choices=[(Reach.CASELOAD.name, _("My caseload")), (Reach.CLINIC.name, _("The clinic"))],
        coerce=Reach.__getitem__,
        initial=Reach.CASELOAD.name,
        widget=forms.RadioSelect,
    )
    content = forms.ChoiceField(
        label=_("What to include"),
        choices=[("records", _("The whole record")), ("research", _("Research data only"))],
        initial="records",
        widget=forms.RadioSelect,
        help_text=_(
            "Research data is results and play, tap by tap, without names, IDs, exact dates or "
            "anything typed. Someone who knows a child may still recognize them in it."
        ),
    )
    format = forms.ChoiceField(
        label=_("Kind of file"),
        choices=[("xlsx", _("Excel workbook")), ("zip", _("CSV files in a zip"))],
        initial="xlsx",
        widget=forms.RadioSelect,
        help_text=_("The zip is quicker for years of data, and has the finalized reports as PDFs."),
    )

    def __init__(self, data: Any, *, offers_clinic: bool) -> None:
        super().__init__(data)
        if not offers_clinic:
            self.fields["reach"].disabled = True
            self.fields["reach"].widget = forms.HiddenInput()
