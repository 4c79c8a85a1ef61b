from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.sessions.models import Session as SignIn
from playwright.sync_api import expect

from tests import build
from tests.browser import playing
from tests.browser.checks import check_page
from tests.browser.logging_taps import log, open_session
from tests.browser.offline.device import (
    GOAL,
    expect_state,
    reconnect,
    stored,
    take_the_day,
    tap,
    wait_until_gone,
)
from tests.play.tables import set_up_url
from therapy.play.models import SavedGame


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


def test_child_mode_holds_with_no_network_and_her_pin_ends_it(
    tablet, wifi, owner, goal, visit, settings
):
    settings.PASSWORD_HASHERS = [*settings.PASSWORD_HASHERS, f"{__name__}.QuickHasher"]
    owner.pin_hash = QuickHasher().encode(build.PIN, "salt" * 6)
    owner.save()
    page = take_the_day(tablet, owner)
    page.goto(set_up_url(visit, "sort"))
    playing.start_playing(page)
    board = page.url
    wifi.become("drop")
    page.evaluate("dispatchEvent(new Event('offline'))")
    expect(page.get_by_text("Your game is safe.")).to_be_visible()

    def try_pin(pin, answer):
        page.get_by_label("Grown-up’s PIN").fill(pin)
        tap(page, "Leave child mode")
        expect(page.get_by_text(answer).locator("visible=true")).to_be_visible()

    for address in (visit.session.get_absolute_url(), "/", board):
        page.goto(address)
        expect(page.get_by_label("Grown-up’s PIN")).to_be_visible()
        assert "Zoë" not in page.content()
    try_pin("1111", "That is not the PIN.")
    check_page(page, "offline-child-mode")
    wifi.become("pass")
    playing.settled(page)
    playing.sort_card(page)

    wifi.become("drop")
    playing.leave_child_mode(page, build.PIN)
    page.get_by_role("link", name="Open session").tap()
    tap(page, "End")
    reconnect(page, wifi)
    expect(page.get_by_text("Type your PIN once more")).to_be_visible()
    check_page(page, "offline-pin-again")
    assert not SavedGame.objects.get().ended_at
    try_pin(build.PIN, "Timed minutes")
    assert SavedGame.objects.get().ended_at

    wifi.become("drop")
    page.evaluate("localStorage.setItem('deftdeck-child-mode', 'on')")
    for number in range(5):
        page.reload()
        try_pin(f"000{number}", "That is not the PIN.")
    try_pin(build.PIN, "The PIN cannot be checked until the network is back.")


class QuickHasher(PBKDF2PasswordHasher):
    iterations = 1000
