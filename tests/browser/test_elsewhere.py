from datetime import date

from playwright.sync_api import expect

from tests import build
from therapy.audit.models import AuditEvent
from therapy.notes.signing import sign_note


def test_she_orders_her_fields_and_copies_one_over_plain_http(her_tablet, owner, child, goal):
    visit = build.past_visit(owner, child, date(2025, 3, 4), goal=goal, successes=3, trials=5)
    sign_note(user=owner, participant_id=visit.pk)
    page = her_tablet
    page.goto("/elsewhere/columns/")
    page.get_by_label("Move Last name up").tap()
    page.get_by_role("button", name="Save", exact=True).tap()
    expect(page.locator(".copyable").first).to_contain_text("O'Neil")
    assert page.evaluate("navigator.clipboard") is None
    with page.expect_response(lambda response: "copied" in response.url):
        page.get_by_label("Copy Student ID").tap()
    assert AuditEvent.objects.get(action="client.copy").detail["what"] == "student_id"
    page.goto("/elsewhere/words/")
    page.locator("[name=met]").press("Control+V")
    expect(page.locator("[name=met]")).to_have_value("004512")


def test_a_double_tap_does_not_tick_the_next_visit(her_tablet, owner, child, goal):
    for day in (4, 5):
        visit = build.past_visit(owner, child, date(2025, 3, day), goal=goal, successes=3, trials=5)
        sign_note(user=owner, participant_id=visit.pk)
    page = her_tablet
    page.goto("/elsewhere/")
    entered = page.get_by_role("button", name="✓ Entered")
    for since_the_last_tap, count in [(300, 2), (3000, 1)]:
        page.evaluate("(ms) => void (performance.now = () => ms)", since_the_last_tap)
        entered.tap()
        expect(page.locator(".to-enter")).to_have_count(count)
    expect(page.get_by_text("Mar 4, 2025.")).to_be_visible()
