import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.urls import reverse
from PIL import Image
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from tests.reports.reading import pages_of


def test_one_tap_gives_the_pdf(owner, child, goal, visit, her_tablet, signed_in):
    build.tap(visit, "totals", goal=goal, values={"successes": 6, "trials": 11})
    page = her_tablet
    page.goto(reverse("report", args=[child.pk]))
    check_page(page, "report")
    assert cold_bytes(page) <= PAGE_BUDGET
    with page.expect_response(lambda response: "report.pdf" in response.url) as opened:
        page.get_by_role("button", name="Open the PDF").tap()
    assert opened.value.headers["content-type"] == "application/pdf"
    # Chromium hands the body to its viewer, so ask for the same address again.
    address = urlsplit(opened.value.url)
    content = signed_in(owner).get(f"{address.path}?{address.query}").content
    assert "6 of 11 tries (55%)" in pages_of(content)[0]


@pytest.mark.parametrize("title", ["Session notes", "Service log"])
def test_another_kind_takes_one_more_tap(owner, child, visit, her_tablet, signed_in, title):
    page = her_tablet
    page.goto(reverse("report", args=[child.pk]))
    page.get_by_role("radio", name=title).tap()
    expect(page.get_by_role("checkbox")).to_be_hidden()
    with page.expect_response(lambda response: "report.pdf" in response.url) as opened:
        page.get_by_role("button", name="Open the PDF").tap()
    address = urlsplit(opened.value.url)
    content = signed_in(owner).get(f"{address.path}?{address.query}").content
    assert f"Zoë O'Neil · {title}" in pages_of(content)[0]


def test_a_reversed_period_keeps_its_dates(owner, child, her_tablet):
    page = her_tablet
    page.goto(reverse("report", args=[child.pk]))
    page.get_by_label("From", exact=True).fill("2025-09-02")
    page.get_by_label("To", exact=True).fill("2025-09-01")
    page.get_by_role("button", name="Open the PDF").tap()
    expect(page.locator("[data-field=end]")).to_contain_text("ends before it starts")
    expect(page.get_by_label("From", exact=True)).to_have_value("2025-09-02")
    check_page(page, "report-reversed")


def test_an_edition_sets_the_notes_and_the_first_day(owner, child, her_tablet, clinic):
    first = clinic.today() - timedelta(days=400)
    build.past_visit(owner, child, first)
    build.past_visit(owner, child, clinic.today() - timedelta(days=1))
    page = her_tablet
    page.goto(reverse("report", args=[child.pk]))
    start = page.get_by_label("From", exact=True)
    usual = start.input_value()
    page.get_by_role("radio", name="Discharge summary").tap()
    expect(start).to_have_value(first.isoformat())
    expect(page.get_by_role("checkbox")).not_to_be_checked()
    page.get_by_role("radio", name="Clinical version").tap()
    expect(start).to_have_value(usual)
    expect(page.get_by_role("checkbox")).to_be_checked()


def test_the_report_as_a_page_leads_to_sessions_and_prints(owner, child, sign_in, clinic):
    deal = build.activity("deal")
    for title in ("Deals ten cards", "Lifts the top card", "Sorts by suit"):
        goal = build.goal(owner, child, title, baseline=20, skills=[build.skill("sorting")])
        for week in range(8):
            day, level = clinic.today() - timedelta(weeks=8 - week), [7, 6, 3][week // 3]
            totals = {"successes": 2 + week, "trials": 10}
            visit = build.past_visit(owner, child, day, goal=goal, assistance=level, **totals)
        build.tap(visit, "success", activity=deal, counter=deal.counters[0]["key"])
    page = sign_in(owner)
    for edition in ("Family’s version", "Discharge summary", "Clinical version"):
        page.goto(reverse("report", args=[child.pk]))
        page.get_by_role("radio", name=edition).tap()
        page.get_by_role("button", name="Read it as a page").tap()
        expect(page.get_by_role("heading", name="Goal 3: Sorts by suit")).to_be_visible()
        check_page(page, f"report-page-{edition[:6].lower()}")
    assert cold_bytes(page) <= PAGE_BUDGET
    printed = page.pdf(format="Letter")
    if folder := os.environ.get("DEFTDECK_SCREENSHOTS"):
        (Path(folder) / "report-page.pdf").write_bytes(printed)
    sheets = pages_of(printed)
    assert len(sheets) <= 2
    assert "44/80 (55%)" in sheets[0]
    assert "Caseload" not in sheets[0]
    page.get_by_role("link", name="Sessions behind these figures").first.tap()
    expect(page.get_by_role("row")).to_have_count(1 + 8)
    check_page(page, "report-sessions")
    assert cold_bytes(page) <= PAGE_BUDGET
    page.get_by_role("link", name="Back to the report").tap()
    expect(page.get_by_role("button", name="Print this page")).to_be_visible()


def test_an_admin_adds_a_logo(admin, sign_in, tmp_path):
    Image.new("RGB", (300, 100), "navy").save(tmp_path / "logo.png")
    page = sign_in(admin)
    page.goto(reverse("clinic-settings"))
    page.get_by_role("button", name="Upload").tap()
    expect(page.get_by_role("alert")).to_contain_text("Choose a picture first")
    page.get_by_label("Picture").set_input_files(tmp_path / "logo.png")
    page.get_by_role("button", name="Upload").tap()
    expect(page.get_by_role("img", name="The current logo")).to_be_visible()
    check_page(page, "clinic-logo")
