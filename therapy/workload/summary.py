"""Adds up a user's own time. A child's minutes are another matter: see `schedule.minutes`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from uuid import UUID

from django.utils.translation import gettext_lazy as _

from therapy.accounts.models import User
from therapy.sessions.clock import minutes_between, whole_minute
from therapy.sessions.models import THERAPY, Participant, ParticipantQuerySet, Pause, Service
from therapy.workload.models import TimeKind

Span = tuple[datetime, datetime]
_LONG_DAY = 10 * 60

# Testing a child and writing it up share a key, and so a line.
LABELS = {
    Service.INDIVIDUAL: _("Individual therapy"),
    Service.GROUP: _("Group therapy"),
    Service.CONSULTATION: _("Consults"),
    Service.EVALUATION: _("Evaluations"),
    TimeKind.MEETING: _("Meetings"),
    TimeKind.PAPERWORK: _("Paperwork"),
    TimeKind.TRAVEL: _("Travel"),
    TimeKind.OTHER: _("Other"),
}


class Minutes(int):
    @property
    def hours(self) -> str:
        return f"{self // 60}:{self % 60:02}"


@dataclass
class Tally:
    minutes: Counter[str] = field(default_factory=Counter)
    times: Counter[str] = field(default_factory=Counter)
    # Minutes that two of her sessions both hold.
    overlap: Minutes = field(default_factory=Minutes)

    def add(self, kind: str, minutes: int, overlap: int) -> None:
        self.minutes[kind] += minutes
        self.times[kind] += 1
        self.overlap = Minutes(self.overlap + overlap)

    @property
    def total(self) -> Minutes:
        return Minutes(self.minutes.total() - self.overlap)

    @property
    def therapy(self) -> Minutes:
        return Minutes(sum(self.minutes[each] for each in THERAPY))

    @property
    def consults(self) -> Minutes:
        return Minutes(self.minutes[Service.CONSULTATION])

    @property
    def rest(self) -> Minutes:
        return Minutes(self.minutes.total() - self.therapy - self.consults)

    @property
    def lines(self) -> list[tuple[object, int, Minutes]]:
        """Each kind's label, how many times, and its minutes."""
        return [
            (label, self.times[kind], Minutes(self.minutes[kind])) for kind, label in LABELS.items()
        ]


@dataclass
class Workload:
    whole: Tally
    # By day or by week: its first day in the period, and what it holds.
    parts: list[tuple[date, Tally]]
    is_by_week: bool
    still_running: int
    # Other time has no clock times, so a day's length is the only sign of time logged twice.
    long_days: list[tuple[date, Minutes]]


def workload(user: User, start: date, end: date) -> Workload:
    """Her time with children who have since left her caseload counts too: it names nobody."""
    is_by_week = (end - start).days >= 14
    whole, parts, days = Tally(), defaultdict[date, Tally](Tally), defaultdict[date, Tally](Tally)
    logged = user.other_time.filter(date__range=(start, end)).values_list("date", "kind", "minutes")
    other = ((day, kind, minutes, 0) for day, kind, minutes in logged)
    for day, kind, minutes, overlap in [*_sessions(user, start, end), *other]:
        first = max(day - timedelta(day.weekday()), start) if is_by_week else day
        for tally in (whole, parts[first], days[day]):
            tally.add(kind, minutes, overlap)
    running = _visits(user, start, end).filter(session__ended_at=None)
    count = running.order_by().values("session").distinct().count()
    long_days = sorted((day, each.total) for day, each in days.items() if each.total > _LONG_DAY)
    return Workload(whole, sorted(parts.items()), is_by_week, count, long_days)


def _visits(user: User, start: date, end: date) -> ParticipantQuerySet:
    held = Participant.objects.counted().present()
    return held.filter(session__therapist=user, session__date__range=(start, end))


def _sessions(user: User, start: date, end: date) -> Iterator[tuple[date, str, int, int]]:
    """Each one's day, service, minutes with any child present, and minutes shared with another."""
    ended = _visits(user, start, end).filter(session__ended_at__isnull=False, minutes__isnull=False)
    spans = defaultdict(list)
    for pk, day, service, first, last in ended.order_by("started_at").values_list(
        "session", "date", "session__service", "started_at", "ended_at"
    ):
        if first and last:
            spans[pk, day, service].append((whole_minute(first), whole_minute(last)))
    pauses: defaultdict[UUID, list[Pause]] = defaultdict(list)
    for pause in Pause.objects.filter(session__therapist=user, session__date__range=(start, end)):
        pauses[pause.session_id].append(pause)
    # What earlier sessions took up, as far as it may reach into a later one.
    taken: list[Span] = []
    for (pk, day, service), visits in spans.items():
        merged = _merged(visits)
        taken = [span for span in taken if span[1] > merged[0][0]]
        elsewhere = [Pause(started_at=first, ended_at=last) for first, last in taken]
        minutes = sum(minutes_between(*span, pauses[pk]) for span in merged)
        alone = sum(minutes_between(*span, [*pauses[pk], *elsewhere]) for span in merged)
        taken += (part for span in merged for part in _unpaused(span, pauses[pk]))
        yield day, service, minutes, minutes - alone


def _merged(in_order: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for first, last in in_order:
        if merged and first <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return merged


def _unpaused(span: Span, in_order: Iterable[Pause]) -> Iterator[Span]:
    first, last = span
    for pause in in_order:
        if first < (until := min(pause.started_at, last)):
            yield first, until
        first = max(first, pause.ended_at or last)
    if first < last:
        yield first, last
