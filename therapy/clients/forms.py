from datetime import date
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DatePicker, DayField
from therapy.accounts.forms import SearchForm, listed_name
from therapy.accounts.models import User
from therapy.clients.models import Client, ClientQuerySet, DominantHand, is_current
from therapy.clients.names import fold
from therapy.clients.namesakes import namesakes_of
from therapy.clients.services import validate_birth_date, validate_external_id


class ClientForm(forms.ModelForm):
    class Meta:
        model = Client
        fields = [
            "given_name",
            "family_name",
            "preferred_name",
            "pronouns",
            "language",
            "other_language",
            "precautions",
            "external_id",
            "medicaid_id",
            "birth_date",
            "dominant_hand",
            "diagnosis",
            "school",
            "grade",
            "teacher",
            "case_manager",
            "parent",
            "review_on",
            "reevaluation_on",
            "reports_every_ten_days",
        ]
        field_classes = {"review_on": DayField, "reevaluation_on": DayField}
        widgets = {
            "birth_date": DatePicker,
            "precautions": forms.Textarea(attrs={"rows": 2}),
        }
        help_texts = {
            "precautions": _(
                "Shown on the child’s page, in every session, and beside play at home."
            ),
            "language": _("The on-screen games speak to the child in this language."),
            "other_language": _("For your own reference, if it is not in the list above."),
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        hand = self.fields["dominant_hand"]
        assert isinstance(hand, forms.ChoiceField)
        hand.choices = [("", _("Not recorded")), *DominantHand.choices]
        self.fields["language"].required = False
        if earlier := self.instance.earlier_schools:
            last_day = max(earlier)
            label = _("%(school)s, until %(day)s, was a mistake and not an earlier school")
            words = {"school": earlier[last_day], "day": date_format(date.fromisoformat(last_day))}
            self.fields["never_moved"] = forms.BooleanField(
                label=label % words,
                required=False,
                help_text=_("Until that day, minutes owed go by that school’s holidays."),
            )
            names = self.Meta.fields
            self.order_fields([*names[: names.index("school") + 1], "never_moved"])

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.pop("never_moved", False):
            kept = sorted(self.instance.earlier_schools.items())[:-1]
            self.cleaned_data["earlier_schools"] = dict(kept)

    def clean_language(self) -> str:
        return str(self.cleaned_data["language"] or self.instance.language)

    def shares_a_name_with(self, client: Client) -> bool:
        typed = {fold(self.data.get(name, "").strip()) for name in ("given_name", "family_name")}
        return bool(typed & {fold(client.given_name), fold(client.family_name)})

    def clean_birth_date(self) -> date | None:
        birth_date: date | None = self.cleaned_data["birth_date"]
        validate_birth_date(birth_date, timezone.localdate())
        return birth_date

    def clean_external_id(self) -> str:
        external_id: str = self.cleaned_data["external_id"]
        validate_external_id(external_id, self.instance)
        return external_id


class CaseloadFilter(SearchForm):
    school = forms.ChoiceField(label=_("School"), required=False)
    archived = forms.BooleanField(label=_("Discharged children"), required=False)

    def __init__(self, *args: Any, schools: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["words"].label = _("Search by name or ID")
        if len(schools) > 1:
            self.fields["school"].choices = [  # type: ignore[attr-defined]
                ("", _("All schools")),
                *zip(schools, schools, strict=True),
            ]
        else:
            del self.fields["school"]

    def narrow(self, clients: ClientQuerySet) -> ClientQuerySet:
        if school := self.wanted("school"):
            clients = clients.filter(school=school)
        clients = clients.exclude(is_current()) if self.wanted("archived") else clients.current()
        return clients.matching(self.wanted("words"))


class CareTeamSearch(SearchForm):
    school = forms.ChoiceField(label=_("School"), required=False)
    show = forms.ChoiceField(
        label=_("Show"),
        required=False,
        choices=[
            ("", _("All children")),
            ("hers", _("This user’s")),
            ("waiting", _("With no care team")),
            ("cosign", _("With nobody to co-sign")),
        ],
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["words"].label = _("Name or ID")
        named = Client.objects.current().exclude(school="").order_by("school")
        schools = [(school, school) for school in named.values_list("school", flat=True).distinct()]
        self.fields["school"].choices = [("", _("All schools")), *schools]  # type: ignore[attr-defined]


class CaseloadForm(forms.Form):
    clients = forms.ModelMultipleChoiceField(Client.objects.all(), required=False)
    # What the page showed as checked: a child who joined her since then must not be taken away.
    had = forms.ModelMultipleChoiceField(Client.objects.all(), required=False)


class _ChildrenField(forms.ModelMultipleChoiceField):
    member: User

    def label_from_instance(self, obj: Any) -> str:
        name = namesakes_of(self.member).name(obj)
        notes = [obj.external_id, obj.school] if name == str(obj) else []
        detail = ", ".join(filter(None, [*notes, str(_("discharged")) if obj.is_archived else ""]))
        return f"{name} ({detail})" if detail else name


class _UserField(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return listed_name(obj)


class HandoverForm(forms.Form):
    successor = _UserField(User.objects.none(), label=_("Hand over to"), empty_label=_("Choose…"))
    until = DayField(
        label=_("Only to cover, until (optional)"),
        required=False,
        help_text=_(
            "After this day, the colleague no longer sees the children and the sessions are back. "
            "Assistants keep their supervisor."
        ),
    )
    clients = _ChildrenField(
        Client.objects.none(),
        label=_("Children"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, *args: Any, member: User, **options: Any) -> None:
        super().__init__(*args, **options)
        assistants = member.assistants.filter(is_active=True)
        others = User.objects.filter(is_active=True).exclude(pk=member.pk)
        self.fields["successor"].queryset = others  # type: ignore[attr-defined]
        children: Any = self.fields["clients"]
        children.queryset, children.member = member.clients.all(), member
        self.fields["assistants"] = forms.ModelMultipleChoiceField(
            assistants,
            label=_("Assistants to supervise"),
            required=False,
            widget=forms.CheckboxSelectMultiple if assistants else forms.MultipleHiddenInput,
        )
        self.initial = {"clients": member.clients.all(), "assistants": assistants}


class HeldForm(forms.Form):
    due_on = forms.DateField(required=False, widget=forms.HiddenInput)
    held_on = DayField(
        label=_("Held on"),
        widget=DatePicker(
            {
                "hx-get": "",
                "hx-select": "#id_next_due_on",
                "hx-target": "#id_next_due_on",
                "hx-swap": "outerHTML",
            }
        ),
    )
    next_due_on = DayField(label=_("The next is due"), required=False)
