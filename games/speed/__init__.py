"""Speed: two players race, with no turns, to play their cards one rank up or down."""

from games.speed.game import Speed
from games.speed.settings import SpeedSettings

__all__ = ["Speed", "SpeedSettings"]
