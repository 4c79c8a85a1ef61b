import uuid
from datetime import date, datetime, timedelta
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField, TimePicker
from therapy.accounts.models import Clinic, User
from therapy.clients.models import Client
from therapy.clients.namesakes import namesakes_of
from therapy.sessions import clock
from therapy.sessions.models import PRESENT, Attendance, Service
from therapy.sessions.services import MOST_CHILDREN


class _DatedForm(forms.Form):
    date = DayField(label=_("Date"))

    def __init__(self, *args: Any, clinic: Clinic, **options: Any) -> None:
        super().__init__(*args, **options)
        self.clinic = clinic

    def clean_date(self) -> Any:
        day = self.cleaned_data["date"]
        if day > self.clinic.today():
            raise forms.ValidationError(_("That date is in the future."))
        return day


class MissedSessionForm(_DatedForm):
    service = forms.ChoiceField(
        label=_("Service"),
        required=False,
        choices=[("", _("As planned for that day")), *Service.choices],
    )
    attendance = forms.ChoiceField(
        label=_("Why it was missed"),
        choices=[choice for choice in Attendance.choices if choice[0] not in PRESENT],
        initial=Attendance.STUDENT_ABSENT,
        widget=forms.RadioSelect,
    )


class _ChildrenForm(forms.Form):
    service = forms.ChoiceField(
        label=_("Service"),
        required=False,
        choices=[("", _("By the number of children")), *Service.choices],
    )
    place = forms.CharField(label=_("Place"), max_length=100, required=False)
    clients = forms.ModelMultipleChoiceField(
        Client.objects.none(),
        label=_("Children"),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": _("Choose one to six children.")},
    )

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        field = self.fields["clients"]
        assert isinstance(field, forms.ModelMultipleChoiceField)
        field.queryset = Client.objects.visible_to(user).current()
        field.label_from_instance = namesakes_of(user).name  # type: ignore[method-assign,assignment]

    def clean_clients(self) -> list[Client]:
        clients = list(self.cleaned_data["clients"])
        if len(clients) > MOST_CHILDREN:
            raise forms.ValidationError(_("Choose one to six children."))
        return clients


class GroupForm(_ChildrenForm):
    """Only drawn here: the page starts the session through the outbox."""

    is_practice = forms.BooleanField(label=_("Practice: it counts nowhere"), required=False)
    field_order = ["service", "place", "is_practice", "clients"]


class EarlierSessionForm(_ChildrenForm, _DatedForm):
    start = forms.TimeField(label=_("Start"), widget=TimePicker)
    end = forms.TimeField(label=_("End"), widget=TimePicker)
    overnight = forms.BooleanField(label=_("It ended after midnight"), required=False)
    slot = forms.UUIDField(required=False, widget=forms.HiddenInput)
    planned_on = DayField(required=False, widget=forms.HiddenInput)
    field_order = ["date", "start", "end", "overnight", "service", "place", "clients"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not {"date", "start", "end"} <= data.keys():
            return data
        starts = self._moments("start", data["date"])
        ends = self._moments("end", data["date"] + timedelta(days=data["overnight"]))
        if starts and ends:
            # In the hour that the clocks repeat, take the first end that follows the start.
            data["started_at"] = starts[0]
            data["ended_at"] = next((end for end in ends if end >= starts[0]), ends[0])
            try:
                clock.validate_span(data["started_at"], data["ended_at"])
            except forms.ValidationError as error:
                self.add_error("end", error)
        return data

    @property
    def session(self) -> dict[str, Any]:
        names = ("clients", "started_at", "ended_at", "service", "place")
        return {name: self.cleaned_data[name] for name in names}

    @property
    def planned(self) -> tuple[uuid.UUID, date] | None:
        slot_id, day = self.cleaned_data["slot"], self.cleaned_data["planned_on"]
        return (slot_id, day) if slot_id and day else None

    def _moments(self, field: str, day: Any) -> list[datetime]:
        moments = clock.moments_showing(day, self.cleaned_data[field], self.clinic.zone)
        if not moments:
            self.add_error(field, clock.skipped_time())
        return moments
