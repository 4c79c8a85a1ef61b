"""What the computer does in each game, worked out from one seat's view."""

from collections.abc import Callable, Mapping

from games.build import ORDER
from games.cards import DISTRACTORS
from games.computer.pace import PACES, Mind, Plan
from games.core import Action, BadSettings, Json
from games.core.errors import quoted
from games.sort import kind_of

__all__ = ["plan"]

_DAYDREAM = 2  # how many times longer a lapse takes


def plan(view: Json, *, pace: str, seed: int) -> Plan | None:
    """The next action of the view's seat, or None while it would wait."""
    if not isinstance(pace, str) or pace not in PACES:
        raise BadSettings(f"pace must be one of {', '.join(PACES)}, not {quoted(pace)}.")
    if view["game"] not in _PLAYERS:
        raise BadSettings(f"The computer does not play {quoted(view['game'])}.")
    if view["over"]:
        return None
    return _PLAYERS[view["game"]](view, Mind(PACES[pace], seed, view["seat"]))


def _snap(view: Json, mind: Mind) -> Plan | None:
    seat, pace = mind.seat, mind.pace
    if view["seats"][seat]["out"]:
        return None
    for match in reversed(view["matches"]):
        rng = mind.rng(match["flip"], 1)
        if not mind.lapses(rng):
            return Plan(Action("call", seat), mind.delay(rng, pace.notice_ms))
    if view["turn"] != seat:
        return None
    # A match that it overlooks stays up for longer, so that a child can still call it.
    overlooked = bool(view["matches"])
    typical = pace.turn_ms + (_DAYDREAM * pace.notice_ms if overlooked else 0)
    return Plan(Action("flip", seat), mind.delay(mind.rng(view["flips"]), typical), overlooked)


def _speed(view: Json, mind: Mind) -> Plan | None:
    own = view["seats"][mind.seat]
    # Not the version: the other player's touches must not redraw this one's delay.
    rng = mind.rng(own["cards_left"], view["restarts"])
    if view["restart_due"]:
        return Plan(Action("restart", mind.seat), mind.delay(rng, mind.pace.turn_ms))
    lapse = mind.lapses(rng)
    delay = mind.delay(rng, mind.pace.search_ms * (_DAYDREAM if lapse else 1))
    for card in rng.shuffled(own["hand"]):
        for pile, center in enumerate(view["centers"]):
            if card and card[0] in view["neighbors"][center["top"][0]]:
                args = {"card": card, "pile": pile, "seen": center["top"]}
                return Plan(Action("play", mind.seat, args=args), delay, lapse)
    return None


def _smores(view: Json, mind: Mind) -> Plan | None:
    own = view["seats"][mind.seat]
    if own["adding"]:
        total = sum(view["points"][card] for card in own["won"])
        action, typical = Action("add_up", mind.seat, args={"total": total}), mind.pace.search_ms
    elif view["turn"] == mind.seat:
        action, typical = Action(view["phase"], mind.seat), mind.pace.turn_ms
    else:
        return None
    rng = mind.rng(own["cards_left"], view["smores"], len(view["stack"]))
    lapse = mind.lapses(rng)
    return Plan(action, mind.delay(rng, typical * (_DAYDREAM if lapse else 1)), lapse)


def _build(view: Json, mind: Mind) -> Plan | None:
    def targets(face: str) -> list[str]:
        if face in DISTRACTORS:
            return ["bin"]
        plates = [
            plate["id"]
            for plate in view["plates"]
            if not plate["finished"] and ORDER[len(plate["cards"])] == face
        ]
        return plates or (["pass"] if "pass" in view["places"] else [])

    return _move(view, mind, targets)


def _sort(view: Json, mind: Mind) -> Plan | None:
    by = view["by"]
    kinds = {
        pile["id"]: kind_of(pile["cards"][0], by) if pile["cards"] else pile["picture"]
        for pile in view["piles"]
    }

    def targets(face: str) -> list[str]:
        wanted = kind_of(face, by) if kind_of(face, by) in kinds.values() else None
        return [pile for pile, kind in kinds.items() if kind == wanted]

    return _move(view, mind, targets)


def _move(view: Json, mind: Mind, targets: Callable[[str], list[str]]) -> Plan | None:
    """Move a card where it belongs or, in a lapse, where it does not."""
    if view["turn"] != mind.seat:
        return None
    rng = mind.rng(view["version"])
    card = rng.choice([card for card in view["cards"] if targets(card["face"])])
    right = targets(card["face"])
    wrong = [place for place in view["places"] if place not in right]
    lapse = mind.lapses(rng) and bool(wrong)
    delay = mind.delay(rng, mind.pace.search_ms)
    args = {"card": card["id"], "to": rng.choice(wrong) if lapse else right[0]}
    return Plan(Action("move", mind.seat, args=args), delay, lapse)


_PLAYERS: Mapping[str, Callable[[Json, Mind], Plan | None]] = {
    "smores": _smores,
    "build": _build,
    "sort": _sort,
    "snap": _snap,
    "speed": _speed,
}
