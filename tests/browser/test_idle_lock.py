"""The cover, with the server's clock moved on and its cookie expired."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import check_page
from therapy.accounts.models import User
from therapy.accounts.sign_ins import COOKIE
from therapy.clients.models import Client
from therapy.sessions.models import Session


@pytest.fixture
def leave_for(tablet, monkeypatch):
    real, skipped = timezone.now, []
    monkeypatch.setattr(timezone, "now", lambda: real() + sum(skipped, timedelta()))

    def wait(*, is_noticed=True, **length):
        skipped.append(timedelta(**length))
        if is_noticed:
            tablet.evaluate("localStorage.setItem('deftdeck-idle-touched', 0)")
            tablet.context.clear_cookies(name=COOKIE)

    return wait


def unlock(page, label, secret):
    page.get_by_role("dialog").get_by_role("textbox", name=label, exact=True).fill(secret)
    page.keyboard.press("Enter")


def test_nothing_typed_is_lost_to_the_lock_or_to_the_end_of_a_sign_in(sign_in, owner, leave_for):
    page = sign_in(owner)
    page.goto("/clients/add/")
    name, cover = page.locator("[name=given_name]"), page.get_by_role("dialog")
    name.fill("Typed")

    leave_for(minutes=16)
    expect(name).to_be_hidden()
    for _press in range(3):
        page.keyboard.press("Escape")
    unlock(page, "PIN or password", "0000")
    expect(cover).to_contain_text("That is not your PIN")
    check_page(page, "idle-cover")
    unlock(page, "PIN or password", build.PIN)
    expect(name).to_be_visible()

    leave_for(hours=12)
    expect(cover.get_by_role("heading")).to_have_accessible_name("Sign in again")
    unlock(page, "Password", build.PASSWORD)
    page.fill("[name=precautions]", "One\nTwo")

    leave_for(hours=12, is_noticed=False)
    page.get_by_role("button", name="Save").tap()
    cover.get_by_label("User name").fill("owner")
    unlock(page, "Password", build.PASSWORD)
    expect(page.get_by_role("heading", name="Typed")).to_be_visible()
    assert owner.clients.get().precautions.splitlines() == ["One", "Two"]


def test_the_session_in_front_of_her_stays_open_and_the_way_back_needs_her_pin(
    sign_in, owner, goal, visit, leave_for
):
    page = sign_in(owner)
    today = page.context.new_page()
    today.goto("/")
    page.goto(visit.session.get_absolute_url())
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.context.set_offline(True)
    leave_for(minutes=40)
    expect(today.get_by_role("dialog")).to_contain_text("Locked")
    page.get_by_role("button", name="Pause").tap()
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.context.set_offline(False)
    today.get_by_role("link", name="Back to the session").tap()
    today.wait_for_url(page.url)
    expect(today.get_by_role("dialog")).to_contain_text("Locked")
    expect(today.get_by_text(goal.title).first).to_be_hidden()
    today.close()
    page.wait_for_function("() => document.cookie.includes('deftdeck_in_front')")
    page.reload()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()

    page.get_by_role("link", name="Today").tap()
    expect(page.get_by_role("link", name="Back to the session")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_contain_text("The session is as you left it")
    check_page(page, "idle-session")
    unlock(page, "PIN or password", build.PIN)
    expect(page.get_by_text(goal.title).first).to_be_visible()


def test_what_she_typed_is_neither_saved_as_nor_shown_to_the_next_user(
    sign_in, owner, outsider, leave_for
):
    page = sign_in(owner)
    page.goto("/clients/add/")
    page.fill("[name=given_name]", "Typed")
    page.get_by_role("link", name="Caseload").tap()
    page.wait_for_url("**/clients/")
    other_tab = page.context.new_page()
    for tab in (page, other_tab):
        tab.goto("/clients/add/")
        tab.fill("[name=given_name]", "Typed")
    leave_for(hours=13, is_noticed=False)
    page.get_by_role("button", name="Save").tap()
    expect(other_tab.locator("[name=given_name]")).to_be_hidden()
    page.get_by_role("dialog").get_by_label("User name").fill("outsider")
    check_page(page, "idle-held")
    unlock(page, "Password", build.PASSWORD)
    expect(page.get_by_role("heading", name="Today")).to_be_visible()
    expect(other_tab.locator("body")).to_have_attribute("data-user", str(outsider.pk))
    expect(other_tab.locator("[name=given_name]")).to_have_value("")
    page.evaluate("history.go(-3)")
    page.wait_for_function(
        "(user) => history.state?.user === user && location.pathname > '/clients/'",
        arg=str(outsider.pk),
    )
    expect(page.locator("[name=given_name]")).to_have_value("")
    assert not Client.objects.exists()


def test_her_first_start_asks_for_a_pin_and_then_goes_on(sign_in, owner, child, goal):
    User.objects.update(pin_hash="")
    page = sign_in(owner)
    page.goto(child.get_absolute_url())
    page.locator("[data-start]").first.tap()
    page.get_by_label("New PIN", exact=True).fill("9753")
    page.get_by_label("New PIN again").fill("9753")
    check_page(page, "choose-pin")
    assert not Session.objects.exists()
    page.get_by_role("button", name="Save and go on").tap()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    assert Session.objects.count() == 1


def test_an_admins_menu_is_one_row_on_an_upright_tablet(sign_in, admin):
    page = sign_in(admin)
    for width in (744, 768, 820, 870):
        page.set_viewport_size({"width": width, "height": 1024})
        links = page.locator(".top-inner a").all()
        assert len({link.bounding_box()["y"] for link in links}) == 1, width


def test_the_account_page_can_be_unlocked_after_the_tablet_has_slept(her_tablet, leave_for):
    page = her_tablet
    page.goto(reverse("account"))
    leave_for(minutes=16)
    expect(page.get_by_role("dialog")).to_contain_text("Locked")
    # On waking, the page checks again what the device can do.
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    unlock(page, "PIN or password", build.PIN)
    expect(page.get_by_role("button", name="Save name")).to_be_visible()
