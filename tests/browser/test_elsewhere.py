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
