from typing import TYPE_CHECKING

from django import forms
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


def _file_field(label: "StrOrPromise") -> forms.FileField:
    # An empty file is let through, since the reader has a better message for it.
    return forms.FileField(
        label=label,
        allow_empty_file=True,
        help_text=_("A CSV or text file. You will see a preview before anything is saved."),
        error_messages={"required": _("Choose a file first.")},
    )


class RosterFileForm(forms.Form):
    file = _file_field(_("Roster file"))


class ResultsFileForm(forms.Form):
    file = _file_field(_("Results file"))
