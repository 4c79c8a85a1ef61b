"""The list or file, and its preview, in which every entry can be corrected."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField
from therapy.accounts.models import Clinic, User
from therapy.imports.calendar.entries import MOST_ENTRIES, SCHOOL_DAY, Entry
from therapy.imports.calendar.reading import MOST_BYTES, read_calendar
from therapy.imports.problems import BadFile
from therapy.imports.reading.delimited import decode
from therapy.imports.reading.refusals import refuse_other_kinds
from therapy.schedule import days_off
from therapy.schedule.calendar import school_year_of
from therapy.schedule.calendar_forms import SchoolForm
from therapy.schedule.models import DayKind
from therapy.schedule.periods import DAY

# The kind of an entry until she says what it is.
UNKNOWN = "unknown"


class SourceForm(SchoolForm):
    text = forms.CharField(
        label=_("Paste the district’s dates"),
        required=False,
        widget=forms.Textarea(
            {
                "rows": 9,
                "placeholder": "Aug 24 First day of school\nNov 25-27 Thanksgiving\n"
                "Dec 21 - Jan 1 Winter break\nJune 10 Last day of school",
            }
        ),
    )
    file = forms.FileField(label=_("Or choose a calendar file (.ics)"), required=False)
    year = forms.TypedChoiceField(label=_("School year"), coerce=int)
    field_order = ["text", "file", "year", "school"]

    def __init__(self, *args: Any, user: User, clinic: Clinic, **options: Any) -> None:
        super().__init__(*args, user=user, **options)
        self.zone = clinic.zone
        # In June, the list in her hand is next year's.
        now = self.initial["year"] = school_year_of(clinic.today() + 30 * DAY)
        years = [(year, f"{year}–{year + 1}") for year in range(now - 2, now + 2)]
        self.fields["year"].choices = years  # type: ignore[attr-defined]

    def clean(self) -> None:
        text, file = self.cleaned_data.get("text"), self.cleaned_data.get("file")
        if self.errors:
            return
        if bool(text) == bool(file):
            raise ValidationError(_("Paste a list or choose a file, one of the two."))
        try:
            if file:
                if file.size > MOST_BYTES:
                    raise BadFile(str(_("This file is larger than 2 MB.")))
                refuse_other_kinds(data := file.read())
                text, _warnings = decode(data)
            self.entries: list[Entry] = read_calendar(
                text or "", self.cleaned_data["year"], self.zone
            )
        except BadFile as problem:
            self.add_error("file" if file else "text", str(problem))


class EntryForm(forms.Form):
    reason = forms.CharField(label=_("Name"), max_length=100, required=False)
    starts_on = DayField(label=_("From"), required=False)
    ends_on = DayField(label=_("To"), required=False)
    kind = forms.ChoiceField(
        label=_("What it is"),
        required=False,
        choices=[
            (DayKind.HOLIDAY.value, _("Holiday")),
            (DayKind.CLOSED.value, _("Closure")),
            (DayKind.FIRST_DAY.value, _("First day")),
            (DayKind.LAST_DAY.value, _("Last day")),
            (SCHOOL_DAY, _("School day")),
        ],
    )

    def __init__(self, *args: Any, rest_have_school: bool = False, **options: Any) -> None:
        super().__init__(*args, **options)
        self.rest_have_school = rest_have_school
        if self["kind"].value() == UNKNOWN:
            field = self.fields["kind"]
            field.choices = [(UNKNOWN, _("Choose")), *field.choices]  # type: ignore[attr-defined]

    def clean_kind(self) -> str:
        if (kind := self.cleaned_data["kind"]) != UNKNOWN:
            return str(kind)
        if not self.rest_have_school:
            raise ValidationError(_("Is there school that day?"))
        return SCHOOL_DAY

    def clean(self) -> None:
        found = self.cleaned_data
        if found.get("kind") == SCHOOL_DAY:
            self.errors.clear()
        elif not (self.errors or found["starts_on"]):
            self.add_error("starts_on", _("Enter the date."))
        elif not self.errors:
            if found["kind"] in (DayKind.FIRST_DAY, DayKind.LAST_DAY):
                found["ends_on"] = None
            days_off.validate(found["kind"], found["starts_on"], found["ends_on"])


EntryForms = forms.formset_factory(
    EntryForm, extra=0, max_num=MOST_ENTRIES, absolute_max=MOST_ENTRIES, validate_max=True
)
