from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from therapy.stats.figures import percent, usual_level


@pytest.mark.parametrize(
    ("successes", "trials", "text"),
    [
        (6, 11, "55%"),
        (39, 49, "79.6%"),
        (4, 5, "80%"),
        (41, 51, "80.4%"),
        (1, 8, "13%"),
        (999, 1000, "99.9%"),
        (1, 1000, "0.1%"),
        (0, 5, "0%"),
        (5, 5, "100%"),
    ],
)
def test_a_percentage_beside_a_threshold_of_80(successes, trials, text):
    assert percent(successes, trials, Fraction(80)) == text


@settings(derandomize=True)
@given(st.integers(0, 5000), st.integers(1, 5000), st.integers(1, 99))
def test_rounding_never_crosses_the_threshold(successes, misses, threshold):
    exact = Fraction(100 * successes, successes + misses)
    shown = Fraction(percent(successes, successes + misses, Fraction(threshold))[:-1])
    assert (shown >= threshold) == (exact >= threshold)
    assert abs(shown - exact) <= Fraction(1, 2)


def test_the_usual_level_is_the_most_frequent_and_the_more_help_on_a_tie():
    assert usual_level({0: 3, 7: 2}) == 0
    assert usual_level({0: 2, 7: 2, 8: 1}) == 7
    assert usual_level({}) is None
