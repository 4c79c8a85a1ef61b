"""No page, and no step of a visit, reads more because another therapist's records have grown.

Nor does a page read the years that it does not show.
"""

from datetime import date, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from tests import build
from tests.config.access_rules import RULES
from tests.config.routes import records_of, routes
from tests.play.tables import deal
from tests.schedule import plans
from therapy.accounts.models import User
from therapy.audit import services as audit
from therapy.elsewhere.services import tick
from therapy.elsewhere.waiting import tickable_visits
from therapy.goals.services import set_state
from therapy.notes.signing import sign_note
from therapy.sessions.models import Result
from therapy.sessions.services import end_session

CHILDREN = 25
OLD_VISITS = 15
# The steps that a page may take for each old visit. Finding a child's groupmates goes through an
# list of them all, and so does finding who else worked on a note.
STEPS_AN_OLD_VISIT = {
    **dict.fromkeys(["reports", "report", "report-period", "schedule-plan", "minutes"], 3),
    **dict.fromkeys(["goal-add", "home-sheet", "workload", "goal"], 3),
    **dict.fromkeys(["annual-review", "note", "to-enter", "statements", "report-version"], 25),
    **dict.fromkeys(["session-state", "offline-day"], 90),
}


def steps_of(work):
    """SQLite's own count of its instructions: several for each row read, whatever the machine."""
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        work()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return len(steps)


def see_a_child(therapist, name):
    child, today = build.child([therapist], name), timezone.localdate()
    goal = build.goal(therapist, child)
    plans.slot(therapist, [child], today)
    plans.mandate(therapist, child)
    plans.missed(therapist, child, today - timedelta(2))
    visit = build.running_visit(therapist, child, timezone.now() - timedelta(minutes=20))
    build.tap(visit, "success", goal=goal)
    build.tap(
        visit, "success", skill=build.skill("manual-dexterity"), activity=build.activity("sort")
    )
    deal(visit, "sort")
    end_session(user=therapist, session_id=visit.session_id, at=timezone.now())
    sign_note(user=therapist, participant_id=visit.pk)


def pages_of(owner, child, goal):
    # A visit under a minute old is not yet checked for overlaps, so it would seem to grow.
    visit = build.running_visit(owner, child, timezone.now() - timedelta(minutes=2))
    records = records_of(owner, child, goal, visit)
    # These only lay out paper, slowly.
    return {
        route.name: route.url(records)
        for route in routes()
        if (route.name, "GET") in RULES and route.name not in {"deck-pdf", "mat-pdf"}
    }


@pytest.mark.sqlite_only
def test_nothing_reads_another_caseload(owner, outsider, child, goal, signed_in):
    urls, browser = pages_of(owner, child, goal), signed_in(owner)

    def measure():
        # Today reads back to this child's last change, past the views of the round before.
        audit.record(owner, "goal.edit", child.pk)
        found = {name: steps_of(lambda url=url: browser.get(url)) for name, url in urls.items()}
        newcomer = build.user(f"new-{User.objects.count()}")
        found["a visit"] = steps_of(lambda: see_a_child(newcomer, "New"))
        return found | {"a scan": steps_of(Result.objects.filter(trials=99).count)}

    see_a_child(outsider, "First")
    measure()
    before = measure()
    for number in range(CHILDREN):
        see_a_child(outsider, f"Child {number}")
    grown = {name for name, steps in measure().items() if steps - before[name] >= 2 * CHILDREN}
    assert grown == {"a scan"}


def add_a_past_year(therapist, child, year, visits):
    start = date(year, 1, 1)
    goal = build.goal(therapist, child, f"Goal of {year}", starts_on=start)
    for number in range(visits):
        day = start + timedelta(weeks=number)
        visit = build.past_visit(therapist, child, day, goal=goal, successes=3, trials=5)
        sign_note(user=therapist, participant_id=visit.pk)
        tick(user=therapist, record=tickable_visits(therapist).get(pk=visit.pk), seen="0")
    set_state(user=therapist, goal=goal, state="met", on=date(year, 12, 1))


@pytest.mark.sqlite_only
def test_no_page_reads_earlier_years(owner, child, goal, signed_in):
    urls, browser = pages_of(owner, child, goal), signed_in(owner)

    def measure():
        audit.record(owner, "goal.edit", child.pk)
        return {
            name: steps_of(lambda name=name: browser.get(urls[name])) for name in STEPS_AN_OLD_VISIT
        }

    add_a_past_year(owner, child, 2022, 5)
    before = measure()
    add_a_past_year(owner, child, 2021, OLD_VISITS)
    each = {name: (steps - before[name]) // OLD_VISITS for name, steps in measure().items()}
    assert {name: steps for name, steps in each.items() if steps > STEPS_AN_OLD_VISIT[name]} == {}
