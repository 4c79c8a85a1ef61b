"""The rules of Deftdeck's card games, in pure Python: no Django, no clock, no I/O.

See docs/games.md.
"""

from games.computer import PACES, Plan, plan
from games.core import (
    Accuracy,
    Action,
    BadSettings,
    BadSnapshot,
    Event,
    Game,
    GameError,
    IllegalAction,
    MalformedAction,
    Measures,
    Option,
    Outcome,
    Rng,
    Settings,
)
from games.registry import GAMES, AnyGame, game_type, new_game, replay, restore
from games.simulation import Simulation, simulate

__all__ = [
    "GAMES",
    "PACES",
    "Accuracy",
    "Action",
    "AnyGame",
    "BadSettings",
    "BadSnapshot",
    "Event",
    "Game",
    "GameError",
    "IllegalAction",
    "MalformedAction",
    "Measures",
    "Option",
    "Outcome",
    "Plan",
    "Rng",
    "Settings",
    "Simulation",
    "game_type",
    "new_game",
    "plan",
    "replay",
    "restore",
    "simulate",
]
