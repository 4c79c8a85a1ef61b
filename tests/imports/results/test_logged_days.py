"""A day that is both on her sheet and logged in Deftdeck."""

import re
from datetime import date

import pytest
from django.utils.html import escape

from tests import build
from tests.imports.files import RESULTS_URL, hidden, upload
from tests.schedule import plans
from therapy.clients.models import Client
from therapy.elsewhere.sheet import visits_of
from therapy.exports.data import data_rows
from therapy.exports.scope import Scope
from therapy.progress.queries import client_progress
from therapy.progress.summaries import (
    attendance_summary,
    period_results,
    sessions_in,
    skill_summaries,
)
from therapy.progress.unread import unread_sessions
from therapy.schedule.minutes import delivered_and_owed
from therapy.schedule.standings import standings
from therapy.sessions.guards import void_visit
from therapy.sessions.models import Session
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


def charted(child, day=DAY):
    found = client_progress(child, day, day)
    assert not any(map(unread_sessions, found))
    return [[point.text for point in each.points] for each in found]


def test_a_goal_that_was_logged_and_imported_has_one_point(owner, child, goal, bring):
    visit = build.past_visit(owner, child, DAY, goal=goal, successes=1, trials=5)
    bring(f"{DAY},{goal.title},4,5", f"{DAY},Sorts,3,5")
    assert charted(child) == [["1/5 (20%)"], ["3/5 (60%)"]]
    assert sessions_in(period_results(child, DAY, DAY)) == 1
    void_visit(user=owner, visit=visit, at=visit.ended_at)
    assert charted(child) == [["4/5 (80%)"], ["3/5 (60%)"]]


def test_a_skill_that_was_logged_and_imported_is_totaled_once(owner, child):
    skill = build.skill("manual-dexterity")
    # Only another Deftdeck's export brings in a skill's results.
    build.tap(build.past_visit(owner, child, DAY), "success", skill=skill)
    Session.objects.update(is_imported=True, therapist=None, started_at=None, ended_at=None)
    build.tap(visit := build.past_visit(owner, child, DAY), "miss", skill=skill)

    def totals():
        (summary,) = skill_summaries(period_results(child, DAY, DAY))
        return summary.sessions, summary.pooled.accuracy_text()

    assert totals() == (1, "0/1 (0%)")
    void_visit(user=owner, visit=visit, at=visit.ended_at)
    assert totals() == (1, "1/1 (100%)")


def test_an_export_holds_the_day_as_one_session(owner, child, goal, bring):
    build.past_visit(owner, child, DAY, minutes=25, goal=goal, successes=1, trials=5)
    bring(f"{DAY},{goal.title},4,5,30,Tired.", f"{DAY},Sorts,3,5,30,", more="minutes,note")
    rows = [*data_rows(Scope())]
    assert [(each["minutes"], each["successes"]) for each in rows] == [(25, 1), (25, 3)]
    assert (rows[0]["session_id"], rows[0]["note"]) == (rows[1]["session_id"], "Tired.")


def test_an_export_keeps_the_sheets_result_if_she_logged_no_value(owner, child, goal, bring):
    visit = build.past_visit(owner, child, DAY)
    build.tap(visit, "worked_on", goal=goal)
    bring(f"{DAY},{goal.title},4,5")
    assert charted(child) == [["4/5 (80%)"]]
    assert [each["successes"] for each in data_rows(Scope())] == [None, 4]


def test_she_says_which_days_had_a_second_session(owner, child, goal, signed_in):
    def answer(page, *values):
        names = dict.fromkeys(re.findall(r'radio" name="(ask_\w+)"', page.text))
        return browser.post(RESULTS_URL, hidden(page) | dict(zip(names, values, strict=True)))

    plans.mandate(owner, child)
    days, browser = (DAY, date(2026, 3, 10)), signed_in(owner)
    for day in days:
        build.past_visit(owner, child, day, minutes=25, goal=goal, successes=1, trials=5)
    rows = "".join(f"004512,{day},{goal.title},4,5,30\n" for day in days)
    page = upload(browser, f"ID,Date,Goal,Successes,Trials,Minutes\n{rows}", RESULTS_URL)
    assert page.text.count(f"<td>{escape(child)}</td>") == 2
    page = answer(answer(page, "each"), "second", "same")
    browser.post(RESULTS_URL, hidden(page))
    assert counted(child) == (2, 55, 55, 2)
    assert [charted(child, day) for day in days] == [[["4/5 (80%)", "1/5 (20%)"]], [["1/5 (20%)"]]]
    sessions = Session.objects.filter(is_imported=True).order_by("date")
    pages = [browser.get(each.get_absolute_url()).text for each in sessions]
    assert ["adds no minutes" in each for each in pages] == [False, True]
