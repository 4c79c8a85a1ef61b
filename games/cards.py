"""The cards. One from the s'mores box is a letter; a standard one is a rank and a suit."""

from collections import Counter
from itertools import cycle

from games.core import BadSettings
from games.core.errors import quoted

__all__ = [
    "BOX",
    "DISTRACTORS",
    "NAMES",
    "POINTS",
    "RANKS",
    "SUITS",
    "face_up",
    "read_deck",
    "read_ranks",
    "standard_deck",
]

NAMES = {"G": "graham", "C": "chocolate", "M": "toasted", "B": "burnt", "A": "ants"}
POINTS = {"G": 1, "C": 3, "M": 3, "B": -5, "A": -5}
DISTRACTORS = "B" * 5 + "A" * 5
BOX = "G" * 20 + "C" * 10 + "M" * 10 + DISTRACTORS

RANKS = "A23456789TJQK"
SUITS = {"H": "hearts", "S": "spades", "D": "diamonds", "C": "clubs"}
_STANDARD = [rank + suit for rank in RANKS for suit in SUITS]


def read_deck(written: str, cards: str, *, part_will_do: bool = False) -> list[str]:
    """The cards of a written deck, which must be `cards` in any order, or some of them."""
    wanted, given = Counter(cards), Counter(written)
    if not written:
        raise BadSettings("The deck is empty.")
    for position, card in enumerate(written, start=1):
        if card not in wanted:
            raise BadSettings(
                f"Card {position} of the deck is {quoted(card)}; "
                f"with these settings the cards are {', '.join(wanted)}."
            )
    if part_will_do and not given <= wanted:
        raise BadSettings(f"The deck may hold at most {_listed(wanted)}; it has {_listed(given)}.")
    if not part_will_do and given != wanted:
        raise BadSettings(f"The deck must hold {_listed(wanted)}; it has {_listed(given)}.")
    return list(written)


def face_up(deck: list[str], top_id: int, how_many: int = 1) -> list[dict[str, int | str]]:
    """The top cards of a deck, each with the id that it has, or will have, once it is turned."""
    return [{"id": top_id + depth, "face": face} for depth, face in enumerate(deck[:how_many])]


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{counts[card]} {card}" for card in NAMES if counts[card])


def standard_deck(ranks: int = len(RANKS), decks: int = 1) -> list[str]:
    return _STANDARD[: ranks * len(SUITS)] * decks


def read_ranks(written: str) -> list[str]:
    """The cards of a deck written as ranks. Each rank takes the suits in rotation."""
    if not written:
        raise BadSettings("The deck is empty.")
    suits = {rank: cycle(SUITS) for rank in RANKS}
    for position, rank in enumerate(written, start=1):
        if rank not in suits:
            raise BadSettings(
                f"Card {position} of the deck is {quoted(rank)}; the ranks are {RANKS}."
            )
    return [rank + next(suits[rank]) for rank in written]
