from datetime import timedelta

from django.urls import reverse
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from therapy.goals import bank
from therapy.goals.models import Goal


def test_a_built_sentence_follows_her_typing(her_tablet, child):
    page = her_tablet
    page.goto(reverse("goal-build", args=[child.pk]))
    assert cold_bytes(page) <= PAGE_BUDGET
    check_page(page, "goal-build")
    sentence = page.locator("#sentence")
    page.get_by_label("Short title").fill("Builds in time")
    page.get_by_label("Zoë will").fill("build ten s’mores")
    page.get_by_label("Duration").check()
    expect(page.get_by_label("Fewest trials")).to_be_hidden()
    page.get_by_label("Progress means").select_option("lower")
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_text("Enter the target.")).to_be_in_viewport()
    target = page.get_by_role("group", name="Target")
    target.get_by_label("min").fill("2")
    expect(sentence).to_contain_text("Zoë will build ten s’mores in 2 minutes or less")
    target.get_by_label("sec").fill("30")
    expect(sentence).to_contain_text("2 minutes 30 seconds")
    check_page(page, "goal-add-duration")
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_text("Added “Builds in time”.")).to_be_visible()
    goal = Goal.objects.get()
    assert (goal.higher_is_better, goal.criteria.get().threshold) == (False, 150)


def test_one_tap_in_the_bank_fills_the_builder(her_tablet, child):
    page = her_tablet
    page.goto(reverse("goal-bank", args=[child.pk]))
    assert cold_bytes(page) <= PAGE_BUDGET
    check_page(page, "goal-bank")
    page.get_by_role("link", name="Socialization").tap()
    expect(page.get_by_text("Deals ten cards")).to_have_count(0)
    page.get_by_role("link", name="Copes with losing").tap()
    expect(page.get_by_label("0: the expected")).to_have_value(
        "Stays at the table with one reminder"
    )
    check_page(page, "goal-add-scale")
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_text("Added “Copes with losing”.")).to_be_visible()
    page.goto(Goal.objects.get().get_absolute_url())
    check_page(page, "goal-empty")


def test_a_goal_from_baseline_to_met(her_tablet, owner, child, clinic):
    start = clinic.today() - timedelta(60)
    entry = bank.built_in()["deals-ten"]
    goal = bank.add_goal_from(entry, user=owner, client=child, starts_on=start)
    build.goal(owner, child, "Deals five cards", parent=goal)
    for week, successes in enumerate([3, 4, 6, 8, 9, 8]):
        day = start + timedelta(7 * week)
        build.past_visit(owner, child, day, goal=goal, assistance=3, successes=successes, trials=10)
    page = her_tablet
    page.goto(goal.get_absolute_url())
    page.get_by_label("Sessions before treatment").select_option(index=2)
    page.get_by_role("button", name="Mark as baseline").tap()
    expect(page.get_by_role("cell", name="Baseline")).to_have_count(2)
    page.get_by_label("What changed").fill("Full deck")
    page.get_by_label("From").fill(str(start + timedelta(25)))
    page.get_by_role("button", name="Add a line").tap()
    expect(page.get_by_role("button", name="Remove Full deck")).to_be_visible()
    assert cold_bytes(page) <= PAGE_BUDGET
    check_page(page, "goal")
    page.get_by_role("button", name="Mark met").tap()
    page.get_by_role("button", name="Reopen").tap()
    page.get_by_role("link", name="Edit").tap()
    expect(page.get_by_text("This cannot change")).to_be_visible()
    assert cold_bytes(page) <= PAGE_BUDGET
    check_page(page, "goal-edit")
    page.get_by_role("spinbutton", name="Target, in percent").fill("90")
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_text("An earlier criterion was reached on")).to_be_visible()
