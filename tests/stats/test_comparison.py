import json
import math
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from therapy.stats import Verdict, compare, gas_t_score

phases = st.lists(st.integers(0, 6), min_size=1, max_size=12)


def as_printed(text, slack=0.0):
    if "/" in text:
        return pytest.approx(float(Fraction(text)))
    return pytest.approx(float(text), abs=0.5 * 10 ** Decimal(text).as_tuple().exponent + slack)


def test_the_published_values(shared):
    cases = json.loads((shared / "single-case" / "cases.json").read_text())
    assert cases
    for case in cases:
        found = compare(case["baseline"], case["treatment"], case["higher_is_better"])
        for name, printed in case["published"].items():
            if name == "nap_ci95":
                expected = tuple(as_printed(end, 0.0001) for end in printed)
            else:
                expected = as_printed(printed)
            assert getattr(found, name) == expected, (case["name"], name)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(phases, phases)
def test_the_figures_equal_a_count_of_every_pair(before, after):
    def net(pairs):
        return sum((b > a) - (b < a) for a, b in pairs)

    m, n = len(before), len(after)
    gains = net(product(before, after))
    found = compare(before, after)
    assert found.nap == pytest.approx(0.5 + gains / (2 * m * n))
    assert found.tau_u == pytest.approx((gains - net(combinations(before, 2))) / (m * n))
    low, high = found.nap_ci95
    assert 0 <= low <= found.nap <= high <= 1
    assert high - low > 0.05
    mirrored = compare(before, after, higher_is_better=False)
    assert mirrored.nap_ci95 == pytest.approx((1 - high, 1 - low))
    assert mirrored.slope == found.slope


def test_with_one_pair_the_interval_is_wilsons():
    assert compare([1], [2]).nap_ci95 == (pytest.approx(1 / (1 + 1.959964**2)), 1)


def test_tau_u_is_not_clipped():
    assert compare([4, 3, 2, 1], [9]).tau_u == 2.5


def test_the_slope_shrugs_off_an_outlier():
    assert compare([0], [1, 3, 50, 7, 9]).slope == 2
    assert compare([0], [1]).slope is None


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([4, 3, 4], [5, 9, 7, 9, 8], "improving"),
        ([4, 3], [5, 9, 7, 9, 8], "not_enough_data"),
        ([4, 3, 4], [5, 9, 7, 9], "not_enough_data"),
        ([4, 3, 4], [2, 1, 2, 0, 1], "declining"),
        ([4, 4, 4], [4, 4, 4, 4, 4], "no_clear_change"),
        ([1, 2, 4], [3, 5, 5, 5, 5], "no_clear_change"),  # NAP 0.9333, against a bar of 0.9383
        ([1, 2, 4], [4, 5, 5, 5, 5], "improving"),
        ([1, 2, 3], [9] * 20 + [2, 2, 2], "no_clear_change"),  # the gain has gone
        ([0.1, 0.1, 0.7, 0.7], [1] * 30 + [0.4] * 3, "no_clear_change"),  # floats make 0.3999…
    ],
)
def test_the_verdict(before, after, verdict):
    assert compare(before, after).verdict == verdict
    negated = ([-value for value in phase] for phase in (before, after))
    assert compare(*negated, higher_is_better=False).verdict is Verdict(verdict)


def test_any_kind_of_number_in_any_iterable():
    assert compare((Fraction(1, 3), Decimal("0.5")), iter([0.5, 1])).nap == 7 / 8


def test_five_hundred_sessions():
    found = compare(range(500), range(500, 1500, 2))
    assert (found.nap, found.slope, found.verdict) == (1, 2, "improving")


@pytest.mark.parametrize(
    "bad", [[], [1, math.nan], [math.inf], [None], ["3"], [Decimal("NaN")], [10**400]]
)
def test_bad_phases_are_named(bad):
    with pytest.raises(ValueError, match="baseline"):
        compare(bad, [1])
    with pytest.raises(ValueError, match="treatment"):
        compare([1], bad)


def test_it_loads_no_django():
    code = "import sys, therapy.stats; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_t_score():
    assert gas_t_score([0, 0, 0]) == 50
    assert gas_t_score([-2]) == pytest.approx(30)
    assert gas_t_score([1, 1]) == pytest.approx(50 + 20 / math.sqrt(2.6))
    assert gas_t_score([2, -1], [3, 1]) == pytest.approx(50 + 50 / math.sqrt(11.8))


@pytest.mark.parametrize(
    "arguments", [([],), ([3],), ([math.nan],), ([1], [1, 2]), ([1], [0]), ([1, 1], [2, -1])]
)
def test_a_bad_t_score_is_refused(arguments):
    with pytest.raises(ValueError, match=r"level|weight"):
        gas_t_score(*arguments)
