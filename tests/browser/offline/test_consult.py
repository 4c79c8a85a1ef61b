from playwright.sync_api import expect

from tests.browser.checks import check_page
from tests.browser.logging_taps import sign
from tests.browser.offline.device import expect_state, reconnect, take_the_day
from tests.schedule import plans
from therapy.notes.models import Note


def test_a_planned_consult_with_no_network_is_a_note_with_no_cards(
    tablet, wifi, clinic, owner, child, goal
):
    plans.slot(owner, [child], clinic.today(), service="consultation")
    page = take_the_day(tablet, owner)
    wifi.become("drop")
    page.get_by_role("button", name="Start").first.tap()
    for answer in ("Teacher", "Parent", "Teacher", goal.title):
        page.get_by_role("button", name=answer, exact=True).tap()
    expect(page.get_by_role("button", name="Success")).to_have_count(0)
    check_page(page, "consult-offline")
    page.get_by_role("button", name="End", exact=True).tap()
    reconnect(page, wifi)
    expect_state(page, "Saved")
    sign(page)
    assert Note.objects.get().text == f"Consulted with: Teacher; Parent\nAbout: {goal.title}"
