"""The weekly plan in half hours, with the times that are free for one child."""

from dataclasses import dataclass, field
from datetime import date, time

from django.utils.dates import WEEKDAYS

from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.schedule.models import Slot
from therapy.schedule.placing import minute_of, overlap, proposed

_STEP = 30
_SCHOOL_DAY = 8 * 60
_MIDNIGHT = 24 * 60


@dataclass(frozen=True)
class Entry:
    slot: Slot
    children: list[Client]
    overlaps: bool

    @property
    def end(self) -> time:
        return _time(_end(self.slot) % _MIDNIGHT)


@dataclass
class Cell:
    weekday: int
    entries: list[Entry]
    # The first time in it at which nothing is on, and whether the session would run into another.
    free: time | None = None
    overlaps: bool = False
    # A session from an earlier row is still on.
    is_busy: bool = False

    @property
    def day_name(self) -> str:
        return str(WEEKDAYS[self.weekday])


@dataclass
class Grid:
    # By weekday, the schools that she is at.
    days: dict[int, list[str]]
    rows: list[tuple[time, list[Cell]]] = field(default_factory=list)

    @property
    def overlapping(self) -> int:
        return sum(e.overlaps for _at, cells in self.rows for cell in cells for e in cell.entries)


def lay_out(
    slots: dict[Slot, list[Client]], *, first: time, since: date, minutes: int, repeat: int
) -> Grid:
    """Rows start at `first`. With no `minutes`, there is no child to place and no time is free."""
    weekdays = sorted({*range(5), *(slot.starts_on.weekday() for slot in slots)})
    in_order = sorted(slots, key=lambda slot: (slot.time, slot.starts_on))
    by_day = {day: [s for s in in_order if s.starts_on.weekday() == day] for day in weekdays}
    grid = Grid({day: _schools(by_day[day], slots) for day in weekdays})
    start = minute_of(first)
    earliest = min([start, *(minute_of(slot.time) for slot in slots)])
    end = max([start + _SCHOOL_DAY, *(_end(slot) + _STEP for slot in slots)])
    for row in range(earliest - (earliest - start) % _STEP, min(end, _MIDNIGHT), _STEP):
        cells = []
        for day, on in by_day.items():
            here = [slot for slot in on if row <= minute_of(slot.time) < row + _STEP]
            entries = [Entry(s, slots[s], any(o != s and overlap(s, o) for o in on)) for s in here]
            cell = Cell(day, entries, is_busy=any(minute_of(s.time) < row < _end(s) for s in on))
            if minutes:
                _offer(cell, on, row, since, minutes, repeat)
            cells.append(cell)
        grid.rows.append((_time(row), cells))
    return grid


def _offer(cell: Cell, on: list[Slot], row: int, since: date, minutes: int, repeat: int) -> None:
    ends = (end for end in map(_end, on) if row < end < min(row + _STEP, _MIDNIGHT))
    for at in map(_time, sorted({row, *ends})):
        slot = proposed(
            since=since, weekday=cell.weekday, at=at, minutes=minutes, repeat=repeat, among=on
        )
        clashes = [other for other in on if overlap(slot, other)]
        # The last minutes before the next session are not worth a button.
        if all(minute_of(other.time) - minute_of(at) >= _STEP / 2 for other in clashes):
            cell.free, cell.overlaps = at, bool(clashes)
            return


def _schools(on: list[Slot], children: dict[Slot, list[Client]]) -> list[str]:
    names = {fold(child.school): child.school for slot in on for child in children[slot]}
    return [name for name in names.values() if name]


def _end(slot: Slot) -> int:
    return minute_of(slot.time) + slot.minutes


def _time(minute: int) -> time:
    return time(*divmod(max(minute, 0), 60))
