"""The forms that build a goal by hand and that edit one."""

from collections.abc import Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from django import forms
from django.forms.models import model_to_dict
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField
from therapy.catalog.forms import skill_choices
from therapy.catalog.guides import ladder_of, level_name
from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client
from therapy.goals import agreement
from therapy.goals.editing import fixed_fields
from therapy.goals.models import Criterion, Goal
from therapy.goals.queries import result_days
from therapy.goals.reading import read
from therapy.goals.rewording import DATE_SLOT
from therapy.goals.screen_measures import ACCESS_METHODS, offers_of
from therapy.goals.services import FIXED_FIELDS
from therapy.goals.term_forms import TermsForm, initial_from, short_text, unsaved
from therapy.goals.wording import write_sentence
from therapy.measures import DEFAULT_MEASURE, MEASURES
from therapy.measures.scales import Source

_TEXTS = ("task", "conditions", "screen_measure", "screen_measure_label", "access")

_DEFAULTS = {
    "measure": DEFAULT_MEASURE,
    "source": Source.TABLE,
    "min_trials": 5,
    "needed": 3,
    **{f"target_{key}": each.first_target for key, each in MEASURES.items()},
}


class ScreenMeasureFields(forms.Form):
    # static/goals/screen-measure.js fills it with the chosen activity's.
    screen_measure = forms.CharField(
        label=_("What it measures"), required=False, widget=forms.Select
    )
    access = forms.ChoiceField(
        label=_("Count only games played by"),
        required=False,
        choices=[("", _("the method of the first game")), *ACCESS_METHODS.items()],
        help_text=_("Times by drag, by tap and by switch cannot be compared with one another."),
    )

    screen_only = [key for key, each in MEASURES.items() if each.needs_screen]

    @cached_property
    def offers(self) -> dict[str, Any]:
        return {
            "chosen": self["screen_measure"].value() or "",
            "screen_only": self.screen_only,
            "by_activity": {
                str(activity.pk): [
                    {"key": offer.key, "text": offer.choice_text, "measure": offer.measure}
                    for offer in offers_of(activity).values()
                ]
                for activity in Activity.objects.in_use().exclude(game="")
            },
        }

    def apply_screen_measure(self) -> None:
        """The activity's measure decides the goal's unit and direction."""
        values = self.cleaned_data
        if self.fields["screen_measure"].disabled:
            values["screen_measure_label"] = self.initial["screen_measure_label"]
            return
        activity = values.get("measured_by") if values.get("source") == Source.SCREEN else None
        key = values.pop("screen_measure", "")
        if not activity:
            if values.get("measure") in self.screen_only:
                self.add_error("measure", _("Only an on-screen activity can time reactions."))
        elif offer := offers_of(activity).get(key):
            values.update(
                screen_measure=key,
                screen_measure_label=offer.label if key else "",
                measure=offer.measure,
                direction="higher" if offer.higher_is_better else "lower",
                unit="",
            )
        else:
            problem = _("%(activity)s does not measure that.") % {"activity": activity}
            self.add_error("screen_measure", problem)


class GoalForm(TermsForm, ScreenMeasureFields):
    task = short_text("", 200, _("Such as “deal cards one at a time”."))
    conditions = short_text(_("Conditions"), 200, _("Such as “given a full deck”."))
    source = forms.ChoiceField(label=_("Where it is worked on"), choices=Source)
    measured_by = forms.ModelChoiceField(
        Activity.objects.in_use().exclude(game=""),
        label=_("Logged by"),
        required=False,
        empty_label=_("Me, as I watch"),
        help_text=_("An on-screen activity logs its measures by itself."),
    )
    min_level = forms.TypedChoiceField(
        label=_("Easiest level that counts"),
        coerce=int,
        empty_value=None,
        required=False,
        help_text=_("Easier games, and games with your own settings, are charted but not judged."),
    )
    skills = forms.ModelMultipleChoiceField(
        Skill.objects.none(), label=_("Skills"), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: Any, client: Client, today: date, initial: Mapping[str, Any]) -> None:
        super().__init__(data, {**_DEFAULTS, "starts_on": today, **initial})
        self.client = client
        self.fields["task"].label = _("%(name)s will…") % {"name": client.short_name}
        self.fields["sentence"].widget.attrs["placeholder"] = " "  # lets CSS tell if it is empty
        skills = self.fields["skills"]
        assert isinstance(skills, forms.ModelMultipleChoiceField)
        skills.queryset = skill_choices(initial.get("skills", ()))
        self._offer_levels()

    @property
    def built_sentence(self) -> str:
        """Empty while a part that it needs is missing or wrong."""
        if not self.criterion_text:
            return ""
        return write_sentence(*unsaved(self.values), self.client.short_name)

    @property
    def to_store(self) -> dict[str, Any]:
        """Of a valid form."""
        values = self.values
        return values | {
            "sentence": self.words or self.built_sentence,
            "sentence_is_built": not self.words,
            "threshold": values["threshold"] or 0,  # only an unconfirmed goal can lack one
            "skills": self.cleaned_data["skills"],
        }

    def _terms(self, inputs: Mapping[str, Any]) -> dict[str, Any]:
        activity = inputs.get("measured_by") if inputs.get("source") == Source.SCREEN else None
        return super()._terms(inputs) | {
            **{name: inputs.get(name, "") for name in _TEXTS},
            "source": inputs.get("source"),
            "measured_by": activity,
            "min_level": inputs.get("min_level") if activity else None,
        }

    def clean(self) -> None:
        if self.cleaned_data.get("source") != Source.SCREEN:
            self.errors.pop("measured_by", None)
        self.apply_screen_measure()
        super().clean()
        values = self._terms(self.cleaned_data)
        self._check_level(values["min_level"], values["measured_by"])
        if not (self.words or self.errors) and "task" in self.changed_data:
            self._check_task(values)
        for name, typed in list(self.cleaned_data.items()):
            if isinstance(typed, str) and DATE_SLOT in typed:
                self.add_error(name, _("Put a date in place of %s, or take it out.") % DATE_SLOT)

    def _check_task(self, values: Mapping[str, Any]) -> None:
        """A built sentence must not state a term in its task and then give another."""
        words = f"{self.client.short_name} will {values['task']}."
        differing = agreement.conflicts(words, values)
        term = differing[0].term if differing else None
        # A figure in another unit describes the task.
        if term == "max_assistance" or (term not in (None, "measure") and not read(words).unsure):
            message = _("This says “%(phrase)s”, and the criterion does not. Change one of them.")
            self.add_error("task", message % {"phrase": differing[0].phrase})

    def _offer_levels(self) -> None:
        self.ladders = {
            str(activity.pk): [f"{each.number}: {each.name}" for each in ladder_of(activity)]
            for activity in Activity.objects.exclude(game="")
        }
        numbers = range(1, max(map(len, self.ladders.values()), default=0) + 1)
        field = self.fields["min_level"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", _("Any level")), *((each, level_name(each)) for each in numbers)]

    def _check_level(self, level: int | None, activity: Activity | None) -> None:
        if level and activity and level > len(ladder_of(activity)):
            self.add_error("min_level", _("%(name)s has no such level.") % {"name": activity})


class EditGoalForm(GoalForm):
    kind = forms.ChoiceField(
        label=_("Why are you editing this goal?"),
        choices=[("change", _("The goal has changed")), ("correct", _("To fix a mistake"))],
        widget=forms.RadioSelect,
        help_text=_(
            "After a change, earlier sessions and reports keep the goal as it was. "
            "A fix applies to them too, so they are judged again."
        ),
    )
    changes_on = DayField(label=_("A change applies from"), required=False)

    def __init__(self, data: Any, goal: Goal, today: date, version: Criterion | None) -> None:
        """`version` is one to fix, if not the newest."""
        *earlier, newest = goal.criteria.all()
        self.criterion = version or newest
        self.is_earlier = self.criterion != newest
        then = goal.as_of(self.criterion.starts_on)
        stored = {**model_to_dict(then), "measured_by": goal.measured_by, **self.criterion.values}
        if then.sentence_is_built:
            stored["sentence"] = ""
        self.goal = goal
        self.fixed = FIXED_FIELDS | {"total"} if self.is_earlier else fixed_fields(goal)
        super().__init__(data, goal.client, today, initial_from(self._without_stand_ins(stored)))
        for name in self.fixed & self.fields.keys():
            self.fields[name].disabled = True
        self.fields["direction"].disabled = "higher_is_better" in self.fixed
        if stored["sentence"] and self.criterion.confirmed:
            differing = agreement.conflicts(stored["sentence"], stored)
            self.overruled = [each for each in differing if each.term in self.criterion.own_terms]
        days = result_days(goal)
        self.earliest = self.criterion.starts_on if earlier else date.min
        self.latest = max(today + timedelta(1), self.criterion.starts_on)
        # After a session today, a new criterion starts tomorrow so that it is not rejudged.
        default = today + timedelta(1) if today in days else today
        self.initial["changes_on"] = max(default, self.criterion.starts_on)
        # With no past to keep, every edit is a fix. So is settling what the words meant all along.
        self.has_results = bool(days)
        self.has_past = bool(days or earlier) and not self.is_earlier
        self.initial["kind"] = "change" if self.has_past and stored["confirmed"] else "correct"
        self.fields["kind"].disabled = self.fields["changes_on"].disabled = not self.has_past

    @staticmethod
    def _without_stand_ins(stored: dict[str, Any]) -> dict[str, Any]:
        """What was stored only because a column cannot be empty is asked for, not suggested."""
        if stored["confirmed"] or stored["threshold"]:
            return stored
        reading = read(stored["sentence"])
        if reading.target is None:
            stored = stored | {"threshold": None}
        if reading.higher_is_better is None and stored["higher_is_better"]:
            stored = stored | {"higher_is_better": None}
        return stored

    def clean_changes_on(self) -> date | None:
        """None for a fix."""
        if self.cleaned_data.get("kind") != "change":
            return None
        day: date | None = self.cleaned_data["changes_on"]
        if day is None:
            raise forms.ValidationError(_("Enter the day on which the change begins."))
        if day > self.latest:
            raise forms.ValidationError(_("Choose tomorrow at the latest."))
        if day < self.earliest:
            raise forms.ValidationError(
                _("This goal last changed on %(day)s. Choose that day or a later one.")
                % {"day": date_format(self.earliest)}
            )
        return day

    @property
    def to_store(self) -> dict[str, Any]:
        values = super().to_store
        # A term that the page does not show has not changed.
        hidden = set() if MEASURES[values["measure"]].counts_trials else {"min_trials"}
        which = {"version": self.criterion} if self.is_earlier else {}
        return {name: values[name] for name in values.keys() - hidden - self.fixed} | which


class PhaseForm(forms.Form):
    label = forms.CharField(
        label=_("What changed"),
        max_length=40,
        error_messages={"required": _("Say what changed, such as “Full deck”.")},
    )
    starts_on = DayField(label=_("From"))

    def __init__(self, data: Any, today: date) -> None:
        super().__init__(data, initial={"starts_on": today})
        self.today = today

    def clean_starts_on(self) -> date:
        day: date = self.cleaned_data["starts_on"]
        if day > self.today:
            raise forms.ValidationError(_("This date is in the future."))
        return day
