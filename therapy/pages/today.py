"""Today: what is running, what is planned, and what is waiting for her."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.audit import services as audit
from therapy.catalog.models import Activity
from therapy.clients.models import Client
from therapy.notes.queries import awaits_signature, notes_to_cosign
from therapy.pages.offline import release
from therapy.reports.week.due import caseload_and_reports_due
from therapy.schedule.minutes import Standing, standings
from therapy.schedule.occurrences import load_plan
from therapy.schedule.services import OTHER_REASONS
from therapy.sessions.clock import is_forgotten
from therapy.sessions.models import Participant, Session
from therapy.sessions.queries import open_visits

__all__ = ["today"]

_UNRECORDED_FOR = timedelta(days=28)
_ENDED_MANDATES_FOR = timedelta(days=90)
_SHORT_CASELOAD = 8
_SHOWN = 3


@dataclass(frozen=True)
class Capped:
    """A list's first few rows, and the rest to be opened."""

    first: list[Any]
    rest: list[Any]

    @classmethod
    def of(cls, items: Iterable[Any], shown: int = _SHOWN) -> "Capped":
        rows = list(items)
        # "And 1 more" would take the room of the row that it hides.
        shown += len(rows) == shown + 1
        return cls(rows[:shown], rows[shown:])

    def __len__(self) -> int:
        return len(self.first) + len(self.rest)


@dataclass(frozen=True)
class Running:
    session: Session
    visits: list[Participant]
    is_forgotten: bool
    player: Participant | None


@require_safe
def today(request: SignedInRequest) -> HttpResponse:
    user, day = request.user, request.clinic.today()
    clients, due = caseload_and_reports_due(user, day)
    plan = load_plan(user, day - _UNRECORDED_FOR, day, clients)
    # The one that she has just marked stays in sight, so that she can undo it.
    marked = request.GET.get("marked")
    earlier = [
        each
        for each in reversed(plan.occurrences)
        if each.date < day and (each.waiting or each.key == marked)
    ]
    visits = open_visits(user)
    running = _running(visits)
    busy = {visit.client_id for each in running for visit in each.visits}
    to_cosign = list(notes_to_cosign(user))
    context: dict[str, Any] = {
        "today": day,
        "has_children": bool(clients),
        "running": running,
        "game": running and Activity.objects.exclude(game="").only("pk").first(),
        "closures": plan.closures_on(day),
        "planned": plan.on(day),
        "unplanned": [
            visit
            for visit in plan.unplanned
            if visit.session.date == day and not visit.session.is_running
        ],
        "unrecorded": Capped.of(earlier, shown=2),
        "other_reasons": OTHER_REASONS,
        "startable": [client for client in clients if client.pk not in busy],
        "list_children": len(clients) <= _SHORT_CASELOAD and not plan.on(day),
        "to_sign": Capped.of(filter(awaits_signature, visits)),
        "to_cosign": Capped.of(to_cosign),
        "reports": Capped.of(due),
        "report_count": sum(each.count for each in due),
        "owed": Capped.of(_owed(clients, day)),
        "no_team": Client.objects.current().filter(care_team=None).count() if user.is_admin else 0,
    }
    archived_since = (visit.client for visit in (*visits, *context["unplanned"]))
    signed = (note.participant.client for note in to_cosign)
    audit.record_list(user, "today.view", [*clients, *archived_since, *signed])
    return release.stamped(render(request, "pages/today.html", context))


def _running(visits: list[Participant]) -> list[Running]:
    sessions = defaultdict(list)
    for visit in visits:
        if visit.session.is_running:
            sessions[visit.session].append(visit)
    return [
        Running(
            session,
            seated,
            is_forgotten(session),
            next((visit for visit in seated if visit.is_present and not visit.ended_at), None),
        )
        for session, seated in sessions.items()
    ]


def _owed(clients: list[Client], day: date) -> list[Standing]:
    rows = standings(clients, day, ended_since=day - _ENDED_MANDATES_FOR)
    owing = [row for row in rows if row.behind or row.current.remaining]
    return sorted(owing, key=lambda row: (-row.behind, row.current.end, -row.current.remaining))
