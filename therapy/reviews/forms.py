from collections.abc import Mapping
from datetime import date
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField
from therapy.goals.forms import GoalForm
from therapy.goals.models import GoalState
from therapy.goals.rewording import dates_in
from therapy.goals.term_forms import initial_from
from therapy.progress.queries import GoalProgress

MOST_CHARACTERS = 50_000


class _Lines(forms.CharField):
    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class PresentLevelsForm(forms.Form):
    text = _Lines(
        label=_("Present levels"),
        help_text=_(
            "Add what only you know: strengths, needs, how they affect the school day, and what "
            "the family and the teacher say. Test scores are added below this text."
        ),
        max_length=MOST_CHARACTERS,
        widget=forms.Textarea({"rows": 20}),
    )
    is_up_to_date = forms.BooleanField(
        label=_("My wording now takes in the records up to today"), required=False
    )


class AssessmentForm(forms.Form):
    test = forms.CharField(label=_("Test"), max_length=150)
    given_on = DayField(label=_("Given on"))
    scores = _Lines(
        label=_("Scores"),
        help_text=_("As you want them to print. Deftdeck does not score or interpret a test."),
        max_length=2000,
        widget=forms.Textarea({"rows": 4}),
    )

    def clean_given_on(self) -> date:
        day: date = self.cleaned_data["given_on"]
        if day > timezone.localdate():
            raise forms.ValidationError(_("That day is still to come."))
        return day


class NextYearForm(GoalForm):
    outcome = forms.ChoiceField(
        label=_("On the new goal’s start date, close this year’s as"),
        choices=[(each.value, each.label) for each in (GoalState.MET, GoalState.DISCONTINUED)],
        error_messages={"required": _("Say whether this year’s goal was met.")},
        widget=forms.RadioSelect,
    )

    def __init__(self, data: Any, progress: GoalProgress, values: Mapping[str, Any]) -> None:
        earlier = progress.goal
        initial = initial_from(values)
        if not progress.criterion_reached_on:  # otherwise it is hers to judge
            initial["outcome"] = GoalState.DISCONTINUED
        super().__init__(data, earlier.client, progress.end, initial)
        # As stored now: it may be set to close on a day that is still to come.
        if not earlier.client.goals.filter(pk=earlier.pk, state=GoalState.ACTIVE).exists():
            del self.fields["outcome"]
        self._last_years = set(_dates_among(vars(earlier)))
        if carried := self._carried_over(initial):
            self.fields["keeps_dates"] = forms.BooleanField(
                label=_("Keep last year’s dates in the words: %s") % ", ".join(carried),
                required=False,
            )

    def _carried_over(self, values: Mapping[str, Any]) -> list[str]:
        return [each for each in _dates_among(values) if each in self._last_years]

    def clean_keeps_dates(self) -> None:
        if not self.cleaned_data["keeps_dates"] and self._carried_over(self.data):
            raise forms.ValidationError(_("Change these dates below, or check this box."))


def _dates_among(values: Mapping[str, Any]) -> list[str]:
    texts = (values.get(name) or "" for name in ("title", "task", "conditions", "sentence"))
    return list(dict.fromkeys(each for text in texts for each in dates_in(text)))
