from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField, PeriodForm
from therapy.accounts.models import User
from therapy.clients.models import Client, ClientQuerySet
from therapy.elsewhere.columns import COLUMNS, columns_of
from therapy.elsewhere.models import DateStyle, DistrictFormat, TimeStyle
from therapy.reports.subject import Judgement


class TickUntilForm(forms.Form):
    day = DayField(label=_("Up to and including"))


class SheetForm(PeriodForm):
    school = forms.ChoiceField(label=_("School"), required=False)

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        self._hers = Client.objects.visible_to(user)
        schools = sorted(set(self._hers.exclude(school="").values_list("school", flat=True)))
        choices = [("", _("All my children")), *((each, each) for each in schools)]
        self.fields["school"].choices = choices  # type: ignore[attr-defined]
        if len(schools) < 2:
            self.fields["school"].widget = forms.HiddenInput()

    @property
    def clients(self) -> ClientQuerySet:
        school = self.cleaned_data["school"]
        return self._hers.filter(school=school) if school else self._hers


class ColumnsForm(forms.Form):
    dates = forms.ChoiceField(label=_("Dates"), choices=DateStyle.choices)
    times = forms.ChoiceField(label=_("Times"), choices=TimeStyle.choices)
    # Every column's key, as the page's arrows left them.
    order = forms.CharField(label=_("Order"), max_length=2000, widget=forms.HiddenInput)

    def __init__(self, data: Any, district: DistrictFormat) -> None:
        chosen = [each.key for each in columns_of(district)]
        headings = {each["key"]: each["heading"] for each in district.columns}
        order = " ".join(dict.fromkeys([*chosen, *COLUMNS]))
        super().__init__(
            data, initial={"dates": district.dates, "times": district.times, "order": order}
        )
        for key, column in COLUMNS.items():
            self.fields[f"use_{key}"] = forms.BooleanField(
                label=column.heading, required=False, initial=key in chosen
            )
            label = _("Heading for %(column)s") % {"column": column.heading}
            self.fields[f"heading_{key}"] = forms.CharField(
                label=label,
                max_length=80,
                required=False,
                initial=headings.get(key, ""),
                widget=forms.TextInput({"placeholder": column.heading, "aria-label": label}),
            )

    @property
    def _keys(self) -> list[str]:
        asked = (self["order"].value() or "").split()
        return [key for key in dict.fromkeys([*asked, *COLUMNS]) if key in COLUMNS]

    def rows(self) -> Iterator[tuple[str, forms.BoundField, forms.BoundField]]:
        return ((key, self[f"use_{key}"], self[f"heading_{key}"]) for key in self._keys)

    def clean(self) -> None:
        data, taken = self.cleaned_data, set()
        chosen = [key for key in self._keys if data.get(f"use_{key}")]
        data["columns"] = [{"key": n, "heading": data.get(f"heading_{n}", "")} for n in chosen]
        if not chosen:
            raise forms.ValidationError(_("Tick at least one column."))
        for column in columns_of(DistrictFormat(columns=data["columns"])):
            if (heading := str(column.heading).casefold()) in taken:
                message = _("Another column is already headed “%s”.") % column.heading
                self.add_error(f"heading_{column.key}", message)
            taken.add(heading)


class JudgementsForm(forms.Form):
    def __init__(self, data: Any, district: DistrictFormat) -> None:
        super().__init__(data, initial=district.judgements)
        for value, label in Judgement.choices:
            self.fields[value] = forms.CharField(label=label, max_length=200, required=False)
