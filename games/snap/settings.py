"""What can be chosen about a game of Snap, and the cards that follow from it."""

from dataclasses import dataclass

from games.cards import RANKS, read_ranks, standard_deck
from games.core import BadSettings, Rng, Settings, option

__all__ = ["SnapSettings"]

_PLAYERS_FOR_TWO_DECKS = 4


@dataclass(frozen=True)
class SnapSettings(Settings):
    players: int = option(2, range(2, 7))
    decks: int | None = option(None, range(1, 5))  # None: one, or two from four players
    ranks: int | None = option(None, range(1, 14))  # a short deck: the first so many ranks
    time_limit: int | None = option(None, range(10, 3601))  # seconds of play
    tie_ms: int = option(50, range(501))  # calls at most this far apart are together
    chance_ms: int = option(2000, range(500, 10_001))  # a match taken sooner is nobody's failure
    caller: int | None = option(None, range(6))  # in faultless play, the seat that always calls

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.caller is not None and self.caller >= self.players:
            raise BadSettings(
                f"caller must be a seat from 0 to {self.players - 1}, not {self.caller}."
            )

    def cards(self, deck: str | None, rng: Rng) -> list[str]:
        """The cards to deal, top first."""
        if deck is None:
            decks = self.decks or (2 if self.players >= _PLAYERS_FOR_TWO_DECKS else 1)
            cards = rng.shuffled(standard_deck(self.ranks or len(RANKS), decks))
        elif self.decks or self.ranks:
            raise BadSettings("A written deck sets the cards: leave out decks and ranks.")
        else:
            cards = read_ranks(deck)
        if len(cards) < self.players:
            raise BadSettings(
                f"The deck has too few cards for {self.players} players: {len(cards)}."
            )
        return cards
