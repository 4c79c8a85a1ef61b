"""From the plan's words to the family's report, on a tablet."""

from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from tests.browser.logging_taps import end_session, log, wait_until_saved
from tests.reports.reading import text_of
from therapy.goals.models import Goal
from therapy.reports.subject import Edition

WORDS = [
    "By June 5, 2026, Zoë will zip her coat in 4 out of 5 opportunities with no more than "
    "2 verbal cues, across 2 consecutive sessions, from a baseline of 20%.",
    "Zoë will engage the zipper in 3 out of 5 opportunities.",
    "Zoë will put on her coat within 45 seconds in 3 of 4 sessions.",
]
PLAN = "Annual goal: {}\nObjective 1: {}\nObjective 2: {}".format(*WORDS)


def test_a_pasted_goal_is_ready_in_four_taps_and_reported_in_its_own_figures(
    her_tablet, child, clinic
):
    page = her_tablet
    page.goto(child.get_absolute_url())
    page.get_by_role("link", name="Write a goal").tap()  # 1
    expect(page.get_by_label("Paste the goal")).to_be_focused()
    page.keyboard.insert_text(PLAN)  # 2: Paste
    expect(page.locator("mark", has_text="4 out of 5 opportunities")).to_be_visible()
    check_page(page, "goal-paste")
    page.get_by_role("button", name="Add these").tap()  # 3
    page.get_by_role("button", name="Start a session").tap()  # 4

    goal, engages, puts_on = Goal.objects.all()
    assert [(each.parent, each.due_on) for each in (engages, puts_on)] == [(goal, goal.due_on)] * 2
    log(page, goal.title, *["Success"] * 4, "Miss")
    log(page, engages.title, *["Success"] * 3, "Miss", "Miss")
    wait_until_saved(page)
    end_session(page)
    text = text_of(child, start=clinic.today(), end=clinic.today(), edition=Edition.FAMILY)
    for expected in (
        *WORDS,
        "1 of 5 (20%)",
        "Jun 5, 2026 4 of 5 (80%) or more In 2 sessions in a row. At most 2 cues in a session.",
        "Jun 5, 2026 3 of 5 (60%) or more Therapist’s own rule: In 3 sessions in a row.",
        "Jun 5, 2026 45 seconds or less In 3 of 4 sessions.",
    ):
        assert expected in text


def test_she_answers_a_question_and_later_edits_the_words(her_tablet, child):
    page = her_tablet
    page.goto(reverse("goal-add", args=[child.pk]))
    assert cold_bytes(page) <= PAGE_BUDGET
    box = page.get_by_label("Paste the goal")
    box.fill("Goal 1: Zoë will cut a line with 80% accuracy with minimal cues.")
    page.get_by_label("Most cues allowed").fill("2")
    expect(page.locator(".as-read")).to_contain_text("2 cues")
    box.fill(f"{box.input_value()}\nGoal 2: {WORDS[1]}")
    page.get_by_label("Add this").nth(1).uncheck()
    expect(page.get_by_label("Most cues allowed").first).to_have_value("2")
    check_page(page, "goal-paste-unsure")
    page.get_by_role("button", name="Add these").tap()
    check_page(page, "child-unsure")

    page.get_by_role("link", name="Check it").tap()
    page.get_by_label("as the plan words it").fill("Zoë will cut a line within 90 seconds.")
    seconds = page.get_by_role("group", name="Target").get_by_label("sec")
    expect(seconds).to_have_value("30")
    seconds.fill("45")
    expect(page.get_by_text("The words say “within 90 seconds”")).to_be_visible()
    check_page(page, "goal-edit-conflict")
    page.get_by_role("button", name="Use what the words say").tap()
    expect(page.get_by_text("1 min 30 s or less").first).to_be_visible()
    assert Goal.objects.get().criteria.get().confirmed
