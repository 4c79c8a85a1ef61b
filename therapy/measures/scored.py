"""Measures that read samples. A visit's value is the median of its samples."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from fractions import Fraction
from statistics import median
from typing import Any, Self

from django import forms
from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from therapy.measures.amounts import (
    Accuracy,
    Amount,
    Count,
    OutOfAHundred,
    decimal_field,
    from_zero,
    round_steps,
)
from therapy.measures.base import Axis, GoalWords, Limits, Mark
from therapy.measures.pooling import Pooled
from therapy.measures.samples import (
    MOST_TOTAL,
    Done,
    Sample,
    exact,
    is_observed,
    points_in,
    step_name,
)
from therapy.measures.scales import PHYSICAL_CUES, Assistance, Cue, help_phrase, number_text
from therapy.stats.figures import percent_text


class Sampled(Amount):
    figures, buttons = ("samples",), ("sample",)

    @abstractmethod
    def values(self, samples: Iterable[Sample]) -> list[Fraction | None]:
        """One for each sample; None where it has no value in this measure."""

    def value(self, pooled: Pooled, minutes: int | None) -> Fraction | None:
        values = [each for each in self.values(pooled.samples) if each is not None]
        return median(values) if values else None

    def everyday(self, goal: GoalWords, value: Fraction, target: Fraction) -> str:
        return self.text(value, target)

    def _each_and_median(self, texts: list[str], pooled: Pooled) -> str:
        each, usual = str(get_text_list(list(texts), _("and"))), self.value(pooled, None)
        if len(texts) == 1 or usual is None:
            return each
        return _("%(each)s (median %(usual)s)") % {"each": each, "usual": self.text(usual)}


class Percentage(Sampled, OutOfAHundred):
    key, label = "percentage", gettext_lazy("Percentage, with no trial count")
    boxes = [("%", gettext_lazy("Percentage"))]

    def answers_to(self, key: str | None, *, with_trials: bool) -> bool:
        """A percentage may be tallied or typed, unless the words count the trials."""
        return key == self.key or (key == Accuracy.key and not with_trials)

    def values(self, samples: Iterable[Sample]) -> list[Fraction | None]:
        return [exact(each["percent"]) if "percent" in each else None for each in samples]

    def text(self, value: Fraction, target: Fraction | None = None) -> str:
        if value.denominator == 1:
            return percent_text(value, target)
        return _("%(number)s%%") % {"number": number_text(value, target, places=2)}

    def standard(self, goal: GoalWords, target: Fraction) -> str:
        higher = goal.higher_is_better
        is_best = target == (self.highest if higher else self.lowest)
        score = self.or_better(self.text(target, target), higher, is_best=is_best)
        return _("scoring %(score)s") % {"score": score}

    def everyday_result(self, goal: GoalWords, pooled: Pooled, parts: dict[str, Any]) -> str:
        return _("%(name)s’s result was %(value)s") % parts

    def sampled_text(self, pooled: Pooled) -> str:
        texts = [self.text(each) for each in self.values(pooled.samples) if each is not None]
        scores = {"score": self._each_and_median(texts, pooled)}
        return _("scored %(score)s") % scores if texts else ""

    def axis(self, values: Sequence[Fraction], *, everyday: bool) -> Axis:
        return _("Percent"), range(0, 101, 20)


class OutOfATotal(Sampled):
    """`highest` is the goal's own total, once `of` has said which goal."""

    has_total, higher_is_better = True, True
    axis_title: Any

    def without_a_total(self) -> str:
        return Count.key

    def of(self, goal: GoalWords) -> Self:
        return self._out_of(goal.total)

    def _out_of(self, total: int | None) -> Self:
        bound = copy(self)
        bound.highest = total
        return bound

    @abstractmethod
    def _counted(self, number: str, plural: int) -> str: ...

    def text(self, value: Fraction, target: Fraction | None = None) -> str:
        number = number_text(value, target, places=2)
        if not self.highest:
            return self._counted(number, 1 if value == 1 else 2)
        out_of = _("%(number)s of %(total)s") % {"number": number, "total": self.highest}
        return self._counted(out_of, self.highest)

    def value(self, pooled: Pooled, minutes: int | None) -> Fraction | None:
        # A score out of another total is on another scale.
        own = [each for each in pooled.samples if self.highest in (None, each.get("total"))]
        return super().value(Pooled(samples=own), minutes)

    def _scores(self, samples: Sequence[Sample]) -> list[tuple[Sample, str]]:
        """Each sample that has a value, with that value out of its own total."""
        return [
            (sample, self._out_of(sample["total"]).text(value))
            for sample, value in zip(samples, self.values(samples), strict=True)
            if value is not None
        ]

    def _target_text(self, target: Fraction) -> dict[str, str]:
        text = self.text(target, target)
        return {"score": self.or_better(text, True, is_best=target == self.highest)}

    def axis(self, values: Sequence[Fraction], *, everyday: bool) -> Axis:
        most = max([*values, Fraction(self.highest or 1)])
        if most.denominator == 1:
            for ticks in (5, 4, 6, 3, 7, 8):
                if most % ticks == 0:
                    return str(self.axis_title), [most * n / ticks for n in range(ticks + 1)]
        return str(self.axis_title), from_zero([most], round_steps(Fraction(1)))


class Rubric(OutOfATotal):
    key, label = "rubric", gettext_lazy("Rubric")
    boxes = [("/ {total}", gettext_lazy("Total points"))]
    slope_words = gettext_lazy("slope %(slope)s points a session")
    axis_title = gettext_lazy("Points")

    def values(self, samples: Iterable[Sample]) -> list[Fraction | None]:
        return [points_in(each) for each in samples]

    def _counted(self, number: str, plural: int) -> str:
        return ngettext("%(number)s point", "%(number)s points", plural) % {"number": number}

    def standard(self, goal: GoalWords, target: Fraction) -> str:
        return _("scoring %(score)s") % self._target_text(target)

    def everyday_result(self, goal: GoalWords, pooled: Pooled, parts: dict[str, Any]) -> str:
        return _("%(name)s scored %(value)s") % parts

    def marks(self, pooled: Pooled) -> list[list[Mark]]:
        return [
            [Mark(row["label"], row["most"], row["points"], str(row["points"])) for row in rows]
            for each in pooled.samples
            if (rows := each.get("rows")) and points_in(each) is not None
        ]

    def sampled_text(self, pooled: Pooled) -> str:
        clauses = []
        if scores := [text + _rows_text(each) for each, text in self._scores(pooled.samples)]:
            clauses.append(_("scored %(score)s") % {"score": self._each_and_median(scores, pooled)})
        for sample in pooled.samples:
            if points_in(sample) is None and (rows := _rows_text(sample)):
                clauses.append(_("had only some rows scored") + rows)
        return str(get_text_list(list(clauses), _("and")))

    def field(self, name: str) -> forms.Field:
        label = _("%(name)s, in points") % {"name": name}
        return decimal_field(label, self.highest or MOST_TOTAL)


class Steps(OutOfATotal):
    """A step counts if it was done alone, or with support that the goal allows in so many words."""

    key, label = "steps", gettext_lazy("Steps of a checklist")
    has_steps = True
    boxes = [("/ {total}", gettext_lazy("Steps done"))]
    slope_words = gettext_lazy("slope %(slope)s steps a session")
    axis_title = gettext_lazy("Steps")
    _limits: Limits | None = None

    def under(self, limits: Limits) -> Self:
        bound = copy(self)
        bound._limits = limits if limits.confirmed else None
        return bound

    def values(self, samples: Iterable[Sample]) -> list[Fraction | None]:
        values: list[Fraction | None] = []
        for sample, marks in self._judged(samples):
            if "score" in sample:
                values.append(exact(sample["score"]))
            else:
                values.append(Fraction(sum(mark.points or 0 for mark in marks)) if marks else None)
        return values

    def marks(self, pooled: Pooled) -> list[list[Mark]]:
        return [marks for _sample, marks in self._judged(pooled.samples) if marks]

    def _judged(self, samples: Iterable[Sample]) -> Iterator[tuple[Sample, list[Mark]]]:
        """Each of a visit's tries, with its steps if any was observed."""
        cues = 0
        for sample in samples:
            steps, marks = sample.get("steps", []), []
            if self._limits and self._limits.cues_per_trial:
                cues = 0
            for index, step in enumerate(steps):
                cues += "cue" in step
                points = int(self._counts(step, cues)) if is_observed(step) else None
                name, helped = step_name(step, index), step.get("done") == Done.HELPED
                marks.append(Mark(name, 1, points, _short_text(step), was_helped=helped))
            yield sample, marks if any(map(is_observed, steps)) else []

    def _counts(self, step: Sample, cues: int) -> bool:
        """`cues` is how many have been given, including this step's."""
        if step["done"] != Done.HELPED:
            return bool(step["done"] == Done.ALONE)
        if not (self._limits and step.keys() & {"help", "cue"}):
            return False
        most_help, most_cues = self._limits.max_assistance or 0, self._limits.max_cues
        if max(step.get("help", 0), PHYSICAL_CUES.get(step.get("cue", ""), 0)) > most_help:
            return False
        return "cue" not in step or (most_help > 0 if most_cues is None else cues <= most_cues)

    def _counted(self, number: str, plural: int) -> str:
        return ngettext("%(number)s step", "%(number)s steps", plural) % {"number": number}

    def standard(self, goal: GoalWords, target: Fraction) -> str:
        return _("completing %(score)s") % self._target_text(target)

    def everyday_result(self, goal: GoalWords, pooled: Pooled, parts: dict[str, Any]) -> str:
        if not any("steps" in each for each in pooled.samples):
            return _("%(name)s did %(value)s") % parts
        if self.value(pooled, None) == Steps().value(pooled, None):
            return _("%(name)s did %(value)s alone") % parts
        return _("%(name)s did %(value)s, some with help or cues that the goal allows") % parts

    def sampled_text(self, pooled: Pooled) -> str:
        scores = [text + _steps_text(each) for each, text in self._scores(pooled.samples)]
        done = {"score": self._each_and_median(scores, pooled)}
        return _("completed %(score)s") % done if scores else ""

    def field(self, name: str) -> forms.Field:
        label = _("%(name)s, in steps") % {"name": name}
        most = self.highest or MOST_TOTAL
        return forms.IntegerField(label=label, min_value=0, max_value=most, required=False)


def scored_by(sample: Sample) -> str:
    """The key of the measure that takes such a sample. A typed total reads as points."""
    return (Percentage if "percent" in sample else Steps if "steps" in sample else Rubric).key


def _rows_text(sample: Sample) -> str:
    scored = (
        _("%(label)s %(points)s of %(most)s") % row
        for row in sample.get("rows", [])
        if "points" in row
    )
    return _in_brackets(scored)


def _steps_text(sample: Sample) -> str:
    """The steps that were not done alone."""
    return _in_brackets(
        f"{step_name(step, index)}: {_support_text(step)}"
        for index, step in enumerate(sample.get("steps", []))
        if step.get("done") != Done.ALONE
    )


def _in_brackets(parts: Iterable[str]) -> str:
    return f" ({text})" if (text := "; ".join(parts)) else ""


def _short_text(step: Sample) -> str:
    if "help" in step:
        return str(Assistance(step["help"]).label)
    if "cue" in step:
        return _("%(kind)s cue") % {"kind": Cue(step["cue"]).label}
    return str(Done(step["done"]).label) if is_observed(step) else ""


def _support_text(step: Sample) -> str:
    if "done" not in step:
        return _("not observed")
    support = [help_phrase(step["help"])] if "help" in step else []
    if "cue" in step:
        kind = _("modeling") if step["cue"] == Cue.MODEL else Cue(step["cue"]).label.lower()
        support.append(_("with a %(kind)s cue") % {"kind": kind})
    return ", ".join(support) or Done(step["done"]).label.lower()
