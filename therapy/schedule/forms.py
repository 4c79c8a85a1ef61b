"""The forms of the schedule and of mandates."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import EARLIEST, LATEST, DayField, TimePicker
from therapy.accounts.models import User
from therapy.clients.models import Client
from therapy.clients.namesakes import namesakes_of
from therapy.saving import edits
from therapy.saving.refusals import show_refusal
from therapy.schedule import mandate_words
from therapy.schedule.models import Mandate, Per, Repeat
from therapy.sessions.models import Service


class ServiceForm(forms.Form):
    """A form whose rules live in a service, with the service's refusals beside its fields."""

    # For `edits.is_valid`.
    as_typed: tuple[str, ...] = ()
    stored: dict[str, Any] | None = None

    def submit(self, service: Callable[..., Any], **context: Any) -> bool:
        """Changes something that is stored."""
        if not edits.is_valid(self, as_typed=self.as_typed, stored=self.stored):
            return False
        try:
            self.result = service(**context, **self.cleaned_data)
        except ValidationError as refusal:
            show_refusal(self, refusal)
            return False
        return True


class _WhenAndWhere(ServiceForm):
    time = forms.TimeField(label=_("Time"), widget=TimePicker)
    minutes = forms.IntegerField(label=_("Minutes"), min_value=1, max_value=480, initial=30)
    place = forms.CharField(label=_("Place"), max_length=100, required=False)


class OneSessionForm(_WhenAndWhere):
    starts_on = DayField(label=_("Date"))
    service = forms.ChoiceField(
        label=_("Service"), required=False, choices=[("", _("By group size")), *Service.choices]
    )
    clients = forms.ModelMultipleChoiceField(
        label=_("Children (one to six)"),
        queryset=Client.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": _("Choose one to six children."),
            "invalid_choice": _("Choose children from your own caseload."),
        },
    )
    field_order = ["starts_on", "time", "minutes", "place", "service", "clients"]

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        self.children = Client.objects.visible_to(user).current()
        picker: Any = self.fields["clients"]
        picker.queryset, picker.label_from_instance = self.children, namesakes_of(user).name


class RepeatingForm(OneSessionForm):
    weekday = forms.TypedChoiceField(label=_("Day"), choices=list(WEEKDAYS.items()), coerce=int)
    repeat = forms.TypedChoiceField(
        label=_("Repeats"),
        choices=[choice for choice in Repeat.choices if choice[0] != Repeat.ONCE],
        coerce=int,
    )
    starts_on = DayField(label=_("From"))
    ends_on = DayField(label=_("Until (optional)"), required=False)
    field_order = ["weekday", "time", "minutes", "repeat", "starts_on", "ends_on", "place"]
    as_typed: tuple[str, ...] = ("starts_on",)


class StopForm(ServiceForm):
    stops_on = DayField(label=_("No more sessions from"))
    as_typed = ("stops_on",)


class MoveForm(_WhenAndWhere):
    date = DayField(label=_("Date"))
    field_order = ["date"]


class MandateForm(ServiceForm):
    service = forms.ChoiceField(label=_("Service"), choices=Service.choices)
    minutes = forms.CharField(
        label=_("Minutes"),
        max_length=60,
        help_text=_("Such as 2 x 30 for two sessions of 30 minutes, or 60 for any that add up."),
        widget=forms.TextInput({"autocapitalize": "none", "autocorrect": "off"}),
    )
    per = forms.ChoiceField(
        label=_("Each"),
        choices=Per.choices,
        help_text=_(
            "A term runs between the two dates. A year runs from the first day, "
            "and a quarter is a fourth of its school days."
        ),
    )
    starts_on = DayField(
        label=_("First day"),
        help_text=_("Minutes are owed from this day, and only sessions entered here count."),
    )
    ends_on = DayField(label=_("Last day"), required=False, help_text=_("Needed for a term."))

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if sessions := self.initial.get("sessions"):
            self.initial["minutes"] = Mandate(
                minutes=self.initial["minutes"], sessions=sessions
            ).amount

    def clean(self) -> None:
        if "minutes" not in (data := self.cleaned_data):
            return
        try:
            terms = mandate_words.read(data["minutes"])
            if terms.get("per") == mandate_words.BIWEEKLY:
                raise ValueError(_("“Biweekly” has two meanings. Choose the period below instead."))
            if any(terms[name] != data.get(name) for name in terms.keys() & {"service", "per"}):
                raise ValueError(_("This names another service or period than the one chosen."))
            if terms.keys() >= {"minutes", "number"}:
                raise ValueError(_("Write it like 2 × 30."))
            data["sessions"], minutes = (
                terms.get("sessions"),
                terms.get("minutes") or terms.get("number", 0),
            )
            data["minutes"] = mandate_words.total(data["sessions"], minutes)
        except ValueError as error:
            self.add_error("minutes", str(error))


class EndMandateForm(ServiceForm):
    stopped_on = DayField(
        label=_("Last day in force"),
        required=False,
        help_text=_("Minutes up to this day stay owed. Leave it empty to take back an early end."),
    )


class DayConverter:
    """An ISO date in an address. One that no plan can have is not found."""

    regex = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"

    def to_python(self, value: str) -> date:
        if not EARLIEST <= (day := date.fromisoformat(value)) <= LATEST:
            raise ValueError(value)
        return day

    def to_url(self, value: date) -> str:
        return str(value)
