"""The forms for a report period, a report's draft and its withdrawal."""

import uuid
from dataclasses import replace
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator
from django.utils.translation import gettext_lazy as _

from therapy.accounts.fields import DayField
from therapy.accounts.models import User
from therapy.audit.digests import digest_of
from therapy.clients.models import Client, Language
from therapy.reports.models import ReportPeriod
from therapy.reports.subject import Judgement
from therapy.reports.week.drafts import (
    TRANSLATED,
    GoalDraft,
    GoalWording,
    ReportDraft,
    ReportWording,
)
from therapy.saving import edits

_BACKWARD = _("The period ends before it starts. Choose a later date.")
_LONGEST_TEXT, _LONGEST_REASON = 20_000, 500

OVERALL = (*TRANSLATED, *(f"{name}_translation" for name in TRANSLATED), "with_notes")
OF_A_GOAL = ("paragraph", "translation", "judgement", "with_samples")
# These are stored as None while she leaves their drafted text alone.
FOLLOW_THE_DRAFT = ("paragraph", "home_play")
_TEXTS = {
    "paragraph": _("Paragraph"),
    "comment": _("Your comment"),
    "recommendation": _("Your recommendation"),
    "home_play": _("Play at home"),
    "reason": _("Reason for the correction"),
}
_TICKS = {
    "with_notes": _("Include session notes and remarks"),
    "with_samples": _("Include the first and latest work samples"),
}


class ReportPeriodForm(forms.ModelForm):
    class Meta:
        model = ReportPeriod
        fields = ["name", "school", "starts_on", "ends_on", "due_on"]
        field_classes = dict.fromkeys(("starts_on", "ends_on", "due_on"), DayField)
        help_texts = {"name": _("Such as “Quarter 2” or “Fall term”.")}

    def __init__(self, *args: Any, user: User, **options: Any) -> None:
        super().__init__(*args, **options)
        schools = Client.objects.visible_to(user).current().values_list("school", flat=True)
        named = sorted({*schools, self.instance.school} - {""})
        choices = [("", _("All my children")), *((school, school) for school in named)]
        self.fields["school"] = forms.ChoiceField(label=_("For"), choices=choices, required=False)
        if not named:
            del self.fields["school"]

    def clean(self) -> None:
        start = self.cleaned_data.get("starts_on", date.min)
        if self.cleaned_data.get("ends_on", date.max) < start:
            self.add_error("ends_on", _BACKWARD)
        if self.cleaned_data.get("due_on", date.max) < start:
            self.add_error("due_on", _("Reports cannot be due before the period starts."))


class _LongTextField(forms.CharField):
    """With no `maxlength`, which would silently cut what she pastes."""

    def __init__(self, label: Any, *, rows: int = 3, longest: int = _LONGEST_TEXT) -> None:
        box = forms.Textarea(attrs={"rows": rows, "dir": "auto"})
        limit = MaxLengthValidator(longest)
        super().__init__(label=label, required=False, widget=box, validators=[limit])

    def to_python(self, value: Any) -> str:
        return _tidy(super().to_python(value) or "")


def _hidden() -> forms.CharField:
    return forms.CharField(required=False, widget=forms.HiddenInput)


class WithdrawalForm(forms.Form):
    reason = _LongTextField(_("Why are you withdrawing it?"), rows=2, longest=_LONGEST_REASON)

    def clean_reason(self) -> str:
        if not (reason := str(self.cleaned_data["reason"])):
            raise forms.ValidationError(_("Give the reason."))
        return reason


def box(name: str, language: Language = Language.ENGLISH) -> forms.Field:
    """The field for one value of a `ReportWording` or a `GoalWording`."""
    translated = _("%(label)s, in %(language)s")
    judgements = [("", _("Choose…")), *Judgement.choices]
    match name:
        case "judgement":
            return forms.ChoiceField(label=_("Your judgment"), choices=judgements, required=False)
        case "with_notes" | "with_samples":
            return forms.BooleanField(label=_TICKS[name], required=False)
        case "translation":
            words = {"label": _("Your words on this goal"), "language": language.label}
            return _LongTextField(translated % words, rows=2)
    text = name.removesuffix("_translation")
    label, longest = _TEXTS[text], _LONGEST_REASON if text == "reason" else _LONGEST_TEXT
    words = {"label": label, "language": language.label}
    return _LongTextField(label if text == name else translated % words, rows=2, longest=longest)


class DraftForm(forms.Form):
    """A `shown` field is the digest of the drafted text in a box: unchanged, it is not hers."""

    revision = forms.IntegerField(widget=forms.HiddenInput)
    page_id = forms.UUIDField(widget=forms.HiddenInput)
    seen = _hidden()
    home_play_shown = _hidden()

    def __init__(self, data: Any = None, *, draft: ReportDraft) -> None:
        super().__init__(data)
        self.draft, report = draft, draft.report
        # What is stored for each box, which the page's script saves as she types.
        self.stored: dict[str, Any] = {}
        self.initial = {
            "revision": report.revision,
            "page_id": uuid.uuid4(),
            "seen": draft.figures,
            "home_play_shown": digest_of(_tidy(draft.drafted_home_play)),
        }
        texts = [name for name in TRANSLATED if draft.corrects or name != "reason"]
        translations = [f"{name}_translation" for name in texts if draft.is_translated]
        self.overall = [*texts, *translations, "with_notes"]
        for name in self.overall:
            self._add_box(name, "", getattr(draft.wording, name), draft.drafted_home_play)
        if draft.is_translated and draft.drafted_home_play:
            self.fields["home_play_translation"].help_text = _(
                "The drafted suggestions are already translated. Type here only if you change them."
            )
        if draft.corrects:
            self._add_dates()
        samples = self.draft.goals_with_samples if draft.is_for_family else set()
        for goal in draft.goals:
            self._add_goal(goal, has_samples=goal.key in samples)

    def _add_box(self, name: str, goal_key: str, stored: Any, drafted: str) -> None:
        field, html_name = box(name, self.draft.language), _named(name, goal_key)
        field.widget.attrs |= {"data-box": name, "data-goal": goal_key}
        if name in FOLLOW_THE_DRAFT:
            field.widget.attrs["data-drafted"] = _tidy(drafted)
        if name.endswith("translation"):
            field.widget.attrs["lang"] = self.draft.language
        self.fields[html_name], self.stored[html_name] = field, stored
        self.initial[html_name] = drafted if stored is None else stored

    def _add_dates(self) -> None:
        labels = {"starts_on": _("First day"), "ends_on": _("Last day")}
        for (name, label), day in zip(labels.items(), self.draft.dates[1:], strict=True):
            self.fields[name], self.initial[name] = DayField(label=label), day
            if str(day) == self.data.get(name):
                self.fields[name].validators = []  # stored dates stand, whatever their years

    def _add_goal(self, goal: GoalDraft, *, has_samples: bool) -> None:
        hers = goal.hers
        offered = {
            "paragraph": True,
            "translation": self.draft.is_translated,
            "judgement": goal.needs_judgement or hers.judgement,
            "with_samples": has_samples,
        }
        for name in filter(offered.get, offered):
            self._add_box(name, goal.key, getattr(hers, name), goal.drafted)
        if self.draft.is_for_family:
            self.fields[_named("paragraph", goal.key)].label = _(
                "Your words on this goal (optional)"
            )
        hidden = {
            "shown": digest_of(_tidy(goal.drafted)),
            "basis": hers.basis if hers.is_touched else goal.figures,
            "figures": goal.figures,
        }
        for name, value in hidden.items():
            self.fields[_named(name, goal.key)] = _hidden()
            self.initial[_named(name, goal.key)] = value

    @property
    def goals(self) -> list[tuple[GoalDraft, dict[str, forms.BoundField]]]:
        return [(goal, self._boxes_of(goal.key)) for goal in self.draft.goals]

    def _boxes_of(self, key: str) -> dict[str, forms.BoundField]:
        return {
            name: self[_named(name, key)] for name in OF_A_GOAL if _named(name, key) in self.fields
        }

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("ends_on", date.max) < data.get("starts_on", date.min):
            self.add_error("ends_on", _BACKWARD)

    def is_valid_beside_other_saves(self) -> bool:
        # These record what this page showed, so they are never merged with another page's save.
        own = ("revision", "page_id", "seen", "basis_", "figures_")
        as_typed = [name for name in self.fields if name.startswith(own)]
        is_stale = self.data.get("revision") != str(self.draft.report.revision)
        return edits.is_valid(self, as_typed=as_typed, is_stale=is_stale)

    def wording(self) -> ReportWording:
        data, report = self.cleaned_data, self.draft.report
        values = {name: data[name] for name in self.overall}
        values["home_play"] = _if_edited(data["home_play"], data["home_play_shown"])
        if self.draft.corrects:
            dates = (data["starts_on"], data["ends_on"])
            is_moved = dates != (report.starts_on, report.ends_on)
            values["dates"] = list(map(str, dates)) if is_moved else None
        wording = replace(self.draft.wording, **values)
        # A goal added since her page loaded is not in the form; one removed keeps its words.
        for goal in self.draft.goals:
            if data[f"figures_{goal.key}"]:
                wording = wording.with_goal(goal.key, self._goal_wording(goal))
        return wording

    def _goal_wording(self, goal: GoalDraft) -> GoalWording:
        data, key = self.cleaned_data, goal.key
        values = {name: data[field.name] for name, field in self._boxes_of(key).items()}
        values["paragraph"] = _if_edited(values["paragraph"], data[f"shown_{key}"])
        basis = data[f"figures_{key}" if f"checked_{key}" in self.data else f"basis_{key}"]
        return replace(goal.hers, basis=basis, **values)


def _named(name: str, goal_key: str) -> str:
    return f"{name}_{goal_key}" if goal_key else name


def _tidy(text: str) -> str:
    """As a browser sends it back."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _if_edited(text: str, shown: str) -> str | None:
    return None if digest_of(text) == shown else text
