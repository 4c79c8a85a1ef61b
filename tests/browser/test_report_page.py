from urllib.parse import urlsplit

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from tests.reports.reading import pages_of


def test_one_tap_gives_the_pdf(owner, child, goal, visit, sign_in, signed_in):
    build.tap(visit, "totals", goal=goal, values={"successes": 6, "trials": 11})
    page = sign_in(owner)
    page.goto(reverse("report", args=[child.pk]))
    check_page(page, "report")
    assert cold_bytes(page) <= PAGE_BUDGET
    with page.expect_response(lambda response: "report.pdf" in response.url) as opened:
        page.get_by_role("button", name="Open the PDF").tap()
    assert opened.value.headers["content-type"] == "application/pdf"
    # Chromium hands the body to its viewer, so ask for the same address again.
    address = urlsplit(opened.value.url)
    content = signed_in(owner).get(f"{address.path}?{address.query}").content
    assert "6/11 (55%)" in pages_of(content)[0]


@pytest.mark.parametrize("title", ["Session notes", "Service log"])
def test_another_kind_takes_one_more_tap(owner, child, visit, sign_in, signed_in, title):
    page = sign_in(owner)
    page.goto(reverse("report", args=[child.pk]))
    page.get_by_role("radio", name=title).tap()
    expect(page.get_by_role("checkbox")).to_be_hidden()
    with page.expect_response(lambda response: "report.pdf" in response.url) as opened:
        page.get_by_role("button", name="Open the PDF").tap()
    address = urlsplit(opened.value.url)
    content = signed_in(owner).get(f"{address.path}?{address.query}").content
    assert f"Zoë O'Neil · {title}" in pages_of(content)[0]


def test_a_reversed_period_keeps_its_dates(owner, child, sign_in):
    page = sign_in(owner)
    page.goto(reverse("report", args=[child.pk]))
    page.get_by_label("From", exact=True).fill("2025-09-02")
    page.get_by_label("To", exact=True).fill("2025-09-01")
    page.get_by_role("button", name="Open the PDF").tap()
    expect(page.locator("[data-field=end]")).to_contain_text("ends before it starts")
    expect(page.get_by_label("From", exact=True)).to_have_value("2025-09-02")
    check_page(page, "report-reversed")
