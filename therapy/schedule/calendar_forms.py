"""The forms of the school calendar."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField
from therapy.accounts.models import Role, User
from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.schedule.models import DayKind

_EVERY_SCHOOL = "*"


class SchoolForm(forms.Form):
    school = forms.ChoiceField(
        label=_("School"),
        error_messages={"required": _("Choose one. A holiday holds for your colleagues too.")},
    )

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        named = Client.objects.visible_to(user).current().exclude(school="")
        hers = {fold(name): name for name in named.values_list("school", flat=True)}
        choices = [(_EVERY_SCHOOL, _("Every school")), *((hers[key],) * 2 for key in sorted(hers))]
        field: Any = self.fields["school"]
        # A colleague's schools may keep another calendar, so "every school" must be meant.
        others = User.objects.exclude(pk=user.pk).exclude(role=Role.ASSISTANT)
        field.required = self.changes_minutes() and others.filter(clients__isnull=False).exists()
        field.choices = [("", _("Choose…")), *choices] if field.required else choices

    def changes_minutes(self) -> bool:
        return True

    def clean_school(self) -> str:
        school: str = self.cleaned_data["school"]
        return "" if school == _EVERY_SCHOOL else school


class ClosureForm(SchoolForm):
    kind = forms.TypedChoiceField(
        label=_("What it is"), choices=DayKind.choices, required=False, empty_value=DayKind.CLOSED
    )
    reason = forms.CharField(label=_("Name (optional)"), max_length=100, required=False)
    starts_on = DayField(label=_("First day"))
    ends_on = DayField(label=_("Last day (if more than one)"), required=False)
    field_order = ["starts_on", "ends_on", "kind", "school", "reason"]

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, user=user, **options)
        if not user.can_plan:
            self.fields["kind"].choices = [(DayKind.CLOSED.value, DayKind.CLOSED.label)]  # type: ignore[attr-defined]

    def changes_minutes(self) -> bool:
        return not self.is_bound or self.data.get("kind") not in (None, DayKind.CLOSED)
