"""What a child's result says about how its game was played."""

from collections import Counter
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from therapy.play.access.models import SWITCHES, Method
from therapy.play.access.wording import result_phrase
from therapy.play.models import SavedGame, Seat

__all__ = ["conditions_of", "method_used"]


def method_used(seat: Seat) -> str:
    """What most of the child's moves were made by, whatever was chosen. Blank if unknown."""
    chosen = seat.access.get("method", Method.TOUCH)
    # The screen cannot tell a switch from the key that it sends.
    keys = chosen if chosen in SWITCHES else Method.KEYBOARD
    methods = {"tap": Method.TAP, "drag": Method.DRAG, "drop": Method.DRAG, "key": keys}
    used = Counter(
        methods[touch["how"]]
        for touches in seat.game.log.values_list("touches", flat=True)
        for touch in touches
        if touch["seat"] == seat.number
    )
    if used:
        return str(used.most_common(1)[0][0])
    return "" if chosen == Method.TOUCH else str(chosen)


def conditions_of(saved: SavedGame, seat: Seat) -> tuple[dict[str, Any], str]:
    """The result's settings, and the same in words."""
    beside = {"pace": saved.pace, "level": saved.level, "access": seat.method_used}
    phrases = [saved.settings_text]
    if saved.level:
        level = _("level %(number)s") % {"number": saved.level}
        phrases = [level, saved.settings_text[:1].lower() + saved.settings_text[1:]]
    if seat.method_used:
        phrases.append(result_phrase(seat.method_used, seat.access))
    settings = {**saved.settings, **{key: value for key, value in beside.items() if value}}
    return settings, capfirst(", ".join(filter(None, phrases)))
