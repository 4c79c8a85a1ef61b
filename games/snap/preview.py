"""Plays Snap ahead on copies of the table, so that a board needs no rules of its own."""

from games.core import Json, Rng
from games.snap.table import Table

__all__ = ["look_ahead"]

_STEPS = 6
_FLIPS_AFTER_A_CALL = 3


def look_ahead(table: Table, rng: Rng) -> list[Json]:
    """Step N is the table after N more flips with no call, and where each touch leads from it."""
    table, rng, steps = table.copy(), Rng(rng.state), []
    for _ in range(_STEPS):
        match, seats = _newest_match(table), table.seats_in()
        step = {
            "match": match,
            "after_call": [
                _after(table, rng, match, seat) if seat in seats else None
                for seat in range(len(table.down))
            ],
            "after_tie": _after(table, rng, match, None) if match else None,
        }
        steps.append({**step, "flip": _flip(table, rng)})
    return steps


def _newest_match(table: Table) -> Json | None:
    if not table.matches:
        return None
    match = table.describe(table.matches[-1])
    return {key: match[key] for key in ("rank", "call", "piles", "flip")}


def _flip(table: Table, rng: Rng) -> Json:
    seat = table.turn()
    return {"seat": seat, **table.flip(seat, 0, rng), "match": _newest_match(table)}


def _after(table: Table, rng: Rng, match: Json | None, caller: int | None) -> Json:
    """What follows one seat's call, or a tie if there is no `caller`."""
    table, rng, paid = table.copy(), Rng(rng.state), []
    if match is None and caller is not None:
        paid = table.pay(caller)
    elif match and caller is not None:
        table.win(caller, match["rank"])
    elif match:
        table.to_pool(match["rank"])
    return {
        "paid": paid,
        "down": [len(pile) for pile in table.down],
        "pool": table.pool[-1] if table.pool else None,
        "match": _newest_match(table),
        "ending": table.ending,
        "flips": [] if table.ending else [_flip(table, rng) for _ in range(_FLIPS_AFTER_A_CALL)],
    }
