"""How soon the boards answer a touch.

    python tests/bench/touch.py            # add `-k snap` for one board, or set MOVES=8 for a trial

A finger lands twice a second. GAP=150 makes that four times, each on the heels of the last move.

Each board is played with real touches, with the CPU slowed four times and 200 ms added to each
request. A touch is timed from its own timestamp to the end of the page's work on the first frame
that shows an answer: a lifted card, a lit button, or the ring round the finger. The move itself is
drawn a frame later, and its median is printed too. The display's own delay comes on top. Run it on
a quiet machine.
"""

import math
import os
import statistics
import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    options = ["-qs", "-n0", "--tb=line", "-p", "no:cacheprovider", "-o", "python_functions=bench_"]
    sys.exit(pytest.main([__file__, *options, *sys.argv[1:]]))


from tests.browser import conftest, playing, racing
from tests.play import tables

tablet, sign_in = conftest.tablet, conftest.sign_in
browser_context_args = conftest.browser_context_args
browser_type_launch_args = conftest.browser_type_launch_args

BUDGET_MS, SLOWDOWN, DELAY_MS = 50, 4, 200
MOVES = int(os.environ.get("MOVES", "20"))
FINGER_DOWN_MS = 80
BETWEEN_TOUCHES_MS = int(os.environ.get("GAP", "420"))
STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text()


def smores_move(page):
    return playing.smores_turn(page, by=playing.tap)


def snap_move(page):
    page.wait_for_selector(".to-play")
    tops = page.eval_on_selector_all(
        ".pile [data-shows]", "(cards) => cards.map((card) => card.dataset.shows[0])"
    )
    turn = page.get_attribute(".to-play", "data-seat")
    racing.press(page, turn, "call" if len(set(tops)) < len(tops) else "flip")
    return True


def speed_move(page):
    if page.get_by_text("0 to go", exact=True).count():
        return False
    plays = [(seat, *each) for seat in (0, 1) for each in racing.speed_plays(page, seat)]
    if plays:
        racing.play_card(page, *plays[racing.version(page) % len(plays)])
    elif page.is_visible(racing.control(0, "restart")):
        racing.press(page, 0, "restart")
    return True


# The fullest table that each game has.
GUESTS = {f"seat_{number}": "guest" for number in range(2, 7)}
BOARDS = {
    "sort": (playing.sort_card, {"by": "rank", "kinds": "all", "cards": "all", "pictures": True}),
    "build": (playing.build_card, {"smores": 10, "source": "deck", "distractors": True}),
    "smores": (smores_move, GUESTS),
    "snap": (snap_move, {"ranks": "all", "time_limit": 600, **GUESTS}),
    "speed": (
        speed_move,
        {"ranks": 13, "cards": "all", "hand": 5, "wrap": True, "seat_2": "guest"},
    ),
}


def slow_down(page):
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
    devtools.send("Network.enable")
    network = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    devtools.send("Network.emulateNetworkConditions", {"latency": DELAY_MS, **network})


def tap_like_a_person(page):
    """Playwright's own tap lands and lifts in the same instant, as no finger does."""
    devtools = page.context.new_cdp_session(page)

    def tap(x, y):
        landing = {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]}
        devtools.send("Input.dispatchTouchEvent", landing)
        page.wait_for_timeout(FINGER_DOWN_MS)
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.wait_for_timeout(BETWEEN_TOUCHES_MS)

    page.touchscreen.tap = tap


def early_and_late(figures, count):
    return statistics.median(figures[:count]), statistics.median(figures[-count:])


@pytest.mark.parametrize("slug", BOARDS)
def bench_touch(owner, visit, sign_in, slug):
    move, settings = BOARDS[slug]
    page = sign_in(owner)
    page.goto(tables.set_up_url(visit, slug))
    playing.start_playing(page, **settings)
    page.wait_for_load_state("networkidle")
    page.evaluate(STOPWATCH)
    slow_down(page)
    tap_like_a_person(page)
    for _move in range(MOVES):
        if not move(page):
            break
    touches = page.evaluate("touches")
    assert all(touches), "A touch changed nothing on the screen."
    times, *stages = zip(*map(max, touches), strict=True)
    most = sorted(times)[math.ceil(0.95 * len(times)) - 1]
    early, late = early_and_late(times, len(times) // 3)
    print(
        f"\n{slug:7}{len(times):3} touches: median {statistics.median(times):.0f} ms, "
        f"95th percentile {most:.0f}, worst {max(times):.0f}; "
        f"{sum(each >= BUDGET_MS for each in times)} at {BUDGET_MS} or more. "
        f"First third {early:.0f}, last third {late:.0f}"
    )
    medians = (f"{statistics.median(each):.0f}" for each in stages)
    print("       medians: reaching the page {}, handlers {}, wait {}, frame {}".format(*medians))
    print(f"       the move itself is drawn after {statistics.median(page.evaluate('moves')):.0f}")
    assert most < BUDGET_MS, f"{slug}: the 95th percentile is over {BUDGET_MS} ms."
