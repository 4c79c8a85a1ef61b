"""No page, and no step of a visit, reads more because another therapist's records have grown."""

from datetime import timedelta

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
from therapy.notes.signing import sign_note
from therapy.sessions.models import Result
from therapy.sessions.services import end_session

CHILDREN = 25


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


@pytest.mark.sqlite_only
def test_nothing_reads_another_caseload(owner, outsider, child, goal, signed_in):
    # A visit under a minute old is not yet checked for overlaps, so it would seem to grow.
    visit = build.running_visit(owner, child, timezone.now() - timedelta(minutes=2))
    records, browser = records_of(owner, child, goal, visit), signed_in(owner)
    # These only lay out paper, slowly.
    urls = {
        route.name: route.url(records)
        for route in routes()
        if (route.name, "GET") in RULES and route.name not in {"deck-pdf", "mat-pdf"}
    }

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
