"""Reads what a device says of its touches (static/play/trace.js). A bad one is passed over."""

from dataclasses import asdict, dataclass
from math import cos, radians, sin
from typing import Any

__all__ = ["Point", "Touch", "checked", "read"]

Point = tuple[float, float]

_HOWS = ("tap", "drag", "key", "drop")
_MOST_TOUCHES = 60
_MOST_POINTS = 100
_MOST_PIXELS = 20_000
_MOST_MS = 24 * 60 * 60 * 1000


@dataclass(frozen=True)
class Touch:
    """Times are ms on the game's clock. Places are CSS pixels from the screen's top left."""

    seat: int
    how: str
    at: int
    shown: int | None
    paused: bool
    path: list[Point]
    target: Point | None
    screen: Point
    # How far the seat is turned, clockwise: 180 for a child at the top edge.
    angle: int

    def as_seated(self, point: Point) -> Point:
        """From (0, 0) at the child's far left to (1, 1) at their near right."""
        across, down = point[0] / self.screen[0] - 0.5, point[1] / self.screen[1] - 0.5
        c, s = round(cos(radians(self.angle))), round(sin(radians(self.angle)))
        return 0.5 + across * c + down * s, 0.5 - across * s + down * c

    @property
    def seated_screen(self) -> Point:
        return (self.screen[1], self.screen[0]) if self.angle % 180 else self.screen


def checked(sent: Any) -> list[dict[str, Any]]:
    """What is worth logging of an action's `touch`."""
    return [asdict(touch) for touch in read(sent)]


def read(sent: Any) -> list[Touch]:
    touches = []
    for each in sent[-_MOST_TOUCHES:] if isinstance(sent, list) else []:
        try:
            touches.append(_touch(each))
        except (KeyError, TypeError, ValueError):
            continue
    return touches


def _touch(sent: Any) -> Touch:
    touch = Touch(
        seat=_number(sent["seat"], 0, 99),
        how=_HOWS[_HOWS.index(sent["how"])],
        at=_number(sent["at"], 0, _MOST_MS),
        shown=None if sent["shown"] is None else _number(sent["shown"], 0, _MOST_MS),
        paused=sent["paused"] is True,
        path=[_point(point) for point in sent["path"][: _MOST_POINTS + 1]],
        target=None if sent["target"] is None else _point(sent["target"]),
        screen=_point(sent["screen"]),
        angle=_number(sent["angle"], -360, 360),
    )
    if not 1 <= len(touch.path) <= _MOST_POINTS or min(touch.screen) < 1 or touch.angle % 90:
        raise ValueError(sent)
    return touch


def _point(sent: Any) -> Point:
    x, y = sent
    return _number(x, -_MOST_PIXELS, _MOST_PIXELS), _number(y, -_MOST_PIXELS, _MOST_PIXELS)


def _number(sent: Any, least: int, most: int) -> int:
    if type(sent) not in (int, float) or not least <= sent <= most:
        raise ValueError(sent)
    return round(float(sent))
