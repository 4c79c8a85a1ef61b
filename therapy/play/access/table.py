"""Several children's options at one tablet: one look for the screen, and keys for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from therapy.play.access.models import AccessOptions, Method

__all__ = ["TableAccess"]

# What switch interfaces send, in the order that they are handed out.
_KEYS = (" ", "Enter", *"1234567890")
_KEYS_NEEDED: dict[str, int] = {Method.ONE_SWITCH: 1, Method.TWO_SWITCH: 2, Method.KEYBOARD: 2}
_SHARED_LOOKS = ("high_contrast", "plain_background", "dots")


@dataclass(frozen=True)
class TableAccess:
    # By seat, as `AccessOptions.to_json` gives them; empty for anyone but a child.
    seats: Sequence[dict[str, Any]]

    @property
    def body_classes(self) -> str:
        """A look that any child needs is on. Shared parts are laid out for the first child."""
        children = list(filter(None, self.seats))
        looks = [look for look in _SHARED_LOOKS if any(child[look] for child in children)]
        if children and children[0]["left_handed"]:
            looks.append("left_handed")
        return " ".join(looks).replace("_", "-")

    def to_json(self) -> dict[str, Any]:
        percent = max((seat["card_percent"] for seat in self.seats if seat), default=100)
        defaults = AccessOptions().to_json()
        return {
            "card_scale": percent / 100,
            "seats": [
                {**defaults, **seat, "keys": keys}
                for seat, keys in zip(self.seats, self._keys(), strict=True)
            ],
        }

    def key_legend(self, names: Sequence[str]) -> list[tuple[str, str]]:
        """Whose keys are which, where there is more than one child to tell apart."""
        words = {" ": _("Space"), "Enter": _("Enter")}
        legend = [
            (name, ", ".join(words.get(key, key) for key in keys))
            for name, keys in zip(names, self._keys(), strict=True)
            if keys
        ]
        return legend if len(legend) > 1 else []

    def _keys(self) -> list[list[str]]:
        needed = [_KEYS_NEEDED.get(seat.get("method", ""), 0) for seat in self.seats]
        if sum(needed) == 1:
            # A lone switch may be plugged into either socket.
            return [list(_KEYS[: 2 * count]) for count in needed]
        free = iter(_KEYS)
        return [[next(free) for _key in range(count)] for count in needed]
