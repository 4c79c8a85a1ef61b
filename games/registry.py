"""The games by name, and the three ways to get one: new, restored or replayed."""

from collections.abc import Iterable, Mapping
from typing import Any

from games.build import Build
from games.core import Action, BadSettings, BadSnapshot, Game, Json
from games.core.errors import quoted
from games.smores import Smores
from games.snap import Snap
from games.sort import Sort
from games.speed import Speed

__all__ = ["GAMES", "AnyGame", "game_type", "new_game", "replay", "restore"]

AnyGame = Game[Any, Any]

_ENGINES: list[type[AnyGame]] = [
    Smores,
    Build,
    Sort,
    Snap,
    Speed,
]
GAMES: Mapping[str, type[AnyGame]] = {engine.name: engine for engine in _ENGINES}


def game_type(name: str) -> type[AnyGame]:
    if not isinstance(name, str) or name not in GAMES:
        raise BadSettings(f"There is no game {quoted(name)}. The games are: {', '.join(GAMES)}.")
    return GAMES[name]


def new_game(name: str, settings: Json, *, seed: int, deck: str | None = None) -> AnyGame:
    engine = game_type(name)
    return engine(engine.settings_type.from_json(settings), seed, deck)


def restore(snapshot: Json) -> AnyGame:
    """Take up a saved game. The cost does not depend on how long it has been played."""
    try:
        engine = game_type(snapshot["game"])
    except (KeyError, TypeError, BadSettings) as error:
        raise BadSnapshot("This is not a saved game of a kind that can be played.") from error
    return engine.restore(snapshot)


def replay(
    name: str, settings: Json, log: Iterable[Json], *, seed: int, deck: str | None = None
) -> AnyGame:
    """Play a game again from its start, through the actions that it accepted."""
    game = new_game(name, settings, seed=seed, deck=deck)
    for action in log:
        game.apply(Action.from_json(action))
    return game
