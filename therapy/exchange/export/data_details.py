"""The JSON cells of data.csv. `results/copies/shapes.py` checks them on the way back in."""

from typing import Any

from therapy.catalog.models import Activity, Skill
from therapy.exchange.results.copies.shapes import GOAL_FIELDS
from therapy.exchange.results.notation import plain_help
from therapy.goals.models import Goal
from therapy.sessions.models import Result

__all__ = ["of_entry", "of_goal", "of_result"]

_Entry = Skill | Activity | None


def of_goal(goal: Goal, measured_by: _Entry) -> dict[str, Any]:
    return _filled(
        {name: getattr(goal, name) for name in GOAL_FIELDS}
        | {
            "parent": goal.parent_id,
            "measured_by": measured_by and measured_by.slug,
            "skills": [skill.slug for skill in goal.skills.all()],
            "phases": [{"starts_on": p.starts_on, "label": p.label} for p in goal.phases.all()],
        }
    )


def of_result(
    result: Result, usual_help: int | None, skill: _Entry, activity: _Entry
) -> dict[str, Any]:
    names = ("counter", "game_id", "worked_on", "cues", "scores", "measures", "hand", "remark")
    found = _filled(
        {
            "skill": skill and skill.slug,
            "activity": activity and activity.slug,
            "settings": {key: each for key, each in result.settings.items() if key != "level"},
            "timings": result.timings if len(result.timings) > 1 else None,
            **{name: getattr(result, name) for name in names},
        }
    )
    if result.help != plain_help(result.successes, result.trials, usual_help):
        found["help"] = result.help
    return found


def of_entry(entry: Skill | Activity) -> dict[str, Any]:
    shared = {name: getattr(entry, name) for name in ("slug", "name", "position", "retired_at")}
    if isinstance(entry, Skill):
        return _filled(shared | {"about": entry.description, "watch_for": entry.watch_for})
    own = {
        "about": entry.summary,
        "watch_for": entry.guide.get("watch_for"),
        "how_to_play": [step["text"] for step in entry.guide.get("how_to_play", [])],
        "counters": [
            {name: counter[name] for name in ("label", "type", "slot")}
            for counter in entry.counters
        ],
        "skills": [skill.slug for skill in entry.skills.all()],
    }
    return _filled(shared | own)


def _filled(values: dict[str, Any]) -> dict[str, Any]:
    """A zero is a value; nothing else that is false is worth writing."""
    return {
        name: value
        for name, value in values.items()
        if value is not False and value not in (None, "", [], {})
    }
