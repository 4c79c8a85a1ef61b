"""Works the session screen as a therapist would."""

from playwright.sync_api import expect


def open_session(page, visit, view=""):
    page.goto(visit.session.get_absolute_url() + view)
    expect(page.locator(".screen-bottom")).to_be_visible()
    return page


def card(within, title):
    return within.get_by_role("article", name=title, exact=True)


def figure(within, title):
    return card(within, title).locator("output")


def log(within, title, *buttons):
    for name in buttons:
        card(within, title).get_by_role("button", name=name, exact=True).tap()


def pick(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name, exact=True).tap()


def choose_activity(page, name):
    page.locator("[data-part=activity]").tap()
    pick(page, name)


def add_skill(page, name):
    page.get_by_role("button", name="Add a skill").tap()
    pick(page, name)


def wait_until_saved(page):
    expect(page.locator(".save-state")).to_have_text("Saved")


def end_session(page):
    page.get_by_role("button", name="End", exact=True).tap()
    # A group's timed minutes are folded away, so wait for a visit that has them.
    timed = page.locator('.wrap-up:has([data-part="timed"]:not([hidden]) input)')
    expect(timed.first).to_be_visible()


def sign(within):
    within.get_by_role("button", name="Sign as").tap()
    expect(within.get_by_role("button", name="Copy as text")).to_be_visible()
