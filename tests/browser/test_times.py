import re
import time
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import check_page, wait_until
from tests.browser.logging_taps import (
    card,
    end_session,
    figure,
    log,
    open_session,
    pick,
    sign,
    wait_until_saved,
)
from therapy.accounts.models import Clinic
from therapy.notes.models import Signature
from therapy.sessions import services
from therapy.sessions.models import Participant, Pause, Session, Tap
from therapy.sessions.times import set_paused
from therapy.sync import clocks

GOAL = "Deals ten cards"
TEN = datetime(2026, 3, 2, 15, tzinfo=UTC)


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).tap()


def minutes(page):
    return page.locator(".times output")


def test_date_and_times_are_saved_in_one_step_before_signing(her_tablet, owner, child):
    session = services.enter_session(
        user=owner, clients=[child], started_at=TEN, ended_at=TEN + timedelta(minutes=30)
    )
    page = open_session(her_tablet, session.participants.get())
    page.get_by_label("Assessment").fill("Steady.")
    page.get_by_label("Start", exact=True).fill("13:00")
    page.get_by_label("End", exact=True).fill("13:45")
    page.get_by_label("Date", exact=True).fill("2026-03-03")
    page.get_by_role("button", name="Sign as").tap()
    expect(page.get_by_role("alert")).to_contain_text("Tap Save times or Cancel")
    page.get_by_role("link", name="Done").tap()
    expect(page.locator(".times").get_by_role("alert")).to_contain_text("Tap Save times")
    check_page(page, "wrap-up-times")
    assert Participant.objects.get().started_at == TEN
    tap(page, "Save times")
    expect(minutes(page)).to_have_text("45 min")
    expect(page.get_by_role("alert")).to_have_count(0)
    sign(page)
    assert Signature.objects.get().content["times"] == "1:00 PM–1:45 PM"
    assert Participant.objects.get().date == date(2026, 3, 3)


def test_a_forgotten_pause_is_removed_with_no_network(her_tablet, owner, child, goal):
    visit = build.running_visit(owner, child, timezone.now() - timedelta(minutes=30))
    paused_at = visit.started_at + timedelta(minutes=10)
    set_paused(user=owner, session_id=visit.session_id, paused=True, at=paused_at)
    page = open_session(her_tablet, visit)
    page.context.set_offline(True)
    tap(page, "End")
    expect(page.locator("[data-part=pauses]")).to_contain_text("min not counted")
    check_page(page, "wrap-up-pause")
    tap(page, "Change pause")
    check_page(page, "wrap-up-pause-sheet")
    pick(page, "Remove this pause")
    expect(page.locator("[data-part=pauses]")).to_be_hidden()
    shown = minutes(page).inner_text()
    page.get_by_role("button", name="Sign as").tap()
    expect(page.get_by_role("alert")).to_contain_text("Signing needs the server")

    page.context.set_offline(False)
    wait_until_saved(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert not Pause.objects.exists()
    assert shown == f"{Participant.objects.get().minutes} min"
    assert shown in ("30 min", "31 min")


@pytest.fixture
def timing(her_tablet, owner, child, visit):
    """A page on which a timer is running."""
    Clinic.objects.update(idle_minutes=240)
    build.goal(owner, child, GOAL, measure="duration")
    page = open_session(her_tablet, visit)
    log(page, GOAL, "Start timer")
    wait_until_saved(page)
    wait_until(page, lambda: Session.objects.get().clocks)
    return page


def sleep_for_half_an_hour(page, monkeypatch, server_jump, tablet_jump):
    """The tablet wakes with no network, so nothing has yet told it whether a clock jumped."""
    page.context.set_offline(True)
    slept, real_now = 30, timezone.now
    later = timedelta(minutes=slept + server_jump)
    monkeypatch.setattr(timezone, "now", lambda: real_now() + later)
    steady = SimpleNamespace(monotonic=lambda: time.monotonic() + slept * 60)
    monkeypatch.setattr(clocks, "time", steady)
    page.evaluate(
        """(ms) => {
          const real = Date.now;
          Date.now = () => real() + ms;
          document.dispatchEvent(new Event("visibilitychange"));
        }""",
        (slept + tablet_jump) * 60_000,
    )


def assert_half_an_hour_is_stored(page, visit):
    wait_until_saved(page)
    visit.refresh_from_db()
    assert (visit.ended_at - visit.started_at) // timedelta(minutes=1) == 30
    assert visit.results.get().seconds // 60 == 30


@pytest.mark.parametrize(("server_jump", "tablet_jump"), [(60, 0), (-20, 0), (0, 60), (0, -20)])
def test_a_clock_that_jumps_while_the_tablet_sleeps_changes_no_length(
    timing, visit, monkeypatch, server_jump, tablet_jump
):
    sleep_for_half_an_hour(timing, monkeypatch, server_jump, tablet_jump)
    timing.context.set_offline(False)
    expect(timing.get_by_role("timer")).to_have_text(re.compile("^30:"))
    end_session(timing)
    assert_half_an_hour_is_stored(timing, visit)


@pytest.mark.parametrize("tablet_jump", [60, -20])
def test_a_timer_stopped_before_the_jump_is_known_is_corrected_too(
    timing, visit, monkeypatch, tablet_jump
):
    sleep_for_half_an_hour(timing, monkeypatch, 0, tablet_jump)
    tap(timing, "End")
    timing.context.set_offline(False)
    assert_half_an_hour_is_stored(timing, visit)


def test_sign_waits_for_the_draft_on_a_slow_network(her_tablet, goal, visit):
    page = open_session(her_tablet, visit)
    log(page, GOAL, "Success")
    held = []
    page.route("**/state/", lambda route: held.append(route))
    tap(page, "End")
    expect(page.locator(".wrap-up [data-part=sign-hint]")).to_contain_text("Drafting the note")
    expect(page.get_by_role("button", name="Sign as")).to_be_disabled()
    check_page(page, "wrap-up-drafting")
    wait_until(page, lambda: held)
    held.pop().continue_()
    page.unroute("**/state/")
    sign(page)
    assert "1 of 1" in Signature.objects.get().content["sections"]["objective"]


def test_a_finger_lifted_after_the_screen_changed_logs_nothing(her_tablet, goal, visit):
    page = open_session(her_tablet, visit)
    box = card(page, GOAL).get_by_role("button", name="Success").bounding_box()
    finger = {"x": box["x"] + 30, "y": box["y"] + 30}
    touch = page.context.new_cdp_session(page)
    page.get_by_role("link", name="Note and results").tap()
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [finger]})
    page.locator("[data-part=to-log]").dispatch_event("click")
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    log(page, GOAL, "Miss")
    expect(figure(page, GOAL)).to_have_text("0/1")
    wait_until_saved(page)
    assert Tap.objects.get().kind == "miss"


def test_a_corrected_end_keeps_a_start_that_was_corrected_elsewhere(her_tablet, owner, child):
    session = services.enter_session(
        user=owner, clients=[child], started_at=TEN, ended_at=TEN + timedelta(minutes=30)
    )
    page = open_session(her_tablet, session.participants.get())
    page.get_by_label("End", exact=True).fill("10:45")
    Participant.objects.update(started_at=TEN + timedelta(minutes=5))
    tap(page, "Save times")
    expect(minutes(page)).to_have_text("40 min")
    expect(page.get_by_label("Start", exact=True)).to_have_value("10:05")
