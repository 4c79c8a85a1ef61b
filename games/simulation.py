"""Whole games, played with no mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass

from games.core import BadSettings, Json, Outcome, Rng, Settings
from games.core.errors import quoted
from games.registry import AnyGame, game_type

__all__ = ["Simulation", "simulate"]


@dataclass(frozen=True)
class Simulation:
    """Games that are checked and ready. Iterating plays them, the same way every time."""

    engine: type[AnyGame]
    settings: Settings
    games: int
    seed: int
    deck: str | None

    def __iter__(self) -> Iterator[tuple[Outcome, int]]:
        """Each game's outcome, and how many actions it took."""
        rng = Rng(self.seed)
        for _ in range(self.games):
            game = self.engine(self.settings, rng.next(), self.deck)
            while (action := game.choose(rng=rng)) is not None:
                game.apply(action)
            yield game.outcome(), game.version


def simulate(
    name: str,
    *,
    players: int | None = None,
    games: int = 1,
    seed: int = 1,
    deck: str | None = None,
    settings: Json | None = None,
) -> Simulation:
    """Prepare faultless games. Whatever is wrong raises BadSettings here, before any is played."""
    engine = game_type(name)
    chosen = dict(settings or {})
    for setting in chosen:
        if setting not in engine.simulated_settings:
            offered = ", ".join(engine.simulated_settings) or "none"
            raise BadSettings(
                f"{name} has no setting {quoted(setting)} to simulate. It has: {offered}."
            )
    if players is not None:
        chosen["players"] = players
    if type(games) is not int or games < 1:
        raise BadSettings(f"games must be 1 or more, not {quoted(games)}.")
    checked = engine.settings_type.from_json(chosen)
    engine(checked, seed, deck)  # dealing once checks the seed and the deck
    return Simulation(engine, checked, games, seed, deck)
