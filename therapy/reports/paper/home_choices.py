"""Which activities go on a child's home sheet: ours to suggest, and hers to choose."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client, Language
from therapy.goals.models import Goal, in_use_on
from therapy.sessions.queries import counted_results

MOST_ACTIVITIES, _FEWEST_SUGGESTED = 3, 2
# An activity that the child has not done for longer is as good as new.
_REMEMBERED = timedelta(days=365)


class HomeSheetForm(forms.Form):
    activity = forms.ModelMultipleChoiceField(
        Activity.objects.in_use(),
        error_messages={
            "required": _("Choose at least one activity."),
            "invalid_choice": _("One of those activities is no longer in use. Choose again."),
            "invalid_pk_value": _("That is not an activity. Choose again."),
        },
    )

    def clean_activity(self) -> Any:
        if len(chosen := self.cleaned_data["activity"]) > MOST_ACTIVITIES:
            raise forms.ValidationError(_("One page holds three activities. Choose fewer."))
        return chosen


@dataclass
class Choice:
    activity: Activity
    # The active goals that it would help with.
    goals: list[Goal] = field(default_factory=list)
    is_suggested: bool = False
    # Her own activity, some of which would print in English for this family.
    lacks_translation: bool = False

    @property
    def fits(self) -> bool:
        return bool(self.goals)


def choices_for(client: Client, today: date) -> list[Choice]:
    """Every activity in use. The suggested ones come first, and then the others that fit."""
    activities = list(Activity.objects.in_use().prefetch_related("skills"))
    goals = client.goals.filter(in_use_on(timezone.localdate())).prefetch_related("skills")
    results = counted_results(since=today - _REMEMBERED, until=today).filter(
        participant__client=client
    )
    done = set(results.order_by().values_list("activity", "goal").distinct())
    done |= {(goal.measured_by_id, goal.pk) for goal in goals if goal.measured_by_id}
    known = {activity for activity, _goal in done}
    shared_by = Counter(skill for activity in activities for skill in activity.skills.all())
    choices = {
        each: Choice(each, lacks_translation=_lacks_translation(each, client.language))
        for each in activities
    }
    rankings = []
    for goal in goals:
        fits = {
            each: ((each.pk, goal.pk) in done, fit * (2 if each.pk in known else 1))
            for each in activities
            if (fit := _fit(each, goal, shared_by)) or (each.pk, goal.pk) in done
        }
        rankings.append(sorted(fits, key=fits.__getitem__, reverse=True))
        for each in fits:
            choices[each].goals.append(goal)
    for each in _suggested(rankings):
        choices[each].is_suggested = True
    return sorted(choices.values(), key=lambda each: (not each.is_suggested, not each.goals))


def _fit(activity: Activity, goal: Goal, shared_by: Counter[Skill]) -> float:
    """A skill that few activities work on says more than one that most do."""
    skills = set(activity.skills.all())
    common = skills & set(goal.skills.all())
    if not activity.uses_cards and not activity.is_own:
        # Spoons and scissors take dexterity, but are no answer to a goal about dexterity.
        rarest = min((shared_by[skill] for skill in skills), default=0)
        if all(shared_by[skill] > rarest for skill in common):
            return 0
    return sum(1 / shared_by[skill] for skill in common)


def _suggested(rankings: Sequence[Sequence[Activity]]) -> list[Activity]:
    """The best for each goal. If that is only one, the next best too."""
    best = list(dict.fromkeys(ranking[0] for ranking in rankings if ranking))
    rest = dict.fromkeys([*best, *(each for ranking in rankings for each in ranking)])
    return list(rest)[: min(max(len(best), _FEWEST_SUGGESTED), MOST_ACTIVITIES)]


def _lacks_translation(activity: Activity, language: str) -> bool:
    if not activity.is_own or language == Language.ENGLISH:
        return False
    guide = activity.guide
    typed = guide.get("translations", {}).get(language, {})
    printed = {
        "name": activity.name,
        "how_to_play": guide.get("how_to_play") or activity.summary,
        "watch_for": guide.get("watch_for"),
    }
    return any(english and not typed.get(part) for part, english in printed.items())
