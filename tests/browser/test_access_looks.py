import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests import build
from tests.browser import playing
from tests.browser.checks import LANDSCAPE, PAGE_BUDGET, PORTRAIT, check_page, cold_bytes
from tests.browser.switching import open_board
from tests.play.tables import engine, set_up_url
from therapy.play.models import SavedGame, Seat

FULL_BUILD = {"smores": 10, "source": "deck", "distractors": True}
FULL_SPEED = {"ranks": 13, "cards": "all", "hand": 5, "wrap": True}
# By game: its fullest settings, a card, and two things that change sides for the left hand.
BOARDS = {
    "sort": (
        {"by": "rank", "kinds": "all", "cards": "all"},
        "[data-source]",
        ".deck",
        "[data-source]",
    ),
    "build": (FULL_BUILD, "[data-source]", ".later", ".bin"),
    "smores": ({}, ".middle .face", ".child .slot", ".child .dish"),
    "snap": ({}, ".child .pile", ".child .flip", ".child .call"),
    "speed": (FULL_SPEED, ".center", ".child .stock", ".child .tool:not([hidden])"),
}
LOOKS = {"left_handed": True, "high_contrast": True, "dots": True, "card_percent": 140}
_CLASHES = """() => {
  const boxes = [...document.querySelectorAll(
    "#board :is(button:not(.places *), .pile, .center, .side)")]
    .map((each) => [each, each.getBoundingClientRect()]).filter(([, box]) => box.width);
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  return boxes.filter(([each, box]) => box.left < 0 || box.right > innerWidth
    || box.bottom > innerHeight
    || boxes.some(([other, its]) => other !== each && overlap(box, its)))
    .map(([each]) => each.outerHTML.slice(0, 100));
}"""
_BACKGROUND = """() => {
  const style = getComputedStyle(document.querySelector(".stage"), "::before");
  return style.backgroundImage === "none" ? style.backgroundColor : "picture";
}"""


@pytest.fixture
def page(her_tablet):
    her_tablet.clock.install()
    her_tablet.emulate_media(reduced_motion="reduce")  # animations are slow to draw
    return her_tablet


def check_fit(page, name):
    page.clock.resume()
    for size in (LANDSCAPE, PORTRAIT):
        page.set_viewport_size(size)
        page.wait_for_function(f"() => ({_CLASHES})().length === 0")
    check_page(page, name)


def restyle(page, **options):
    seat = Seat.objects.get(number=0)
    Seat.objects.filter(pk=seat.pk).update(access={**seat.access, **options})
    page.clock.resume()
    page.reload()
    playing.ready(page)


@pytest.mark.parametrize("slug", BOARDS)
def test_the_looks_show_on_every_board_and_it_still_fits(page, visit, slug):
    settings, card, first, second = BOARDS[slug]

    def seen():
        width = page.locator(card).first.evaluate("(each) => each.offsetWidth")
        on_the_left = playing.center(page, first)["x"] < playing.center(page, second)["x"]
        return width, on_the_left, page.evaluate(_BACKGROUND)

    open_board(page, visit, slug, settings)
    usual, on_the_left, background = seen()
    assert (on_the_left, background) == (True, "picture")
    restyle(page, card_percent=80, plain_background=True)
    assert seen()[0] < 0.9 * usual
    assert seen()[2] == "rgb(35, 42, 82)"
    restyle(page, **LOOKS, method="two_switch")
    assert seen()[0] > 1.2 * usual
    assert seen()[1:] == (False, "rgb(0, 0, 0)")
    page.keyboard.press("Space")
    playing.settled(page)
    check_fit(page, f"access-{slug}")


@pytest.mark.parametrize(
    ("slug", "settings"),
    [
        ("build", {**FULL_BUILD, "source": "tray"}),
        ("smores", {f"seat_{number}": "guest" for number in range(2, 7)}),
        ("snap", {f"seat_{number}": "guest" for number in range(2, 7)}),
        ("speed", {**FULL_SPEED, "seat_2": "guest"}),
    ],
)
def test_the_largest_cards_fit_a_crowded_board(page, visit, slug, settings):
    options = {"card_percent": 140, "plain_background": True, "dots": True, "method": "keyboard"}
    open_board(page, visit, slug, settings, **options)
    check_fit(page, f"access-crowded-{slug}")


def test_dots_stand_for_the_rank(page, visit):
    open_board(page, visit, "sort", {"by": "rank", "kinds": 10, "cards": 10}, dots=True)
    piles = page.locator("[data-place]").all()
    assert [pile.locator(".pips i").count() for pile in piles] == list(range(1, 11))
    rank = page.get_attribute("[data-source] .print", "data-rank").replace("A", "1")
    expect(page.locator("[data-source] .pips i")).to_have_count(int(rank))


@pytest.mark.parametrize(("method", "other"), [("tap", "drag"), ("drag", "tap")])
def test_a_child_held_to_one_kind_of_touch_moves_nothing_by_the_other(page, visit, method, other):
    saved = open_board(page, visit, "sort", {"kinds": 2, "cards": 4}, method=method)
    getattr(playing, other)(page, "[data-source]", "[data-place]")
    assert page.get_attribute("#board", "data-version") == "0"
    getattr(playing, method)(page, "[data-source]", "[data-place]")
    playing.settled(page)
    assert engine(saved).version == 1


def test_a_brush_and_a_repeat_do_nothing(page, visit):
    open_board(page, visit, "snap", {"seat_2": "guest"}, hold_ms=300, repeat_ms=2000)
    devtools = page.context.new_cdp_session(page)

    def touch(seat, held_ms):
        points = [playing.center(page, f'[data-seat="{seat}"] .flip')]
        devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": points})
        page.clock.run_for(held_ms)
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return page.get_attribute("#board", "data-version")

    # The guest has no hold time.
    assert [touch(0, 200), touch(0, 400), touch(1, 0), touch(0, 400)] == ["0", "1", "2", "2"]
    page.clock.run_for(2000)
    assert touch(0, 400) == "3"


def test_she_sets_access_and_picks_a_level_in_one_tap(visit, her_tablet):
    page = her_tablet
    page.goto(set_up_url(visit, "smores"))
    page.get_by_role("link", name="Change Zoë’s access options").tap()
    expect(page.get_by_text("Time on each choice")).to_be_hidden()
    page.get_by_label("One switch").check()
    expect(page.get_by_text("Time on each choice")).to_be_visible()
    check_page(page, "access-options")
    assert cold_bytes(page) <= PAGE_BUDGET
    page.get_by_label("High contrast").check()
    page.get_by_role("button", name="Save").tap()
    expect(page.locator(".access-row")).to_contain_text("high contrast")

    for slug in ("sort", "build", "snap", "speed", "smores"):
        page.goto(set_up_url(visit, slug))
        chosen = page.locator("[data-level]").evaluate_all(
            "(rungs) => rungs.reverse().map((rung) => (rung.click(), rung.ariaPressed))"
        )
        assert set(chosen) == {"true"}
    page.check("[name=add_up][value=true]")
    expect(page.get_by_text("Your own settings", exact=True)).to_be_visible()
    page.get_by_role("button", name="Add it up").tap()
    check_page(page, "levels")
    playing.start_playing(page)
    saved = SavedGame.objects.get()
    assert (saved.level, saved.pace, saved.seats.count()) == (4, "steady", 4)
    expect(page.locator("body")).to_have_class("high-contrast")


def test_a_goal_names_a_level_of_the_activity_that_logs_it(child, her_tablet):
    page = her_tablet
    page.goto(reverse("goal-build", args=[child.pk]))
    page.fill("[name=title]", "Sorts look-alikes")
    page.select_option("[name=source]", "screen")
    expect(page.locator("[name=min_level]")).to_be_hidden()
    page.select_option("[name=measured_by]", str(build.activity("sort").pk))
    page.select_option("[name=min_level]", label="4: Look-alikes")
    expect(page.locator("#sentence")).to_contain_text("at level 4 or harder")
    page.get_by_role("button", name="Save").tap()
    page.wait_for_url(f"**{child.get_absolute_url()}")
    goal = child.goals.get()
    assert goal.criteria.get().min_level == 4
    page.goto(reverse("goal-edit", args=[child.pk, goal.pk]))
    expect(page.locator("[name=min_level]")).to_have_value("4")
