"""The computer's seats: the pace that she chooses, and what each seat plans to do next."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

import games

__all__ = ["USUAL_PACE", "pace_field", "pace_words", "plans"]

USUAL_PACE = "steady"
_PACE_NAMES = {
    "very_slow": gettext_lazy("Very slow"),
    "slow": gettext_lazy("Slow"),
    "steady": gettext_lazy("Steady"),
    "brisk": gettext_lazy("Brisk"),
    "quick": gettext_lazy("Quick"),
}


def pace_field(last: str) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("The computer’s pace"),
        help_text=_("If it has a seat. Like a person, it varies a little and sometimes slips."),
        choices=[(pace, _PACE_NAMES[pace]) for pace in games.PACES],
        initial=last or USUAL_PACE,
        required=False,
        widget=forms.RadioSelect,
    )


def pace_words(pace: str) -> str:
    return _("%(pace)s computer") % {"pace": _PACE_NAMES[pace].lower()}


def plans(game: games.AnyGame, seats: Iterable[int], pace: str) -> list[dict[str, Any]]:
    """Each is made from that seat's own view. A seat that would wait has none."""
    made = (games.plan(game.view(seat), pace=pace or USUAL_PACE, seed=game.seed) for seat in seats)
    return [plan.to_json() for plan in made if plan]
