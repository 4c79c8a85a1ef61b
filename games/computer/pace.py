"""How long the computer takes, and how often it lapses."""

from collections.abc import Mapping
from dataclasses import dataclass

from games.core import Action, Json, Rng

__all__ = ["PACES", "Mind", "Pace", "Plan"]


@dataclass(frozen=True)
class Pace:
    notice_ms: int  # to react to a match
    turn_ms: int  # to take a turn that needs no thought
    search_ms: int  # to find where a card goes
    lapse_percent: int


PACES: Mapping[str, Pace] = {
    "very_slow": Pace(4000, 2200, 7000, 20),
    "slow": Pace(2500, 1700, 4500, 14),
    "steady": Pace(1500, 1300, 2800, 9),
    "brisk": Pace(1000, 1000, 1800, 6),
    "quick": Pace(650, 800, 1100, 3),
}


@dataclass(frozen=True)
class Plan:
    """What the computer does if nothing changes first. The board stamps the action's time."""

    action: Action
    delay_ms: int
    lapse: bool = False

    def to_json(self) -> Json:
        return {"action": self.action.to_json(), "delay_ms": self.delay_ms, "lapse": self.lapse}


@dataclass(frozen=True)
class Mind:
    """One seat's chance. The same moment gives the same draws, so asking again changes nothing."""

    pace: Pace
    seed: int
    seat: int

    def rng(self, *moment: int) -> Rng:
        state = self.seed
        for number in (self.seat, *moment):
            state = Rng(state).next() + number
        return Rng(state)

    def lapses(self, rng: Rng) -> bool:
        return rng.below(100) < self.pace.lapse_percent

    def delay(self, rng: Rng, typical_ms: int) -> int:
        """From 70% to 190% of the typical time, leaning early with a long tail as people do."""
        return typical_ms * (700 + rng.below(400) + rng.below(800) * rng.below(800) // 800) // 1000
