from collections import Counter

import pytest

import games
from games import Accuracy
from tests.games.players import finish, move


def piles(**settings):
    game = finish(games.new_game("sort", settings, seed=1))
    return {pile["picture"]: pile["cards"] for pile in game.view(0)["piles"]}


def test_the_box_makes_five_piles():
    assert {kind: "".join(cards) for kind, cards in piles().items()} == {
        "graham": "G" * 20,
        "chocolate": "C" * 10,
        "toasted": "M" * 10,
        "ants": "A" * 5,
        "burnt": "B" * 5,
    }


def test_accuracy_by_kind_and_what_was_taken_for_what():
    game = games.new_game("sort", {}, seed=1, deck="BBG")
    assert [move(game, to) for to in ["pile-2", "pile-2", "pile-3"]] == ["wrong_pile"] * 3
    measures = finish(game).measures(0)
    assert measures.parts == {"burnt": Accuracy(1, 2), "graham": Accuracy(1, 1)}
    assert measures.confusions == {"burnt": {"toasted": 2, "ants": 1}}


def test_without_pictures_the_first_card_names_its_pile():
    game = games.new_game("sort", {"pictures": False, "kinds": 3}, seed=1, deck="MMG")
    assert game.preview()["targets"] == {"0": ["pile-0", "pile-1", "pile-2"]}
    assert [move(game, to) for to in ["pile-1", "pile-0", "pile-1", "pile-1"]] == [
        "placed",
        "second_pile",
        "placed",
        "wrong_pile",
    ]
    assert game.preview()["targets"] == {"2": ["pile-0", "pile-2"]}
    assert game.measures(0).confusions == {"graham": {"toasted": 1}}
    assert [pile["picture"] for pile in game.view(0)["piles"]] == [None] * 3


@pytest.mark.parametrize(
    ("settings", "cards"),
    [
        ({"kinds": 2}, {"G": 20, "C": 10}),
        ({"kinds": 3, "cards": 7}, {"G": 3, "C": 2, "M": 2}),
        ({"cards": 31}, {"G": 7, "C": 7, "M": 7, "A": 5, "B": 5}),
    ],
)
def test_fewer_cards_are_spread_over_the_kinds(settings, cards):
    assert Counter(games.new_game("sort", settings, seed=1).cards()) == cards


def test_a_standard_deck():
    assert Counter(card[1] for card in piles(by="color")["red"]) == {"H": 13, "D": 13}
    assert sorted(piles(by="suit")["clubs"]) == sorted(rank + "C" for rank in "A23456789TJQK")
    by_rank = piles(by="rank")
    assert (len(by_rank), sorted(by_rank["10"])) == (13, ["TC", "TD", "TH", "TS"])
