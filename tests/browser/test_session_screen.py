import json
import random
import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders
from django.utils import timezone
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import LANDSCAPE, PAGE_BUDGET, PORTRAIT, check_page, cold_bytes
from tests.browser.logging_taps import (
    add_skill,
    card,
    choose_activity,
    end_session,
    figure,
    log,
    open_session,
    pick,
    wait_until_saved,
)
from therapy.measures.scales import Assistance
from therapy.sessions.models import Participant, Result, Tap
from therapy.sessions.services import start_session
from therapy.sessions.totals import Totals

GOAL = "Deals ten cards"
LATER_BUDGET = 30_000
BOXES = """(selector) => [...document.querySelectorAll(selector)]
  .filter((each) => each.checkVisibility()).map((each) => each.getBoundingClientRect().toJSON())"""


@pytest.fixture
def page(her_tablet, goal, visit):
    return open_session(her_tablet, visit)


def test_twenty_quick_taps_are_twenty_trials_and_one_tap_undoes(page, visit):
    assert not Result.objects.exists()
    box = card(page, GOAL).get_by_role("button", name="Success").bounding_box()
    for _ in range(20):
        page.touchscreen.tap(box["x"] + 30, box["y"] + 30)
    log(page, GOAL, "Miss")
    expect(figure(page, GOAL)).to_have_text("20/21")
    page.get_by_role("button", name="Undo").tap()
    expect(figure(page, GOAL)).to_have_text("20/20")
    wait_until_saved(page)
    assert list(Result.objects.values_list("successes", "trials")) == [(20, 20)]
    assert visit.taps.count() == 22


def test_taps_outlive_lost_replies_no_network_and_a_reload(page):
    page.evaluate("""() => {
      const send = fetch;
      window.fetch = (...request) => send(...request).then(() => Promise.reject(new Error("lost")));
    }""")
    log(page, GOAL, "Success")
    expect(page.locator(".save-state[data-state=stuck]")).to_have_text("1 waiting")
    assert Tap.objects.count() == 1
    page.route("**/sync/", lambda route: route.abort())
    log(page, GOAL, "Success", "Miss")
    page.reload()
    expect(figure(page, GOAL)).to_have_text("2/3")
    expect(page.locator(".save-state")).to_have_text("3 waiting")

    page.unroute("**/sync/")
    wait_until_saved(page)
    expect(figure(page, GOAL)).to_have_text("2/3")
    assert list(Result.objects.values_list("successes", "trials")) == [(2, 3)]


def test_two_tabs_never_mix_two_children(page, owner, child):
    other = build.child([owner], "Łukasz")
    build.goal(owner, other)
    second = open_session(page.context.new_page(), build.running_visit(owner, other))
    for _ in range(2):
        log(second, GOAL, "Miss")
        log(page, GOAL, "Success")
    log(page, GOAL, "Success")
    wait_until_saved(page)
    wait_until_saved(second)
    stored = Result.objects.values_list(
        "goal__client", "participant__client", "successes", "trials"
    )
    assert set(stored) == {(child.pk, child.pk, 3, 3), (other.pk, other.pk, 0, 2)}


def test_help_cues_skills_and_typed_totals(page, goal):
    log(page, GOAL, "Help")
    check_page(page, "session-help")
    pick(page, "Minimal")
    log(page, GOAL, "Success", "Cues")
    pick(page, "Verbal")
    add_skill(page, "Socialization")
    add_skill(page, "Sorting")
    log(page, "Socialization", "Worked on")
    log(page, "Sorting", "Miss")

    log(page, GOAL, "Type totals or a remark")
    page.get_by_label("Successes").fill("9")
    page.get_by_label("Out of").fill("4")
    page.get_by_role("textbox", name="Remark").fill("R>L grasp")
    pick(page, "Save")
    expect(page.get_by_role("alert")).to_have_text("There cannot be more successes than trials.")
    check_page(page, "session-totals")
    page.get_by_label("Out of").fill("10")
    pick(page, "Save")
    expect(figure(page, GOAL)).to_have_text("10/11")
    wait_until_saved(page)

    result = goal.results.get()
    assert result.help == {str(Assistance.MINIMAL.value): [10, 11]}
    assert (result.cues, result.remark) == ({"verbal": 1}, "R>L grasp")
    assert Result.objects.get(skill__slug="socialization").worked_on
    assert Result.objects.get(skill__slug="sorting").trials == 1


def test_real_card_counters_keep_their_settings(page):
    choose_activity(page, "Sort")
    page.get_by_label("Taking each card").select_option("lift")
    log(page, "Cards sorted", "Count one", "Count one")
    log(page, "Time to sort", "Start timer")
    page.reload()
    expect(figure(page, "Time to sort")).not_to_have_text("0:00")
    log(page, "Time to sort", "Stop timer")
    choose_activity(page, "More S’mores")
    log(page, "Score", "Chocolate", "Toasted", "Ants", "Graham")
    expect(figure(page, "Score")).to_have_text("Zoë: 2")
    check_page(page, "session-score-pad")
    wait_until_saved(page)

    counted, timed, score = Result.objects.all()
    assert (counted.count, counted.source, counted.settings) == (2, "table", {"method": "lift"})
    assert counted.settings_text == "Lifted from the table"
    assert timed.seconds >= 1
    assert score.scores == {"0": 2}


def test_every_measure_has_its_card(her_tablet, owner, child, visit):
    levels = ["Will not try", "Tries with help", "Ties one knot", "Ties a bow", "Ties both shoes"]
    build.goal(owner, child, "Dropped cards", measure="count", higher_is_better=False)
    build.goal(owner, child, "Cards a minute", measure="rate")
    build.goal(owner, child, "Stays seated", measure="duration")
    build.goal(
        owner,
        child,
        "Shuffles",
        measure="assistance",
        higher_is_better=False,
        criterion={"threshold": 3},
    )
    build.goal(
        owner,
        child,
        "Ties shoes",
        measure="attainment",
        attainment_levels=levels,
        criterion={"threshold": 0},
    )
    page = open_session(her_tablet, visit)
    log(page, "Dropped cards", "Zero")
    log(page, "Cards a minute", "Count one")
    log(page, "Shuffles", "Log the help given")
    pick(page, "Stand-by")
    log(page, "Ties shoes", "−1 Tries with help")
    check_page(page, "session-measures")
    wait_until_saved(page)
    dropped, rate, helped, rated = Result.objects.all()
    assert (dropped.count, dropped.observed, rate.count) == (0, True, 1)
    assert (helped.help, rated.rating) == ({"4": [0, 1]}, -1)


def test_three_goals_need_no_scrolling_and_nothing_moves(her_tablet, owner, child, visit):
    child.precautions = "Latex allergy. Tires after twenty minutes: offer a movement break."
    child.save()
    titles = [GOAL, "Fans and holds five cards in one hand", "Waits for her turn"]
    for title in titles:
        build.goal(owner, child, title)
    page = open_session(her_tablet, visit)
    page.locator("[data-part=activity]").tap()
    check_page(page, "session-activities")
    pick(page, "Build ten s’mores")
    for size in (PORTRAIT, LANDSCAPE):
        page.set_viewport_size(size)
        before = page.evaluate(BOXES, ".log-button")
        floor = page.locator(".screen-bottom").bounding_box()["y"]
        assert all(box["bottom"] <= floor for box in page.evaluate(BOXES, ".is-goal"))
        assert all(min(box["width"], box["height"]) >= 72 for box in before)
        log(page, GOAL, *["Success"] * 10, "Cues" if size == PORTRAIT else "Cues: 1")
        pick(page, "Model" if size == PORTRAIT else "Model 1")
        assert page.evaluate(BOXES, ".log-button") == before
    check_page(page, "session")


def test_logging_needs_none_of_the_scripts_that_load_later(page):
    assert cold_bytes(page) <= PAGE_BUDGET + LATER_BUDGET
    page.context.set_offline(True)
    log(page, GOAL, "Miss", "Type totals or a remark")
    pick(page, "Close")
    page.get_by_role("link", name="Note and results").tap()
    expect(page.get_by_role("button", name="Change", exact=True)).to_be_visible()
    page.get_by_role("link", name="Log results").tap()
    page.context.set_offline(False)

    scripts = Path(finders.find("sessions")).glob("*.js")
    source = "".join(each.read_text() for each in scripts)
    for name in re.findall(r'(?:later\(|= )import\("\.+(.+?)"', source):
        page.route(f"**{name}", lambda route: route.abort())
    assert cold_bytes(page) <= PAGE_BUDGET + 1000  # gzip pads each page by a random length
    page.get_by_role("link", name="Note and results").tap()
    expect(page.get_by_role("dialog")).to_contain_text("The network dropped")
    pick(page, "Close")
    log(page, GOAL, "Success", "Type totals or a remark")
    page.unroute_all()
    with page.expect_navigation():
        pick(page, "Try again")
    expect(figure(page, GOAL)).to_have_text("1/2")
    end_session(page)


def test_a_removed_child_is_added_again_with_no_results(her_tablet, owner, child, goal):
    clients = [child, build.child([owner], "Bao")]
    visit = start_session(user=owner, clients=clients, at=timezone.now()).participants.first()
    page = open_session(her_tablet, visit)
    log(page, GOAL, "Miss", "Miss")
    page.get_by_role("button", name="Delivered").first.tap()
    pick(page, "Wrong child or day: remove this visit")
    page.get_by_role("button", name="Add a child").tap()
    page.get_by_role("dialog").get_by_role("button", name=child.given_name).tap()
    log(page, GOAL, "Success")
    wait_until_saved(page)
    expect(figure(page, GOAL)).to_have_text("1/1")
    assert visit.results.get().trials == 1


def test_five_ratings_wrap_evenly_in_a_group(her_tablet, owner):
    children = [build.child([owner], name) for name in ("Amara", "Bao", "Cruz")]
    levels = ["Watches", "Tries", "Crosses", "Loops", "Ties"]
    rated = {"measure": "attainment", "attainment_levels": levels, "criterion": {"threshold": 0}}
    build.goal(owner, children[0], "Ties shoes", **rated)
    session = start_session(user=owner, clients=children, at=timezone.now())
    page = open_session(her_tablet, session.participants.first())
    page.set_viewport_size(LANDSCAPE)
    check_page(page, "session-group-ratings")
    rows = [box["bottom"] for box in page.evaluate(BOXES, ".is-goal .log-button")]
    assert [rows.count(row) for row in sorted(set(rows))] == [3, 2]


def test_a_group_of_three_shows_every_goal_at_once(her_tablet, owner):
    children = [build.child([owner], name) for name in ("Amara", "Bao", "Cruz")]
    children[0].precautions = "Latex allergy."
    children[0].save()
    for each in children:
        for title in (GOAL, "Holds a fan of five cards", "Waits for a turn"):
            build.goal(owner, each, title)
    session = start_session(user=owner, clients=children, at=timezone.now())
    page = open_session(her_tablet, session.participants.first())
    for size in (PORTRAIT, LANDSCAPE):
        page.set_viewport_size(size)
        floor = page.locator(".screen-bottom").bounding_box()["y"]
        buttons = page.evaluate(BOXES, ".is-goal .log-button")
        assert len(buttons) == 18
        assert all(
            box["bottom"] <= floor and min(box["width"], box["height"]) >= 72 for box in buttons
        )
        assert all(box["bottom"] <= floor for box in page.evaluate(BOXES, ".is-goal .chip"))
    log(page.get_by_role("region", name="Bao"), GOAL, "Success")
    page.get_by_role("region", name="Cruz").get_by_role("button", name="Delivered").tap()
    check_page(page, "session-attendance")
    pick(page, "Refused")
    check_page(page, "session-group")
    wait_until_saved(page)
    assert Result.objects.get().participant.client == children[1]
    assert session.participants.get(client=children[2]).attendance == "refused"


def test_correcting_a_count_leaves_each_trial_its_help(her_tablet, goal, visit):
    build.tap(visit, "totals", goal=goal, values={"successes": 14, "trials": 18})
    build.tap(visit, "totals", goal=goal, assistance=6, values={"successes": 1, "trials": 2})
    page = open_session(her_tablet, visit)
    end_session(page)

    def correct(successes):
        page.get_by_role("button", name="Change", exact=True).tap()
        page.get_by_label("Successes").fill(successes)
        pick(page, "Save")

    correct("16")
    expect(page.get_by_label("Objective")).to_have_value(re.compile("15 of 18 with help not rec"))
    assert Result.objects.get().help == {"none": [15, 18], "6": [1, 2]}
    correct("20")
    expect(page.get_by_role("dialog").get_by_text("do not fit this total")).to_be_visible()
    check_page(page, "correct-by-level")
    page.get_by_label("how many").fill("2")
    pick(page, "Save")
    expect(page.get_by_label("Objective")).to_have_value(re.compile("20 of 20"))
    assert Result.objects.get().help == {"none": [18, 18], "6": [2, 2]}


def test_a_result_is_corrected_in_the_wrap_up_and_an_end_is_undone(page, goal, visit):
    log(page, GOAL, "Success", "Miss")
    end_session(page)
    page.get_by_role("button", name="Change", exact=True).tap()
    page.get_by_label("Successes").fill("2")
    pick(page, "Save")
    expect(page.get_by_label("Objective")).to_have_value(
        f"{GOAL}: Zoë succeeded in 2 of 2 trials (100%)."
    )
    assert visit.taps.count() == 3
    page.get_by_role("button", name="Undo end").tap()
    expect(figure(page, GOAL)).to_have_text("2/2")
    wait_until_saved(page)
    assert Participant.objects.running().get().minutes is None


def test_a_forgotten_timer_asks_for_its_real_end(her_tablet, owner, child, clinic):
    started = (timezone.now() - timedelta(days=2)).replace(second=0, microsecond=0)
    visit = build.running_visit(owner, child, started)
    page = open_session(her_tablet, visit)

    def answer(minutes):
        wall = (started + timedelta(minutes=minutes)).astimezone(clinic.zone)
        page.get_by_label("It ended at").fill(f"{wall:%H:%M}")
        pick(page, "End the session")

    answer(-10)
    expect(page.get_by_role("alert")).to_have_text("The end is before the start.")
    check_page(page, "session-forgotten")
    answer(25)
    expect(page.get_by_text("25 min", exact=True)).to_be_visible()
    assert Participant.objects.get().minutes == 25


def test_the_device_adds_taps_up_as_the_server_does(tablet):
    chance = random.Random(1)
    choices = [
        ("success", {}),
        ("miss", {}),
        ("count", {}),
        ("worked_on", {}),
        ("cue", {"cue": "verbal"}),
        ("rating", {"rating": -1}),
        ("sample", {"id": "a", "percent": 72.5}),
        ("sample", {"id": "b", "score": 3, "total": 6}),
        ("sample", {"id": "b", "steps": [{"label": "", "done": "alone"}], "total": 1}),
        ("sample", {"id": "a", "remove": True}),
        ("score", {"player": 1, "points": -5}),
        ("timer_start", {}),
        ("timer_stop", {"seconds": 12}),
        ("totals", {"successes": 2, "trials": 5}),
        ("totals", {"count": 0}),
        ("remark", {"remark": "Tired", "hand": "left"}),
        ("measured", {"successes": 1, "trials": 2, "measures": [{"key": "a"}]}),
        ("correction", {"successes": 1, "trials": 3}),
        ("correction", {"successes": 2, "trials": 3, "help": {"none": [2, 2], "6": [0, 1]}}),
        ("correction", {"seconds": 9, "timings": [4, 5]}),
        ("correction", {"help": {"0": [0, 1], "6": [0, 1]}}),
        ("correction", {}),
        ("correction", {"remove": True}),
        ("undo", {}),
    ]
    logs = []
    for _ in range(300):
        taps = [{"id": 1, "kind": "miss", "values": {}, "assistance": None, "undoes": None}]
        for number in range(2, chance.randint(3, 12)):
            kind, values = chance.choice(choices)
            undoes = chance.randint(2, number) if kind == "undo" else None
            help_given = chance.choice([None, 0, 6])
            taps.append(
                {
                    "id": number,
                    "kind": kind,
                    "values": values,
                    "assistance": help_given,
                    "undoes": undoes,
                }
            )
        logs.append(taps)

    tablet.goto("/accounts/login/")
    on_device = tablet.evaluate(
        """async (logs) => {
          const { resultsOf } = await import("/static/sessions/totals.js");
          const aimed = (tap) => ({ ...tap, target: {} });
          return logs.map((taps) => resultsOf(taps.map(aimed))[0].totals);
        }""",
        logs,
    )
    for taps, totals in zip(logs, on_device, strict=True):
        rows = [Tap(undoes_id=tap.pop("undoes"), **tap) for tap in taps]
        on_server = vars(Totals.of(rows))
        del on_server["cued_tries"]
        assert totals == json.loads(json.dumps(on_server))
