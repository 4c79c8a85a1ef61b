"""Faultless play against figures that were worked out apart from this library."""

from functools import cache
from math import sqrt
from statistics import fmean, stdev

import pytest

from games import simulate

GAMES = 1000
GRAHAMS_FIRST = "G" * 10 + "CMBCMA" * 5


@cache
def shuffled(name, players):
    return [outcome for outcome, _ in simulate(name, players=players, games=GAMES, seed=players)]


def assert_near(values, mean, deviation):
    assert fmean(values) == pytest.approx(mean, abs=3.5 * deviation / sqrt(GAMES))
    assert stdev(values) == pytest.approx(deviation, rel=0.1)


@pytest.mark.parametrize(
    ("deck", "scores"),
    [
        ("CMBGCMAG" * 5, [0, 30]),
        ("CMBGCMAG" * 5, [12, 9, 9]),
        ("CMBGCMAG" * 5, [0, 0, 0, 30]),
        (GRAHAMS_FIRST, [10, 10]),
        (GRAHAMS_FIRST, [8, 6, 6]),
        (GRAHAMS_FIRST, [6, 6, 4, 4]),
    ],
)
def test_smores_from_a_written_deck(deck, scores):
    [(outcome, _)] = simulate("smores", players=len(scores), deck=deck)
    assert outcome.scores == scores
    assert outcome.counts == {"cards_played": deck.rindex("G") + 1, "smores": 10}


def test_build_from_the_worst_order():
    [(outcome, steps)] = simulate("build", deck="M" * 10 + "C" * 10 + "G" * 20)
    assert (outcome.counts, steps) == ({"placed": 40, "passed": 50, "binned": 0}, 90)


@pytest.mark.parametrize(
    ("means", "deviation"),
    [([14.474, 14.617], 10.4), ([10.098, 9.456, 9.537], 9.7), ([7.157, 7.248, 7.317, 7.369], 8.9)],
)
def test_shuffled_smores(means, deviation):
    outcomes = shuffled("smores", len(means))
    for seat, mean in enumerate(means):
        assert_near([each.scores[seat] for each in outcomes], mean, deviation)
    assert_near([sum(each.scores) for each in outcomes], 320 / 11, 5.77)
    assert_near([each.counts["cards_played"] for each in outcomes], 410 / 11, 2.91)


def test_share_of_ties_between_two():
    ties = fmean(len(each.winners) == 2 for each in shuffled("smores", 2))
    assert ties == pytest.approx(0.022, abs=3.5 * sqrt(0.022 * 0.978 / GAMES))


def test_shuffled_build():
    assert_near([each.counts["passed"] for each in shuffled("build", 1)], 8.81, 3.60)


@pytest.mark.parametrize(("players", "flips", "calls"), [(2, 67, 6), (3, 70, 9), (4, 64, 11)])
def test_snap_from_a_written_deck(players, flips, calls):
    deck = "8A7494K7952TJKATQ66T8J889Q7QJ59426AK6T3733J22534QK5A"
    [(outcome, steps)] = simulate("snap", players=players, deck=deck, settings={"caller": 0})
    assert (outcome.winners, outcome.scores) == ([0], [52] + [0] * (players - 1))
    assert (outcome.counts, steps) == ({"flips": flips, "calls": calls}, flips + calls)


def test_speed_from_a_deck_that_dies():
    [(outcome, _)] = simulate("speed", deck="999988887777A3A3A3A5T5322224444556666TTTJJJJQQQQKKKK")
    assert (outcome.winners, outcome.counts) == ([], {"plays": 1, "restarts": 1, "reshuffles": 0})


@pytest.mark.parametrize(
    ("players", "settings", "games", "mean", "deviation"),
    [
        (2, {}, 150, 415, 357),
        (3, {}, 100, 563, 377),
        (4, {"decks": 1}, 100, 644, 383),
        (4, {}, 40, 1576, 896),
        (2, {"ranks": 6}, 300, 133.7, 109),
        (3, {"ranks": 6}, 200, 179.5, 113),
        (2, {"ranks": 2}, 2000, 21.21, 15.6),
    ],
)
def test_shuffled_snap(players, settings, games, mean, deviation):
    played = simulate("snap", players=players, games=games, settings=settings)
    flips = [outcome.counts["flips"] for outcome, _ in played]
    assert fmean(flips) == pytest.approx(mean, abs=3 * deviation / sqrt(games))
    assert stdev(flips) == pytest.approx(deviation, rel=0.3)


@pytest.mark.parametrize(
    ("count", "mean", "deviation"),
    [("plays", 37.00, 2.56), ("restarts", 3.80, 2.03), ("reshuffles", 0.151, 0.36)],
)
def test_shuffled_speed(count, mean, deviation):
    assert_near([each.counts[count] for each in shuffled("speed", 2)], mean, deviation)
