import pytest

import games
from games import Accuracy, IllegalAction
from tests.games.players import act, finish

DECK = "CMBGCMAG" * 5


def smores(**settings):
    return games.new_game("smores", settings, seed=1, deck=DECK)


def play_until(game, phase):
    while game.view(0)["phase"] != phase:
        game.apply(game.choose())
    return game


def test_playing_out_of_turn_spoils_one_turn_and_moves_no_card():
    game = smores()
    assert [act(game, "play", 1), act(game, "play", 1)] == ["out_of_turn"] * 2
    assert game.view(0)["stack"] == ["G"]
    assert [act(game, "play", seat) for seat in (0, 1, 0, 1)] == ["played"] * 4
    assert game.measures(1).parts == {"turn": Accuracy(1, 2)}
    assert game.measures(0).parts == {"turn": Accuracy(2, 2)}


def test_only_the_closer_takes_the_stack_and_playing_on_is_a_mistake():
    game = smores()
    assert act(game, "take", 0) == "took_early"
    play_until(game, "take")
    assert act(game, "play", 0) == act(game, "play", 1) == "played_on"
    assert act(game, "take", 0) == "out_of_turn"
    assert act(game, "take", 1) == "took"
    view = game.view(0)
    assert (view["seats"][1]["won"], view["stack"], view["turn"]) == (list("GCMBG"), ["G"], 0)
    assert game.measures(1).parts["close"] == Accuracy(0, 1)
    assert "close" not in game.measures(0).parts


def test_a_total_is_hidden_until_its_owner_gives_it_or_asks_for_it():
    game = play_until(smores(players=3, add_up=True), "add_up")
    with pytest.raises(IllegalAction):
        act(game, "take", 0)
    assert act(game, "add_up", 0, total=500) == "wrong_total"
    assert act(game, "add_up", 1, total=9) == "added_up"
    assert [seat["total"] for seat in game.view(0)["seats"]] == [None, 9, None]
    assert act(game, "add_up", 0, total=12) == act(game, "show_total", 2) == "added_up"
    assert game.outcome().winners == [0]
    sums = [game.measures(seat).parts.get("add_up") for seat in game.seats]
    assert sums == [Accuracy(0, 1), Accuracy(1, 1), None]
    assert game.measures(2).counts == {"totals_shown": 1}


def test_a_seat_that_won_nothing_is_not_asked_to_add_up():
    game = play_until(smores(add_up=True), "add_up")
    assert [seat["adding"] for seat in game.view(0)["seats"]] == [False, True]


def test_first_place_is_shared():
    game = games.new_game("smores", {"players": 4}, seed=1, deck="G" * 10 + "CMBCMA" * 5)
    assert finish(game).outcome().winners == [0, 1]


def test_preview_tells_the_cards_about_to_turn():
    preview = smores().preview()
    assert preview["upcoming"] == [list("CBC"), list("MGM")]
    assert preview["correct"] == [["play"], []]
