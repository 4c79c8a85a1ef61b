"""Judges Snap's calls by their own times, and keeps each seat's trials."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from games.core import Action, Event, IllegalAction, Json, MalformedAction, Tally
from games.core.errors import quoted
from games.snap.settings import SnapSettings
from games.snap.table import Table

__all__ = ["LATE_MS", "Call", "Judge", "read_calls"]

LATE_MS = 1500
_MOST_CALLS = 24


class Call(NamedTuple):
    at: int
    seat: int
    shown_at: int | None = None  # when the device painted the match, if it says

    def event(self, kind: str, **details: Any) -> Event:
        return Event(kind, self.seat, self.at, details)

    def reaction_ms(self, match: Json) -> int:
        shown_at: int = match["shown_at"] if self.shown_at is None else self.shown_at
        return self.at - shown_at


def read_calls(action: Action) -> list[Call]:
    """The calls of a `call` or `calls` action, earliest first, however they were listed."""
    if action.kind == "call":
        return [Call(action.at, action.seat)]
    listed = action.args["calls"]
    if not 1 <= len(listed) <= _MOST_CALLS:
        raise MalformedAction(f"calls must list from 1 to {_MOST_CALLS} calls.")
    return sorted(map(_read_call, listed), key=lambda call: call[:2])


def _read_call(sent: Any) -> Call:
    if not isinstance(sent, dict) or sent.keys() - {"shown_at"} != {"seat", "at"}:
        raise MalformedAction(f"A call has a seat, at and perhaps shown_at, not {quoted(sent)}.")

    def time(name: str) -> int:
        try:
            return Action.from_json({"kind": "call", "seat": sent["seat"], "at": sent[name]}).at
        except MalformedAction as error:
            raise MalformedAction(f"The call {quoted(sent)} has a bad seat or time.") from error

    return Call(time("at"), sent["seat"], time("shown_at") if "shown_at" in sent else None)


@dataclass(slots=True)
class Judge:
    table: Table
    settings: SnapSettings
    tallies: list[Tally]

    def check(self, calls: list[Call]) -> None:
        """Raise IllegalAction, before anything changes, unless all of these can be judged."""
        seats_in, settled = self.table.seats_in(), self.table.settled
        for call in calls:
            just_out = settled and self._is_late(call) and call.seat in settled["seats"]
            if call.seat not in seats_in and not just_out:
                raise IllegalAction(f"Seat {call.seat} is out, and cannot call.")
            # To call it late would let the order of arrival decide who was first.
            if (
                settled
                and call.seat not in settled["answered"]
                and settled["match"]["shown_at"] <= call.at <= settled["at"] + self.settings.tie_ms
                and not self.table.matches
            ):
                raise IllegalAction(
                    f"That match is settled. Calls within {self.settings.tie_ms} ms "
                    "of the first must come with it, in one action."
                )

    def judge(self, calls: list[Call]) -> list[Event]:
        table, events, waiting = self.table, [], list(calls)
        while waiting:
            call = waiting.pop(0)
            table.clock = max(table.clock, call.at)
            can_call = not table.ending and call.seat in table.seats_in()
            seen = [match for match in table.matches if match["shown_at"] <= call.at]
            if can_call and seen:
                together = {call.seat: call}
                while waiting and waiting[0].at - call.at <= self.settings.tie_ms:
                    other = waiting.pop(0)
                    if other.seat in table.seats_in():
                        together.setdefault(other.seat, other)
                events += self._settle(table.describe(seen[-1]), list(together.values()))
            elif table.settled and self._is_late(call):
                events.append(self._late(call, table.settled))
            elif can_call and call.at >= table.flipped_at:
                action = Action("call", call.seat, call.at)
                paid = table.pay(call.seat)
                events.append(self.tallies[call.seat].mistake(action, "false_call", paid=paid))
            else:
                # Made on cards that have since changed: it neither wins nor costs.
                events.append(call.event("ignored"))
        return events

    def missed(self, before: list[Json], seats: list[int], at: int) -> list[Event]:
        """Charge `seats` with each described match of `before` that no longer shows."""
        showing, events = {match["rank"] for match in self.table.matches}, []
        for match in before:
            if match["rank"] not in showing:
                for seat in seats:
                    tally, action = self.tallies[seat], Action("call", seat, at)
                    tally.trial(match["call"], success=False)
                    events.append(tally.mistake(action, "missed", **_named(match)))
        return events

    def _is_late(self, call: Call) -> bool:
        settled = self.table.settled
        return settled is not None and 0 <= call.at - settled["at"] <= LATE_MS

    def _settle(self, match: Json, together: list[Call]) -> list[Event]:
        table, first, seats = self.table, together[0], self.table.seats_in()
        others = [table.describe(each) for each in table.matches if each["rank"] != match["rank"]]
        callers, tie = [call.seat for call in together], len(together) > 1
        events = []
        for call in together:
            self.tallies[call.seat].trial(match["call"], success=True)
            self.tallies[call.seat].count("tied" if tie else "won")
            events.append(
                call.event("called", **_named(match), reaction_ms=call.reaction_ms(match))
            )
        had_chance = first.at - match["shown_at"] >= self.settings.chance_ms
        for seat in seats:
            if seat not in callers:
                self.tallies[seat].count("unanswered" if had_chance else "outpaced")
                if had_chance:
                    self.tallies[seat].trial(match["call"], success=False)
        table.calls += 1
        table.settled = {
            "match": match,
            "at": first.at,
            "seats": seats,
            "answered": callers,
            "had_chance": had_chance,
        }
        rank = match["rank"]
        cards = table.to_pool(rank) if tie else table.win(first.seat, rank)
        details = {"piles": [*match["piles"]], "cards": cards, "callers": [*callers]}
        events.append(first.event("pooled" if tie else "won", **_named(match), **details))
        if others and not table.ending:  # piles put on the pool can cover a match with it
            events += self.missed(others, seats, first.at)
        return events

    def _late(self, call: Call, settled: Json) -> Event:
        """The seat saw the match, only more slowly, so its trial is a success after all."""
        match, tally = settled["match"], self.tallies[call.seat]
        if call.seat in settled["answered"] or call.seat not in settled["seats"]:
            return call.event("late", **_named(match), reaction_ms=None)
        settled["answered"].append(call.seat)
        presumed = "unanswered" if settled["had_chance"] else "outpaced"
        tally.counts[presumed] -= 1
        if not tally.counts[presumed]:
            del tally.counts[presumed]
        if settled["had_chance"]:
            tally.trials[match["call"]] -= 1
        tally.trial(match["call"], success=True)
        tally.count("late")
        return call.event("late", **_named(match), reaction_ms=call.reaction_ms(match))


def _named(match: Json) -> Json:
    return {"call": match["call"], "rank": match["rank"], "flip": match["flip"]}
