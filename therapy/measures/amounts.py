"""Measures whose values are amounts, from zero up."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, count
from math import ceil
from statistics import median
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from therapy.measures.base import Axis, GoalWords, Measure, trimmed, uncapitalized
from therapy.measures.pooling import Pooled
from therapy.measures.scales import duration_text, number_text, seconds_text
from therapy.stats.figures import percent_text, rounded

_MOST_STEPS = 5
_STEPS_IN_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)


class Amount(Measure):
    """A period's figure is the median of its visits."""

    lowest = 0
    highest: int | None = None
    higher_is_better: bool | None = None
    first_target: int | None = None
    slope_words = gettext_lazy("slope %(slope)s a session")

    def overall(self, values: Sequence[Fraction], pooled: Pooled) -> Fraction:
        return median(values)

    def overall_text(self, value: Fraction, pooled: Pooled, target: Fraction) -> str:
        return _("Median %(value)s") % {"value": self.text(value, target)}

    def or_better(self, text: str, higher: bool, *, is_best: bool) -> str:
        words = _("%(value)s or more") if higher else _("%(value)s or less")
        return text if is_best else words % {"value": text}

    def everyday_alone(self, goal: GoalWords, value: Fraction, target: Fraction) -> str:
        return self.everyday(goal, value, target)


class OutOfAHundred(Amount):
    highest, first_target = 100, 80
    is_percentage = True
    slope_words = gettext_lazy("slope %(slope)s percentage points a session")

    def field(self, name: str) -> forms.Field:
        return decimal_field(_("%(name)s, in percent") % {"name": name}, self.highest)


class Accuracy(OutOfAHundred):
    key, label = "accuracy", gettext_lazy("Accuracy")
    figures = buttons = ("trials",)
    boxes = [("trials", gettext_lazy("Trials (+ or −)")), ("/", gettext_lazy("Successes / trials"))]

    def value(self, pooled: Pooled, minutes: int | None) -> Fraction | None:
        return Fraction(100 * pooled.successes, pooled.trials) if pooled.trials else None

    def overall(self, values: Sequence[Fraction], pooled: Pooled) -> Fraction:
        return Fraction(100 * pooled.successes, pooled.trials)

    def text(self, value: Fraction, target: Fraction | None = None) -> str:
        return percent_text(value, target)

    def overall_text(self, value: Fraction, pooled: Pooled, target: Fraction) -> str:
        return pooled.accuracy_text(target)

    def standard(self, goal: GoalWords, target: Fraction) -> str:
        slots = {"number": number_text(target, target)}
        if goal.higher_is_better:
            text = _("succeeding in %(number)s%% or more of trials") % slots
            return _("succeeding in every trial") if target == self.highest else text
        text = _("in no more than %(number)s%% of trials") % slots
        return text if target else _("in none of the trials")

    def everyday(self, goal: GoalWords, value: Fraction, target: Fraction) -> str:
        return self.text(value, target)

    def everyday_result(self, goal: GoalWords, pooled: Pooled, parts: dict[str, Any]) -> str:
        tries = ngettext(
            "%(successes)s of %(trials)s try", "%(successes)s of %(trials)s tries", pooled.trials
        )
        parts["tries"] = tries % {"successes": pooled.successes, "trials": pooled.trials}
        # Where fewer is better, what was tallied is no success.
        if goal.higher_is_better:
            return _("%(name)s succeeded in %(tries)s (%(value)s)") % parts
        return _("it happened in %(tries)s (%(value)s)") % parts

    def axis(self, values: Sequence[Fraction], *, everyday: bool) -> Axis:
        return _("Percent of tries") if everyday else _("Percent of trials"), range(0, 101, 20)


class Count(Amount):
    key, label = "count", gettext_lazy("Count")
    figures = ("count",)
    buttons = ("count", "zero")
    boxes = [("tally", gettext_lazy("Tally")), ("", gettext_lazy("Total"))]

    def value(self, pooled: Pooled, minutes: int | None) -> int | None:
        return pooled.count

    def text(self, value: Fraction, target: Fraction | None = None) -> str:
        return number_text(value, target)

    def or_better(self, text: str, higher: bool, *, is_best: bool) -> str:
        if higher or is_best:
            return super().or_better(text, higher, is_best=is_best)
        return _("%(value)s or fewer") % {"value": text}

    def standard(self, goal: GoalWords, target: Fraction) -> str:
        unit, higher = uncapitalized(trimmed(goal.unit)), goal.higher_is_better
        slots = {"number": number_text(target, target), "unit": unit}
        if not (target or higher):
            return _("with no %(unit)s") % slots if unit else _("with a count of zero")
        if unit and higher:
            return _("with %(number)s or more %(unit)s per session") % slots
        if unit:
            return _("with %(number)s or fewer %(unit)s per session") % slots
        if higher:
            return _("%(number)s or more times per session") % slots
        return _("%(number)s or fewer times per session") % slots

    def everyday(self, goal: GoalWords, value: Fraction, target: Fraction) -> str:
        # Her unit is a plural, such as "cards".
        number, unit = self.text(value, target), goal.unit.strip()
        return f"{number} {unit}" if unit and number != "1" else number

    def everyday_alone(self, goal: GoalWords, value: Fraction, target: Fraction) -> str:
        if goal.unit.strip():
            return self.everyday(goal, value, target)
        text = ngettext("%(number)s time", "%(number)s times", 1 if value == 1 else 2)
        return text % {"number": self.text(value, target)}

    def everyday_result(self, goal: GoalWords, pooled: Pooled, parts: dict[str, Any]) -> str:
        times = pooled.count or 0
        parts |= {"unit": goal.unit.strip(), "count": times}
        if parts["unit"]:
            return _("the number of %(unit)s was %(count)s") % parts
        if goal.higher_is_better:
            text = ngettext("%(name)s did it once", "%(name)s did it %(count)s times", times)
            return (text if times else _("%(name)s did not do it")) % parts
        text = ngettext("it happened once", "it happened %(count)s times", times)
        return text % parts if times else _("it did not happen")

    def axis(self, values: Sequence[Fraction], *, everyday: bool) -> Axis:
        return _("Count"), from_zero(values, round_steps(Fraction(1)))

    def field(self, name: str) -> forms.Field:
        label = _("%(name)s, per session") % {"name": name}
        return forms.IntegerField(label=label, min_value=0, max_value=9999, required=False)


class Rate(Amount):
    key, label = "rate", gettext_lazy("Count per minute")
    figures, buttons = ("count", "seconds"), ("count", "timer")
    boxes = [*Count.boxes, ("", gettext_lazy("Minutes watched"))]
    slope_words = gettext_lazy("slope %(slope)s per minute a session")

    def value(self, pooled: Pooled, minutes: int | None) -> Fraction | None:
        counted = pooled.counted_time(minutes)
        return Fraction(60 * counted[0], counted[1]) if counted else None

    def text(self, value: Fraction, target: Fraction | None = None) -> str:
        return _("%(rate)s per minute") % {"rate": number_text(value, target)}

    def standard(self, goal: GoalWords, target: Fraction) -> str:
        if not target:
            return Count().standard(goal, target)
        unit = uncapitalized(trimmed(goal.unit)) or _("times")
        slots = {"number": number_text(target, target), "unit": unit}
        if goal.higher_is_better:
            return _("at a rate of %(number)s or more %(unit)s per minute") % slots
        return _("at a rate of %(number)s or fewer %(unit)s per minute") % slots

    def everyday(self, goal: GoalWords, value: Fraction, target: Fraction) -> str:
        slots = {"number": number_text(value, target), "unit": goal.unit.strip()}
        if slots["unit"] and slots["number"] != "1":
            return _("%(number)s %(unit)s a minute") % slots
        return self.text(value, target)

    def everyday_result(self, goal: GoalWords, pooled: Pooled, parts: dict[str, Any]) -> str:
        return _("%(name)s’s rate was %(value)s") % parts

    def axis(self, values: Sequence[Fraction], *, everyday: bool) -> Axis:
        return _("Count per minute"), from_zero(values, round_steps(Fraction(1, 10)))

    def field(self, name: str) -> forms.Field:
        return decimal_field(_("%(name)s, per minute") % {"name": name}, 9999)


class Duration(Amount):
    key, label = "duration", gettext_lazy("Duration")
    figures, buttons = ("seconds",), ("timer",)
    boxes = [
        (":", gettext_lazy("Time 1 (min:s)")),
        (":", gettext_lazy("Time 2 (min:s)")),
        (":", gettext_lazy("Time 3 (min:s)")),
    ]
    slope_words = gettext_lazy("slope %(slope)s s a session")

    def value(self, pooled: Pooled, minutes: int | None) -> Fraction | None:
        return pooled.usual_time

    def text(self, value: Fraction, target: Fraction | None = None) -> str:
        return duration_text(value)

    def standard(self, goal: GoalWords, target: Fraction) -> str:
        text = _("for %(length)s or more") if goal.higher_is_better else _("in %(length)s or less")
        return text % {"length": self.everyday(goal, Fraction(int(target)), target)}

    def everyday(self, goal: GoalWords, value: Fraction, target: Fraction) -> str:
        minutes, rest = divmod(value, 60)
        whole = ngettext("%(n)s minute", "%(n)s minutes", minutes) % {"n": minutes}
        part = ngettext("%(n)s second", "%(n)s seconds", 1 if rest == 1 else 2)
        part %= {"n": rounded(rest, places=1)}
        return f"{whole} {part}" if minutes and rest else whole if minutes else part

    def everyday_result(self, goal: GoalWords, pooled: Pooled, parts: dict[str, Any]) -> str:
        return _("%(name)s’s time was %(value)s") % parts

    def axis(self, values: Sequence[Fraction], *, everyday: bool) -> Axis:
        steps = chain(map(Fraction, _STEPS_IN_SECONDS), round_steps(Fraction(3600)))
        return _("Time"), from_zero(values, steps)

    def field(self, name: str) -> forms.Field:
        return _SecondsField(label=name, required=False)


class Reaction(Amount):
    key, label = "reaction", gettext_lazy("Reaction time")
    higher_is_better = False
    figures, buttons = ("measures",), ("play",)
    boxes = [("", gettext_lazy("Seconds, from the screen"))]

    def value(self, pooled: Pooled, minutes: int | None) -> Fraction | None:
        return pooled.median_of_games

    def text(self, value: Fraction, target: Fraction | None = None) -> str:
        return seconds_text(value, target)

    def standard(self, goal: GoalWords, target: Fraction) -> str:
        return ""  # the sentence names the game's own measure

    def everyday(self, goal: GoalWords, value: Fraction, target: Fraction) -> str:
        seconds = rounded(value, places=2, apart_from=(target,))
        return ngettext("%(n)s second", "%(n)s seconds", 1 + (seconds != "1")) % {"n": seconds}

    def everyday_result(self, goal: GoalWords, pooled: Pooled, parts: dict[str, Any]) -> str:
        return _("%(name)s’s time was %(value)s") % parts

    def axis(self, values: Sequence[Fraction], *, everyday: bool) -> Axis:
        return _("Time"), from_zero(values, round_steps(Fraction(1, 10)))

    def field(self, name: str) -> forms.Field:
        return decimal_field(_("%(name)s, in seconds") % {"name": name}, 600)


def from_zero(values: Sequence[Fraction], steps: Iterable[Fraction]) -> list[Fraction]:
    most = max(values)
    step = next(each for each in steps if each * _MOST_STEPS >= most)
    return [step * n for n in range(max(ceil(most / step), 2) + 1)]


def round_steps(least: Fraction) -> Iterator[Fraction]:
    return (least * n * 10**power for power in count() for n in (1, 2, 5))


def decimal_field(label: str, most: int | None) -> forms.Field:
    return forms.DecimalField(
        label=label, min_value=0, max_value=most, decimal_places=2, required=False
    )


class _MinutesAndSeconds(forms.MultiWidget):
    template_name = "goals/minutes_and_seconds.html"

    def __init__(self) -> None:
        whole = {"min": 0, "inputmode": "numeric"}
        super().__init__([forms.NumberInput(whole), forms.NumberInput(whole)])

    def decompress(self, value: Any) -> list[int | None]:
        return [None, None] if value is None else list(divmod(int(value), 60))


class _SecondsField(forms.MultiValueField):
    def __init__(self, **options: Any) -> None:
        parts = [
            forms.IntegerField(min_value=0, max_value=most, required=False) for most in (600, 3600)
        ]
        super().__init__(parts, widget=_MinutesAndSeconds(), require_all_fields=False, **options)

    def compress(self, parts: list[int | None]) -> int | None:
        return 60 * (parts[0] or 0) + (parts[1] or 0) if parts else None
