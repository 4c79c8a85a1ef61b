from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from math import floor


def rounded(value: Fraction, *, places: int = 0, apart_from: tuple[Fraction, ...] = ()) -> str:
    """Rounds half up, with extra places wherever rounding would reach or cross a landmark.

    39/49 is below a threshold of 80%, so it prints as 79.6 and not as 80.
    """
    if value.denominator == 1:
        return str(value.numerator)
    while True:
        shown = Fraction(floor(value * 10**places + Fraction(1, 2)), 10**places)
        if places >= 6 or all(_side(shown, mark) == _side(value, mark) for mark in apart_from):
            return format((Decimal(shown.numerator) / shown.denominator).normalize(), "f")
        places += 1


def percent(successes: int, trials: int, threshold: Fraction | None = None) -> str:
    """A whole percentage, which is 0%, 100% or the threshold only when it is exactly that."""
    return percent_text(Fraction(100 * successes, trials), threshold)


def percent_text(value: Fraction, threshold: Fraction | None = None) -> str:
    landmarks = (Fraction(0), Fraction(100), *([] if threshold is None else [threshold]))
    return f"{rounded(value, apart_from=landmarks)}%"


def usual_level(uses: Mapping[int, int]) -> int | None:
    """The most frequent level of help; the more help on a tie."""
    return max(uses, key=lambda level: (uses[level], level), default=None)


def _side(value: Fraction, mark: Fraction) -> int:
    return (value > mark) - (value < mark)
