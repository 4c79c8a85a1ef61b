import pytest

from therapy.stats.simulation import NO_CHANGE, OTHERS, rates


@pytest.mark.parametrize("scenario", NO_CHANGE, ids=lambda each: each.name)
def test_at_most_5_percent_with_no_change_are_called_improving(scenario):
    found = list(rates(scenario, children=600, seed=1))
    assert 0 < max(found) <= 0.05


def test_a_large_gain_is_usually_seen():
    gain = next(each for each in OTHERS if each.name == "A sudden gain of 2 SD")
    found = list(rates(gain, children=200, seed=1))
    assert min(found) > 0.4
    assert max(found) > 0.95
