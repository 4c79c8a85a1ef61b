"""Settings are frozen dataclasses whose fields say what they accept."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self, TypeVar

from games.core.actions import Json
from games.core.errors import BadSettings, quoted

__all__ = ["Option", "Settings", "option"]

T = TypeVar("T")


@dataclass(frozen=True)
class Option:
    """One setting, described well enough to check it or to draw a form field for it.

    `allowed` is a range of numbers, a tuple of words, or None for true or false.
    A default of None leaves the value to the game, and makes None a valid value.
    """

    default: Any
    allowed: range | tuple[str, ...] | None

    def accepts(self, value: object) -> bool:
        if value is None:
            return self.default is None
        if self.allowed is None:
            return type(value) is bool
        return type(value) is type(self.allowed[0]) and value in self.allowed

    def describe(self) -> str:
        if self.allowed is None:
            return "true or false"
        if len(self.allowed) == 1:
            return str(self.allowed[0])
        if isinstance(self.allowed, range):
            return f"a whole number from {self.allowed[0]} to {self.allowed[-1]}"
        return "one of " + ", ".join(self.allowed)


def option(default: T, allowed: range | tuple[str, ...] | None = None) -> T:
    """Declare a field of a game's settings."""
    return field(default=default, metadata={"option": Option(default, allowed)})


@dataclass(frozen=True)
class Settings:
    """The base of each game's settings. An instance is always valid."""

    players: int = option(1, range(1, 2))

    def __post_init__(self) -> None:
        for name, described in self.options().items():
            value = getattr(self, name)
            if not described.accepts(value):
                raise BadSettings(f"{name} must be {described.describe()}, not {quoted(value)}.")

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls)}

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Read an object of settings. Those left out take their defaults."""
        if not isinstance(data, dict):
            raise BadSettings(f"Settings must be an object, not {quoted(data)}.")
        known = cls.options()
        for name in data:
            if name not in known:
                raise BadSettings(
                    f"There is no setting {quoted(name)}. The settings are: {', '.join(known)}."
                )
        return cls(**data)

    def to_json(self) -> Json:
        return asdict(self)
