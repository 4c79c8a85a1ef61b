import doctest
from collections import Counter
from pathlib import Path

import pytest

import games
from games import Action, BadSettings, IllegalAction, MalformedAction, Rng

MOVE = {"kind": "move", "seat": 0, "at": 5, "card": 0, "to": "plate-0"}


def test_rng_is_splitmix64():
    rng = Rng(0)
    assert [rng.next(), rng.next()] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_shuffle_gives_every_order_evenly():
    rng = Rng(1)
    orders = Counter("".join(rng.shuffled("abc")) for _ in range(6000))
    assert len(orders) == 6
    assert all(900 < count < 1100 for count in orders.values())


@pytest.mark.parametrize(
    ("name", "dealt"),
    [("smores", "MGACMCBGGCACGCBM"), ("build", "CGMGCGCGGCMCGGGM"), ("sort", "MMMCGCGMCGGGGGCG")],
)
def test_a_seed_keeps_its_deal_while_the_rules_version_stands(name, dealt):
    game = games.new_game(name, {}, seed=1)
    assert (game.rules_version, "".join(game.cards()[:16])) == (1, dealt)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"kind": "fly"}, MalformedAction, "The actions are: move, end"),
        ({"seat": True}, MalformedAction, "seat must be a whole number"),
        ({"at": -1}, MalformedAction, "negative"),
        ({"at": float("nan")}, MalformedAction, "at must be"),
        ({"card": 2**60}, MalformedAction, "too large"),
        ({"to": ["plate-0"]}, MalformedAction, "to must be text"),
        ({"speed": 1}, MalformedAction, "takes no 'speed'"),
        ({"seat": -1}, IllegalAction, "no seat -1"),
        ({"seat": 1}, IllegalAction, "no seat 1"),
        ({"card": 1}, IllegalAction, "Card 1 is not there"),
        ({"to": "bin"}, IllegalAction, "no place called 'bin'"),
    ],
)
def test_refusal_names_its_cause(change, error, message):
    with pytest.raises(error, match=message):
        games.new_game("build", {}, seed=1).apply(Action.from_json({**MOVE, **change}))


def test_a_browsers_fractional_time_reaches_the_event_rounded():
    game = games.new_game("build", {}, seed=1)
    assert game.apply(Action.from_json({**MOVE, "at": 1234.7}))[0].at == 1235


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("chess", {}, "The games are: smores, build, sort"),
        ("smores", {"players": 1}, "from 2 to 6, not 1"),
        ("build", {"smores": True}, "from 1 to 10, not True"),
        ("build", {"smores": None}, "from 1 to 10, not None"),
        ("build", {"distractors": 1}, "true or false"),
        ("build", {"source": "bag"}, "one of deck, tray"),
        ("build", {"smores": 1, "players": 5}, "4 cards are too few"),
        ("sort", {"colour": 1}, "no setting 'colour'"),
        ("sort", {"kinds": 6}, "at most 5"),
        ("sort", {"cards": 4}, "from 5 to 50"),
        ("sort", {"kinds": 2, "cards": 31}, "from 2 to 30"),
    ],
)
def test_bad_settings_name_their_cause(name, settings, message):
    with pytest.raises(BadSettings, match=message):
        games.new_game(name, settings, seed=1)


def test_examples_in_the_manual():
    page = Path(__file__).parents[2] / "docs" / "games.md"
    result = doctest.testfile(
        str(page), module_relative=False, encoding="utf-8", optionflags=doctest.NORMALIZE_WHITESPACE
    )
    assert result.attempted > 0
    assert result.failed == 0
