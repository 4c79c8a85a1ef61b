from datetime import time

import pytest

from tests import build
from tests.schedule import plans
from tests.schedule.plans import TODAY, march
from therapy.schedule.models import Slot
from therapy.schedule.needs import needs_of

URL = "/schedule/plan/"


@pytest.fixture(autouse=True)
def _clock(monkeypatch):
    plans.set_clock(monkeypatch)


class Screen:
    """Taps a button, sending what the page's form holds."""

    def __init__(self, browser):
        self.browser, self.page = browser, browser.get(URL)

    def tap(self, action, **changed):
        shown = self.page.context
        data = {"do": action, "done": shown["planner"].done}
        if need := shown["need"]:
            data |= dict.fromkeys(["need", "terms_of"], need.mandate.pk)
            data["school"] = shown["child"].school
            data |= shown["terms"].cleaned_data
        self.page = self.browser.post(URL, data | changed)
        return self.page.context["child"]

    def free(self, weekday):
        cells = (row[weekday] for _at, row in self.page.context["grid"].rows)
        return {f"{cell.free:%H:%M}": cell.overlaps for cell in cells if cell.free}


def seats():
    slots = Slot.objects.order_by("starts_on", "time")
    return [
        (s.starts_on.day, s.service, sorted(c.given_name for c in s.clients.all())) for s in slots
    ]


@pytest.mark.parametrize(
    ("minutes", "sessions", "per", "expected"),
    [
        (60, 2, "week", (2, 30, 1)),
        (60, 1, "week", (1, 60, 1)),
        (45, None, "week", (1, 45, 1)),
        (120, None, "month", (1, 30, 1)),
        (60, None, "month", (1, 30, 2)),
        (15, None, "month", (1, 15, 4)),
        (180, 6, "month", (2, 30, 1)),
        (1080, None, "year", (1, 30, 1)),
    ],
)
def test_a_mandate_suggests_slots_length_and_repeat(owner, child, minutes, sessions, per, expected):
    plans.mandate(owner, child, minutes, per, sessions=sessions)
    [need] = needs_of([child], TODAY)
    assert (need.slots, need.minutes, need.repeat) == expected


def test_each_tap_places_a_slot_and_undo_takes_it_back(signed_in, owner):
    ana, bao = (build.child([owner], name, school="Oak") for name in ("Ana", "Bao"))
    plans.mandate(owner, ana, 90, sessions=2)
    plans.mandate(owner, bao, service="group")
    screen = Screen(signed_in(owner))
    assert screen.tap("free 3 09:00", room="12") == ana
    assert [screen.free(3).get(at) for at in ("08:30", "09:00", "09:45")] == [True, None, False]
    screen.tap("free 3 09:00")
    assert "Ana already has a session at that time" in screen.page.text
    assert screen.tap("free 4 09:00") == bao
    assert [slot.place for slot in Slot.objects.all()] == ["12", "12"]
    screen.tap(f"join {Slot.objects.get(starts_on=march(20)).series}")
    assert "does not count as individual minutes" in screen.page.text
    assert seats() == [(19, "individual", ["Ana"]), (20, "group", ["Ana", "Bao"])]
    assert screen.tap("undo") == bao
    assert seats() == [(19, "individual", ["Ana"]), (20, "individual", ["Ana"])]
    assert screen.tap("free 0 10:00") is None
    assert seats()[-1] == (23, "group", ["Bao"])
    for _each in range(3):
        screen.tap("undo")
    assert seats() == []


def test_the_schedule_opens_at_the_first_week_with_sessions(signed_in, owner, child):
    plans.mandate(owner, child, starts_on=march(30))
    screen = Screen(signed_in(owner))
    screen.tap("free 1 09:00")
    assert "/schedule/2026-03-31/" in screen.page.text


def test_children_seen_every_other_week_share_a_time(signed_in, owner):
    for name in ("Ana", "Bao"):
        plans.mandate(owner, build.child([owner], name), 60, "month")
    screen = Screen(signed_in(owner))
    screen.tap("free 3 09:00")
    assert screen.free(3)["09:00"] is False
    screen.tap("free 3 09:00")
    assert [(day, len(names)) for day, _service, names in seats()] == [(19, 1), (26, 1)]
    assert screen.page.context["grid"].overlapping == 0


def test_joining_a_running_group_leaves_its_past_alone(signed_in, owner):
    ana, bao = (build.child([owner], name) for name in ("Ana", "Bao"))
    plans.mandate(owner, bao, service="group")
    slot = plans.slot(owner, [ana], march(5), service="group", repeat=2)
    screen = Screen(signed_in(owner))
    screen.tap(f"join {slot.series}")
    assert seats() == [(5, "group", ["Ana"]), (19, "group", ["Ana", "Bao"])]
    screen.tap(f"out {slot.series}")
    assert seats() == [(5, "group", ["Ana"]), (19, "group", ["Ana"])]


def test_a_colleagues_slot_counts_and_is_not_hers_to_change(signed_in, owner, admin):
    ana, bao = build.child([owner, admin], "Ana"), build.child([admin], "Bao")
    plans.mandate(owner, ana, 60)
    stranger = plans.mandate(admin, bao)
    theirs = plans.slot(admin, [ana], at=time(9))
    screen = Screen(signed_in(owner))
    assert screen.page.context["left"] == 1
    assert "09:00" not in screen.free(2)
    screen.tap(f"out {theirs.series}")
    screen.tap("free 0 09:00", need=stranger.pk)
    assert "Bao" not in screen.page.text
    screen.tap("free 0 09:00", minutes="0")
    assert "Minutes: Ensure this value" in screen.page.text
    assert Slot.objects.get() == theirs


def test_today_and_the_week_say_where_and_a_late_entry_starts_as_planned(signed_in, owner):
    ana = build.child([owner], "Ana", school="Oak School", teacher="Ms. Bell")
    plans.slot(owner, [ana], at=time(9), place="Room 12")
    plans.slot(owner, [ana], at=time(14))
    browser = signed_in(owner)
    for url in ("/schedule/", "/"):
        page = browser.get(url).text
        assert all(words in page for words in ("Oak School", "Ms. Bell", "Room 12"))
    assert page.count("Enter it") == 1
    for url in (plans.planned(owner)[0].enter_url, f"/sessions/earlier/?client={ana.pk}"):
        form = browser.get(url).context["form"]
        shown = [str(form[name].value()) for name in ("date", "start", "end", "place")]
        assert shown == ["2026-03-18", "09:00", "09:30:00", "Room 12"]


@pytest.mark.parametrize(("at", "offered"), [(time(9), "09:30"), (time(9, 45), None)])
def test_a_session_started_after_its_time_is_offered_that_time(
    signed_in, owner, child, at, offered
):
    plans.slot(owner, [child], at=at)
    visit = build.past_visit(owner, child, TODAY, minutes=2)  # at ten
    state = signed_in(owner).get(f"{visit.session.get_absolute_url()}state/").json()
    assert (state["session"]["planned"] or {}).get("end") == offered


def test_a_child_taken_out_of_her_group_needs_a_group_again(signed_in, owner, child):
    individual = plans.mandate(owner, child)
    plans.mandate(owner, child, service="group")
    plans.slot(owner, [child], march(19))
    group = plans.slot(owner, [child, build.child([owner], "Bao")], march(20))
    screen = Screen(signed_in(owner))
    screen.tap(f"out {group.series}", need=individual.pk)
    assert screen.page.context["need"].mandate.service == "group"
