"""Engine settings that the set-up page does not ask for: `[screen.unasked]` in the catalog."""

from collections.abc import Sequence

from therapy.catalog.models import Activity
from therapy.play.models import Player
from therapy.sessions.models import Participant

__all__ = ["unasked_settings"]


def unasked_settings(
    activity: Activity, players: Sequence[Participant | Player]
) -> dict[str, bool]:
    """Those that follow from who sits. One marked "default" is left to the engine."""
    facts = {"several_people": sum(each != Player.COMPUTER for each in players) > 1}
    rules = activity.screen.get("unasked", {})
    return {key: facts[rule] for key, rule in rules.items() if rule != "default"}
