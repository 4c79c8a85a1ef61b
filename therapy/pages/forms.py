from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.accounts.forms import ClinicForm
from therapy.accounts.logos import logo_from
from therapy.accounts.models import Logo, User
from therapy.catalog.scales import Assistance
from therapy.clients.models import Client, ClientQuerySet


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


class LogoForm(forms.Form):
    logo = forms.FileField(
        label=_("Picture"),
        help_text=_("PNG, JPEG, GIF or WebP, up to 5 MB. A wide, dark logo prints best."),
        widget=forms.FileInput(attrs={"accept": "image/png,image/jpeg,image/gif,image/webp"}),
        error_messages={"required": _("Choose a picture first.")},
    )

    def clean_logo(self) -> Logo:
        return logo_from(self.cleaned_data["logo"])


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
    # What the page showed as checked: a child who joined her since then must not be taken away.
    had = forms.ModelMultipleChoiceField(
        Client.objects.all(), required=False, widget=forms.MultipleHiddenInput
    )

    def __init__(self, *args: Any, member: User, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial = dict.fromkeys(("clients", "had"), member.clients.all())


class CaseloadFilter(forms.Form):
    words = forms.CharField(
        label=_("Search by name or ID"),
        required=False,
        widget=forms.SearchInput(attrs={"autocomplete": "off", "autocorrect": "off"}),
    )
    school = forms.ChoiceField(label=_("School"), required=False)
    archived = forms.BooleanField(label=_("Archived children"), required=False)

    def __init__(self, *args: Any, schools: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        if len(schools) > 1:
            self.fields["school"].choices = [  # type: ignore[attr-defined]
                ("", _("All schools")),
                *zip(schools, schools, strict=True),
            ]
        else:
            del self.fields["school"]

    def narrow(self, clients: ClientQuerySet) -> ClientQuerySet:
        self.is_valid()  # a field that is not valid narrows nothing
        wanted = self.cleaned_data
        if wanted.get("school"):
            clients = clients.filter(school=wanted["school"])
        archived = bool(wanted.get("archived"))
        return clients.filter(archived_at__isnull=not archived).matching(wanted.get("words", ""))
