"""Which sessions a report quotes as a goal's first and latest."""

from collections.abc import Sequence

from therapy.sessions.points import Point

__all__ = ["latest_of", "quotable"]


def quotable(points: Sequence[Point]) -> Sequence[Point]:
    """The sessions that have ended and had enough trials. With none such, all of them."""
    full = [
        point
        for point in points
        if not (point.has_too_few_trials or point.visit.session.is_running)
    ]
    return full or points


def latest_of(points: Sequence[Point]) -> Point | None:
    return quotable(points)[-1] if points else None
