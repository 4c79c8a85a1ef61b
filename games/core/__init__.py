"""What every game is made of. It knows no game; engines import it."""

from games.core.actions import Action, Event, Json
from games.core.errors import (
    BadSettings,
    BadSnapshot,
    GameError,
    IllegalAction,
    MalformedAction,
)
from games.core.game import Game, Outcome
from games.core.measures import Accuracy, Measures, Tally
from games.core.rng import Rng
from games.core.settings import Option, Settings, option

__all__ = [
    "Accuracy",
    "Action",
    "BadSettings",
    "BadSnapshot",
    "Event",
    "Game",
    "GameError",
    "IllegalAction",
    "Json",
    "MalformedAction",
    "Measures",
    "Option",
    "Outcome",
    "Rng",
    "Settings",
    "Tally",
    "option",
]
