"""The forms of the school calendar."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField
from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.schedule.models import DayKind

_EVERY_SCHOOL = "*"


class SchoolForm(forms.Form):
    school = forms.ChoiceField(
        label=_("School"),
        error_messages={"required": _("Choose one. Colleagues have children at other schools.")},
    )

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        named = Client.objects.current().exclude(school="").order_by()
        hers = {
            fold(name): name for name in named.visible_to(user).values_list("school", flat=True)
        }
        choices = [(_EVERY_SCHOOL, _("Every school")), *((hers[key],) * 2 for key in sorted(hers))]
        field: Any = self.fields["school"]
        # Those schools may keep another calendar, so "every school" must not be an oversight.
        field.required = any(
            fold(name) not in hers for name in named.values_list("school", flat=True).distinct()
        )
        field.choices = [("", _("Choose…")), *choices] if field.required else choices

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
