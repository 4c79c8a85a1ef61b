"""The forms for keeping backups, and for restoring one."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django import forms
from django.utils import formats
from django.utils.translation import gettext_lazy as _

from therapy.accounts import setup_code
from therapy.accounts.forms import ConfirmedForm, FirstUserForm
from therapy.backup import drives, places
from therapy.backup.retention import Copy

_AS_TYPED = {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}


class FolderField(forms.CharField):
    """A folder on the server that exists."""

    def __init__(self, **options: Any) -> None:
        widget = forms.TextInput(attrs=_AS_TYPED)
        super().__init__(required=False, max_length=500, widget=widget, **options)

    def clean(self, value: Any) -> Path | None:
        # Windows' "Copy as path" adds quotation marks.
        if not (typed := super().clean(value).strip("\"'“”")):
            return None
        folder = Path(f"{typed}{os.sep}")  # "H:" alone is not the top of that drive
        if not (folder.is_absolute() and drives.is_folder(folder)):
            message = _("The computer that runs Deftdeck has no folder %(folder)s.")
            raise forms.ValidationError(message % {"folder": typed})
        return folder


class PlaceForm(ConfirmedForm):
    drive = forms.ChoiceField(
        label=_("Drives found"),
        # None is chosen for her: the only one may be a second partition of this computer's disk.
        help_text=_(
            "Choose one that you can unplug, or a school drive. Deftdeck cannot tell those from "
            "a second drive inside this computer, which would be lost with it."
        ),
        required=False,
        widget=forms.RadioSelect,
        error_messages={"invalid_choice": _("That drive is no longer plugged in.")},
    )
    folder = FolderField(
        label=_("Or a folder on a school drive"),
        help_text=_("Paste its address, such as H:\\My files."),
    )
    field_order = ["drive", "folder"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.drives = places.offered()
        choices = [(str(each), each.name or each.drive) for each in self.drives]
        self.fields["drive"].choices = choices  # type: ignore[attr-defined]
        if not (choices or self.data.get("drive")):
            del self.fields["drive"]

    def clean_folder(self) -> Path | None:
        folder: Path | None = self.cleaned_data["folder"]
        if folder and not places.is_apart(folder):
            raise forms.ValidationError(
                _("That folder is on this computer’s own disk, and would be lost with it.")
            )
        if not (folder or self.data.get("drive")):
            raise forms.ValidationError(_("Choose a drive, or give a folder."))
        return folder

    @property
    def place(self) -> Path:
        return Path(self.cleaned_data["folder"] or self.cleaned_data["drive"])


class SetUpCodeForm(forms.Form):
    code = FirstUserForm.base_fields["code"]

    def clean_code(self) -> str:
        if not setup_code.matches(self.cleaned_data["code"]):
            raise forms.ValidationError(_("That is not the set-up code."))
        return ""


class LookForm(forms.Form):
    folder = FolderField(label=_("The folder that holds the backups"))


class RestoreForm(forms.Form):
    found = forms.ChoiceField(
        label=_("Backups found, newest first"),
        required=False,
        widget=forms.Select,
        error_messages={"invalid_choice": _("That backup is no longer there.")},
    )
    file = forms.FileField(label=_("A backup file"), required=False)
    key = forms.CharField(
        label=_("Recovery key"),
        required=False,
        strip=False,
        max_length=1000,
        widget=forms.TextInput(attrs=_AS_TYPED),
        help_text=_(
            "It is on your recovery sheet. Capitals, spaces and dashes do not matter. "
            "If the backup has a passphrase instead, type that."
        ),
    )

    def __init__(self, copies: Sequence[Copy], *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        choices = [(str(each.path), _described(each)) for each in copies]
        self.fields["found"].choices = choices  # type: ignore[attr-defined]
        if choices or self.data.get("found"):
            self.fields["file"].label = _("Or another backup file")
        else:
            del self.fields["found"]

    def clean_file(self) -> Any:
        if not (self.cleaned_data["file"] or self.data.get("found")):
            raise forms.ValidationError(_("Choose a backup."))
        return self.cleaned_data["file"]


def _described(copy: Copy) -> str:
    """In this computer's time zone: the clinic's is not known yet."""
    moment = formats.date_format(copy.begun_at.astimezone(), "D, M j, Y, g:i A")
    return f"{moment} · {copy.path.parent}"
