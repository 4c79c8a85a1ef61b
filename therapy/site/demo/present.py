"""Today: sessions still to come, and one that is running."""

from collections.abc import Sequence
from datetime import time, timedelta

from therapy.accounts.models import User
from therapy.play.services import finish_open_games
from therapy.schedule.models import Repeat
from therapy.schedule.occurrences import load_plan
from therapy.schedule.planning import add_slot
from therapy.sessions.models import Session
from therapy.sessions.services import end_session, start_session
from therapy.site.demo import plans
from therapy.site.demo.children import Child
from therapy.site.demo.observing import Detail, Observer
from therapy.site.demo.sittings import MINUTE, MINUTES, PLACE
from therapy.site.demo.stage import Stage
from therapy.site.demo.timetable import TIMES

RUNNING_FOR = 6 * MINUTE

_STILL_TO_COME = 2


def begin_running_session(stage: Stage, child: Child) -> None:
    user = stage.staff.therapist
    start = max(stage.now - RUNNING_FOR, stage.moment(stage.today, time.min))
    plans.review(stage, child, stage.today)
    session = start_session(user=user, clients=[child.client], at=start, place=PLACE)
    visit, rng = session.participants.get(), stage.dice("running", stage.today)
    Observer(stage, user, child, visit, Detail.FULL, rng, start + 2 * MINUTE).log_first_trials()


def end_running_sessions(stage: Stage) -> None:
    """Each ends as it would have, and its note waits to be signed."""
    for session in Session.objects.filter(started_at__isnull=False, ended_at=None):
        assert session.started_at
        at = min(session.started_at + MINUTES * MINUTE, stage.now)
        finish_open_games(user=session.therapist, session=session, at=at)
        end_session(user=session.therapist, session_id=session.pk, at=at)


def plan_the_rest_of_today(stage: Stage, user: User, children: Sequence[Child]) -> None:
    """Adds one-off sessions where the schedule has too few left, as on a weekend."""
    planned = load_plan(user, stage.today, stage.today)
    busy = {seat.client for each in planned.occurrences for seat in each.seats}
    busy |= {visit.client for visit in planned.unplanned}
    hers = set(user.clients.all())
    closed = {client for client in hers for each in planned.closures if each.applies_to(client)}
    free = [child for child in children if child.client in hers - busy - closed]
    free.sort(key=lambda child: bool(child.profile.group))
    wanted = _STILL_TO_COME - sum(bool(each.waiting) for each in planned.occurrences)
    if not (free or planned.occurrences):
        free = [child for child in children if child.client in hers]
    open_times = [wall for wall in TIMES if all(wall != each.time for each in planned.occurrences)]
    soon = stage.now + timedelta(minutes=MINUTES)
    later = [wall for wall in open_times if stage.moment(stage.today, wall) > soon]
    times = later if len(later) >= wanted else open_times[-wanted:]
    for child, wall in zip(free[: max(wanted, 0)], times, strict=False):
        add_slot(
            user=user,
            clients=[child.client],
            starts_on=stage.today,
            time=wall,
            minutes=MINUTES,
            place=PLACE,
            repeat=Repeat.ONCE,
        )
