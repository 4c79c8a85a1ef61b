"""The random source. Ours, because `random.shuffle` may change between Python versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

__all__ = ["Rng"]

T = TypeVar("T")
_MASK = 2**64 - 1


@dataclass(slots=True)
class Rng:
    """SplitMix64. Its whole state is one integer, and any integer is a good seed."""

    state: int

    def next(self) -> int:
        """Draw 64 random bits."""
        self.state = mixed = (self.state + 0x9E3779B97F4A7C15) & _MASK
        mixed = ((mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
        mixed = ((mixed ^ (mixed >> 27)) * 0x94D049BB133111EB) & _MASK
        return mixed ^ (mixed >> 31)

    def below(self, limit: int) -> int:
        """Draw from 0 to `limit - 1`. The bias is under `limit` parts in 2**64."""
        return self.next() * limit >> 64

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        result = list(items)
        draw = self.next
        for last in range(len(result) - 1, 0, -1):
            other = draw() * (last + 1) >> 64
            result[last], result[other] = result[other], result[last]
        return result
