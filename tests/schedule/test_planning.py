from datetime import date, datetime, time

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from tests import build
from tests.schedule import plans
from tests.schedule.plans import TODAY, ZONE, march, planned
from therapy.clients.services import set_archived
from therapy.schedule import days_off, one_offs
from therapy.schedule.models import Repeat, Slot
from therapy.schedule.occurrences import load_schedule
from therapy.schedule.planning import change_slot, end_slot
from therapy.schedule.services import mark_missed
from therapy.sessions.models import Participant
from therapy.sessions.services import start_session
from therapy.sessions.visits import void_absence


def in_march(user):
    return [(each.date.day, each.time.hour) for each in planned(user, march(1), march(31))]


def change(user, slot, starts_on, hour, **fields):
    fields = {"clients": list(slot.clients.all()), "minutes": 30, "time": time(hour), **fields}
    return change_slot(user=user, slot=slot, starts_on=starts_on, **fields)


def miss(user, slot, child, attendance="student_absent", on=TODAY):
    return mark_missed(
        user=user, slot_id=slot.pk, planned_on=on, client_id=child.pk, attendance=attendance
    )


@pytest.mark.parametrize(
    ("fields", "days"),
    [
        ({}, [2, 9, 16, 23, 30]),
        ({"weekday": 3, "ends_on": march(19)}, [5, 12, 19]),
        ({"repeat": Repeat.EVERY_OTHER}, [2, 16, 30]),
        ({"repeat": Repeat.EVERY_OTHER, "starts_on": date(2025, 12, 30)}, [10, 24]),
        ({"repeat": Repeat.ONCE, "starts_on": march(7)}, [7]),
    ],
)
def test_repeats(owner, child, fields, days):
    plans.slot(owner, [child], **{"starts_on": march(2), **fields})
    assert in_march(owner) == [(day, 9) for day in days]


@pytest.mark.parametrize("sunday", [march(8), date(2025, 11, 2)])
def test_the_wall_clock_holds_across_a_clock_change(owner, child, sunday):
    before, after = (date.fromordinal(sunday.toordinal() + days) for days in (-6, 1))
    plans.slot(owner, [child], before, at=time(23, 30))
    for day in (before, after):
        start_session(user=owner, clients=[child], at=datetime.combine(day, time(23, 30), ZONE))
    found = planned(owner, before, after)
    assert [(each.date, each.time) for each in found] == [
        (d, time(23, 30)) for d in (before, after)
    ]
    assert [each.seats[0].visit.started_at.hour for each in found] in ([4, 3], [3, 4])


def test_changing_and_ending_leave_past_weeks_alone(owner, child):
    slot = plans.slot(owner, [child], march(2))
    with pytest.raises(ValidationError, match="Mar 18, 2026 or later"):
        change(owner, slot, march(16), 13)
    new = change(owner, slot, march(23), 13, weekday=1)
    assert in_march(owner) == [(2, 9), (9, 9), (16, 9), (24, 13), (31, 13)]
    with pytest.raises(ValidationError, match="or later"):
        end_slot(user=owner, slot=new, stops_on=march(9))
    end_slot(user=owner, slot=new, stops_on=march(31))
    assert in_march(owner) == [(2, 9), (9, 9), (16, 9), (24, 13)]


def test_ending_a_series_also_ends_a_change_that_was_to_come(owner, child):
    slot = plans.slot(owner, [child], march(2))
    change(owner, slot, march(30), 13)
    end_slot(user=owner, slot=slot, stops_on=march(23))
    assert in_march(owner) == [(2, 9), (9, 9), (16, 9)]


def test_a_change_does_not_reach_a_session_recorded_today(owner, child):
    slot = plans.slot(owner, [child])
    miss(owner, slot, child)
    with pytest.raises(ValidationError, match="Mar 19, 2026 or later"):
        change(owner, slot, TODAY, 13)


def test_a_cancellation_outlives_a_change_of_time(owner, child):
    slot = plans.slot(owner, [child])
    one_offs.cancel(user=owner, occurrence=planned(owner, march(25))[0])
    change(owner, slot, TODAY, 13)
    assert [each.is_canceled for each in planned(owner, TODAY, march(31))] == [False, True]
    assert Slot.objects.count() == 1


def test_moving_one_into_another_week_then_canceling_undoes_step_by_step(owner, child):
    plans.slot(owner, [child], march(11), ends_on=TODAY)
    terms = {"date": march(24), "time": time(14), "minutes": 45, "place": "Gym"}
    one_offs.move(user=owner, occurrence=planned(owner)[0], **terms)
    assert planned(owner) == []
    one_offs.cancel(user=owner, occurrence=planned(owner, march(24))[0])
    assert planned(owner, march(24))[0].waiting == []
    one_offs.undo_change(user=owner, occurrence=planned(owner, march(24))[0])
    (moved,) = planned(owner, march(24))
    assert (moved.waiting, moved.minutes, moved.place) == ([child], 45, "Gym")
    one_offs.undo_change(user=owner, occurrence=moved)
    assert in_march(owner) == [(11, 9), (18, 9)]


def test_a_closure_of_one_school_leaves_the_others_children(owner):
    east, west = (build.child([owner], name, school=name) for name in ("East", "West"))
    plans.slot(owner, [east, west])
    closure = days_off.add_closure(user=owner, starts_on=TODAY, school="EAST")
    assert planned(owner)[0].waiting == [west]
    days_off.add_closure(user=owner, starts_on=march(16), ends_on=march(20))
    days_off.remove_closure(user=owner, closure=closure)
    assert [each.is_closed for each in planned(owner, TODAY, march(25))] == [True, False]


def test_overlaps_are_marked_and_back_to_back_is_not_one(owner, child):
    for at in (time(9), time(9, 30), time(9, 45)):
        plans.slot(owner, [child], at=at)
    assert [len(each.overlaps) for each in planned(owner)] == [0, 1, 1]


def test_children_who_are_archived_or_not_hers_drop_out(owner, outsider, child):
    other = build.child([owner], "Other")
    plans.slot(owner, [child, other])
    set_archived(user=owner, client=other, archived=True)
    assert planned(owner)[0].waiting == [child]
    child.care_team.remove(owner)
    assert planned(owner) == []
    with pytest.raises(ValidationError, match="your own caseload"):
        plans.slot(outsider, [child])


def test_an_absence_sent_twice_is_one_and_can_be_undone(owner, child):
    other = build.child([owner], "Other")
    slot = plans.slot(owner, [child, other])
    absence = miss(owner, slot, child)
    assert miss(owner, slot, child) == absence
    assert (absence.session.service, planned(owner)[0].waiting) == ("group", [other])
    with pytest.raises(ValidationError, match="already recorded"):
        miss(owner, slot, child, "refused")
    with pytest.raises(ValidationError, match="stays as it is"):
        one_offs.cancel(user=owner, occurrence=planned(owner)[0])
    void_absence(user=owner, participant_id=absence.pk)
    assert set(planned(owner)[0].waiting) == {child, other}
    miss(owner, slot, child, "refused")
    assert Participant.objects.counted().get().attendance == "refused"


def test_a_card_that_is_out_of_date_never_fails_a_start(owner, child):
    slot = plans.slot(owner, [child], service="evaluation")
    cards = ((child.pk, TODAY), (slot.pk, march(19)), (slot.pk, TODAY))
    *_stale, session = (
        start_session(user=owner, clients=[child], at=timezone.now(), planned=card)
        for card in cards
    )
    assert Participant.objects.get(planned_on__isnull=False).session == session


def test_a_session_started_elsewhere_fills_one_seat_but_a_make_up_does_not(owner, child):
    plans.slot(owner, [child])
    plans.slot(owner, [child], at=time(13))
    make_up = plans.make_up(owner, plans.missed(owner, child, march(10)), TODAY)
    plans.reclassify(build.past_visit(owner, child, TODAY), is_practice=True)
    visit = build.past_visit(owner, child, TODAY)
    plan = load_schedule(owner, TODAY, TODAY)
    assert [each.seats[0].visit for each in plan.occurrences] == [visit, None]
    assert plan.unplanned == [make_up]
