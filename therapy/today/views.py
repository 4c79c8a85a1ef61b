"""Today: what is running, what is planned, and what is waiting for her."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from therapy.accounts.access import SignedInRequest
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.backup import reminder
from therapy.catalog.models import Activity
from therapy.clients.models import Client
from therapy.clients.namesakes import namesakes_of
from therapy.db.reuse import CompiledOnce, built_once, pk_among
from therapy.notes.queries import (
    awaits_signature,
    count_unattended,
    notes_for_supervisor,
    visits_to_close,
)
from therapy.offline import release
from therapy.reports.week.due import caseload_and_reports_due
from therapy.schedule.calendar import SchoolCalendar
from therapy.schedule.days_off import record_snow_days
from therapy.schedule.occurrences import Occurrence, load_schedule
from therapy.schedule.services import OTHER_REASONS
from therapy.schedule.standings import Standing, standings
from therapy.sessions.clock import is_forgotten
from therapy.sessions.models import Participant, Session
from therapy.sessions.rights import may_end

_UNRECORDED_FOR = timedelta(days=28)
_ENDED_MANDATES_FOR = timedelta(days=90)
_SHORT_CASELOAD = 8
_SHOWN, _SHOWN_UNRECORDED = 3, 2


@dataclass(frozen=True)
class CappedList:
    """A list's first few rows, unless she has asked for all of it by its name."""

    name: str
    shown: list[Any]
    more: int

    def __len__(self) -> int:
        return len(self.shown) + self.more


@dataclass(frozen=True)
class RunningSession:
    session: Session
    visits: list[Participant]
    is_forgotten: bool
    is_left_behind: bool
    may_end: bool
    player: Participant | None


@require_safe
def today(request: SignedInRequest) -> HttpResponse:
    user, day = request.user, request.clinic.today()
    hers, due = caseload_and_reports_due(user, day)
    clients = [each for each in hers if not each.is_archived]
    plan = load_schedule(user, day - _UNRECORDED_FOR, day, clients)
    if record_snow_days(user=user, plan=plan):
        plan = load_schedule(user, day - _UNRECORDED_FOR, day, clients)
    # The one that she has just marked stays in sight, so that she can undo it.
    marked = request.GET.get("marked")
    earlier = [
        each
        for each in reversed(plan.occurrences)
        if each.date < day and (each.waiting or each.key == marked)
    ]
    waiting = list(_waiting(user.pk))
    visits = [each for each in waiting if not each.locked_at]
    running = _running(user, visits)
    busy = {visit.client_id for each in running for visit in each.visits}
    to_cosign = [each.note for each in waiting if each.locked_at and user.can_plan]
    is_marked_further_down = any(each.key == marked for each in earlier[_SHOWN_UNRECORDED:])
    capped = partial(_capped, "unrecorded" if is_marked_further_down else request.GET.get("all"))
    owed, namesakes = _owed(hers, day, plan.calendar), namesakes_of(user)
    context: dict[str, Any] = {
        "today": day,
        "has_children": bool(clients),
        "running": running,
        "game_id": waiting and waiting[0].first_game,
        "closures": plan.closures_on(day),
        "unmarked": [
            (each, count) for each in plan.closures if (count := len(plan.unmarked(each)))
        ],
        "may_close": any(each.waiting for each in plan.on(day)),
        "planned": [each for each in plan.on(day) if not _is_holiday(each)],
        "unplanned": [
            visit
            for visit in plan.unplanned
            if visit.session.date == day and not visit.session.is_running
        ],
        "unrecorded": capped("unrecorded", earlier, most=_SHOWN_UNRECORDED),
        "other_reasons": OTHER_REASONS,
        "startable": [
            (str(each.pk), namesakes.name(each), each.get_absolute_url())
            for each in clients
            if each.pk not in busy
        ],
        "list_children": len(clients) <= _SHORT_CASELOAD and not plan.on(day),
        "to_sign": capped("to-sign", list(filter(awaits_signature, visits))),
        "to_cosign": capped("to-cosign", to_cosign),
        "reports": capped("reports", due),
        "report_count": sum(each.count for each in due),
        "owed": capped("owed", owed),
        "unsure": [each for each in clients if each.unsure_goal_id and user.can_plan],
        "unattended": count_unattended() if user.is_admin else {},
        "backup_owed": user.is_admin and reminder.owed(request.clinic),
    }
    archived_since = (visit.client for visit in (*visits, *context["unplanned"]))
    signed = (note.participant.client for note in to_cosign)
    owing = (row.mandate.client for row in owed)
    audit.record_list(user, "today.view", [*clients, *archived_since, *signed, *owing])
    return release.stamped(render(request, "today/today.html", context))


def _is_holiday(session: Occurrence) -> bool:
    return session.is_closed and not any(s.closure and s.closure.is_owed for s in session.seats)


def _capped(whole: str | None, name: str, rows: list[Any], most: int = _SHOWN) -> CappedList:
    # "Show 1 more" would take the room of the row that it hides.
    shown = rows if name == whole or len(rows) == most + 1 else rows[:most]
    return CappedList(name, shown, len(rows) - len(shown))


@built_once
def _waiting(user: UUID) -> QuerySet[Any]:
    """The visits that are hers to close, and the locked ones whose notes wait for a supervisor."""
    unsigned = visits_to_close(user).order_by().values("pk")
    either = unsigned.union(notes_for_supervisor(user).values("participant"))
    visits = Participant.objects.filter(pk_among(either)).in_order()
    first_game = Activity.objects.exclude(game="").values("pk")[:1]
    related = visits.select_related("session__therapist", "client", "note__signature")
    related = related.defer("note__sections", "note__signature__content")
    return related.annotate(first_game=CompiledOnce(Subquery(first_game)))


def _running(user: User, visits: list[Participant]) -> list[RunningSession]:
    sessions = defaultdict(list)
    for visit in visits:
        if visit.session.is_running:
            sessions[visit.session].append(visit)
    return [
        RunningSession(
            session,
            seated,
            is_forgotten(session),
            session.therapist_id != user.pk,
            may_end(user, session),
            next((visit for visit in seated if visit.is_present and not visit.ended_at), None),
        )
        for session, seated in sessions.items()
    ]


def _owed(clients: list[Client], day: date, calendar: SchoolCalendar) -> list[Standing]:
    since = day - _ENDED_MANDATES_FOR
    lately = [each for each in clients if _left_on(each) >= since]
    rows = standings(lately, day, ended_since=since, calendar=calendar)
    # A mandate that was left open when its child left would owe for ever.
    rows = [
        row for row in rows if (row.mandate.last_day or date.max) <= _left_on(row.mandate.client)
    ]
    return sorted((row for row in rows if row.behind or row.remaining), key=_urgency)


def _left_on(client: Client) -> date:
    return timezone.localdate(client.archived_at) if client.is_archived else date.max


def _urgency(row: Standing) -> tuple[Any, ...]:
    """First what she can act on: a missed session, but not one of a child who has left."""
    has_left = row.mandate.client.is_archived
    return has_left, -row.behind, not row.missed_id, row.period_ends_on, -row.remaining
