"""An on-screen activity's ladder of levels, from `[[screen.levels]]` in its catalog entry."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from therapy.catalog.models import Activity

__all__ = ["Level", "ladder_of", "level_name", "level_played"]


@dataclass(frozen=True)
class Level:
    number: int
    name: str
    # Engine settings. One that is not named here is hers to choose at any level.
    settings: Mapping[str, Any]
    pace: str = ""


def ladder_of(activity: Activity) -> list[Level]:
    """Easiest first."""
    return [
        Level(
            number,
            entry["name"],
            # TOML has no null.
            {key: None if value == "all" else value for key, value in entry["settings"].items()},
            entry.get("pace", ""),
        )
        for number, entry in enumerate(activity.screen.get("levels", []), 1)
    ]


def level_played(activity: Activity, settings: Mapping[str, Any], pace: str) -> int | None:
    """None for her own settings. `pace` is empty where no computer sits, and then any will do."""
    for level in ladder_of(activity):
        same_pace = not (pace and level.pace) or pace == level.pace
        if same_pace and all(settings[key] == value for key, value in level.settings.items()):
            return level.number
    return None


def level_name(number: int | None) -> str:
    return _("Level %(number)s") % {"number": number} if number else _("Own settings")
