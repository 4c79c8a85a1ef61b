from collections.abc import Sequence


def first_reached(outcomes: Sequence[bool], needed: int, out_of: int) -> int | None:
    """The index at which `needed` of the last `out_of` sessions first met the threshold.

    "Three consecutive sessions" is three out of three.
    """
    for index in range(len(outcomes)):
        if sum(outcomes[max(0, index + 1 - out_of) : index + 1]) >= needed:
            return index
    return None


def met_lately(outcomes: Sequence[bool], needed: int, out_of: int) -> int:
    """How many sessions count toward the criterion now. A miss ends a run, but not an n of m."""
    recent = list(outcomes[-out_of:])
    if needed == out_of and False in recent:
        return recent[::-1].index(False)
    return sum(recent)
