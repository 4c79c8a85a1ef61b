"""Makes the demo, and later brings it up to the present."""

from bisect import insort
from collections.abc import Sequence
from datetime import date, time, timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from therapy.accounts.models import Clinic, User
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.demo import diary, plans, reports, timetable
from therapy.demo.children import ID_PREFIX, Child, enroll
from therapy.demo.observing import Detail
from therapy.demo.sessions import MINUTE, DueSession, hold
from therapy.demo.stage import Staff, Stage, open_clinic
from therapy.goals.bank import save_goal
from therapy.jobs.progress import report
from therapy.schedule.periods import DAY, monday_of
from therapy.sessions.clock import FORGOTTEN_AFTER
from therapy.sessions.models import Session
from therapy.sessions.services import end_session, start_session

_SCHEDULED_FOR = timedelta(weeks=13)
_OTHERS_SEEN_FOR = timedelta(weeks=2)
_OTHERS_NUMBERS = (901, 903, 904)


def holds_records() -> bool:
    return any(model.objects.exists() for model in (Clinic, User, Client, AuditEvent))


@transaction.atomic
def fill(*, clients: int, years: float, seed: int) -> None:
    """Fills an empty database. `clients` is the size of the therapist's caseload."""
    stage = Stage(*open_clinic(), seed, timezone.now())
    staff, since = stage.staff, stage.today - timedelta(days=round(365.25 * years))
    scheduled = max(since, monday_of(stage.today - _SCHEDULED_FOR))
    others_since = max(since, monday_of(stage.today - _OTHERS_SEEN_FOR))
    hers = [enroll(stage, number, staff.therapist, since) for number in range(1, clients + 1)]
    others = [enroll(stage, number, staff.other, others_since) for number in _OTHERS_NUMBERS]
    bookings = timetable.book(stage, hers)
    for booking in bookings:
        timetable.put_on_schedule(booking, scheduled)
    for booking in timetable.book(stage, others):
        timetable.put_on_schedule(booking, others_since)
    timetable.add_holidays(stage, scheduled)
    timetable.add_coming_changes(stage)

    due_sessions = sorted(diary.scheduled_sessions(stage, hers + others, scheduled), key=_when)
    diary.assign_incidents(due_sessions, stage.today)
    due_sessions += diary.earlier_sessions(bookings, since, scheduled)
    _hold_all(stage, due_sessions)
    _practice(stage, hers[0], max(since, monday_of(stage.today) - 4 * DAY))
    _arrive_at_today(stage, hers + others)
    reports.begin_report_week(stage, hers, since)
    save_goal(user=staff.therapist, goal=hers[0].open_goals[0].goal)


@transaction.atomic
def catch_up() -> None:
    """Holds the sessions planned since the demo was last used, and starts a new running one.

    It only adds: whatever a visitor has entered stays. A demo in recent use is left alone.
    """
    now = timezone.now()
    latest = Session.objects.aggregate(latest=Max("started_at"))["latest"]
    if not latest or now - latest <= FORGOTTEN_AFTER:
        return
    stage = Stage(Clinic.load(), Staff.load(), 0, now)
    last_day = stage.clinic.date_of(latest)
    children = _children_still_here(stage, last_day)
    if not (children and children[0].therapist == stage.staff.therapist):
        return
    since = max(last_day, stage.today - _SCHEDULED_FOR)
    diary.end_running_sessions(stage)
    timetable.add_holidays(stage, since)
    _hold_all(stage, list(diary.scheduled_sessions(stage, children, since)))
    _arrive_at_today(stage, children)


def _children_still_here(stage: Stage, last_day: date) -> list[Child]:
    children: list[Child] = []
    for user in (stage.staff.therapist, stage.staff.other):
        clients = user.clients.filter(archived_at=None, external_id__regex=rf"^{ID_PREFIX}\d+$")
        for client in clients.order_by("external_id"):
            if all(child.client != client for child in children):
                children.append(Child(client, int(client.external_id[len(ID_PREFIX) :]), user))
                plans.resume(children[-1], last_day)
    return children


def _when(due: DueSession) -> tuple[date, time]:
    return due.day, due.wall


def _hold_all(stage: Stage, due_sessions: Sequence[DueSession]) -> None:
    queue, done = sorted(due_sessions, key=_when), 0
    diary.detail_the_latest(stage, queue)
    while done < len(queue):
        due = queue[done]
        for child, missed in hold(stage, due):
            make_up = DueSession(
                user=due.user,
                children=[child],
                day=diary.next_school_day(due.day),
                wall=timetable.AFTER_SCHOOL,
                detail=Detail.USUAL,
                makes_up=missed.pk,
            )
            if make_up.day < stage.today:
                insort(queue, make_up, key=_when)
        done += 1
        report("Making the demo’s sessions", done, len(queue))


def _practice(stage: Stage, child: Child, day: date) -> None:
    if day < stage.today:
        user, start = stage.staff.therapist, stage.moment(day, time(16, 15))
        session = start_session(user=user, clients=[child.client], at=start, is_practice=True)
        end_session(user=user, session_id=session.pk, at=start + 5 * MINUTE)


def _arrive_at_today(stage: Stage, children: Sequence[Child]) -> None:
    for child in children:
        plans.review(stage, child, stage.today)
    diary.begin_running_session(stage, children[0])
    diary.plan_the_rest_of_today(stage, children)
