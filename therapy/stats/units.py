from collections.abc import Sequence


def eight_minute_units(minutes: Sequence[int]) -> list[int]:
    """Billing units for each timed code, by the 8-minute rule.

    The total is set by all the minutes together. Each code first gets its whole 15s, and the
    largest remainders get the rest; on a tie, the code listed first.
    """
    units = [each // 15 for each in minutes]
    spare = (sum(minutes) + 7) // 15 - sum(units)
    by_remainder = sorted(range(len(minutes)), key=lambda index: -(minutes[index] % 15))
    for index in by_remainder[:spare]:
        units[index] += 1
    return units
