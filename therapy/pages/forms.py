from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.accounts.forms import ClinicForm
from therapy.accounts.models import User
from therapy.catalog.scales import Assistance
from therapy.clients.models import Client


class ClinicSettingsForm(ClinicForm):
    hidden_assistance = forms.TypedMultipleChoiceField(
        label=_("Levels of help to hide"),
        help_text=_("Levels that you never use are left off the session screen."),
        choices=Assistance.choices,
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta(ClinicForm.Meta):
        fields = [
            *ClinicForm.Meta.fields,
            "hidden_assistance",
            "assistants_need_cosign",
            "bills_units",
        ]


class _ChildrenField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        notes = [
            obj.external_id,
            _("archived") if obj.archived_at else "",
            "" if obj.care_team.all() else _("no care team"),
        ]
        detail = ", ".join(str(note) for note in notes if note)
        return f"{obj} ({detail})" if detail else str(obj)


class CaseloadForm(forms.Form):
    clients = _ChildrenField(
        Client.objects.prefetch_related("care_team"),
        label=_("Children"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, member: User, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["clients"].initial = member.clients.all()
