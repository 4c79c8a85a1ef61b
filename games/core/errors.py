"""Why a game refuses something. A refusal never changes the game."""

import reprlib

__all__ = ["BadSettings", "BadSnapshot", "GameError", "IllegalAction", "MalformedAction", "quoted"]


class GameError(Exception):
    """The base of every refusal. A player's mistake is not one: it is an event."""


class BadSettings(GameError):
    """No game can start from this name, these settings, this seed or this deck."""


class MalformedAction(GameError):
    """The action has the wrong shape, whatever the state of the game."""


class IllegalAction(GameError):
    """The action is well formed but cannot happen now, such as moving an absent card."""


class BadSnapshot(GameError):
    """The saved game is incomplete, or was saved under another version of the rules."""


def quoted(value: object) -> str:
    """Outside input as a message may show it: escaped, and cut short if it is long."""
    return reprlib.repr(value)
