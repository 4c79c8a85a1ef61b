from datetime import date
from decimal import Decimal

import pytest

from tests import build
from tests.reports.week import making as week
from tests.saving.pages import own_form
from tests.schedule import plans
from tests.schedule.plans import TODAY, march
from therapy.clients.services import edit_client
from therapy.goals.from_words import add_goal_from_words
from therapy.goals.models import Goal
from therapy.reports.week.due import reports_due
from therapy.reviews.next_year import drafted
from therapy.reviews.present_levels import Review
from therapy.sync.state import child_state

WORDS = "By 3/25/2026, Zoë will cut on a line with 80% accuracy in 3 sessions (baseline: 20%)."


@pytest.fixture(autouse=True)
def _clock(monkeypatch):
    plans.set_clock(monkeypatch)


@pytest.fixture
def hub(child):
    return f"/clients/{child.pk}/annual-review/"


def worded(owner, child, words=WORDS, **totals):
    goal = add_goal_from_words(user=owner, client=child, words=words, starts_on=date(2025, 3, 26))
    if totals:
        build.past_visit(owner, child, march(10), goal=goal, **totals)
    return goal


@pytest.fixture
def cutting(owner, child):
    return worded(owner, child, successes=2, trials=3)


def test_the_draft_says_what_was_recorded_and_what_was_not(owner, child):
    assert Review(child, TODAY).page().plain_text.split("\n\n")[1:] == [
        "No therapy session is recorded for this period.",
        "No goal is recorded for this period.",
        "Test scores:\nNo test scores are recorded.",
    ]
    goal = worded(owner, child, successes=2, trials=3)
    build.past_visit(owner, child, date(2025, 2, 1), goal=goal, successes=1, trials=9)
    build.goal(owner, child, "Ties laces")
    plans.missed(owner, child, march(11))
    draft = Review(child, TODAY).draft
    assert "attended 1 therapy session. One session was missed" in draft
    assert "on Mar 10, 2026, when Zoë succeeded in 2 of 3 tries (67%)" in draft
    assert "Goal: Ties laces\nThis goal has not been measured yet." in draft


def test_her_wording_and_scores_are_copied_and_printed(signed_in, owner, child, cutting, hub):
    build.child([owner], "Bashir", "Okoro")
    browser = signed_in(owner)
    own_form(browser, f"{hub}levels/").send(browser, text="Cuts <b>well</b> with Bashir Okoro.")
    scores = own_form(browser, f"{hub}scores/")
    typed = {"test": "Grip", "scores": "Left 9 kg"}
    assert "still to come" in scores.send(browser, given_on=march(19), **typed).text
    scores.send(browser, given_on=march(2), **typed)
    shown = browser.get(hub)
    printed = week.text_of(browser.get(f"{hub}levels.pdf").content)
    for text in (shown.context["page"].plain_text, printed):
        assert "Cuts <b>well</b> with [another child]." in text
        assert "Grip, Mar 2, 2026: Left 9 kg" in text
    assert "have changed" not in shown.text
    build.past_visit(owner, child, march(12), goal=cutting, successes=3, trials=3)
    assert "have changed" in browser.get(hub).text
    own_form(browser, f"{hub}levels/?afresh").send(browser)
    assert "3 of 3" in child.present_levels.get().text
    assert "have changed" not in browser.get(hub).text


def test_a_colleagues_wording_is_not_overwritten(signed_in, owner, child, hub):
    browser = signed_in(owner)
    one, two = (own_form(browser, f"{hub}levels/") for _ in range(2))
    one.send(browser, text="First.")
    assert "Changed twice" in two.send(browser, text="Second.").text
    assert child.present_levels.get().text == "First."


def test_the_next_review_starts_afresh_from_the_last(signed_in, owner, child, hub):
    browser = signed_in(owner)
    own_form(browser, f"{hub}levels/").send(browser, text="Last year’s.")
    own_form(browser, f"/clients/{child.pk}/review/").send(browser)
    assert Review(child, march(30)).page().text == "Last year’s."
    later = Review(child, date(2027, 3, 1))
    assert (later.start, later.saved) == (TODAY, None)
    earlier = browser.get(f"{hub}levels.pdf?of={later.written[0].pk}")
    assert "Last year’s." in week.text_of(earlier.content)


def test_a_goal_continues_from_the_review_and_leaves_the_past(
    signed_in, owner, child, cutting, hub
):
    assert reports_due(owner, TODAY) == []
    edit_client(user=owner, client_id=child.pk, review_on=march(25))
    week.finalized(owner, child, march(1), march(15))
    browser = signed_in(owner)
    form = own_form(browser, f"{hub}goals/{cutting.pk}/")
    assert "finalized report covers" in form.send(browser, starts_on=march(15)).text
    for _ in range(2):
        form.send(browser)
    new = Goal.objects.get(continues__earlier=cutting)
    assert (new.baseline, new.starts_on) == (Decimal("66.67"), march(25))
    assert new.sentence == WORDS.replace("3/25/2026", "March 24, 2027").replace("20%", "66.67%")
    cutting.refresh_from_db()
    assert (cutting.sentence, cutting.baseline, cutting.closed_on) == (WORDS, 20, march(25))
    assert [each.url for each in reports_due(owner, TODAY)] == [hub]  # and no outdated report
    for day, goal in ((24, cutting), (25, new)):
        cards = child_state(owner, child, march(day))["goals"]
        assert [str(each["id"]) for each in cards] == [str(goal.pk)]
    browser.post(f"{hub}goals/{cutting.pk}/undo/")
    assert list(child.goals.values_list("pk", "state")) == [(cutting.pk, "active")]


def test_an_objective_continues_under_the_new_goal(signed_in, owner, child, goal, hub):
    objective = build.goal(owner, child, "Deals five", parent=goal)
    browser = signed_in(owner)
    form = own_form(browser, f"{hub}goals/{objective.pk}/")
    assert "goal first" in form.send(browser).text
    own_form(browser, f"{hub}goals/{goal.pk}/").send(browser)
    form.send(browser)
    new = Goal.objects.get(continues__earlier=objective)
    assert (new.parent.continues.earlier, new.baseline) == (goal, None)
    assert [row["goal"] for row in browser.get(hub).context["goals"]] == [goal, objective]


@pytest.mark.parametrize(
    ("words", "totals", "wanted"),
    [
        (
            "Zoë will improve spacing from 2/5 to 4/5 trials by May 2026.",
            {"successes": 3, "trials": 5},
            "Zoë will improve spacing from 60% to 4/5 trials by March 17, 2027.",
        ),
        (
            "Zoë will stay seated for 5 minutes. Baseline: 1 minute.",
            {"seconds": 150},
            "Zoë will stay seated for 5 minutes. Baseline: 2 min 30 s.",
        ),
        (WORDS, {}, "By March 17, 2027, Zoë will cut on a line with 80% accuracy in 3 sessions."),
    ],
)
def test_the_plans_words_keep_no_old_date_or_baseline(owner, child, words, totals, wanted):
    worded(owner, child, words, **totals)
    [progress] = Review(child, TODAY).goals
    assert drafted(progress, TODAY, date(2027, 3, 17))["sentence"] == wanted


def test_goals_that_waited_start_with_a_review_held_early(signed_in, owner, child, cutting, hub):
    edit_client(user=owner, client_id=child.pk, review_on=march(25))
    browser, held = signed_in(owner), f"/clients/{child.pk}/review/"
    own_form(browser, f"{hub}goals/{cutting.pk}/").send(browser)

    def dates():
        new = Goal.objects.get(continues__earlier=cutting)
        return new.continues.earlier.closed_on, new.starts_on, new.sentence.split(", Zoë")[0]

    own_form(browser, held).send(browser, held_on=march(17))
    assert dates() == (march(17), march(17), "By March 16, 2027")
    [card] = child_state(owner, child, TODAY)["goals"]
    assert str(card["id"]) != str(cutting.pk)
    browser.post(held, {"undo": child.held_reviews.get().pk})
    assert dates() == (march(25), march(25), "By March 24, 2027")
    # This year's goal was worked on after that day.
    own_form(browser, held).send(browser, held_on=march(3))
    assert dates()[:2] == (march(10), march(10))


@pytest.mark.parametrize("old", ["2025-26", "2025–2026", "May 2025", "9/2/25"])
def test_last_years_dates_are_not_carried_over_unseen(signed_in, owner, child, hub, old):
    words = f"Zoë will cut with 80% accuracy by 3/25/2026, as in the plan dated {old}."
    browser = signed_in(owner)
    form = own_form(browser, f"{hub}goals/{worded(owner, child, words).pk}/")
    page = form.send(browser).text
    assert f"dates in the words: {old}<" in page and "Change these dates" in page
    assert child.goals.count() == 1
    mended = {"sentence": form.data["sentence"][0].replace(old, "May 2026")}
    form.send(browser, **mended if old == "May 2025" else {"keeps_dates": "on"})
    assert child.goals.count() == 2
