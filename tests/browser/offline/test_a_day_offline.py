from contextlib import contextmanager
from datetime import time, timedelta

from django.utils import timezone
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes, wait_until
from tests.browser.logging_taps import figure, log, pick, sign
from tests.browser.offline.device import (
    GOAL,
    expect_state,
    reconnect,
    sign_in,
    start,
    stored,
    take_the_day,
    tap,
)
from tests.schedule import plans
from therapy.notes.models import Note
from therapy.sessions.models import Participant, Result, Session, Tap


def test_a_day_with_no_server_outlives_a_restart_of_the_browser(
    browser_type, browser_type_launch_args, browser_context_args, wifi, planned, owner, tmp_path
):
    @contextmanager
    def tablet():
        options = browser_type_launch_args | browser_context_args
        with browser_type.launch_persistent_context(tmp_path, **options) as context:
            yield context.new_page()

    amara, bao, _not_today = (build.child([owner], name) for name in ("Amara", "Bao", "Cruz"))
    plans.slot(owner, [amara, bao], planned.starts_on, time(10), service="group", place="Gym")
    with tablet() as page:
        take_the_day(page, owner)
        assert "Cruz" not in stored(page)
        wifi.become("drop")
        page.reload()
        tap(page, "Absent Amara")
        tap(page, "Absent Bao")
        tap(page, "Undo Bao")
        check_page(page, "offline-today")
        start(page)
        log(page, GOAL, "Success", "Success", "Miss")
        page.locator("[data-part=undo]").tap()
        expect_state(page, "8 waiting")
        # No person quits the browser while a tap is still being written.
        wait_until(page, lambda: page.evaluate("!sessionStorage.getItem('deftdeck-landing')"))
        tapped_by = timezone.now()

    with tablet() as page:
        page.goto("/")
        page.get_by_role("link", name="Open session").tap()
        expect(figure(page, GOAL)).to_have_text("2/2")
        tap(page, "End")
        page.get_by_label("Assessment").fill("Steadier today.")
        page.reload()
        expect(page.get_by_label("Assessment")).to_have_value("Steadier today.")
        page.get_by_role("button", name="Sign as").tap()
        expect(page.get_by_role("alert")).to_contain_text("Signing needs the server")
        check_page(page, "offline-wrap-up")
        assert not Session.objects.exists()

        reconnect(page, wifi)
        expect(page.get_by_label("Objective")).to_have_value(
            f"{GOAL}: Zoë succeeded in 2 of 2 trials (100%)."
        )
        sign(page)
        page.goto("/")
        expect(page.locator("#kept")).to_contain_text("2 children are")
        assert "Steadier" not in stored(page)

    visits = Participant.objects.counted().filter(planned_on__isnull=False)
    assert dict(visits.values_list("client__given_name", "attendance")) == {
        "Zoë": "delivered",
        "Amara": "student_absent",
    }
    assert list(Tap.objects.values_list("kind", flat=True)) == ["success"] * 2 + ["miss", "undo"]
    assert Tap.objects.last().at < tapped_by + timedelta(seconds=1)
    assert Note.objects.get().is_signed


def test_a_chosen_child_starts_on_wifi_that_hangs(tablet, wifi, owner, child, goal):
    page = take_the_day_with(tablet, owner, "Zoë O'Neil")
    page.goto("/")
    assert cold_bytes(page) <= PAGE_BUDGET
    wifi.become("hang")
    start(page)
    log(page, GOAL, "Success")
    page.locator("[data-part=activity]").tap()
    page.get_by_role("link", name="On screen").first.tap()
    expect(page.get_by_role("dialog")).to_contain_text("Play with real cards meanwhile")
    check_page(page, "offline-no-games")
    pick(page, "Close")
    reconnect(page, wifi)
    expect_state(page, "Saved")
    assert Result.objects.get().participant.session == Session.objects.get()


def take_the_day_with(page, user, name):
    sign_in(page, user).get_by_role("link", name="Choose children").tap()
    page.get_by_label(name).check()
    expect(page.get_by_role("status")).to_contain_text("1 child is on this device")
    check_page(page, "offline-children")
    return page


def test_two_tablets_that_start_one_child_make_one_session(
    tablet, new_context, wifi, planned, owner
):
    pages = [take_the_day(each, owner) for each in (tablet, new_context().new_page())]
    wifi.become("drop")
    for page, button in zip(pages, ("Success", "Miss"), strict=True):
        start(page)
        log(page, GOAL, button)
    for page in pages:
        reconnect(page, wifi)
        expect_state(page, "Saved")
    session = Session.objects.get()
    expect(pages[1]).to_have_url(session.get_absolute_url())
    pages[0].reload()
    for page in pages:
        expect(figure(page, GOAL)).to_have_text("1/2")


def test_a_clock_that_is_wrong_and_then_changed_alters_no_time(tablet, wifi, planned, owner):
    tablet.context.add_init_script("""{
      const real = Date.now;
      Date.now = () => real() + 3600e3 * Number(localStorage.getItem("hours-wrong") ?? -9000);
    }""")
    page = take_the_day(tablet, owner)
    wifi.become("drop")
    began = timezone.now()
    start(page)
    for hours, reloads in ((-9002, False), (-9030, True), (-9029, False), (0, False)):
        log(page, GOAL, "Success")
        page.evaluate("(hours) => localStorage.setItem('hours-wrong', hours)", hours)
        if reloads:
            page.reload()
        if hours == -9029:
            log(page, GOAL, "Miss")
            reconnect(page, wifi)
            expect_state(page, "Saved")
            wifi.become("drop")
    reconnect(page, wifi)
    expect_state(page, "Saved")
    moments = [Session.objects.get().started_at, *Tap.objects.values_list("at", flat=True)]
    assert len(moments) == 6
    assert all(began - timedelta(seconds=10) < moment <= timezone.now() for moment in moments)
    assert all(moment < began + timedelta(minutes=2) for moment in moments)
