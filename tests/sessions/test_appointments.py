"""One appointment, one visit for each child."""

from datetime import datetime, time, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import reverse

from tests import build
from tests.schedule import plans
from tests.schedule.plans import TODAY, ZONE, march, planned
from therapy.schedule import one_offs
from therapy.schedule.handover import hand_over_slots
from therapy.schedule.minutes import delivered_and_owed
from therapy.schedule.planning import change_slot
from therapy.schedule.services import mark_missed
from therapy.schedule.standings import standings
from therapy.sessions import appointments, services, visits
from therapy.sessions.cautions import cautions_for
from therapy.sessions.models import Participant
from therapy.sessions.taps import record_tap
from therapy.sessions.targets import observed_target
from therapy.sessions.times import correct_times, mark_moment

HALF_HOUR = timedelta(minutes=30)


@pytest.fixture(autouse=True)
def _evening(monkeypatch):
    plans.set_clock(monkeypatch, at=time(18))


@pytest.fixture
def peer(owner):
    return build.child([owner], "Peer")


def at(hour, minute=0, day=TODAY):
    return datetime.combine(day, time(hour, minute), ZONE)


def miss(user, slot, client, day=TODAY):
    return mark_missed(
        user=user, slot_id=slot.pk, planned_on=day, client_id=client.pk, attendance="student_absent"
    )


def hold(user, clients, start, **fields):
    session = services.enter_session(
        user=user, clients=clients, started_at=start, ended_at=start + HALF_HOUR, **fields
    )
    return session.participants.get(client=clients[0])


def mark(user, visit, attendance, absence=None):
    visits.set_attendance(
        user=user, participant_id=visit.pk, attendance=attendance, makes_up=absence and absence.pk
    )


def standing(client):
    return list(client.visits.counted().in_order())


def owed():
    return list(Participant.objects.awaiting_make_up().in_order())


def seated(user, day=TODAY):
    return [seat.visit for each in planned(user, day) for seat in each.seats]


@pytest.mark.parametrize("is_group", [False, True])
@pytest.mark.parametrize("way", ["card", "her page", "her page, hours later", "a new group"])
def test_a_child_marked_absent_who_turns_up_has_one_visit(owner, child, peer, is_group, way):
    slot = plans.slot(owner, [child, peer] if is_group else [child])
    plans.mandate(owner, child, service=slot.service, starts_on=march(16))
    absence = miss(owner, slot, child)
    start = at(15) if "later" in way else at(9, 10)
    fields = {"planned": (slot.pk, TODAY), "service": slot.service} if way == "card" else {}
    visit = hold(owner, [child, peer] if "group" in way else [child], start, **fields)
    assert (standing(child), owed()) == ([visit], [])
    assert visit in seated(owner)
    assert visit.session.service == ("group" if "group" in way else slot.service)
    assert standings([child], TODAY)[0].missed_id is None
    assert cautions_for(visit) == []

    visits.remove_visit(user=owner, participant_id=visit.pk)
    assert standing(child) == owed() == [absence]
    mark(owner, visit, "delivered")
    assert (standing(child), owed()) == ([visit], [])


def test_an_absence_with_no_slot_gives_way_too(owner, child, signed_in):
    plans.missed(owner, child, TODAY)
    visit = hold(owner, [child], at(9))
    assert standing(child) == [visit]
    page = signed_in(owner).get(child.get_absolute_url()).content.decode()
    assert "Student absent" not in page
    with pytest.raises(ValidationError, match="already recorded"):
        plans.missed(owner, child, TODAY)


def test_another_appointment_or_a_consultation_leaves_the_absence(owner, child):
    absence = miss(owner, plans.slot(owner, [child]), child)
    plans.slot(owner, [child], at=time(14))
    hold(owner, [child], at(9), service="consultation")
    afternoon = hold(owner, [child], at(13, 30))
    assert (seated(owner), owed()) == ([absence, afternoon], [absence])


def test_practice_replaces_nothing(owner, child):
    absence = miss(owner, plans.slot(owner, [child]), child)
    session = services.start_session(user=owner, clients=[child], at=at(9), is_practice=True)
    visit = session.participants.get()
    for is_practice, stands in ((True, absence), (False, visit), (True, absence)):
        plans.reclassify(visit, is_practice=is_practice)
        assert standing(child) == seated(owner) == [stands]


def test_an_absence_that_was_made_up_stays_until_the_make_up_is_changed(owner, child):
    absence = miss(owner, plans.slot(owner, [child], march(16)), child, march(16))
    make_up = plans.make_up(owner, absence, TODAY)
    visit = hold(owner, [child], at(9, day=march(16)))
    assert standing(child) == [absence, visit, make_up]
    assert "has been made up" in cautions_for(visit)[0]
    mark(owner, make_up, "delivered")
    assert (standing(child), owed()) == ([visit, make_up], [])


def test_the_database_refuses_a_second_visit_and_a_second_make_up(owner, child):
    absence = miss(owner, plans.slot(owner, [child], march(16)), child, march(16))
    plans.make_up(owner, absence, march(17))
    other = Participant.objects.filter(pk=hold(owner, [child], at(12)).pk)
    for change in (
        {"planned_on": march(16), "planned_time": time(9), "planned_service": "individual"},
        {"attendance": "make_up", "makes_up": absence},
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            other.update(**change)


def test_a_session_cannot_be_entered_twice(owner, child):
    card = (plans.slot(owner, [child]).pk, TODAY)
    visit = hold(owner, [child], at(9), planned=card)
    with pytest.raises(ValidationError, match="already recorded"):
        hold(owner, [child], at(11), planned=card)
    with pytest.raises(ValidationError, match="already has a visit"):
        hold(owner, [child], at(9, 5))
    visits.remove_visit(user=owner, participant_id=visit.pk)
    hold(owner, [child], at(9, 5))
    with pytest.raises(ValidationError, match="another visit"):
        mark(owner, visit, "delivered")


@pytest.mark.parametrize("has_slot", [True, False])
def test_a_missed_one_is_filed_under_her_own_service(owner, child, peer, signed_in, has_slot):
    plans.mandate(owner, child, service="group")
    plans.mandate(owner, child, service="consultation")
    if has_slot:
        plans.slot(owner, [child, peer])
    browser, url = signed_in(owner), reverse("absence-add", args=[child.pk])
    for _again in range(2):
        browser.post(url, {"date": TODAY, "attendance": "refused", "service": ""})
    [absence] = standing(child)
    missed = {b.mandate.service: b.missed for b in delivered_and_owed(child, TODAY, TODAY)}
    assert missed == {"group": [("Refused", 1)], "consultation": []}
    assert (absence in seated(owner)) == has_slot


def test_with_two_services_she_is_asked_which_was_missed(owner, child, signed_in):
    plans.mandate(owner, child, service="group")
    plans.mandate(owner, child)
    url = reverse("absence-add", args=[child.pk])
    page = signed_in(owner).post(url, {"date": TODAY, "attendance": "refused"})
    assert "Choose which" in page.content.decode()
    assert standing(child) == []


def test_a_missed_make_up_leaves_the_absence_owed_once(owner, child):
    plans.mandate(owner, child, starts_on=march(9))
    absence = plans.missed(owner, child, march(10))
    first = plans.make_up(owner, absence, march(16))
    mark(owner, first, "student_absent")
    assert owed() == [absence]
    assert standings([child], TODAY)[0].missed_id == absence.pk
    assert delivered_and_owed(child, march(9), TODAY)[0].missed == [("Student absent", 1)]

    plans.make_up(owner, absence, march(17))
    assert owed() == []
    assert delivered_and_owed(child, march(9), march(15))[0].delivered == 30
    with pytest.raises(ValidationError, match="still owed"):
        mark(owner, first, "make_up", absence)


def test_a_missed_make_up_is_offered_its_absence_only_while_it_is_owed(signed_in, owner, child):
    absence = plans.missed(owner, child, march(10))
    first = plans.make_up(owner, absence, march(16))
    mark(owner, first, "student_absent")

    def offered():
        state = signed_in(owner).get(reverse("session-state", args=[first.session_id])).json()
        return [each["id"] for each in state["visits"][0]["missed"]]

    assert offered() == [str(absence.pk)]
    plans.make_up(owner, absence, march(17))
    assert offered() == []


def test_practice_cannot_be_used_to_make_an_absence_up_twice(owner, child):
    absence = plans.missed(owner, child, march(10))
    first = plans.make_up(owner, absence, march(16))
    plans.reclassify(first, is_practice=True)
    second = plans.make_up(owner, absence, march(17))
    plans.reclassify(first, is_practice=False)
    assert list(absence.make_ups.all()) == [second]


def test_a_make_up_keeps_a_session_planned_for_it(owner, child):
    plans.slot(owner, [child], at=time(14), repeat=0)
    make_up = plans.make_up(owner, plans.missed(owner, child, march(10)), TODAY)
    assert seated(owner) == [make_up]


def test_a_slot_added_or_moved_afterwards_finds_its_visit(owner, child):
    today, yesterday = hold(owner, [child], at(9)), hold(owner, [child], at(9, day=march(17)))
    plans.slot(owner, [child], at=time(10))
    plans.slot(owner, [child], march(16))
    terms = {"date": march(17), "time": time(9), "minutes": 30, "place": ""}
    one_offs.move(user=owner, occurrence=planned(owner, march(16))[0], **terms)
    assert (seated(owner), seated(owner, march(17))) == ([today], [yesterday])


def test_a_mark_that_waited_finds_the_slot_that_took_over(owner, child):
    old = plans.slot(owner, [child], march(11))
    change_slot(user=owner, slot=old, clients=[child], starts_on=TODAY, time=time(10), minutes=30)
    assert seated(owner) != (marked := [miss(owner, old, child)])
    assert seated(owner) == marked


def test_after_a_handover_what_was_held_stays_held(owner, outsider, child, peer):
    late = build.child([owner], "Late")
    plans.slot(owner, [child, peer, late], march(11))
    session = services.start_session(user=owner, clients=[child, peer], at=at(9))
    for each in (child, late):
        each.care_team.set([outsider])
    hand_over_slots(user=owner, slots=owner.slots.all(), successor=outsider, clients=[child, late])
    [hers], [successors] = planned(owner), planned(outsider)
    assert (hers.waiting, successors.waiting, successors.running) == ([], [late], session)
    with pytest.raises(ValidationError, match="still running"):
        services.refuse_second_session(user=outsider, clients=[child])
    services.refuse_second_session(user=outsider, clients=[child], service="consultation")


def test_a_late_child_joins_and_has_her_own_minutes(owner, child, peer):
    slot = plans.slot(owner, [child, peer])
    miss(owner, slot, peer)
    session = services.start_session(user=owner, clients=[child], at=at(9), service="group")
    for _again in range(2):
        visit = services.join_session(user=owner, session_id=session.pk, client=peer, at=at(9, 10))
    services.end_session(user=owner, session_id=session.pk, at=at(9, 30))
    assert [each.minutes for each in session.participants.all()] == [30, 20]
    assert (standing(peer), owed(), planned(owner)[0].waiting) == ([visit], [], [])


def test_a_child_who_has_left_takes_no_new_trials(owner, child, peer):
    session = services.start_session(user=owner, clients=[child, peer], at=at(9))
    visit, target = child.visits.get(), observed_target(goal=build.goal(owner, child))

    def tap(kind, minute, **values):
        when = at(9, minute)
        record_tap(
            user=owner, participant_id=visit.pk, target=target, kind=kind, at=when, values=values
        )

    mark_moment(user=owner, participant_id=visit.pk, arrived=False, at=at(9, 10))
    tap("success", 9)
    with pytest.raises(ValidationError, match="had left"):
        tap("success", 11)
    services.end_session(user=owner, session_id=session.pk, at=at(9, 30))
    with pytest.raises(ValidationError, match="had left"):
        tap("success", 12)
    tap("correction", 35, successes=2, trials=3)
    tap("success", 36)
    assert visit.results.values_list("successes", "trials").get() == (3, 4)


def test_a_corrected_date_moves_the_visit_to_that_days_appointment(owner, child):
    wednesday = miss(owner, plans.slot(owner, [child]), child)
    miss(owner, plans.slot(owner, [child], march(17)), child, march(17))
    plans.slot(owner, [child], march(17), at=time(14))
    visit = hold(owner, [child], at(9))
    for hour, seat in ((14, 1), (9, 0)):
        times = {"start": time(hour), "end": time(hour, 30), "day": march(17)}
        correct_times(user=owner, participant_id=visit.pk, **times)
        assert seated(owner, march(17))[seat] == visit
    assert seated(owner, march(17)) == [visit, None]
    assert seated(owner) == owed() == [wednesday]


@pytest.mark.sqlite_only
def test_a_childs_visits_are_found_without_reading_the_whole_clinics(owner, child):
    counted = Participant.objects.counted()
    for found in (
        counted.visible_to(owner).filter(planned_on__range=(march(1), TODAY)),
        Participant.objects.awaiting_make_up().filter(client=child),
        appointments.standing(child.pk, TODAY),
    ):
        steps = [step for step in found.explain().splitlines() if " therapy_participant " in step]
        assert steps
        assert all("(client_id=?" in step for step in steps), steps


def test_a_session_whose_timer_still_runs_is_not_entered_again(owner, child):
    began = at(9, day=TODAY - timedelta(days=1))
    services.start_session(user=owner, clients=[child], at=began)

    def enter(hours_later):
        start = began + timedelta(hours=hours_later)
        span = {"started_at": start, "ended_at": start + timedelta(minutes=30)}
        return services.enter_session(user=owner, clients=[child], **span)

    with pytest.raises(ValidationError, match="already has a visit"):
        enter(0)
    enter(-1)
    enter(20)  # the timer was forgotten long before
    assert child.visits.counted().count() == 3
