from statistics import median

import pytest

import games
from games import PACES, Action, BadSettings, plan
from tests.games.players import through_json
from tests.games.test_conformance import disguised

SETUPS = [
    ("smores", {"players": 3, "add_up": True}),
    ("build", {"smores": 4, "players": 2, "distractors": True, "show_order": False}),
    ("build", {"smores": 3, "source": "tray"}),
    ("sort", {"cards": 20}),
    ("sort", {"by": "suit", "cards": 12, "pictures": False}),
    ("snap", {"ranks": 4}),
    ("snap", {"players": 5, "ranks": 2}),
    ("speed", {}),
    ("speed", {"wrap": False, "hand": 2, "cards": 8}),
]


def played(game, paces, seed=1):
    """Computers in every seat. Yields each plan before it is carried out, the soonest first."""
    now, timers = 0, {}
    while not game.over:
        assert game.version < 5000, "the game does not end"
        plans = [plan(game.view(seat), pace=paces[seat], seed=seed) for seat in game.seats]
        timers = {
            seat: timers[seat]
            if timers.get(seat, (0, 0))[1] == each
            else (now + each.delay_ms, each)
            for seat, each in enumerate(plans)
            if each
        }
        seat = min(timers, key=lambda seat: timers[seat][0])
        now, chosen = timers.pop(seat)
        yield chosen
        game.apply(Action(chosen.action.kind, seat, now, chosen.action.args))


@pytest.mark.parametrize(("name", "settings"), SETUPS, ids=str)
@pytest.mark.parametrize("pace", ["very_slow", "quick"])
def test_games_among_computers_end_and_only_a_lapse_is_a_mistake(name, settings, pace):
    game = games.new_game(name, settings, seed=3)
    lapses = sum(each.lapse for each in played(game, [pace] * 6))
    errors = [game.measures(seat).errors for seat in game.seats]
    assert game.over
    assert sum(n for each in errors for kind, n in each.items() if kind != "missed") <= lapses


@pytest.mark.parametrize(("name", "settings"), SETUPS, ids=str)
def test_hidden_cards_change_no_plan(name, settings):
    game = games.new_game(name, settings, seed=5)
    for chosen in played(game, ["steady"] * 6):
        view = disguised(game).view(chosen.action.seat)
        assert plan(through_json(view), pace="steady", seed=1) == chosen


def test_it_does_not_use_the_other_hand_even_when_that_is_open():
    game = games.new_game("speed", {"open_hands": True}, seed=5)
    for chosen in played(game, ["steady"] * 2):
        view = game.view(chosen.action.seat)
        view["seats"][1 - chosen.action.seat]["hand"] = ["AH"] * 5
        assert plan(view, pace="steady", seed=1) == chosen


def seats_two(name):
    try:
        return bool(games.new_game(name, {"players": 2}, seed=1))
    except BadSettings:
        return False


@pytest.mark.parametrize("name", [name for name in games.GAMES if seats_two(name)])
def test_paces_order_as_named_with_variation_and_some_lapses(name):
    settings = {"time_limit": 200} if name == "snap" else {}
    medians = []
    for pace in PACES:
        plans = [
            each
            for seed in range(3)
            for each in played(games.new_game(name, settings, seed=seed), [pace] * 2, seed)
        ]
        delays = [each.delay_ms for each in plans]
        medians.append(median(delays))
        assert min(delays) > 400
        assert len(set(delays)) > min(30, len(delays) / 2)
        if pace == "very_slow":
            assert 0 < sum(each.lapse for each in plans) < len(plans) / 3
    assert medians == sorted(set(medians), reverse=True)


@pytest.mark.parametrize(("name", "settings"), [("snap", {"ranks": 4}), ("speed", {})])
def test_the_quicker_computer_usually_wins(name, settings):
    wins = 0
    for seed in range(10):
        game = games.new_game(name, settings, seed=seed)
        list(played(game, ["slow", "quick"], seed))
        wins += game.outcome().winners == [1]
    assert wins >= 7


def test_an_unknown_pace_is_refused():
    with pytest.raises(BadSettings, match="very_slow, slow, steady, brisk, quick"):
        plan(games.new_game("sort", {}, seed=1).view(0), pace="fast", seed=1)


def test_a_game_with_no_computer_player_is_refused():
    view = games.new_game("sort", {}, seed=1).view(0) | {"game": "patience"}
    with pytest.raises(BadSettings, match=r"does not play .patience"):
        plan(view, pace="steady", seed=1)
