"""Speed's cards and how they move. There is one deck, so a card's face is its id."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from games.core import Rng
from games.speed.settings import MIDDLE_CARDS, SpeedSettings

__all__ = ["Table"]


@dataclass
class Table:
    hands: list[list[str | None]]  # a card keeps its slot, and a drawn one takes the slot left
    stocks: list[list[str]]  # top first
    sides: list[list[str]]  # top first
    centers: list[list[str]]  # bottom first
    stuck: bool = False  # neither can play, which at a real table they say aloud
    dead: bool = False
    winner: int | None = None
    hinted: list[bool] = field(default_factory=lambda: [False, False])  # since the last play
    changed_at: int = 0  # when a center pile last changed
    plays: int = 0
    restarts: int = 0
    reshuffles: int = 0

    @classmethod
    def deal(cls, cards: list[str], settings: SpeedSettings) -> Self:
        end = MIDDLE_CARDS + 2 * (settings.cards or settings.most_cards)
        dealt = [cards[MIDDLE_CARDS + seat : end : 2] for seat in (0, 1)]
        # What a short game leaves over goes under the side piles, where it can still turn up.
        table = cls(
            hands=[[*own[: settings.hand]] for own in dealt],
            stocks=[own[settings.hand :] for own in dealt],
            sides=[cards[:5] + cards[end::2], cards[5:10] + cards[end + 1 :: 2]],
            centers=[[cards[10]], [cards[11]]],
        )
        table.take_stock(settings.neighbors)
        return table

    def cards_left(self, seat: int) -> int:
        hand = self.hands[seat]
        return len(self.stocks[seat]) + len(hand) - hand.count(None)

    def middle(self) -> list[str]:
        return self.centers[0] + self.centers[1] + self.sides[0] + self.sides[1]

    def fits(self, seat: int, neighbors: Mapping[str, str]) -> list[tuple[str, int]]:
        """The (card, pile) pairs that this seat could play."""
        found, hand = [], self.hands[seat]
        for pile in (0, 1):
            ranks = neighbors[self.centers[pile][-1][0]]
            for card in hand:
                if card and card[0] in ranks:
                    found.append((card, pile))
        return found

    def play(self, seat: int, slot: int, pile: int) -> None:
        hand, stock = self.hands[seat], self.stocks[seat]
        card, hand[slot] = hand[slot], stock.pop(0) if stock else None
        assert card is not None
        self.centers[pile].append(card)
        self.plays += 1
        if not any(hand):
            self.winner = seat

    def next_sides(self, rng: Rng) -> list[list[str]]:
        """The side piles that a restart turns from: these, or new ones if either is empty."""
        if all(self.sides):
            return self.sides
        cards = rng.shuffled(self.middle())
        half = (len(cards) + 1) // 2
        return [cards[:half], cards[half:]]

    def restart(self, rng: Rng) -> bool:
        """Turn a side card onto each center pile. Returns whether that took a reshuffle."""
        reshuffled = not all(self.sides)
        self.sides = self.next_sides(rng)
        if reshuffled:
            self.centers = [[], []]
            self.reshuffles += 1
        for side, center in zip(self.sides, self.centers, strict=True):
            center.append(side.pop(0))
        self.restarts += 1
        return reshuffled

    def take_stock(self, neighbors: Mapping[str, str]) -> None:
        """After cards have moved, find whether a restart is due or the deal is dead."""
        self.stuck = False
        if self.winner is not None:
            return
        held, (left, right) = self.hands[0] + self.hands[1], self.centers
        ranks = neighbors[left[-1][0]] + neighbors[right[-1][0]]
        for card in held:
            if card and card[0] in ranks:
                return
        self.stuck = True
        wanted = {rank for card in held if card for rank in neighbors[card[0]]}
        self.dead = wanted.isdisjoint("".join(self.middle())[::2])
