from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from tests.reports.reading import pages_of


def opened(link):
    """Fetched by the page, since a browser with no window has no PDF viewer."""
    fetch = "async (a) => [...new Uint8Array(await (await fetch(a.href)).arrayBuffer())]"
    return pages_of(bytes(link.evaluate(fetch)))


def test_from_the_activities_to_each_kind_of_printable(her_tablet):
    page = her_tablet
    page.goto("/activities/")
    with page.expect_navigation():
        page.get_by_role("link", name="Printables").tap()
    assert cold_bytes(page) <= PAGE_BUDGET
    check_page(page, "printables")
    large = page.get_by_role("region", name="S’mores deck").get_by_role("group", name="Large")
    assert "13 sheets" in large.inner_text()
    assert len(opened(large.get_by_role("link", name="With backs"))) == 26
    assert "Sort the cards" in opened(page.get_by_role("link", name="Sorting mat"))[0]
    assert opened(page.get_by_role("link", name="Speed"))[0].startswith("Speed")


def test_an_activity_and_a_child_link_to_their_own_sheets(her_tablet, goal):
    page = her_tablet
    page.goto("/activities/")
    with page.expect_navigation():
        page.get_by_role("link", name="Snap").first.tap()
    check_page(page, "activity-printables")
    assert opened(page.get_by_role("link", name="Rule sheet"))[0].startswith("Snap")
    page.goto(goal.client.get_absolute_url())
    check_page(page, "child-data-sheet")
    assert goal.title in opened(page.get_by_role("link", name="Data sheet"))[0]
    with page.expect_navigation():
        page.get_by_role("link", name="Home sheet").tap()
    check_page(page, "home-sheet")
    page.get_by_label("Snap").check()
    with page.expect_response("**/home-sheet.pdf?*") as sent:
        page.get_by_role("button", name="Open the PDF").tap(no_wait_after=True)
    assert sent.value.headers["content-type"] == "application/pdf"
