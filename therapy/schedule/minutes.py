"""Minutes delivered against minutes owed. The rules are in docs/schedule.md."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from math import ceil

from therapy.clients.models import Client
from therapy.schedule.ledger import Ledger, load_ledgers
from therapy.schedule.models import Mandate
from therapy.schedule.periods import DAY, owed_between
from therapy.sessions.models import Attendance

__all__ = ["Balance", "balances", "delivered_and_owed"]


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


def delivered_and_owed(client: Client, start: date, end: date) -> list[Balance]:
    """One balance for each mandate in force at any time in the period. Both ends count."""
    return balances([client], start, end)


def balances(clients: Sequence[Client], start: date, end: date) -> list[Balance]:
    return [_balance(each, start, end) for each in load_ledgers(clients, start, end)]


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
