import pytest

import games
from games import Accuracy, IllegalAction
from tests.games.players import act, finish, move


def build(deck, **settings):
    return games.new_game("build", {"smores": deck.count("C"), **settings}, seed=1, deck=deck)


def test_wrong_moves_come_back_and_make_one_failed_trial():
    game = build("CGMG")
    assert [move(game, to) for to in ["plate-0", "plate-0", "pass", "pass", "plate-0"]] == [
        "sequence",
        "sequence",
        "passed",
        "missed_fit",
        "placed",
    ]
    measures = finish(game).measures(0)
    assert measures.errors == {"sequence": 2, "missed_fit": 1}
    assert (measures.successes, measures.trials) == (5, 7)
    assert game.outcome().counts == {"placed": 4, "passed": 3, "binned": 0}


def test_distractors_belong_in_the_bin_and_the_build_waits_for_them():
    game = build("BGCMG" + "BBBBAAAAA", distractors=True)
    assert [move(game, to) for to in ["plate-0", "pass", "bin", "bin"]] == [
        "distractor_on_plate",
        "missed_fit",
        "binned",
        "binned_good_card",
    ]
    for _ in range(4):
        move(game, "plate-0")
    assert (game.outcome().scores, game.over) == ([1], False)
    assert finish(game).outcome().counts == {"placed": 4, "passed": 0, "binned": 10}
    assert game.measures(0).parts["burnt"] == Accuracy(4, 5)


def test_a_pass_is_a_turn_a_mistake_is_not_and_the_closer_gets_the_smore():
    game = build("GGCM", players=3)
    assert move(game, "plate-0", seat=1) == "out_of_turn"
    assert move(game, "plate-0", seat=0) == "placed"
    assert move(game, "plate-0", seat=1) == "sequence"
    assert move(game, "pass", seat=1) == "passed"
    assert game.view(0)["turn"] == 2
    assert finish(game).outcome().scores == [0, 1, 0]


def test_tray_cards_keep_their_slots_and_cannot_be_passed():
    game = build("CGMGGCMG", source="tray")
    assert game.preview()["targets"]["0"] == []
    assert game.preview()["targets"]["3"] == ["plate-0", "plate-1"]
    assert act(game, "move", card=3, to="plate-1") == "placed"
    assert game.preview()["targets"]["0"] == ["plate-1"]
    assert [card["id"] for card in game.view(0)["cards"]] == [0, 1, 2, 4, 5, 6, 7]
    with pytest.raises(IllegalAction):
        move(game, "pass")


@pytest.mark.parametrize("source", ["deck", "tray"])
def test_a_repeated_move_is_refused_and_not_held_against_the_child(source):
    game = build("GGCM", source=source)
    act(game, "move", card=0, to="plate-0")
    with pytest.raises(IllegalAction):
        act(game, "move", card=0, to="plate-0")
    assert game.measures(0).errors == {}


def test_a_hidden_order_is_in_the_preview_only():
    game = build("GCMG", show_order=False)
    assert (game.view(0)["order"], game.preview()["order"]) == (None, list("GCMG"))
    assert build("GCMG").view(0)["order"] == list("GCMG")


def test_the_upcoming_card_is_the_next_one_shown():
    game = build("CGMG")
    upcoming = game.preview()["upcoming"]
    move(game, "pass")
    assert game.view(0)["cards"] == upcoming[:1] == [{"id": 1, "face": "G"}]
