"""Minutes delivered against minutes owed. The rules are in docs/schedule.md."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from math import ceil

from therapy.clients.models import Client
from therapy.schedule.ledger import Credit, Ledger, load_ledgers, load_whole_ledgers
from therapy.schedule.models import Mandate
from therapy.schedule.periods import DAY, owed_between, period_of
from therapy.sessions.models import Attendance

__all__ = ["Balance", "Standing", "balances", "delivered_and_owed", "standing", "standings"]


@dataclass(frozen=True)
class Balance:
    """One mandate over the part of a period in which it was in force."""

    mandate: Mandate
    start: date
    end: date
    owed_exactly: Fraction
    delivered: int
    # The part of `delivered` that came from make-ups, whenever they were held.
    made_up: int
    # Visits missed, as (reason in words, how many). None of them lowers what is owed.
    missed: list[tuple[str, int]]
    closed_days: int

    @property
    def owed(self) -> int:
        """Rounded up, once: a part of a minute is never forgiven."""
        return ceil(self.owed_exactly)

    @property
    def remaining(self) -> int:
        return max(self.owed - self.delivered, 0)

    @property
    def extra(self) -> int:
        return max(self.delivered - self.owed, 0)


@dataclass(frozen=True)
class Standing:
    """A mandate's present week, month, term or year, and its whole life up to that one's end."""

    mandate: Mandate
    current: Balance
    overall: Balance
    has_ended: bool
    # The oldest missed visit that has not been made up.
    to_make_up: Credit | None

    @property
    def behind(self) -> int:
        """Minutes still to deliver for periods that are over."""
        coming = 0 if self.has_ended else self.current.remaining
        return max(self.overall.remaining - coming, 0)


def delivered_and_owed(client: Client, start: date, end: date) -> list[Balance]:
    """One balance for each mandate in force at any time in the period. Both ends count."""
    return balances([client], start, end)


def balances(clients: Sequence[Client], start: date, end: date) -> list[Balance]:
    return [_balance(each, start, end) for each in load_ledgers(clients, start, end)]


def standing(client: Client, today: date) -> list[Standing]:
    """One row for each mandate in force."""
    return standings([client], today)


def standings(
    clients: Sequence[Client], today: date, ended_since: date | None = None
) -> list[Standing]:
    rows = []
    for ledger in load_whole_ledgers(clients, ended_since or today, today):
        mandate = ledger.mandate
        day = min(today, mandate.last_day or today)
        start, end = period_of(mandate, day)
        current, overall = _balance(ledger, start, end), _balance(ledger, mandate.starts_on, end)
        rows.append(Standing(mandate, current, overall, day < today, ledger.to_make_up()))
    return rows


def _balance(ledger: Ledger, start: date, end: date) -> Balance:
    mandate = ledger.mandate
    start, end = max(start, mandate.starts_on), min(end, mandate.last_day or end)
    visits = [visit for visit in ledger.visits if start <= visit.credited_on <= end]
    missed = Counter(visit.attendance for visit in visits if visit.is_missed)
    closed = {
        first + days * DAY
        for closure in ledger.closures
        for first in [max(closure.starts_on, start)]
        for days in range((min(closure.ends_on, end) - first).days + 1)
    }
    return Balance(
        mandate=mandate,
        start=start,
        end=end,
        owed_exactly=owed_between(mandate, start, end),
        delivered=sum(visit.minutes for visit in visits),
        made_up=sum(visit.minutes for visit in visits if visit.makes_up),
        missed=[(str(state.label), missed[state]) for state in Attendance if missed[state]],
        closed_days=sum(day.weekday() < 5 for day in closed),
    )
