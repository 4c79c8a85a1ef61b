"""What goes into a game (actions) and what comes out (events)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from games.core.errors import MalformedAction, quoted

__all__ = ["Action", "Event", "Json"]

Json = dict[str, Any]

_LARGEST_EXACT_IN_JAVASCRIPT = 2**53 - 1
_TYPE_NAMES = {int: "a whole number", str: "text", bool: "true or false", list: "a list"}


def _require(name: str, value: Any, wanted: type) -> None:
    # Not isinstance: true is no seat number.
    if type(value) is not wanted:
        raise MalformedAction(f"{name} must be {_TYPE_NAMES[wanted]}, not {quoted(value)}.")
    if isinstance(value, int) and abs(value) > _LARGEST_EXACT_IN_JAVASCRIPT:
        raise MalformedAction(f"{name} is too large.")


# Neither this nor Event is frozen: that would make each three times as slow to create.
@dataclass(slots=True)
class Action:
    """Something that a seat does, `at` a time in ms on the device's clock."""

    kind: str
    seat: int
    at: int = 0
    args: Json = field(default_factory=dict)

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Read `{"kind", "seat", "at", ...}`; the game checks the other keys when it applies it."""
        if not isinstance(data, dict):
            raise MalformedAction(f"An action must be an object, not {quoted(data)}.")
        args = dict(data)
        try:
            kind, seat, at = args.pop("kind"), args.pop("seat"), args.pop("at")
        except KeyError as missing:
            raise MalformedAction(f"The action has no {missing}.") from None
        # Browsers stamp events in fractions of a millisecond.
        if isinstance(at, float) and 0 <= at <= _LARGEST_EXACT_IN_JAVASCRIPT:
            at = round(at)
        action = cls(kind, seat, at, args)
        action._check_common_fields()
        return action

    def to_json(self) -> Json:
        return {"kind": self.kind, "seat": self.seat, "at": self.at, **self.args}

    def check(self, shapes: Mapping[str, Mapping[str, type]]) -> None:
        """Raise MalformedAction unless `shapes` lists this kind with exactly these fields."""
        self._check_common_fields()
        shape = shapes.get(self.kind)
        if shape is None:
            raise MalformedAction(
                f"There is no action {quoted(self.kind)}. The actions are: {', '.join(shapes)}."
            )
        for name, value in self.args.items():
            if name not in shape:
                raise MalformedAction(f"The action '{self.kind}' takes no {quoted(name)}.")
            if type(value) is not str or shape[name] is not str:
                _require(name, value, shape[name])
        if len(self.args) < len(shape):
            missing = next(name for name in shape if name not in self.args)
            raise MalformedAction(f"The action '{self.kind}' needs '{missing}'.")

    def _check_common_fields(self) -> None:
        seat, at = self.seat, self.at
        if (
            type(self.kind) is str
            and type(seat) is type(at) is int
            and 0 <= seat | at <= _LARGEST_EXACT_IN_JAVASCRIPT
        ):
            return  # the usual case, without the calls that would name a fault
        _require("kind", self.kind, str)
        _require("seat", self.seat, int)
        _require("at", self.at, int)
        if self.at < 0:
            raise MalformedAction("at must not be negative.")

    def event(self, kind: str, **details: Any) -> "Event":
        """An event that this action caused."""
        return Event(kind, self.seat, self.at, details)


@dataclass(slots=True)
class Event:
    """Something that happened, which every seat may see. A `mistake` names its `error`."""

    kind: str
    seat: int
    at: int
    details: Json

    def to_json(self) -> Json:
        return {"kind": self.kind, "seat": self.seat, "at": self.at, **self.details}
