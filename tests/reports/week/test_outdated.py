"""Finalized reports whose records change afterwards."""

from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests import build
from tests.jobs.fetching import made
from tests.reports.week import making
from tests.reports.week.making import END, START, text_of
from therapy.goals.models import Goal
from therapy.goals.services import change_goal, correct_goal, set_state
from therapy.reports.models import Report
from therapy.reports.week.due import reports_due
from therapy.reports.week.outdated import adopt_earlier_reports
from therapy.sessions.taps import undo_tap
from therapy.sessions.visits import remove_visit

LATER = date(2025, 4, 2)


@pytest.fixture
def log(owner, child, goal):
    return lambda day: build.past_visit(owner, child, day, goal=goal, successes=3, trials=5)


def flagged():
    return sorted((each.ends_on, each.edition) for each in making.outdated())


def test_each_kind_of_change_flags_every_report_that_holds_it(signed_in, owner, child, goal, log):
    visit, browser = log(date(2025, 3, 4)), signed_in(owner)
    other = log(date(2025, 3, 5))
    making.finalized(owner, child, date(2025, 2, 1), date(2025, 2, 28))
    versions = [making.finalized(owner, child, edition=each) for each in ("family", "clinical")]
    changes = [
        lambda: log(END),
        lambda: build.tap(visit, "miss", goal=goal),
        lambda: undo_tap(
            user=owner, participant_id=visit.pk, undoes=visit.taps.last().pk, at=visit.started_at
        ),
        lambda: remove_visit(user=owner, participant_id=other.pk),
        lambda: set_state(user=owner, goal=goal, state="discontinued", on=END),
    ]
    for change in changes:
        assert flagged() == []
        change()
        assert flagged() == [(END, "clinical"), (END, "family")]
        for url in (each.get_absolute_url() for each in versions):
            page = browser.get(url)
            assert "What changed: “Deals ten cards”" in page.text
            browser.post(f"{url}confirm/", {"seen": page.context["seen"]})
    correct_goal(user=owner, goal=goal, threshold=60)
    assert len(flagged()) == 3


def test_later_work_flags_nothing(django_assert_num_queries, owner, child, goal, log):
    log(START)
    making.finalized(owner, child)
    log(LATER)
    change_goal(user=owner, goal=goal, on=LATER, threshold=90, title="Deals twelve cards")
    build.goal(owner, child, "New", starts_on=LATER)
    set_state(user=owner, goal=goal, state="met", on=LATER)
    assert flagged() == []
    with django_assert_num_queries(1):
        flagged()


def test_a_change_that_is_taken_back_or_corrected_clears_the_flag(signed_in, owner, child, log):
    making.finalized(owner, child)
    visit = log(END)
    assert "Records changed" in signed_in(owner).get(f"/clients/{child.pk}/report/").text
    remove_visit(user=owner, participant_id=visit.pk)
    assert not flagged()
    log(END)
    assert flagged()
    making.finalized(owner, child, reason="A session was missing")
    assert not flagged()


def test_she_is_told_and_a_flagged_report_is_left_out_of_the_pile(signed_in, owner, child, log):
    period, browser = making.period(owner), signed_in(owner)
    version = making.finalized(owner, child)
    making.finalized(owner, making.seen_child(owner, "Ben"))
    url = f"{period.get_absolute_url()}print/"
    seen = {"edition": "family", "ready": 2}
    log(END)
    page = browser.post(url, seen, follow=True)
    assert "1 report is left out" in page.text
    printed = text_of(made(browser, url, seen | {"ready": 1}))
    assert "Ben" in printed and "Zoë" not in printed
    assert [each.url for each in reports_due(owner, LATER)] == [version.get_absolute_url()]
    assert "Records changed" in browser.get("/").text

    seen = browser.get(version.get_absolute_url()).context["seen"]
    log(START)
    page = browser.post(f"{version.get_absolute_url()}confirm/", {"seen": seen}, follow=True)
    assert "changed again" in page.text and flagged()


@pytest.mark.parametrize("logged_since", [False, True])
def test_a_report_of_an_earlier_release_is_judged_by_its_taps(owner, child, log, logged_since):
    log(START)
    making.finalized(owner, child)
    Report.objects.update(records=None)
    if logged_since:
        log(END)
    adopt_earlier_reports()
    assert bool(flagged()) == logged_since
    correct_goal(user=owner, goal=child.goals.get(), threshold=60)
    assert flagged()


@pytest.mark.parametrize("closed_on", [None, date(2025, 2, 10), date(2025, 3, 10)])
def test_reports_compared_together_match_as_they_did_alone(owner, child, goal, log, closed_on):
    log(date(2025, 2, 3))
    late = build.goal(owner, child, "Logged after it ended")
    for day in (date(2025, 2, 4), END):
        build.past_visit(owner, child, day, goal=late, successes=1, trials=5)
    Goal.objects.filter(pk=late.pk).update(state="discontinued", closed_on=date(2025, 2, 10))
    if closed_on:
        set_state(user=owner, goal=goal, state="discontinued", on=closed_on)
    making.finalized(owner, child, date(2025, 1, 1), date(2025, 2, 28))
    making.finalized(owner, child)
    assert flagged() == []


def test_no_page_stores_the_mark(signed_in, owner, child, log):
    period, browser = making.period(owner), signed_in(owner)
    version = making.finalized(owner, child)
    log(END)
    with CaptureQueriesContext(connection) as queries:
        for url in ("/", "/", period.get_absolute_url(), version.report.get_absolute_url()):
            assert "Records changed" in browser.get(url).text, url
        assert "What changed" in browser.get(version.get_absolute_url()).text
    assert not [each for each in queries if each["sql"].startswith('UPDATE "therapy_report')]
