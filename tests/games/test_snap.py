"""Each rule of Snap on a small written deck."""

from itertools import permutations, zip_longest

import pytest

import games
from games import Accuracy, Action, IllegalAction, MalformedAction
from tests.games.players import actions


def deal(*piles, seed=1, **settings):
    deck = "".join(card for cards in zip_longest(*piles, fillvalue="") for card in cards)
    return games.new_game("snap", {"players": len(piles), **settings}, seed=seed, deck=deck)


def flip(game, times=1, at=1000):
    return [game.apply(Action("flip", game.view(0)["turn"], at)) for _ in range(times)][-1]


def call(game, *calls):
    listed = [{"seat": seat, "at": at} for seat, at in calls]
    return game.apply(Action("calls", *calls[0], {"calls": listed}))


def kinds(events):
    return [(event.details.get("error", event.kind), event.seat) for event in events]


def ranks(game, where):
    piles = game.snapshot()["table"][where]
    piles = [piles] if where == "pool" else piles
    return ["".join(card[0] for card in pile) for pile in piles]


def test_1_players_flip_in_turn_onto_their_own_piles():
    game = deal("A23", "45A")
    assert kinds(game.apply(Action("flip", 1))) == [("out_of_turn", 1)]
    flip(game, 3)
    assert (ranks(game, "up"), ranks(game, "down")) == (["A2", "4"], ["3", "5A"])


@pytest.mark.parametrize(("players", "cards"), [(2, 52), (3, 52), (4, 104), (6, 104)])
def test_two_decks_from_four_players(players, cards):
    assert len(games.new_game("snap", {"players": players}, seed=1).cards()) == cards


def test_2_a_used_pile_turns_over_as_a_block_and_flips_at_once():
    game = deal("A234", "5267")
    call(game, (0, 100))  # with even piles, the first to turn over would be shuffled
    [event] = flip(game, 7)[:1]
    assert (event.details["face"][0], event.details["turned_over"]) == ("2", True)
    assert ranks(game, "down")[0] == "34"


def test_3_and_4_the_caller_takes_the_piles_and_play_goes_on_from_the_last_flipper():
    game = deal("2A9", "3A9", "459")
    flip(game, 5)
    called, won = call(game, (0, 1640))
    assert (called.details["reaction_ms"], won.details["call"]) == (640, "snap")
    assert (ranks(game, "down"), game.view(0)["turn"]) == (["92A3A", "9", "59"], 2)


def test_3_one_call_takes_every_pile_of_the_rank():
    game = deal("A9", "A9", "A9")
    flip(game, 3)
    assert call(game, (1, 1200))[-1].details["piles"] == [0, 1, 2]


def test_3_one_call_takes_the_newer_of_two_matches():
    game = deal("A9", "A9", "29", "29")
    flip(game, 4)
    assert [call(game, (0, at))[-1].details["rank"] for at in (1200, 1400)] == ["2", "A"]


@pytest.mark.parametrize(("gap", "tie_ms", "tied"), [(50, 50, 1), (51, 50, 0), (51, 80, 1)])
def test_5_calls_within_the_window_make_a_pool(gap, tie_ms, tied):
    game = deal("2A9", "3A9", tie_ms=tie_ms)
    flip(game, 4)
    events = kinds(call(game, (0, 1500 + gap), (1, 1500)))
    assert events[1:] == ([("called", 0), ("pooled", 1)] if tied else [("won", 1), ("late", 0)])
    assert ranks(game, "pool") == ["2A3A" if tied else ""]


def test_5_the_order_in_which_calls_are_listed_decides_nothing():
    results = []
    for calls in permutations([(0, 1600), (1, 1700), (2, 1500)]):
        game = deal("A9", "A9", "29")
        flip(game, 2)
        results.append((call(game, *calls), game.snapshot()))
    assert kinds(results[0][0]) == [("called", 2), ("won", 2), ("late", 0), ("late", 1)]
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize("at", [1400, 1550])
def test_5_a_call_that_came_apart_from_its_window_is_refused_not_ranked_second(at):
    game = deal("A9", "A9")
    flip(game, 2)
    call(game, (0, 1500))
    with pytest.raises(IllegalAction, match="in one action"):
        call(game, (1, at))


def test_5_a_double_tap_is_no_tie_and_no_second_success():
    game = deal("A9", "A9")
    flip(game, 2)
    events = call(game, (0, 1500), (0, 1510), (0, 1700))
    assert kinds(events) == [("called", 0), ("won", 0), ("late", 0)]
    assert (game.measures(0).successes, game.measures(0).trials) == (1, 1)


def test_6_snap_pool_takes_the_pool_first():
    game = deal("A39", "AA9")
    flip(game, 2)
    call(game, (0, 1500), (1, 1500))
    flip(game, 2, at=4000)
    assert call(game, (0, 4500))[-1].details["call"] == "snap_pool"
    assert game.snapshot()["table"]["down"][0] == ["9H", "AH", "AS", "AD"]
    assert game.measures(0).parts == {"snap": Accuracy(1, 1), "snap_pool": Accuracy(1, 1)}


def test_7_a_false_call_pays_clockwise_until_the_cards_run_out():
    game = deal("A9", "29", "3J", "49")
    flip(game, 3)
    [event] = call(game, (2, 1500))
    assert (event.details, ranks(game, "down")) == (
        {"error": "false_call", "paid": [3]},
        ["9", "9", "", "49J"],
    )
    call(game, (3, 1600))
    assert ranks(game, "down") == ["94", "99", "J", ""]


@pytest.mark.parametrize(("at", "kind"), [(3000, "late"), (3001, "false_call")])
def test_7_a_call_is_late_for_a_second_and_a_half(at, kind):
    game = deal("A99", "A99")
    flip(game, 2)
    call(game, (0, 1500))
    assert kinds(call(game, (1, at))) == [(kind, 1)]


def test_7_a_covered_match_is_missed_by_everyone_in():
    game = deal("A29", "A39")
    assert kinds(flip(game, 3)) == [("flipped", 0), ("missed", 0), ("missed", 1)]
    assert game.measures(1).parts == {"snap": Accuracy(0, 1)}


def test_a_call_made_before_the_match_showed_neither_wins_nor_costs():
    game = deal("A9", "A9")
    flip(game, 2)
    assert kinds(call(game, (0, 999), (1, 1300)))[:3] == [("ignored", 0), ("called", 1), ("won", 1)]


def test_8_a_player_with_no_cards_is_out_and_skipped():
    game = deal("A29", "A39", "A4")
    call(game, (2, 100))
    flip(game, 2)
    assert game.view(0)["turn"] == 0
    with pytest.raises(IllegalAction, match="is out"):
        call(game, (2, 1500))


def test_8_the_last_player_takes_the_pool():
    game = deal("A2", "A")
    flip(game, 2)
    call(game, (0, 1500), (1, 1500))
    assert (game.outcome().winners, game.outcome().scores) == ([0], [3, 0])


def test_8_if_pooling_leaves_nobody_its_owners_share_the_win():
    game = deal("A", "A")
    flip(game, 2)
    call(game, (0, 1500), (1, 1500))
    assert (game.outcome().winners, game.outcome().scores) == ([0, 1], [0, 0])


def test_9_a_deal_with_no_shared_rank_is_over_at_once():
    game = deal("A234", "567")
    assert (game.over, game.outcome().winners) == (True, [0])


def test_9_piles_are_shuffled_once_nothing_has_been_won_for_a_whole_deck():
    game = deal("A234", "5A6")
    turned = [flip(game)[0].details for _ in range(9)]
    assert [each["shuffled"] for each in turned if each["turned_over"]] == [True, True]
    game = deal("2A9", "3A9")
    flip(game, 4)
    call(game, (0, 1100))
    turned = [flip(game, at=2000)[0].details for _ in range(8)]
    assert [each["shuffled"] for each in turned if each["turned_over"]] == [False, False, True]


def test_9_the_game_ends_when_no_match_can_occur_and_the_pool_does_not_count():
    game = deal("A23", "A4")
    flip(game, 2)
    call(game, (0, 1500), (1, 1500))
    assert (game.view(0)["ending"], game.outcome().scores) == ("no_match", [2, 1])


@pytest.mark.parametrize("kind", ["time_up", "flip", "call"])
def test_10_at_the_time_limit_most_cards_wins(kind):
    game = deal("A29", "A29", time_limit=10)
    flip(game, 2)
    with pytest.raises(IllegalAction, match="not up"):
        game.apply(Action("time_up", 0, 9999))
    call(game, (1, 9999))
    game.apply(Action(kind, 0, 10_000))
    assert (game.outcome().winners, game.outcome().scores) == ([1], [2, 4])


@pytest.mark.parametrize(
    ("calls", "accuracy", "counts"),
    [
        ([(0, 1400)], (0, 0), {"outpaced": 1}),
        ([(0, 3000)], (0, 1), {"unanswered": 1}),
        ([(0, 1400), (1, 1900), (1, 2000)], (1, 1), {"late": 1}),
        ([(0, 3000), (1, 3500)], (1, 1), {"late": 1}),
    ],
)
def test_a_faster_player_fails_nobody_who_had_no_chance(calls, accuracy, counts):
    game = deal("A9", "A9")
    flip(game, 2)
    for each in calls:
        call(game, each)
    measures = game.measures(1)
    assert (measures.successes, measures.trials) == accuracy
    assert (measures.counts, measures.errors) == ({"turns": 1, **counts}, {})


def test_reaction_time_runs_from_the_painted_frame_when_the_call_gives_it():
    game = deal("A9", "A9")
    flip(game, 2)
    calls = [{"seat": 1, "at": 1500.4, "shown_at": 1116.7}]
    assert game.apply(Action("calls", 1, 1500, {"calls": calls}))[0].details["reaction_ms"] == 383


@pytest.mark.parametrize(
    "bad", [5, {"seat": 0}, {"seat": True, "at": 1}, {"seat": 0, "at": -1}, {"seat": 2, "at": 1600}]
)
def test_one_bad_call_refuses_the_whole_action(bad):
    game = deal("A9", "A9")
    flip(game, 2)
    before = game.snapshot()
    with pytest.raises((MalformedAction, IllegalAction)):
        game.apply(Action("calls", 0, 1500, {"calls": [{"seat": 0, "at": 1500}, bad]}))
    assert game.snapshot() == before


def test_the_preview_foretells_flips_and_calls_through_shuffles():
    def flips_as_told(game, told):
        for each in told:
            event = game.apply(Action("flip", each["seat"], 10**7))[0]
            assert all(event.details[key] == each[key] for key in ("face", "shuffled"))
            assert bool(each["match"]) == bool(game.view(0)["matches"])

    game, shuffles = games.new_game("snap", {"players": 3, "ranks": 4}, seed=4), 0
    for action in actions(game, seed=4, mistake_percent=10):
        steps, saved = game.preview()["steps"], game.snapshot()
        shuffles += any(step["flip"]["shuffled"] for step in steps)
        flips_as_told(games.restore(saved), [step["flip"] for step in steps])
        told = {(seat,): after for seat, after in enumerate(steps[0]["after_call"]) if after}
        told[tuple(seat for (seat,) in told)] = steps[0]["after_tie"]
        for seats, after in told.items():
            if after:
                other = games.restore(saved)
                call(other, *[(seat, 10**6) for seat in seats])
                assert [each["down"] for each in other.view(0)["seats"]] == after["down"]
                flips_as_told(other, after["flips"])
        game.apply(action)
    assert shuffles


def test_a_long_game_keeps_a_state_of_the_same_size():
    game = games.new_game("snap", {"players": 4}, seed=1)
    flip(game, 200)
    early = len(str(game.snapshot()))
    flip(game, 3000)
    assert len(str(game.snapshot())) < 1.1 * early
