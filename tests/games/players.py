"""Seeded players, and shorthand for actions."""

import json

from games import Action, Rng


def through_json(value):
    return json.loads(json.dumps(value))


def actions(game, *, seed, mistake_percent):
    """Yield an action for the game as it stands, until it is over. The caller applies each."""
    rng = Rng(seed)
    while not game.over:
        assert game.version < 5000, "the game does not end"
        careless = rng.below(100) < mistake_percent
        legal = game.legal_actions(rng.choice(game.seats)) if careless else []
        chosen = rng.choice(legal) if legal else game.choose(rng=rng)
        yield Action(chosen.kind, chosen.seat, 700 * game.version, chosen.args)


def act(game, kind, seat=0, **args):
    """Apply one action. Return the error if it was a mistake, else the kind of its first event."""
    event = game.apply(Action(kind, seat, 0, args))[0]
    return event.details.get("error", event.kind)


def move(game, to, seat=0):
    """Move the first card on show."""
    return act(game, "move", seat, card=game.view(seat)["cards"][0]["id"], to=to)


def finish(game):
    while action := game.choose():
        game.apply(action)
    return game
