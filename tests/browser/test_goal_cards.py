from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import LANDSCAPE, PORTRAIT, check_page
from tests.browser.logging_taps import (
    card,
    choose_activity,
    figure,
    log,
    open_session,
    pick,
    wait_until_saved,
)
from tests.browser.test_session_screen import BOXES
from tests.play.tables import deal, play_out
from therapy.progress.queries import client_progress
from therapy.sessions.services import start_session

SENTENCE = (
    "With minimal help and no more than 2 cues, she will fasten <b>buttons</b> in 80% of tries."
)
LIMITS = {"max_assistance": 6, "max_cues": 2}


def test_a_card_says_what_the_paper_sheet_did(her_tablet, owner, child):
    goal = build.goal(owner, child, "Buttons", sentence=SENTENCE, criterion=LIMITS)
    first = build.goal(owner, child, "Large buttons", parent=goal, criterion={"confirmed": False})
    build.goal(owner, child, "Small buttons", parent=goal)
    day = timezone.localdate() - timedelta(7)
    last = build.past_visit(owner, child, day, goal=goal, assistance=7, successes=3, trials=5)
    build.tap(last, "cue", goal=goal, values={"cue": "gestural"})
    build.tap(last, "success", goal=first)
    visit = build.running_visit(owner, child)
    page = open_session(her_tablet, visit)

    expect(card(page, "Buttons")).to_contain_text("Target 80% or more, help up to minimal")
    expect(card(page, "Buttons")).to_contain_text("Last 3/5, moderate")
    expect(card(page, "Large buttons")).to_contain_text("No target yet")
    expect(page.get_by_role("article")).to_have_count(2)
    log(page, "Buttons", "Full wording")
    expect(page.get_by_role("dialog")).to_contain_text(SENTENCE)
    check_page(page, "card-wording")
    pick(page, "Close")
    page.get_by_text("Objectives not begun (1)").tap()
    log(page, "Small buttons", "Miss")

    question = page.get_by_role("group", name="How much help?")
    expect(question).to_be_hidden()
    page.context.set_offline(True)
    log(page, "Buttons", "Success", "Log a cue: Gestural", "Miss")
    expect(figure(page, "Buttons")).to_have_text("1/2")
    expect(card(page, "Buttons")).to_contain_text("1 of 2 cues")
    check_page(page, "card-question")
    question.get_by_role("button", name="Minimal").tap()
    expect(question).to_be_hidden()
    log(page, "Buttons", "Success")
    page.context.set_offline(False)
    wait_until_saved(page)
    result = visit.results.get(goal=goal)
    assert (result.trials, result.help, result.cues) == (3, {"6": [2, 3]}, {"gestural": 1})
    assert result.cued_tries == [{"successes": 0, "assistance": 6, "cues": {"gestural": 1}}]

    choose_activity(page, "Lift")
    skills = page.locator("[data-part=skills] h3")
    expect(skills).to_have_text([each.name for each in build.activity("lift").skills.all()])
    check_page(page, "card-family")


def test_a_groups_questions_cover_no_card_and_each_answer_is_one_childs(her_tablet, owner):
    children = [build.child([owner], name) for name in ("Amara", "Bao", "Cruz")]
    children[0].precautions = "Latex allergy."
    children[0].save()
    day = timezone.localdate() - timedelta(7)
    for child in children:
        last = build.past_visit(owner, child, day)
        for title in ("Buttons", "Cuts along a curved line", "Copies a sentence"):
            goal = build.goal(owner, child, title, criterion=LIMITS)
            build.tap(
                last, "totals", goal=goal, assistance=3, values={"successes": 7, "trials": 10}
            )
    session = start_session(user=owner, clients=children, at=timezone.now())
    page = open_session(her_tablet, session.participants.first())
    for name in ("Amara", "Bao"):
        log(page.get_by_role("region", name=name), "Buttons", "Success")
    question = page.get_by_role("group", name="How much help?")
    check_page(page, "card-group")
    for size in (PORTRAIT, LANDSCAPE):
        page.set_viewport_size(size)
        ceiling, floor = page.evaluate(BOXES, ".ask-help, .screen-bottom")
        cards = page.evaluate(BOXES, ".is-goal")
        assert len(cards) == 9
        assert all(
            ceiling["bottom"] <= box["top"] and box["bottom"] <= floor["top"] for box in cards
        )
    question.get_by_role("button", name="Skip").tap()
    expect(question).to_contain_text("Bao: Buttons")
    question.get_by_role("button", name="Independent", exact=True).tap()
    expect(question).to_be_hidden()
    wait_until_saved(page)
    stored = [[each.help for each in visit.results.all()] for visit in session.participants.all()]
    assert stored == [[{"none": [1, 1]}], [{"0": [1, 1]}], []]


def test_she_is_asked_about_help_after_each_game_that_logs_a_limited_goal(
    sign_in, owner, child, visit
):
    by_game = {"source": "screen", "measured_by": build.activity("sort")}
    goal = build.goal(owner, child, "Sorts", criterion={"max_assistance": 6}, **by_game)
    page = sign_in(owner)
    question = page.get_by_role("group", name="How much help?")
    for level in ("Minimal", "Supervision"):
        play_out(deal(visit, "sort"))
        open_session(page, visit)
        expect(question).to_contain_text("Sorts")
        check_page(page, "card-game-question")
        question.get_by_role("button", name=level).tap()
        expect(question).to_be_hidden()
        wait_until_saved(page)
    expect(figure(page, "Sorts")).to_have_text("100/100")
    assert figure(page, "Sorts").evaluate("(each) => each.scrollWidth <= each.clientWidth")
    assert len({level for each in goal.results.all() for level in each.help} - {"none"}) == 2
    assert client_progress(child, visit.date, visit.date)[0].latest.outcome_text == "On target"
