"""A treatment phase set against its baseline: effect sizes and a verdict."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from math import isfinite, sqrt
from numbers import Real
from statistics import median
from typing import TypeVar

Number = float | Fraction | Decimal
_Value = TypeVar("_Value", Fraction, float)

LEAST_BASELINE = 3
LEAST_TREATMENT = 5
RECENT = 3
_Z = 1.959964


class Verdict(StrEnum):
    NOT_ENOUGH_DATA = "not_enough_data"
    IMPROVING = "improving"
    DECLINING = "declining"
    NO_CLEAR_CHANGE = "no_clear_change"


@dataclass(frozen=True)
class Comparison:
    # The share of baseline and treatment pairs in which treatment is better. A tie counts half.
    nap: float
    nap_ci95: tuple[float, float]
    # Overlap less the baseline's own trend. It can pass 1 or -1.
    tau_u: float
    # Theil-Sen, per session, of the treatment values as recorded. None below two values.
    slope: float | None
    verdict: Verdict


def compare(
    baseline: Iterable[Number], treatment: Iterable[Number], higher_is_better: bool = True
) -> Comparison:
    """Each phase is one value a session, in time order. Nothing is rounded.

    Raises ValueError for an empty phase, or a value that is not a finite number.
    """
    before, after = _checked("baseline", baseline), _checked("treatment", treatment)
    slope = _theil_sen(after)
    if not higher_is_better:
        before, after = [-value for value in before], [-value for value in after]
    pairs = len(before) * len(after)
    gains = _net_gains(before, after)
    nap = (pairs + gains) / (2 * pairs)
    return Comparison(
        nap=nap,
        nap_ci95=_newcombe_interval(nap, len(before), len(after)),
        tau_u=(gains - _net_rises(before)) / pairs,
        slope=slope,
        verdict=verdict_of(before, after),
    )


def verdict_of(baseline: Sequence[_Value], after: Sequence[_Value]) -> Verdict:
    """The rule alone, where higher is better."""
    m, n = len(baseline), len(after)
    if m < LEAST_BASELINE or n < LEAST_TREATMENT:
        return Verdict.NOT_ENOUGH_DATA
    above_half = _net_gains(baseline, after) / (2 * m * n)
    margin = _Z * sqrt((m + n + 1) / (12 * m * n))
    start, recent = median(baseline), median(after[-RECENT:])
    if above_half > margin and recent > start:
        return Verdict.IMPROVING
    if above_half < -margin and recent < start:
        return Verdict.DECLINING
    return Verdict.NO_CLEAR_CHANGE


def exact(value: Number, what: str) -> Fraction:
    """A float is read as the decimal that it prints as, so midway from 0.1 to 0.7 is 0.4."""
    try:
        if isinstance(value, Real | Decimal) and isfinite(value):
            return Fraction(value) if isinstance(value, int | Fraction) else Fraction(str(value))
    except (OverflowError, ValueError):
        pass
    raise ValueError(f"{what} is not a finite number: {value!r}")


def _checked(phase: str, values: Iterable[Number]) -> list[Fraction]:
    listed = [exact(value, f"{phase} value {place}") for place, value in enumerate(values, 1)]
    if not listed:
        raise ValueError(f"the {phase} phase is empty")
    return listed


def _below_less_above(ordered: Sequence[_Value], value: _Value) -> int:
    return bisect_left(ordered, value) - (len(ordered) - bisect_right(ordered, value))


def _net_gains(before: Sequence[_Value], after: Sequence[_Value]) -> int:
    """Of all pairs across the phases, those that rise less those that fall."""
    ordered = sorted(before)
    return sum(_below_less_above(ordered, value) for value in after)


def _net_rises(values: Sequence[Fraction]) -> int:
    """The same within one phase, earlier to later."""
    earlier: list[Fraction] = []
    net = 0
    for value in values:
        net += _below_less_above(earlier, value)
        insort(earlier, value)
    return net


def _theil_sen(values: Sequence[Fraction]) -> float | None:
    y = [float(value) for value in values]
    slopes = [(y[j] - y[i]) / (j - i) for j in range(len(y)) for i in range(j)]
    return median(slopes) if slopes else None


def _newcombe_interval(nap: float, m: int, n: int) -> tuple[float, float]:
    """Newcombe's method 5, by bisection outward from the estimate."""
    h = (m + n) / 2 - 1

    def holds(t: float) -> bool:
        variance = t * (1 - t) * (1 + h * (1 - t) / (2 - t) + h * t / (1 + t)) / (m * n)
        return (nap - t) ** 2 <= _Z**2 * variance

    def edge(outside: float) -> float:
        inside = nap
        for _ in range(50):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if holds(middle) else (inside, middle)
        return inside

    return edge(0.0), edge(1.0)
