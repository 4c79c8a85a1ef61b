"""Snap's cards and how they move. Who called, and when, is judged in `calls`."""

from dataclasses import dataclass, field
from typing import Self

from games.core import Json, Rng

__all__ = ["Table"]


@dataclass
class Table:
    down: list[list[str]]  # top first
    up: list[list[str]]  # bottom first, so turning one over as a block keeps its order
    size: int
    pool: list[str] = field(default_factory=list)  # bottom first
    # Oldest first. Each has its rank, and the number and time of the flip that made it.
    matches: list[Json] = field(default_factory=list)
    settled: Json | None = None  # the match last won or pooled, for judging late calls
    last_flipper: int = -1
    flipped_at: int = 0
    clock: int = 0  # the time of the latest flip or call
    flips: int = 0
    dry_flips: int = 0  # since anything was won
    calls: int = 0  # matches won or pooled
    ending: str | None = None
    winners: list[int] = field(default_factory=list)

    def copy(self) -> Self:
        """A table whose cards can be moved without moving these."""
        other = type(self)(**vars(self))
        other.down, other.up = [pile[:] for pile in self.down], [pile[:] for pile in self.up]
        other.pool, other.matches = self.pool[:], self.matches[:]
        return other

    def held(self) -> list[int]:
        return [len(down) + len(up) for down, up in zip(self.down, self.up, strict=True)]

    def seats_in(self) -> list[int]:
        return [seat for seat, down in enumerate(self.down) if down or self.up[seat]]

    def turn(self) -> int:
        players = len(self.down)
        seat = (self.last_flipper + 1) % players
        while not (self.down[seat] or self.up[seat] or self.ending):
            seat = (seat + 1) % players
        return seat

    def showing(self, rank: str) -> list[int]:
        return [seat for seat, pile in enumerate(self.up) if pile and pile[-1][0] == rank]

    def pool_shows(self, rank: str) -> bool:
        return bool(self.pool) and self.pool[-1][0] == rank

    def describe(self, match: Json) -> Json:
        """A match with the call that it asks for and the seats whose piles are in it."""
        rank = match["rank"]
        call = "snap_pool" if self.pool_shows(rank) else "snap"
        return {**match, "call": call, "piles": self.showing(rank)}

    def flip(self, seat: int, at: int, rng: Rng) -> Json:
        turned_over = not self.down[seat]
        shuffled = turned_over and self.dry_flips >= self.size
        if turned_over:
            self.down[seat] = rng.shuffled(self.up[seat]) if shuffled else self.up[seat]
            self.up[seat] = []
        face = self.down[seat].pop(0)
        self.up[seat].append(face)
        self.last_flipper, self.flipped_at = seat, at
        self.flips += 1
        self.dry_flips += 1
        rank = face[0]
        if self.matches:
            self._drop_covered()
        matched = self._matches(rank)
        if matched:
            # A card that joins a match makes it the newest, but it has been showing for longer.
            if all(match["rank"] != rank for match in self.matches):
                self.matches.append({"rank": rank, "flip": self.flips, "shown_at": at})
            self.matches.sort(key=lambda match: match["rank"] == rank)
        return {"face": face, "turned_over": turned_over, "shuffled": shuffled, "match": matched}

    def win(self, seat: int, rank: str) -> int:
        """Give `seat` every pile that shows the rank. Returns the number of cards."""
        cards: list[str] = []
        if self.pool_shows(rank):
            cards, self.pool = self.pool, []
        cards += self._lift(rank)
        self.down[seat] += cards
        self.dry_flips = 0
        self._drop_covered()
        self.check_end()
        return len(cards)

    def to_pool(self, rank: str) -> int:
        owners, cards = self.showing(rank), self._lift(rank)
        self.pool += cards
        self._drop_covered()
        if self.seats_in():
            self.check_end()
        else:
            self.ending, self.winners = "all_pooled", owners
        return len(cards)

    def pay(self, seat: int) -> list[int]:
        """Pay for a false call. Returns the seats that got a card."""
        players = len(self.down)
        clockwise = sorted(self.seats_in(), key=lambda other: (other - seat) % players)
        paid = clockwise[1 : 1 + len(self.down[seat])]
        for other in paid:
            self.down[other].append(self.down[seat].pop(0))
        self.check_end()
        return paid

    def check_end(self) -> None:
        """Needed only when cards change hands: a flip can end nothing."""
        seats = self.seats_in()
        if len(seats) == 1:
            self.down[seats[0]] += self.pool
            self.pool = []
            self.end("last_player")
        elif not self._match_can_occur():
            self.end("no_match")

    def end(self, reason: str) -> None:
        held = self.held()
        self.ending, self.matches = reason, []
        self.winners = [seat for seat, cards in enumerate(held) if cards == max(held)]

    def _match_can_occur(self) -> bool:
        seen = {self.pool[-1][0]} if self.pool else set()
        for down, up in zip(self.down, self.up, strict=True):
            ranks = "".join(down + up)[::2]
            if not seen.isdisjoint(ranks):
                return True
            seen.update(ranks)
        return False

    def _lift(self, rank: str) -> list[str]:
        cards: list[str] = []
        for seat in self.showing(rank):
            cards += self.up[seat]
            self.up[seat] = []
        return cards

    def _matches(self, rank: str) -> bool:
        showing = 1 if self.pool and self.pool[-1][0] == rank else 0
        for pile in self.up:
            if pile and pile[-1][0] == rank:
                showing += 1
        return showing > 1

    def _drop_covered(self) -> None:
        self.matches = [match for match in self.matches if self._matches(match["rank"])]
