from django import forms
from django.utils.translation import gettext_lazy as _


class RosterFileForm(forms.Form):
    # An empty file is let through, since the reader has a better message for it.
    file = forms.FileField(
        label=_("Roster file"),
        allow_empty_file=True,
        help_text=_("A CSV or text file. You will see a preview before anything is saved."),
        error_messages={"required": _("Choose a file first.")},
    )
