"""Times taps, moves and pages one at a time, each in turn with its floor."""

import json
import uuid
from datetime import timedelta
from functools import partial
from statistics import median
from urllib.parse import urlencode

from django.db.models import Count
from django.urls import reverse

from tests import build
from tests.bench.product import floor
from tests.bench.product.serving import Tablet, serving
from tests.play import tables
from therapy.accounts.models import Clinic, User
from therapy.play.models import SavedGame

WARM_UP, TAPS, MOVES = 2, 300, 1000
_LONGEST_TURN = 600


def addresses(user):
    """By name. The child is the one with the most active goals."""
    today = Clinic.load().today()
    child = (
        user.clients.filter(goals__state="active", archived_at=None)
        .annotate(active=Count("goals"))
        .order_by("-active", "external_id")
        .first()
    )
    goal = child.goals.filter(state="active").first()
    visit = child.visits.filter(note__signature__isnull=False).in_order().last()
    quarter = {"start": today - timedelta(days=91), "end": today}
    return {
        "Today": reverse("today"),
        "Caseload": reverse("caseload"),
        "A child": reverse("client", args=[child.pk]),
        "A goal": goal.get_absolute_url(),
        "A child's visits": reverse("client-visits", args=[child.pk]),
        "A session's state": reverse("session-state", args=[visit.session_id]),
        "A note": reverse("note", args=[visit.pk]),
        "Schedule": reverse("schedule"),
        "Minutes": reverse("minutes"),
        "Reports": reverse("reports"),
        "Plan the week": reverse("schedule-plan"),
        "School calendar": reverse("closures"),
        "To enter elsewhere": reverse("to-enter"),
        "Workload": reverse("workload"),
        "Annual review": reverse("annual-review", args=[child.pk]),
        "Game set-up": tables.set_up_url(_running(user, child), "sort"),
        "A quarter's report": reverse("report-pdf", args=[child.pk], query=quarter),
    }


def _running(user, child):
    return child.visits.running().first() or build.running_visit(user, child)


def _beside_floor(turn, tablet, floor_path, ask, rounds):
    pairs = [turn(lambda: (ask(), tablet.ask(floor_path)[0])) for _round in range(WARM_UP + rounds)]
    return list(zip(*pairs[WARM_UP:], strict=True))


def _in_turn(barrier, place, work):
    """The databases take turns, because a shared machine's speed drifts from second to second."""
    for whose in range(barrier.parties):
        barrier.wait(_LONGEST_TURN)
        if whose == place:
            done = work()
    barrier.wait(_LONGEST_TURN)
    return done


def _medians(*args):
    return [median(each) for each in _beside_floor(*args)]


def _moves(turn, tablet, visit):
    """Six people flip in Snap and nobody calls, so the game goes on."""
    chosen = {"ranks": "all", "time_limit": "all", "decks": "all", "tie_ms": 50, "chance_ms": 2000}
    seats = {"seat_1": visit.pk} | {f"seat_{number}": "guest" for number in range(2, 7)}
    form = "application/x-www-form-urlencoded"
    tablet.ask(tables.set_up_url(visit, "snap"), urlencode(chosen | seats), form, expect=302)
    url = reverse("play-actions", args=[SavedGame.objects.get(session=visit.session).pk])
    versions = iter(range(WARM_UP + MOVES))

    def move():
        version = next(versions)
        flip = {"kind": "flip", "seat": version % 6, "at": 500 * version, "version": version}
        taken, answer = tablet.ask(url, json.dumps({"actions": [flip | {"id": str(uuid.uuid4())}]}))
        assert json.loads(answer)["answers"] == [{"status": "applied"}], answer
        return taken

    times, floors = _beside_floor(turn, tablet, floor.WRITE, move, MOVES)
    return {
        "A game move": [median(times), median(floors)],
        "Moves 1 to 100": [median(times[:100]), median(floors[:100])],
        "Moves 901 to 1,000": [median(times[-100:]), median(floors[-100:])],
    }


def measure(rounds, barrier, place):
    """By name, the median milliseconds and those of its floor."""
    user = User.objects.get(username="demo")
    pages, child = addresses(user), build.child([user], "Logged")
    goal, visit = build.goal(user, child), build.running_visit(user, child)
    floor.make_table()
    with serving() as server:
        tablet, turn = Tablet(server, user), partial(_in_turn, barrier, place)
        found = {
            name: _medians(
                turn, tablet, floor.READ_AND_WRITE, lambda url=url: tablet.ask(url)[0], rounds
            )
            for name, url in pages.items()
        }
        found["Logging a tap"] = _medians(
            turn, tablet, floor.WRITE, lambda: tablet.tap(visit, goal)[0], TAPS
        )
        return found | _moves(turn, tablet, visit)
