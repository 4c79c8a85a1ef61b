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
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.catalog.models import Activity
from therapy.clients.models import Client
from therapy.notes.queries import notes_to_cosign, visits_to_sign
from therapy.pages.offline import release
from therapy.reports.week.due import reports_due
from therapy.schedule.minutes import Standing, standings
from therapy.schedule.occurrences import load_plan
from therapy.schedule.services import OTHER_REASONS
from therapy.sessions.clock import is_forgotten
from therapy.sessions.models import Participant, Session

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
    clients = list(Client.objects.visible_to(user).current())
    plan = load_plan(user, day - _UNRECORDED_FOR, day)
    # The one that she has just marked stays in sight, so that she can undo it.
    marked = request.GET.get("marked")
    earlier = [
        each
        for each in reversed(plan.occurrences)
        if each.date < day and (each.waiting or each.key == marked)
    ]
    running, due = _running(user), reports_due(user, day)
    busy = {visit.client_id for each in running for visit in each.visits}
    context = {
        "today": day,
        "has_children": bool(clients),
        "running": running,
        "game": Activity.objects.exclude(game="").first(),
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
        "to_sign": Capped.of(visits_to_sign(user)),
        "to_cosign": Capped.of(notes_to_cosign(user)),
        "reports": Capped.of(due),
        "report_count": sum(each.count for each in due),
        "owed": Capped.of(_owed(clients, day)),
        "no_team": Client.objects.current().filter(care_team=None).count() if user.is_admin else 0,
    }
    audit.record(user, "today.view", children=len(clients))
    return release.stamped(render(request, "pages/today.html", context))


def _running(user: User) -> list[Running]:
    visits = Participant.objects.visible_to(user).running().filter(session__therapist=user)
    sessions = defaultdict(list)
    for visit in visits.filter(voided_at=None).select_related("session", "client").in_order():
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
