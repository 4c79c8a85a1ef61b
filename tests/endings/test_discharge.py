from datetime import time, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from tests import build
from tests.saving.pages import own_form
from tests.schedule import plans
from tests.schedule.plans import TODAY, march
from therapy.clients.models import Client
from therapy.endings.services import discharge, readmit, take_back
from therapy.goals.models import Criterion
from therapy.schedule.models import SlotChange
from therapy.schedule.placing import place
from therapy.sync.state import child_state


@pytest.fixture(autouse=True)
def _clock(monkeypatch):
    plans.set_clock(monkeypatch)


@pytest.fixture
def peer(owner, assistant, child, goal):
    """The child has a group with this peer, a colleague's slot, an objective and two mandates."""
    peer = build.child([owner], "Peer")
    group = plans.slot(owner, [child, peer], march(4))
    alone = plans.slot(assistant, [child], march(5), time(13))
    plans.slot(owner, [child], march(31), repeat=0)
    for slot, day in ((group, march(25)), (alone, march(26))):
        slot.changes.create(planned_on=day, date=day, time=time(15), minutes=20)
    build.goal(owner, child, "Deals five", parent=goal)
    plans.mandate(owner, child, ends_on=march(29))
    plans.mandate(owner, child, 60, starts_on=march(30))
    return peer


def week_by_week(*users):
    return [
        (each.date.day, each.time.hour, [seat.client.given_name for seat in each.seats])
        for user in users
        for each in plans.planned(user, march(1), march(31))
    ]


def record(child, *users):
    goals = child.goals.values_list("title", "state", "closed_on", "closed_with_parent")
    mandates = child.mandates.values_list("minutes", "starts_on", "ends_on", "stopped_on")
    counts = Criterion.objects.count(), SlotChange.objects.count()
    return list(goals), list(mandates), week_by_week(*users), counts


@pytest.mark.parametrize("day", [march(3), march(11), TODAY, march(20)])
def test_it_closes_everything_and_is_taken_back_whole(owner, assistant, child, goal, peer, day):
    before = record(child, owner, assistant)
    discharge(user=owner, client_id=child.pk, last_day=day, reason="moved", met=[goal.pk])
    assert set(child.goals.values_list("state", "closed_on")) == {("met", day)}
    assert [each.last_day for each in child.mandates.all()] == [day]
    assert not [each for each in child.slots.all() if each.dates(day + timedelta(1), march(31))]
    assert week_by_week(owner)[-1] == (25, 15, ["Peer"])
    assert len(week_by_week(owner)) == 4
    for _ in range(2):
        take_back(user=owner, client_id=child.pk)
    assert record(child, owner, assistant) == before
    assert not child.discharges.exists()


def test_a_child_is_seen_as_usual_through_a_last_day_to_come(owner, child, goal, monkeypatch):
    discharge(user=owner, client_id=child.pk, last_day=march(20), reason="moved")
    plans.set_clock(monkeypatch, march(20), time(16))
    assert list(Client.objects.current()) == [child]
    with timezone.override(plans.ZONE):
        assert len(child_state(owner, child, march(20))["goals"]) == 1
    plans.set_clock(monkeypatch, march(21), time(0, 1))
    assert not Client.objects.current()
    assert child_state(owner, child, march(21))["goals"] == []


def test_a_group_that_lost_every_child_gets_them_back(owner, assistant, child, peer):
    before = week_by_week(owner, assistant)
    for each, day in ((child, 11), (peer, 18)):
        discharge(user=owner, client_id=each.pk, last_day=march(day), reason="moved")
    take_back(user=owner, client_id=child.pk)
    assert (25, 15, ["Zoë"]) in week_by_week(owner)
    take_back(user=owner, client_id=peer.pk)
    assert week_by_week(owner, assistant) == before


def test_a_child_who_returns_is_owed_nothing_for_the_time_away(owner, child, peer):
    discharge(user=owner, client_id=child.pk, last_day=march(11), reason="moved")
    readmit(user=owner, client_id=child.pk)
    take_back(user=owner, client_id=child.pk)  # from a page that is out of date
    assert child in Client.objects.current()
    assert [each.last_day for each in child.mandates.all()] == [march(11)]
    assert week_by_week(owner)[1:3] == [(11, 9, ["Zoë", "Peer"]), (18, 9, ["Peer"])]


def test_the_page_names_what_is_wrong_and_discharges_once(signed_in, owner, child, goal):
    build.past_visit(owner, child, march(12))
    browser = signed_in(owner)
    form = own_form(browser, f"/clients/{child.pk}/discharge/")
    assert "Choose a reason" in form.send(browser).text
    assert "Check the goals" in form.send(browser, reason="goals_met").text
    assert "seen on Mar 12" in form.send(browser, reason="moved", last_day=march(11)).text
    assert "over a year" in form.send(browser, reason="moved", last_day="2062-03-18").text
    for _ in range(2):
        form.send(browser, reason="moved", remark="To Ohio")
    assert child.discharges.get().remark == "To Ohio"
    assert "Discharged on" in browser.get(child.get_absolute_url()).text


def test_a_running_session_is_ended_first(owner, child, visit):
    with pytest.raises(ValidationError, match="still running"):
        discharge(user=owner, client_id=child.pk, last_day=TODAY, reason="moved")


def test_nothing_added_later_outlasts_a_last_day_to_come(owner, child, peer):
    discharge(user=owner, client_id=child.pk, last_day=march(20), reason="moved")
    child.refresh_from_db()
    for add in (
        lambda: build.goal(owner, child, "Zips a coat"),
        lambda: plans.mandate(owner, child, service="group"),
        lambda: plans.slot(owner, [peer, child], march(19)),
        lambda: plans.slot(owner, [child], march(23), repeat=0),
    ):
        with pytest.raises(ValidationError, match="is discharged after Mar 20, 2026"):
            add()
    plans.slot(owner, [child], march(20), ends_on=march(26))
    mandate = plans.mandate(owner, child, service="group", ends_on=march(20))
    terms = {"since": TODAY, "weekday": 3, "at": time(8), "minutes": 30, "repeat": 1}
    assert place(user=owner, mandate=mandate, **terms).ends_on == march(20)
