import json

import pytest
from playwright.sync_api import expect

from tests.browser import playing, racing
from tests.browser.checks import check_page
from tests.browser.test_play_boards import check_board, figures
from tests.play.tables import engine, play


@pytest.fixture
def snap(visit, her_tablet):
    def start(deck, **settings):
        page = her_tablet
        return page, racing.start_with_deck(
            page, visit, "snap", deck, seed=2, **{"time_limit": "all", **settings}
        )

    return start


def flip(page, *seats):
    for seat in seats:
        racing.press(page, seat, "flip")


def said(page, seat=0):
    """The words last shown at a seat. They stay in the page once they fade."""
    return page.locator(f'[data-seat="{seat}"] .bubble')


def test_two_fingers_make_a_pool_and_snap_pool_wins_it(snap):
    page, saved = snap("7772", seat_2="therapist", tie_ms=500)
    flip(page, 0)
    expect(page.locator("#board .glows")).to_have_attribute("data-part", "deck")
    flip(page, 1)
    # With two cards showing, the deck and the call are offered together, match or no match.
    expect(page.locator("#board .glows")).to_have_attribute("data-part", "choices")
    racing.call_together(page, (0, 0), (1, 0))
    expect(said(page)).to_have_text("Into the pool!")
    playing.settled(page)
    check_board(page, "snap")
    expect(page.locator(".pool [data-shows^='7']")).to_have_count(1)
    assert engine(saved).view(0)["pool"]["cards"] == 2

    flip(page, 0)
    racing.press(page, 0, "call")
    expect(said(page)).to_have_text("Snap pool!")
    expect(page.get_by_role("heading", name="Zoë wins!")).to_be_visible()
    successes, trials, measures = figures()
    assert (successes, trials, measures["counts.tied"], measures["counts.won"]) == (2, 2, 1, 1)
    assert measures["first_try.snap_pool"] == 100
    check_page(page, "snap-finished")


def test_the_earlier_touch_wins_although_it_arrives_second(snap):
    page, saved = snap("772233", seat_2="guest", tie_ms=500)
    flip(page, 0, 1)
    racing.call_together(page, (1, 900), (0, 0))
    expect(said(page)).to_have_text("Snap!")
    expect(said(page, 1)).to_have_text("So close!")
    playing.settled(page)
    game = engine(saved)
    assert game.outcome().scores == [4, 2]
    assert game.measures(1).counts["late"] == 1


def test_six_seats_slips_stray_touches_and_a_second_tab(snap):
    guests = {f"seat_{number}": "guest" for number in range(2, 7)}
    page, saved = snap("A23456" + "23456A" * 5, **guests)
    devtools = page.context.new_cdp_session(page)
    palm = {
        **playing.center(page, racing.control(3, "call")),
        "id": 0,
        "radiusX": 90,
        "radiusY": 90,
    }
    finger = {**playing.center(page, racing.control(0, "flip")), "id": 1}
    for points in ([palm], [palm, finger]):
        devtools.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": points})
    devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    racing.wait_for_version(page, 1)
    flip(page, 4)
    expect(said(page, 4)).to_have_text("Not yet")
    racing.press(page, 2, "call")
    expect(said(page, 2)).to_have_text("No match yet")
    expect(page.locator('[data-seat="2"] .count')).to_have_text("1")
    playing.settled(page)
    game = engine(saved)
    assert game.outcome().scores == [7, 7, 1, 7, 7, 7]
    assert [game.measures(seat).errors for seat in (2, 3, 4)] == [
        {"false_call": 1},
        {},
        {"out_of_turn": 1},
    ]

    play(saved)  # as another tab would
    flip(page, 1)
    playing.settled(page)
    assert engine(saved).view(0)["flips"] == 2
    expect(page.locator('.to-play[data-seat="2"] .glows')).to_have_attribute("data-part", "choices")
    check_board(page, "snap-six")


def test_the_computer_keeps_its_pace_while_the_server_is_silent_and_time_runs_out(snap, tablet):
    tablet.clock.install()
    page, saved = snap("77A22A3223", pace="quick", time_limit=60)
    held = []
    page.route("**/actions/", lambda route: held.append(route))
    flip(page, 0)
    racing.wait_for_version(page, 3)  # its flip, and its call
    expect(said(page, 1)).to_have_text("Snap!")
    assert not saved.log.exists()
    held.pop().continue_()
    page.unroute("**/actions/")
    playing.settled(page)

    page.clock.fast_forward(60_000)
    expect(page.get_by_role("heading", name="Raccoon wins!")).to_be_visible()
    assert engine(saved).view(0)["ending"] == "time"


def test_a_flying_card_does_not_have_the_whole_page_restyled(snap, browser):
    """One `:has()` or `~` in any stylesheet can do that, and the next touch then waits for it."""
    page, _saved = snap("A2345566778899", seat_2="guest", seat_3="guest", seat_4="guest")
    flip(page, 0)
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    racing.press(page, 0, "call")  # a false call sends a card to each of the others
    expect(page.locator(".floating")).to_have_count(0)
    page.evaluate("new Promise(requestAnimationFrame)")
    events = json.loads(browser.stop_tracing())["traceEvents"]
    restyled = [each["args"].get("elementCount", 0) for each in events]
    assert 0 < max(restyled) < 40
