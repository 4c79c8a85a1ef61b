from datetime import datetime, time, timedelta, tzinfo
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField
from therapy.accounts.models import User
from therapy.audit.actions import Kind
from therapy.audit.digests import Head
from therapy.audit.queries import Search


class TrailFilter(forms.Form):
    """It is sent in the address, so it holds ids and never a name."""

    user = forms.ModelChoiceField(
        User.objects.all(), label=_("Who"), required=False, empty_label=_("Anyone")
    )
    kind = forms.ChoiceField(
        label=_("Did what"), choices=[("", _("Anything")), *Kind.choices], required=False
    )
    start = DayField(label=_("From"), required=False)
    end = DayField(label=_("To"), required=False)
    child = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start and end and end < start:
            self.add_error("end", _("The last day is before the first."))

    def search(self, zone: tzinfo) -> Search:
        chosen: dict[str, Any] = self.cleaned_data
        start, end = chosen["start"], chosen["end"]
        return Search(
            user_id=chosen["user"] and chosen["user"].pk,
            client_id=chosen["child"],
            kind=Kind(chosen["kind"]) if chosen["kind"] else None,
            since=start and datetime.combine(start, time(), zone),
            until=end and datetime.combine(end + timedelta(days=1), time(), zone),
        )


class ChildSearch(forms.Form):
    words = forms.CharField(
        label=_("Name or ID"),
        max_length=200,
        required=False,
        widget=forms.SearchInput({"autocomplete": "off"}),
    )
    archived = forms.BooleanField(label=_("Only discharged children"), required=False)


class CheckForm(forms.Form):
    noted = forms.CharField(
        label=_("A mark that you noted earlier (optional)"),
        help_text=_("The check then also proves that the trail up to that mark is unchanged."),
        max_length=200,
        required=False,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"}),
    )

    def clean_noted(self) -> list[str]:
        typed = self.cleaned_data["noted"]
        try:
            return [str(Head.parse(typed))] if typed else []
        except ValueError:
            message = _("A mark is a number, a colon, and four groups of eight letters and digits.")
            raise forms.ValidationError(message) from None


class EraseForm(forms.Form):
    typed_name = forms.CharField(
        label=_("To confirm, type the child’s name"),
        max_length=300,
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
        error_messages={"required": _("Type the child’s name. Nothing was erased.")},
    )
