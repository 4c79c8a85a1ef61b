"""What mandates still need of the weekly plan.

Everything is counted over four weeks. Every calendar month holds at least that, so a plan that
meets a monthly mandate in four weeks meets it in each month.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from math import ceil

from django.db.models import Exists, F, OuterRef, QuerySet

from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.schedule.minutes import in_force
from therapy.schedule.models import Mandate, Per, Repeat, Slot
from therapy.schedule.periods import WEEKS_IN, period_of
from therapy.sessions.models import Service

_WEEKS = 4
_SCHOOL_YEAR_WEEKS = 36
_USUAL_MINUTES = 30
LONGEST_MINUTES = 480


@dataclass(frozen=True)
class Need:
    mandate: Mandate
    # One session's length, and the minutes in four weeks that no slot gives yet.
    length: int
    unplaced: int

    @property
    def repeat(self) -> Repeat:
        """Of the slot that she would place next."""
        sessions = ceil(self.unplaced / self.length)
        if self.mandate.per == Per.WEEK or sessions > 2:
            return Repeat.WEEKLY
        return Repeat.EVERY_OTHER if sessions == 2 else Repeat.EVERY_FOURTH

    @property
    def minutes(self) -> int:
        """Of that slot: shorter than usual only to top up a week's minutes."""
        rest = 5 * ceil(self.unplaced / _WEEKS / 5)
        return (
            min(self.length, rest or self.length) if self.mandate.per == Per.WEEK else self.length
        )

    @property
    def slots(self) -> int:
        """How many more it takes."""
        weekly, others = divmod(ceil(self.unplaced / self.length), _WEEKS)
        return weekly + bool(others)


def standing_slots(since: date) -> QuerySet[Slot]:
    """The repeating sessions that have not ended, each as its last change left it."""
    later = Slot.objects.filter(
        series=OuterRef("series"),
        therapist=OuterRef("therapist"),
        starts_on__gt=OuterRef("starts_on"),
    )
    return (
        Slot.objects.exclude(repeat=Repeat.ONCE).exclude(ends_on__lt=since).filter(~Exists(later))
    )


def needs_of(clients: Iterable[Client], since: date) -> list[Need]:
    """By school, service and class: each service's mandate that is in force, or else its next."""
    children = {client.pk: client for client in clients}
    mandates: dict[tuple[object, str], Mandate] = {}
    theirs = in_force(since, date.max).filter(client__in=children)
    for mandate in theirs.exclude(service=Service.EVALUATION):
        mandate.client = children[mandate.client_id]
        mandates.setdefault((mandate.client_id, mandate.service), mandate)
    placed: Counter[Mandate] = Counter()
    # A colleague's slots count too, while she is on the child's care team.
    slots = standing_slots(since).annotate(child=F("clients"))
    for slot in slots.filter(child__in=children, therapist__clients=F("child")):
        met = mandates.get((slot.child, slot.service))
        if met and met.starts_on <= (slot.ends_on or date.max):
            placed[met] += slot.minutes * _WEEKS // slot.repeat
    return sorted((_need(each, placed[each]) for each in mandates.values()), key=_order)


def _need(mandate: Mandate, placed: int) -> Need:
    sessions = mandate.sessions or max(mandate.minutes // _USUAL_MINUTES, 1)
    length = min(ceil(mandate.minutes / sessions), LONGEST_MINUTES)
    if mandate.per in (*WEEKS_IN, Per.MONTH):
        weeks = WEEKS_IN.get(mandate.per, _WEEKS)
    else:
        first, last = period_of(mandate, mandate.starts_on)
        most = _SCHOOL_YEAR_WEEKS // (4 if mandate.per == Per.QUARTER else 1)
        weeks = min(ceil(((last - first).days + 1) / 7), most)
        length = mandate.session_minutes or min(mandate.minutes, _USUAL_MINUTES)
    return Need(mandate, length, max(ceil(mandate.minutes * _WEEKS / weeks) - placed, 0))


def _order(need: Need) -> tuple[str, ...]:
    child = need.mandate.client
    rank = str(Service.values.index(need.mandate.service))
    return fold(child.school), rank, fold(child.grade), fold(child.teacher), child.search_text
