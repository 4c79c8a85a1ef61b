"""Makes up the touches behind a demo game's moves, so that its page has something to show."""

from random import Random
from typing import Any

import games

__all__ = ["touch_for"]

_SCREEN = (1180, 820)
_HOME = (590, 690)
_STEPS = 6


def touch_for(action: games.Action, places: list[str], shown: int, rng: Random) -> dict[str, Any]:
    """A drag to one of `places`, which lie in a row; or else a tap near the child."""
    start = [rng.gauss(_HOME[0], 20), rng.gauss(_HOME[1], 20)]
    how, path, target = "tap", [start], start
    if (to := action.args.get("to")) in places:
        target = [_SCREEN[0] * (places.index(to) + 0.5) / len(places), 260]
        end, bow = [rng.gauss(each, 25) for each in target], rng.gauss(0, 110)
        shares = [step / _STEPS for step in range(_STEPS + 1)]
        how = "drag"
        path = [
            [
                start[0] + (end[0] - start[0]) * share + 4 * bow * share * (1 - share),
                start[1] + (end[1] - start[1]) * share,
            ]
            for share in shares
        ]
    return {
        "seat": action.seat,
        "how": how,
        "at": action.at,
        "shown": shown,
        "paused": False,
        "path": path,
        "target": target,
        "screen": _SCREEN,
        "angle": 0,
    }
