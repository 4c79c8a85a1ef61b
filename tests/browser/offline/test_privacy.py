import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.sessions.models import Session as SignIn
from playwright.sync_api import expect

from tests import build
from tests.browser import playing
from tests.browser.checks import check_page
from tests.browser.logging_taps import figure, log, open_session
from tests.browser.offline.device import (
    GOAL,
    expect_state,
    reconnect,
    sign_in,
    start,
    stored,
    take_the_day,
    tap,
    wait_until_gone,
)
from tests.play.tables import set_up_url
from therapy.accounts import services
from therapy.accounts.sign_ins import COOKIE
from therapy.play.models import SavedGame
from therapy.sessions.models import Tap


def test_the_day_is_deleted_when_its_time_is_up(tablet, wifi, planned, owner):
    page = take_the_day(tablet, owner)
    assert GOAL in stored(page)
    wifi.become("drop")
    page.add_init_script("{ const real = Date.now; Date.now = () => real() + 26 * 3600e3; }")
    page.reload()
    expect(page.get_by_text("No children are on this device")).to_be_visible()
    check_page(page, "offline-nothing")
    wait_until_gone(page, GOAL)
    assert "Zoë" not in stored(page)


def test_signing_out_warns_and_then_wipes_with_no_network_too(tablet, wifi, owner, goal, visit):
    page = open_session(take_the_day(tablet, owner), visit)
    wifi.become("drop")
    log(page, GOAL, "Success")
    page.goto("/")
    tap(page, "Sign out")
    expect(page.get_by_role("dialog")).to_contain_text("the server does not have: 1")
    check_page(page, "offline-sign-out")
    tap(page, "Stay signed in")
    expect_state(page, "1 waiting")
    tap(page, "Sign out")
    tap(page, "Delete it and sign out")
    expect(page.get_by_text("No children are on this device")).to_be_visible()
    assert not [each for each in ("Zoë", GOAL, str(visit.pk)) if each in stored(page)]

    assert SignIn.objects.exists()
    wifi.become("pass")
    page.goto("/", wait_until="commit")
    page.wait_for_url("**/login/")
    assert not SignIn.objects.exists()


def test_signing_out_keeps_unsent_entries_sealed_until_she_is_back(
    tablet, wifi, owner, goal, visit
):
    page = open_session(take_the_day(tablet, owner), visit)
    wifi.become("drop")
    log(page, GOAL, "Success")
    page.goto("/")
    tap(page, "Sign out")
    expect(page.get_by_role("button", name="Keep it and sign out")).to_be_focused()
    tap(page, "Keep it and sign out")
    expect(page.get_by_text("No children are on this device")).to_be_visible()
    secrets = ("Zoë", GOAL, str(visit.pk), 'deftdeck-seal":')
    assert not [each for each in secrets if each in stored(page)]

    wifi.become("pass")
    page.goto("/", wait_until="commit")
    page.wait_for_url("**/login/")
    assert not (SignIn.objects.exists() or Tap.objects.exists())
    with page.expect_response(lambda answer: "success" in (answer.request.post_data or "")):
        sign_in(page, owner)
    assert Tap.objects.get().kind == "success"


@pytest.fixture
def real_pin(owner, settings):
    """One that the device can check."""
    settings.PASSWORD_HASHERS = [*settings.PASSWORD_HASHERS, f"{__name__}.QuickHasher"]
    owner.pin_hash = QuickHasher().encode(build.PIN, "salt" * 6)
    owner.save()


def test_a_disabled_users_tablet_is_covered_and_emptied_and_loses_nothing(
    tablet, wifi, owner, goal, visit
):
    today = take_the_day(tablet, owner)
    page = open_session(today.context.new_page(), visit)
    wifi.become("drop")
    log(page, GOAL, "Success")
    services.disable(member=owner)
    reconnect(page, wifi)
    for tab in (page, today):
        expect(tab.get_by_role("dialog")).to_contain_text("Sign in again")
        assert "Zoë" not in tab.locator("body").inner_text()
    check_page(page, "signed-out-session")
    for secret in ("Zoë", GOAL, str(visit.pk), 'deftdeck-seal":'):
        wait_until_gone(page, secret)
    wifi.become("drop")
    today.reload()
    expect(today.get_by_text("No children are on this device")).to_be_visible()
    today.close()

    wifi.become("pass")
    services.enable(member=owner)
    page.get_by_role("dialog").get_by_role("textbox", name="Password").fill(build.PASSWORD)
    tap(page.get_by_role("dialog"), "Sign in")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    log(page, GOAL, "Miss")
    expect_state(page, "Saved")
    expect(figure(page, GOAL)).to_have_text("1/2")
    assert list(Tap.objects.values_list("kind", flat=True)) == ["success", "miss"]


def test_a_game_stops_and_the_day_goes_when_its_user_is_disabled(tablet, wifi, owner, goal, visit):
    page = take_the_day(tablet, owner)
    page.goto(set_up_url(visit, "sort"))
    playing.start_playing(page)
    services.disable(member=owner)
    playing.type_pin(page, build.PIN)
    page.wait_for_url("**/login/**")
    wait_until_gone(page, "Zoë")


def test_a_child_taken_off_her_caseload_leaves_the_screen_and_the_device(
    tablet, wifi, planned, owner, child, visit
):
    page = open_session(take_the_day(tablet, owner), visit)
    child.care_team.remove(owner)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_text("This session is not on this device")).to_be_visible()
    wait_until_gone(page, "Zoë")


def test_with_no_network_a_session_locks_when_she_leaves_it_or_far_past_its_length(
    tablet, wifi, planned, owner, real_pin
):
    def skip(minutes):
        page.evaluate(f"localStorage.skipped = {minutes} + Number(localStorage.skipped ?? 0)")
        page.context.clear_cookies(name=COOKIE)

    def unlock():
        expect(page.get_by_role("button", name="Pause")).to_be_hidden()
        page.get_by_role("dialog").get_by_label("PIN").fill(build.PIN)
        tap(page, "Unlock")
        expect(page.get_by_role("button", name="Pause")).to_be_visible()

    page = take_the_day(tablet, owner)
    page.add_init_script(
        "{ const real = Date.now; Date.now = () => real() + (localStorage.skipped ?? 0) * 60e3; }"
    )
    wifi.become("drop")
    page.reload()
    start(page)
    skip(20)
    page.reload()
    log(page, GOAL, "Success")
    page.get_by_role("link", name="Today").tap()
    page.get_by_role("link", name="Back to the session").tap()
    page.wait_for_url("**/sessions/**")
    unlock()
    skip(planned.minutes + 11)
    expect(page.get_by_role("dialog")).to_contain_text("Locked")
    page.reload()
    unlock()


def test_child_mode_holds_with_no_network_and_her_pin_ends_it(
    tablet, wifi, owner, goal, visit, real_pin
):
    page = take_the_day(tablet, owner)
    page.goto(set_up_url(visit, "sort"))
    playing.start_playing(page)
    board = page.url
    wifi.become("drop")
    page.evaluate("dispatchEvent(new Event('offline'))")
    expect(page.get_by_text("Your game is safe.")).to_be_visible()

    def try_pin(pin, answer):
        expect(page.locator("#gate")).to_be_attached()
        if page.is_visible("#gate"):
            page.fill("#gate input", "adult")
        page.get_by_label("Grown-up’s PIN").fill(pin)
        tap(page, "Leave child mode")
        expect(page.get_by_text(answer).locator("visible=true")).to_be_visible()

    for address in (visit.session.get_absolute_url(), "/", board):
        page.goto(address)
        expect(page.get_by_text("Grown-ups: hold, then slide")).to_be_visible()
        expect(page.get_by_label("Grown-up’s PIN")).to_be_hidden()
        assert "Zoë" not in page.content()
    try_pin("1111", "That is not the PIN.")
    check_page(page, "offline-child-mode")
    wifi.become("pass")
    playing.ready(page)
    playing.sort_card(page)

    wifi.become("drop")
    playing.leave_child_mode(page, build.PIN)
    page.get_by_role("link", name="Open session").tap()
    tap(page, "End")
    reconnect(page, wifi)
    expect(page.get_by_text("Type your PIN once more")).to_be_visible()
    check_page(page, "offline-pin-again")
    assert not SavedGame.objects.get().ended_at
    page.get_by_label("Grown-up’s PIN").fill(build.PIN)
    tap(page, "Leave child mode")
    expect_state(page, "Saved")
    assert SavedGame.objects.get().ended_at

    wifi.become("drop")
    page.evaluate("localStorage.setItem('deftdeck-child-mode', 'on')")
    for number in range(5):
        page.reload()
        try_pin(f"000{number}", "That is not the PIN.")
    try_pin(build.PIN, "The PIN cannot be checked until the network is back.")


class QuickHasher(PBKDF2PasswordHasher):
    iterations = 1000
