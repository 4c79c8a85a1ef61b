"""A day that is both on her sheet and logged in Deftdeck."""

from datetime import date

import pytest

from tests import build
from tests.schedule import plans
from therapy.clients.models import Client
from therapy.elsewhere.sheet import visits_of
from therapy.progress.summaries import attendance_summary
from therapy.schedule.minutes import delivered_and_owed
from therapy.schedule.standings import standings
from therapy.sessions.guards import void_visit
from therapy.sessions.queries import counted_results, records_in, visits_in

DAY = date(2026, 3, 3)


def counted(child):
    """The sessions and minutes, which every place must agree on."""
    summary = attendance_summary(visits_in(child, DAY, DAY))
    (balance,) = delivered_and_owed(child, DAY, DAY)
    (standing,) = standings([child], DAY)
    sheet = visits_of(Client.objects.all(), DAY, DAY)
    assert balance.delivered == standing.delivered
    return summary.attended, summary.minutes, balance.delivered, sheet.count()


@pytest.mark.parametrize("is_logged_first", [True, False])
def test_the_day_counts_once_for_as_long_as_the_logged_visit_stands(
    owner, child, bring, is_logged_first
):
    plans.mandate(owner, child)
    visit = is_logged_first and build.past_visit(owner, child, DAY, minutes=25)
    bring(f"{DAY},Sorts,4,5,30,Tired.", more="minutes,note")
    visit = visit or build.past_visit(owner, child, DAY, minutes=25)
    assert counted(child) == (1, 25, 25, 1)
    assert counted_results(until=DAY).get().successes == 4
    assert records_in(child, DAY, DAY).filter(note__is_imported=True).exists()
    void_visit(user=owner, visit=visit, at=visit.ended_at)
    assert counted(child) == (1, 30, 30, 1)


@pytest.mark.parametrize(
    ("logged", "imported", "expected"),
    [
        ("group", "", (1, 25, 0, 1)),
        ("consultation", "", (1, 30, 30, 2)),
        ("individual", "consultation", (1, 25, 25, 2)),
        ("consultation", "consultation", (0, 0, 0, 1)),
    ],
)
def test_only_a_visit_of_the_same_kind_is_the_same_visit(
    owner, child, bring, logged, imported, expected
):
    plans.mandate(owner, child)
    plans.reclassify(build.past_visit(owner, child, DAY, minutes=25), logged)
    bring(f"{DAY},Sorts,4,5,30,{imported}", more="minutes,service")
    assert counted(child) == expected
