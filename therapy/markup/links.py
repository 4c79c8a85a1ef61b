from datetime import date
from functools import cache
from uuid import UUID

from django.urls import reverse

__all__ = ["link"]


def link(route: str, *parts: UUID | date) -> str:
    """What `reverse` gives. Ids and dates need no escaping, so each route is looked up once."""
    return _pattern(route, tuple([isinstance(part, date) for part in parts])).format(*parts)


@cache
def _pattern(route: str, are_dates: tuple[bool, ...]) -> str:
    stand_ins = [date(9000 + n, 1, 1) if each else UUID(int=n) for n, each in enumerate(are_dates)]
    pattern = reverse(route, args=stand_ins)
    for each in stand_ins:
        pattern = pattern.replace(str(each), "{}")
    return pattern
