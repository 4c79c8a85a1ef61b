"""What must hold for every game. A new game needs a line in SETTINGS and in HIDDEN."""

from collections import Counter
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import games
from games import Action, BadSettings, BadSnapshot, IllegalAction, MalformedAction
from tests.games.players import actions, through_json

SETTINGS = {
    "smores": [{}, {"players": 3, "add_up": True}, {"players": 6}],
    "build": [
        {},
        {"smores": 1, "players": 4},
        {"smores": 3, "distractors": True, "players": 6, "show_order": False},
        {"smores": 4, "source": "tray", "distractors": True, "players": 2},
    ],
    "sort": [
        {},
        {"kinds": 2, "cards": 2},
        {"pictures": False, "cards": 15},
        {"by": "color", "cards": 10, "pictures": False},
        {"by": "suit", "kinds": 3, "cards": 12},
        {"by": "rank"},
    ],
    "snap": [
        {"time_limit": 60},
        {"players": 3, "ranks": 3},
        {"players": 6, "ranks": 2, "tie_ms": 0, "chance_ms": 500},
    ],
    "speed": [{}, {"cards": 6, "hand": 3, "ranks": 7, "wrap": False, "open_hands": True}],
}

# The face-down cards in a saved table, as (pile, position).
HIDDEN = {
    "smores": lambda table: [(pile, at) for pile in table["piles"] for at in range(len(pile))],
    "build": lambda table: [(table["deck"], at) for at in range(1, len(table["deck"]))],
    "sort": lambda table: [(table["deck"], at) for at in range(1, len(table["deck"]))],
    "snap": lambda table: [(pile, at) for pile in table["down"] for at in range(len(pile))],
    "speed": lambda table: [
        (pile, at) for pile in table["stocks"] + table["sides"] for at in range(len(pile))
    ],
}

# Events of actions that are no mistake, though a faultless player would not make them.
HARMLESS = {"late", "hint"}

every_game = pytest.mark.parametrize("name", games.GAMES)
every_setup = pytest.mark.parametrize(
    ("name", "chosen"), [(name, each) for name in SETTINGS for each in SETTINGS[name]], ids=str
)
every_player = pytest.mark.parametrize("mistake_percent", [0, 50])
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)

scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
any_json = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=4,
)


def positions(name, chosen, mistake_percent=50, seed=7):
    """The same game at the deal and after each action."""
    game = games.new_game(name, chosen, seed=seed)
    yield game
    for action in actions(game, seed=seed, mistake_percent=mistake_percent):
        game.apply(action)
        yield game


def disguised(game):
    """The same game with every hidden card changed, and another future."""
    faces, saved = sorted(set(game.cards())), game.snapshot()
    for pile, at in HIDDEN[game.name](saved["table"]):
        pile[at] = next(face for face in faces if face[0] != pile[at][0])
    return games.restore({**saved, "seed": 99, "rng": 99})


def test_every_registered_game_is_covered():
    assert set(SETTINGS) == set(HIDDEN) == set(games.GAMES)


@every_setup
@every_player
@pytest.mark.parametrize("seed", range(3))
def test_game_ends_with_its_cards_conserved(name, chosen, mistake_percent, seed):
    dealt = Counter(games.new_game(name, chosen, seed=seed).cards())
    for game in positions(name, chosen, mistake_percent, seed):
        assert Counter(game.cards()) == dealt
    assert game.over
    assert game.choose() is None
    assert not any(game.legal_actions(seat) for seat in game.seats)


@every_setup
@every_player
def test_seed_and_log_replay_exactly(name, chosen, mistake_percent):
    game, log = games.new_game(name, chosen, seed=3), []
    for action in actions(game, seed=4, mistake_percent=mistake_percent):
        game.apply(action)
        log.append(action.to_json())
    replayed = games.replay(name, game.settings.to_json(), through_json(log), seed=3)
    assert replayed.snapshot() == game.snapshot()


@every_setup
def test_game_restored_before_every_action_plays_the_same(name, chosen):
    game = games.new_game(name, chosen, seed=5)
    for action in actions(game, seed=5, mistake_percent=50):
        saved = game.snapshot()
        stored = through_json(saved)
        restored = games.restore(stored)
        assert restored.apply(action) == game.apply(action)
        assert restored.snapshot() == game.snapshot()
        assert saved == stored, "a snapshot shares nothing with a game in play"


@every_setup
def test_changing_hidden_cards_changes_no_view(name, chosen):
    for game in positions(name, chosen):
        other = disguised(game)
        for seat in game.seats:
            assert other.view(seat) == game.view(seat)


@every_setup
def test_what_a_game_hands_out_is_json_and_its_own_copy(name, chosen):
    def empty(value):
        if isinstance(value, list | dict):
            for inner in list(value.values() if isinstance(value, dict) else value):
                empty(inner)
            value.clear()

    for game in positions(name, chosen):
        before = game.snapshot()
        handed_out = [game.view(0), game.preview(), game.measures(0).to_json()]
        assert through_json(handed_out) == handed_out
        empty(handed_out)
        assert game.snapshot() == before


@every_setup
def test_legal_actions_are_taken_and_only_the_incorrect_are_mistakes(name, chosen):
    rng = games.Rng(1)
    for game in positions(name, chosen):
        seat = rng.choice(game.seats)
        legal, correct = game.legal_actions(seat), game.correct_actions(seat)
        assert all(action in legal for action in correct)
        for action in rng.shuffled(legal)[:2]:
            events = games.restore(game.snapshot()).apply(action)
            kinds = {event.kind for event in events}
            if action in correct:
                assert "mistake" not in kinds
            elif not (kinds == {"flipped"} and game.view(seat)["matches"]):
                assert kinds & {"mistake", *HARMLESS}


@every_setup
@every_player
def test_measures_agree_with_the_events(name, chosen, mistake_percent):
    game, events = games.new_game(name, chosen, seed=2), []
    for action in actions(game, seed=2, mistake_percent=mistake_percent):
        events += [event.to_json() for event in game.apply(action)]
    assert through_json(events) == events
    assert [event["kind"] for event in events].index("over") == len(events) - 1
    for seat in game.seats:
        measures = game.measures(seat)
        mistakes = [e["error"] for e in events if e["kind"] == "mistake" and e["seat"] == seat]
        assert measures.errors == Counter(mistakes)
        unanswered = measures.counts.get("unanswered", 0)
        assert 0 <= measures.trials - measures.successes <= len(mistakes) + unanswered
        assert measures.trials == sum(part.trials for part in measures.parts.values())
        assert measures.trials or measures.counts.get("outpaced")


@every_setup
def test_ending_early_keeps_the_results(name, chosen):
    game = next(game for game in positions(name, chosen, 0) if game.version == 1)
    measures, scores, next_action = game.measures(0), game.outcome().scores, game.choose()
    assert game.apply(Action("end", 0))[-1].details == {"early": True}
    game = games.restore(game.snapshot())
    assert game.over
    assert (game.measures(0), game.outcome().scores) == (measures, scores)
    assert game.outcome().winners == []
    with pytest.raises(IllegalAction, match="over"):
        game.apply(next_action)


@every_game
@seeded
@given(data=st.data())
def test_any_json_as_an_action_is_played_or_refused_harmlessly(name, data):
    game = games.new_game(name, data.draw(st.sampled_from(SETTINGS[name])), seed=1)
    for _ in range(data.draw(st.integers(0, 52))):
        if action := game.choose():
            game.apply(action)
    # Random JSON fails the first check, so also spoil one field of a good action.
    good = (game.choose() or Action("end", 0)).to_json()
    values = any_json | st.integers(-2, 60) | st.sampled_from([*game.action_shapes, "bin", "pass"])
    spoiled = [{**good, key: data.draw(values)} for key in [*good, "extra"]]
    short = [{key: good[key] for key in good if key != dropped} for dropped in good]
    for sent in [data.draw(any_json), *short, *spoiled]:
        before = game.snapshot()
        try:
            game.apply(Action.from_json(sent))
        except (MalformedAction, IllegalAction):
            assert game.snapshot() == before
        else:
            assert game.version == before["version"] + 1


@every_game
@seeded
@given(data=st.data())
def test_any_json_as_settings_is_refused_or_makes_a_playable_game(name, data):
    options = games.GAMES[name].settings_type.options()
    plausible = {
        key: st.sampled_from(each.allowed or [True, False]) for key, each in options.items()
    }
    sent = data.draw(
        any_json
        | st.dictionaries(st.sampled_from(list(options)), any_json, max_size=2)
        | st.fixed_dictionaries({}, optional=plausible)
    )
    try:
        game = games.new_game(name, sent, seed=1)
    except BadSettings:
        return
    assert game.settings.to_json().items() >= sent.items()
    # Four decks of Snap take thousands of flips.
    for action in islice(actions(game, seed=1, mistake_percent=0), 300):
        game.apply(action)
    assert game.over or name == "snap"


@every_game
def test_snapshot_from_other_rules_or_with_a_part_missing_is_refused(name):
    saved = games.new_game(name, {}, seed=1).snapshot()
    with pytest.raises(BadSnapshot, match="version 0"):
        games.restore({**saved, "rules_version": 0})
    for dropped in saved:
        with pytest.raises(BadSnapshot):
            games.restore({key: saved[key] for key in saved if key != dropped})
