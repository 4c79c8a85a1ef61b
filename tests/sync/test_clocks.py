"""Lengths and times while requests wait and clocks jump."""

import uuid
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from tests import build
from therapy.sessions.cautions import cautions_for
from therapy.sessions.models import Participant, Pause, Session, Tap
from therapy.sync import clocks

TEN = datetime(2026, 3, 2, 15, tzinfo=UTC)
MINUTE = 60_000


@pytest.fixture
def world(monkeypatch):
    """Minutes that have really passed since TEN, and how many the server's clock is wrong by."""
    world = SimpleNamespace(passed=0, jumped=0)
    monkeypatch.setattr(
        timezone, "now", lambda: TEN + timedelta(minutes=world.passed + world.jumped)
    )
    monkeypatch.setattr(clocks, "time", SimpleNamespace(monotonic=lambda: world.passed * 60))
    return world


@pytest.fixture(params=["named", "as the last release sends"])
def tablet(request, world, clinic, owner, child, signed_in):
    ids = {"session": str(uuid.uuid4()), "participant": str(uuid.uuid4())}

    class Tablet:
        is_named = request.param == "named"

        def __init__(self, wrong_by=0):
            self.wrong_by, self.browser = wrong_by, signed_in(owner)
            self.report = {"clock": str(uuid.uuid4()), "clock_error": -wrong_by * MINUTE}

        def send(self, kind, /, minute, waits=0, **fields):
            at = int(TEN.timestamp() * 1000) + (minute + self.wrong_by) * MINUTE
            seats = [{"id": ids["participant"], "client": child.pk}]
            entry = {"id": uuid.uuid4(), "type": kind, "at": at, "participants": seats, **ids}
            batch = {"user": owner.pk, "sent_at": at, "entries": [entry | fields]}
            world.passed = minute + waits
            batch |= self.report if self.is_named else {}
            [answer] = self.browser.post("/sync/", batch, "application/json").json()["answers"]
            assert answer["status"] == "saved", answer
            return entry["id"]

    return Tablet


def stored():
    visit = Participant.objects.get()
    return visit.started_at, visit.minutes


def is_in_doubt():
    return any("clock was changed" in each for each in cautions_for(Participant.objects.get()))


@pytest.mark.parametrize(("start_waits", "end_waits"), [(0, 2), (2, 0), (1, 4)])
def test_a_wait_is_not_clock_error(tablet, start_waits, end_waits):
    hers = tablet()
    hers.send("start", 0, waits=start_waits)
    hers.send("end", 30, waits=end_waits)
    assert stored() == (TEN, 30)


@pytest.mark.parametrize("jump", [60, -60, 3, -3, 600, -600])
@pytest.mark.parametrize("wrong_by", [0, -500])
def test_a_jump_of_the_servers_clock_changes_no_length(tablet, world, goal, jump, wrong_by):
    hers = tablet(wrong_by)
    hers.send("start", 0)
    hers.send("pause", 5, paused=True)
    world.jumped = jump
    hers.send("pause", 10, paused=False)
    hers.send("tap", 12, kind="success", target={"goal": goal.pk})
    hers.send("end", 29)
    hers.send("reopen", 29)
    hers.send("end", 35)
    assert stored() == (TEN, 30)
    assert Tap.objects.get().at == TEN + timedelta(minutes=12)
    hers.send("times", 36, start="09:58", end="10:35")
    assert Participant.objects.get().minutes == 32


@pytest.mark.parametrize("jump", [60, -60])
@pytest.mark.parametrize("heard_first", ["the other, before", "the starter, after"])
def test_another_tablet_ends_it_after_a_jump(tablet, world, goal, jump, heard_first):
    hers, other = tablet(), tablet(wrong_by=17)
    hers.send("start", 0)
    if heard_first == "the other, before":
        other.send("watch", 1)
    world.jumped = jump
    if heard_first == "the starter, after":
        hers.send("tap", 20, kind="success", target={"goal": goal.pk})
    other.send("end", 30)
    assert stored() == (TEN, 30)
    assert not is_in_doubt()


@pytest.mark.parametrize("jump", [20, -20, 0])
def test_a_jump_that_only_a_new_tablet_meets_is_pointed_out(tablet, world, jump):
    tablet().send("start", 0)
    world.jumped = jump
    tablet().send("end", 30)
    assert is_in_doubt() == bool(jump)


@pytest.mark.parametrize("jump", [20, 0])
def test_a_jump_on_a_machine_that_is_also_the_tablet_is_pointed_out(tablet, world, jump):
    hers = tablet()
    hers.browser.defaults["HTTP_HOST"] = "127.0.0.1:8004"
    hers.send("start", 0)
    world.jumped = hers.wrong_by = jump
    hers.send("end", 30)
    assert is_in_doubt() == bool(jump)


def test_another_servers_uptime_is_no_jump(tablet, world, monkeypatch):
    tablet().send("start", 0)
    monkeypatch.setattr(clocks.socket, "gethostname", lambda: "second")
    monkeypatch.setattr(clocks.time, "monotonic", lambda: 86_400)
    tablet().send("end", 30)
    assert not is_in_doubt()


@pytest.mark.parametrize("tablet", ["as the last release sends"], indirect=True)
@pytest.mark.parametrize("change", [60, -60])
def test_a_program_whose_own_clock_is_changed_is_still_corrected(tablet, change):
    hers = tablet()
    hers.send("start", 0)
    hers.wrong_by = change
    hers.send("end", 30)
    assert stored() == (TEN, 30)


def test_times_queued_with_no_date_keep_the_day(tablet, world):
    hers = tablet()
    hers.send("start", 0)
    hers.send("end", 30)
    world.passed = 13 * 60
    tablet().send("times", 13 * 60, start="22:30", end="23:00")
    assert stored() == (TEN + timedelta(hours=12.5), 30)
    assert Session.objects.get().date == TEN.date()


def test_a_pause_tapped_on_two_tablets_is_removed_from_either(tablet):
    hers, other = tablet(), tablet()
    hers.send("start", 0)
    hers.send("pause", 5, paused=True)
    second = other.send("pause", 6, paused=True)
    other.send("end", 30)
    other.send("pause_times", 31, pause=second)
    assert (Pause.objects.count(), stored()) == (0, (TEN, 30))


def test_a_child_who_joins_after_a_jump_has_her_own_minutes(tablet, world, owner):
    hers, late = tablet(), build.child([owner], "Late")
    hers.send("start", 0)
    world.jumped = 60
    hers.send("join", 10, client=late.pk, participant=uuid.uuid4())
    hers.send("end", 30)
    assert list(Participant.objects.values_list("minutes", flat=True)) == [30, 20]


def test_a_real_end_is_read_forward_from_the_start(tablet, world):
    world.passed = 13 * 60
    hers = tablet()
    hers.send("start", 13 * 60 + 45)
    hers.send("end", 22 * 60, real_end="00:15")
    assert (Session.objects.get().date, Participant.objects.get().minutes) == (TEN.date(), 30)
