import random
from collections import Counter

from playwright.sync_api import expect

from tests import build
from tests.browser.logging_taps import card, figure, open_session
from tests.browser.offline.device import GOAL, expect_state, reconnect, take_the_day
from tests.browser.offline.real_server import RealServer

TAPS = 1000
GOALS = (GOAL, "Waits for her turn")
SERVER_DIES, SERVER_RETURNS = 380, 560


def test_a_thousand_taps_arrive_once_each_and_in_order(tablet, wifi, owner, child, visit, tmp_path):
    for title in GOALS:
        build.goal(owner, child, title)
    server = RealServer(tmp_path)
    wifi.upstream = server.port
    server.start()
    try:
        server.wait()
        page = open_session(take_the_day(tablet, owner), visit)
        made, standing, fates = _tap_through_trouble(page, wifi, server)
        server.wait()
        reconnect(page, wifi)
        expect_state(page, "Saved")
    finally:
        server.kill()

    assert min(fates[each] for each in ("pass", "drop", "lose the reply", 507)) >= 1, fates
    taps = list(visit.taps.select_related("result__goal", "undoes"))
    stored = [
        (tap.result.goal.title, tap.kind, tap.undoes and tap.undoes.position - 1) for tap in taps
    ]
    assert len(made) == TAPS
    assert stored == made
    for result in visit.results.all():
        kinds = [made[index][1] for index in standing if made[index][0] == result.goal.title]
        assert (result.successes, result.trials) == (kinds.count("success"), len(kinds))


def _tap_through_trouble(page, wifi, server):
    """Returns each tap as (goal, kind, the index of the tap undone), and those that still stand."""
    finger, weather, fates = random.Random(7), random.Random(8), Counter()
    troubles = []

    def fate(path):
        if path != "/sync/":
            return weather.choice(["pass", "pass", "drop"])
        # Dealt from a pack, so that even a short run meets each.
        troubles.extend([] if troubles else ["pass"] * 5 + ["drop", "lose the reply", 507])
        chosen = troubles.pop(weather.randrange(len(troubles)))
        fates[chosen] += 1
        return chosen

    buttons = {
        (title, kind): card(page, title).get_by_role("button", name=kind.title(), exact=True)
        for title in GOALS
        for kind in ("success", "miss")
    }
    places = {key: _center(button) for key, button in buttons.items()}
    undo = _center(page.locator("[data-part=undo]"))
    reloads = {*finger.sample(range(TAPS), 14), SERVER_DIES + 40}
    made, standing = [], []
    wifi.become(fate)
    for number in range(TAPS):
        if standing and finger.random() < 0.1:
            undone = standing.pop()
            made.append((made[undone][0], "undo", undone))
            page.touchscreen.tap(*undo)
        else:
            key = finger.choice(list(places))
            standing.append(number)
            made.append((*key, None))
            page.touchscreen.tap(*places[key])
        if number == SERVER_DIES:
            server.kill()
        if number == SERVER_RETURNS:
            server.start()
        if number in reloads:
            page.reload()
            for title in GOALS:
                kinds = [made[index][1] for index in standing if made[index][0] == title]
                expect(figure(page, title)).to_have_text(f"{kinds.count('success')}/{len(kinds)}")
        elif number % 25 == 0:
            page.evaluate("dispatchEvent(new Event('online'))")
    return made, standing, fates


def _center(button):
    box = button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
