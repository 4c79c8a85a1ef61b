"""Each rule of Speed on a written deck."""

from collections import Counter

import pytest

import games
from games import Accuracy, Action, BadSettings, IllegalAction
from games.cards import RANKS
from tests.games.players import act, actions


def deal(middle, first, second, **settings):
    """The ranks that are not given fill the rest of the deck."""
    start = middle + "".join(a + b for a, b in zip(first, second, strict=True))
    rest = "".join((Counter(RANKS * 4) - Counter(start)).elements())
    return games.new_game("speed", settings, seed=1, deck=start + rest)


def usual(**settings):
    return deal("23456" + "789TJ" + "7K", "8A44Q9", "6233TJ", **settings)


def hand(game, seat):
    return game.view(seat)["seats"][seat]["hand"]


def tops(game):
    return [center["top"] for center in game.view(0)["centers"]]


def ranks(cards):
    return "".join(card[0] for card in cards if card)


def play(game, seat, rank, pile, seen=None):
    card = next(card for card in hand(game, seat) if card and card[0] == rank)
    return act(game, "play", seat, card=card, pile=pile, seen=seen or tops(game)[pile])


def test_1_the_deal():
    game = usual()
    assert [ranks(side) for side in game.preview()["sides"]] == ["23456", "789TJ"]
    assert [ranks(each) for each in (tops(game), hand(game, 0), hand(game, 1))] == [
        "7K",
        "8A44Q",
        "6233T",
    ]
    assert game.outcome().scores == [20, 20]


def test_2_either_player_plays_a_neighbor_and_the_ranks_go_round():
    game = usual()
    moves = [(1, "6", 0), (0, "A", 1), (1, "2", 1), (1, "3", 1), (1, "3", 1)]
    assert [play(game, *move) for move in moves] == ["played"] * 4 + ["no_fit"]
    assert play(usual(wrap=False), 0, "A", 1) == "no_fit"


def test_3_the_drawn_card_takes_the_slot_that_was_left():
    game = usual()
    drawn = game.preview()["draws"][0][0]
    play(game, 0, "A", 1)
    assert (ranks(hand(game, 0)), hand(game, 0)[1]) == ("8944Q", drawn)


def test_4_a_restart_is_due_only_when_neither_can_play():
    with pytest.raises(IllegalAction, match="No restart"):
        act(usual(), "restart")
    game = deal("23456" + "789TJ" + "77", "AAAA3", "33K55")
    assert game.view(1)["restart_due"]
    assert (act(game, "restart", 1), ranks(tops(game))) == ("restarted", "27")


def test_5_empty_side_piles_are_made_again_from_the_whole_middle():
    game = deal("2" + "7778" + "88899" + "97", "AAAAQK", "KKK55Q")
    act(game, "restart")
    play(game, 0, "A", 0)
    saved = game.snapshot()
    table = saved["table"]
    table["centers"][1] += table["sides"][1] + table["sides"][0][1:]
    table.update(sides=[table["sides"][0][:1], []], stuck=True)
    game = games.restore(saved)
    told = game.preview()["restart"]
    assert game.apply(Action("restart", 0))[0].details == told
    assert game.view(0)["sides"] == [6, 5], "13 cards, halved, less the two turned"
    assert game.outcome().counts == {"plays": 1, "restarts": 2, "reshuffles": 1}


def test_6_the_last_card_wins_with_no_call():
    game = deal("23456" + "789TJ" + "7K", "89T", "444", cards=3)
    assert [play(game, 0, rank, 0) for rank in "89T"] == ["played"] * 3
    assert (game.outcome().winners, game.outcome().scores) == ([0], [0, 3])
    assert game.view(0)["may_call_speed"] == 0


def test_7_a_dead_deal_is_a_draw_with_no_restart():
    game = deal("787778889999", "AAAA3", "33355")
    assert (game.over, game.outcome().winners, game.outcome().counts["restarts"]) == (True, [], 0)


def test_8_a_lost_race_is_no_error_and_a_wrong_card_is():
    game = usual()
    seen, held = tops(game)[0], hand(game, 0)
    play(game, 1, "6", 0)
    assert [play(game, 0, rank, 0, seen) for rank in "8Q"] == ["beaten", "no_fit"]
    assert hand(game, 0) == held
    measures = game.measures(0)
    assert (measures.trials, measures.errors, measures.counts) == (1, {"no_fit": 1}, {"beaten": 1})


def test_8_a_card_that_was_never_on_the_pile_cannot_have_been_seen():
    with pytest.raises(IllegalAction, match="has not been on pile 0"):
        play(usual(), 0, "Q", 0, seen=tops(usual())[1])


def test_8_a_hint_points_at_a_play_and_marks_it_as_prompted():
    game = usual()
    assert game.apply(Action("hint", 0))[0].details == {"slot": 0, "pile": 0}
    play(game, 0, "8", 0)
    play(game, 0, "9", 0)
    assert game.measures(0).parts == {"hinted": Accuracy(1, 1), "unaided": Accuracy(1, 1)}
    assert game.measures(0).counts == {"hints": 1, "plays": 2}


def test_9_hands_are_open_only_when_asked():
    game = usual(open_hands=True)
    assert game.view(0)["seats"][1]["hand"] == hand(game, 1)
    game = games.new_game("speed", {}, seed=2)
    for action in actions(game, seed=2, mistake_percent=0):
        told = str(game.apply(action)) + str(game.view(0))
        assert not any(repr(card) in told for card in hand(game, 1) if card)


def test_a_short_game_keeps_its_spare_cards_in_the_side_piles():
    view = games.new_game("speed", {"cards": 6, "hand": 3, "ranks": 10}, seed=1).view(0)
    assert (view["sides"], view["seats"][0]["stock"]) == ([13, 13], 3)
    assert view["neighbors"]["A"] == "T2"
    with pytest.raises(BadSettings, match="at most 14"):
        games.new_game("speed", {"cards": 15, "ranks": 10}, seed=1)
