"""The cover, with the server's clock moved on and its cookie expired."""

from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import check_page
from therapy.accounts.sign_ins import COOKIE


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


def test_a_running_session_is_never_covered_even_with_no_network(
    sign_in, owner, goal, visit, leave_for
):
    page = sign_in(owner)
    page.goto(visit.session.get_absolute_url())
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    today = page.context.new_page()
    today.goto("/")
    page.context.set_offline(True)
    leave_for(hours=1)
    expect(today.get_by_role("dialog")).to_contain_text("Locked")
    page.get_by_role("button", name="Pause").tap()
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.context.set_offline(False)
    today.get_by_role("link", name="Back to the session").tap()
    expect(today.get_by_text(goal.title).first).to_be_visible()
    today.get_by_role("link", name="Today").tap()
    unlock(today, "PIN or password", build.PIN)
    expect(today.get_by_role("heading", name="Today")).to_be_visible()
