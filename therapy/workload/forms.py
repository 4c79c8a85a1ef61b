from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField, TimePicker
from therapy.accounts.models import Clinic, User
from therapy.clients.models import Client, is_current
from therapy.clients.namesakes import namesakes_of
from therapy.goals.models import in_use_on
from therapy.notes.consults import adults_around
from therapy.notes.models import LONGEST_CONSULT_LINE
from therapy.sessions import clock
from therapy.workload.models import MOST_MINUTES, TimeKind


def _minutes_field() -> forms.IntegerField:
    message = _("Give whole minutes, from 1 to %s.") % MOST_MINUTES
    return forms.IntegerField(
        label=_("Minutes"),
        min_value=1,
        max_value=MOST_MINUTES,
        widget=forms.NumberInput({"inputmode": "numeric"}),
        error_messages=dict.fromkeys(["required", "invalid", "min_value", "max_value"], message),
    )


def _offer(field: forms.Field, answers: Iterable[object]) -> None:
    """Each becomes a button that fills the field in: see workload/fields.html."""
    field.answers = list(answers)  # type: ignore[attr-defined]


class OtherTimeForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("What was it?"),
        choices=TimeKind,
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose one.")},
    )
    minutes = _minutes_field()
    date = DayField(label=_("Date"))
    client = forms.ModelChoiceField(
        Client.objects.none(), label=_("About a child"), required=False, empty_label=_("No child")
    )
    remark = forms.CharField(label=_("Remark (optional)"), max_length=200, required=False)

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        _offer(self.fields["minutes"], (10, 15, 20, 30, 45, 60, 90, 120))
        field = self.fields["client"]
        assert isinstance(field, forms.ModelChoiceField)
        # An entry keeps its child after she is archived.
        offered = is_current() | Q(pk=self.initial.get("client"))
        self.children = field.queryset = Client.objects.visible_to(user).filter(offered)
        field.label_from_instance = namesakes_of(user).name  # type: ignore[method-assign,assignment]


class ConsultForm(forms.Form):
    with_whom = forms.CharField(label=_("With whom?"), max_length=LONGEST_CONSULT_LINE)
    topic = forms.CharField(label=_("About what?"), max_length=LONGEST_CONSULT_LINE)
    minutes = _minutes_field()
    date = DayField(label=_("Date"))
    end = forms.TimeField(label=_("Ended at"), widget=TimePicker)

    def __init__(
        self, *args: Any, user: User, client: Client, clinic: Clinic, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        self._zone = clinic.zone
        goals = client.goals.filter(in_use_on(clinic.today()), parent=None)
        answers = {"with_whom": adults_around(client), "topic": [goal.title for goal in goals]}
        for phrase in user.phrases.filter(section__in=answers):
            answers[phrase.section].append(phrase.text.replace("{name}", client.short_name))
        for name, offered in answers.items():
            _offer(self.fields[name], offered)
        _offer(self.fields["minutes"], (5, 10, 15, 20, 30, 45))

    def clean(self) -> None:
        data = self.cleaned_data
        if not {"date", "end"} <= data.keys():
            return
        moments = clock.moments_showing(data.pop("date"), data.pop("end"), self._zone)
        if moments:
            data["ended_at"] = moments[0]
        else:
            self.add_error("end", clock.skipped_time())
