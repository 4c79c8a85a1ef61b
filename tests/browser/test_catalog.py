from playwright.sync_api import expect

from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes


def follow(page, link, name):
    with page.expect_navigation():
        page.get_by_role("link", name=link).first.tap()
    assert cold_bytes(page) <= PAGE_BUDGET
    check_page(page, name)


def test_from_the_catalog_to_an_activity_and_its_skill(sign_in, owner):
    page = sign_in(owner)
    follow(page, "Activities", "catalog")
    follow(page, "Snap", "activity")
    expect(page.get_by_text("House rule", exact=True)).to_have_count(13)
    follow(page, "Socialization", "skill")


def test_adding_her_own_skill_and_activity(her_tablet):
    page = her_tablet
    page.goto("/activities/")
    follow(page, "Add a skill", "skill-add")
    page.get_by_label("Name").fill("Scissors")
    page.get_by_role("button", name="Save").tap()
    page.get_by_role("link", name="Activities and skills").tap()
    follow(page, "Add an activity", "activity-add")
    page.get_by_label("Name", exact=True).fill("Cutting")
    page.get_by_label("Scissors").check()
    page.get_by_label("Counter 1").fill("Cuts on the line")
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_role("heading", name="Cutting")).to_be_visible()
    expect(page.get_by_text("Cuts on the line")).to_be_visible()
    check_page(page, "activity-own")
