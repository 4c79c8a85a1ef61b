from datetime import date, time

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from tests import build
from tests.schedule import plans
from tests.schedule.plans import TODAY, march
from therapy.accounts.models import Clinic
from therapy.clients.services import edit_client
from therapy.schedule import days_off
from therapy.schedule.handover import hand_over
from therapy.schedule.minutes import delivered_and_owed
from therapy.schedule.models import Closure
from therapy.schedule.standings import standings
from therapy.sessions.models import Participant

day = date.fromisoformat


def enter(user, first, last=None, kind="holiday", **fields):
    return days_off.add_days(
        user=user, kind=kind, starts_on=day(first), ends_on=last and day(last), **fields
    )


def owed(child, first, last):
    return sum(each.owed for each in delivered_and_owed(child, day(first), day(last)))


def marks():
    return sorted(Participant.objects.counted().values_list("client__given_name", "attendance"))


@pytest.mark.parametrize("ends_on", [None, day("2026-05-22"), day("2026-08-24")])
def test_a_quarter_is_a_fourth_of_the_school_days(owner, child, ends_on):
    plans.mandate(owner, child, 90, "quarter", day("2025-08-25"), ends_on=ends_on)
    enter(owner, "2025-08-25", kind="first_day")
    enter(owner, "2025-12-15", "2026-01-02")
    enter(owner, "2026-05-22", kind="last_day")  # the 180th
    enter(owner, "2026-08-25", kind="first_day")
    (row,) = standings([child], day("2026-01-05"))
    assert (row.period_ends_on, row.owed, row.behind) == (day("2026-01-18"), 90, 90)
    assert owed(child, "2025-12-08", "2026-01-09") == 20
    assert owed(child, "2025-08-25", "2026-05-22") == 360
    assert owed(child, "2026-05-23", "2026-08-24") == 0


def test_two_weeks_from_a_wednesday_across_a_holiday(owner, child):
    plans.mandate(owner, child, 60, "two_weeks", march(4))
    enter(owner, "2026-03-13", "2026-03-17")
    (row,) = standings([child], TODAY)
    assert (row.period_ends_on, row.owed, row.behind) == (march(29), 48, 42)
    assert owed(child, "2026-03-01", "2026-03-29") == 90


def test_nobody_is_behind_after_winter_break(owner, outsider, child):
    plans.mandate(owner, child, starts_on=day("2025-12-22"))
    back = day("2026-01-05")
    assert standings([child], back)[0].behind == 60
    closed = enter(owner, "2025-12-22", "2026-01-02", "closed")
    assert standings([child], back)[0].behind == 60
    days_off.make_holiday(user=owner, closure=closed)
    # It is the school's calendar, so it outlasts a handover.
    hand_over(user=owner, member=owner, successor=outsider, clients=[child])
    (row,) = standings([child], back)
    assert (row.behind, row.owed) == (0, 30)


@pytest.mark.parametrize(
    ("minutes", "per", "week", "whole"),
    [(30, "week", 12, 102), (120, "month", 12, 102), (170, "term", 20, 170)],
)
def test_a_period_with_a_holiday_owes_its_share(owner, child, minutes, per, week, whole):
    plans.mandate(owner, child, minutes, per, day("2025-11-01"), ends_on=day("2025-11-30"))
    enter(owner, "2025-11-26", "2025-11-30")
    enter(owner, "2025-11-27")
    enter(owner, "2025-11-24", school="Another school")
    assert owed(child, "2025-11-24", "2025-11-30") == week
    assert owed(child, "2025-11-01", "2025-11-30") == whole


def test_summer_owes_nothing_except_for_summer_school(owner, child):
    plans.mandate(owner, child, starts_on=day("2025-08-04"))
    plans.slot(owner, [child])
    enter(owner, "2025-08-25", kind="first_day")
    assert owed(child, "2025-08-04", "2025-08-29") == 120
    enter(owner, "2026-06-12", kind="last_day")
    assert owed(child, "2025-08-04", "2025-08-29") == 30
    # Until next year's first day is known, owing starts again after 52 weeks.
    assert owed(child, "2026-06-08", "2026-08-28") == 60
    enter(owner, "2026-09-08", kind="first_day")
    enter(owner, "2026-08-31", kind="first_day")
    assert owed(child, "2026-06-08", "2026-09-04") == 60
    july = {"starts_on": day("2026-07-06"), "ends_on": day("2026-07-17")}
    plans.mandate(owner, child, service="group", **july)
    plans.slot(owner, [child], **july)
    assert owed(child, "2026-07-01", "2026-07-31") == 60
    week = plans.planned(owner, day("2026-07-06"), day("2026-07-10"))
    assert [each.is_closed for each in week] == [False, True]


def test_an_excused_absence_lowers_only_its_own_week(owner, child):
    plans.mandate(owner, child)
    plans.slot(owner, [child], march(3))
    enter(owner, "2026-03-05", "2026-03-06")
    own = plans.missed(owner, child, march(3))
    hers = plans.missed(owner, child, march(10), "provider_absent")
    (row,) = standings([child], TODAY)
    assert (row.behind, row.missed_id) == (48, own.pk)
    days_off.set_absence_rule(user=owner, owes_absences=False)
    (row,) = standings([child], TODAY)
    assert (row.behind, row.missed_id) == (30, hers.pk)
    (balance,) = delivered_and_owed(child, march(2), march(15))
    assert (balance.owed, balance.excused) == (30, 18)
    plans.make_up(owner, own, march(17))
    assert delivered_and_owed(child, march(2), march(15))[0].excused == 0


def test_an_absence_off_the_schedule_takes_the_mandates_length(owner, child):
    other = build.child([owner], "Ana")
    plans.mandate(owner, child, 60, sessions=2)
    plans.mandate(owner, other, 60)
    days_off.set_absence_rule(user=owner, owes_absences=False)
    rows = []
    for each in (child, other):
        plans.missed(owner, each, march(3))
        rows += delivered_and_owed(each, march(2), march(8))
    assert [(row.owed, row.unmeasured) for row in rows] == [(30, 0), (60, 1)]


def test_the_minutes_page_states_the_rule(owner, admin, child, signed_in):
    plans.mandate(owner, child)
    browser = signed_in(owner)
    assert "own absence is owed" in browser.get(reverse("minutes")).text
    signed_in(admin).post(reverse("absence-rule"), {"absences": "excused"})
    assert "own absence is not owed" in browser.get(reverse("minutes")).text
    assert not Clinic.load().owes_absences


def test_a_snow_day_is_one_action_and_can_be_undone(owner, signed_in):
    ana, ben, cy = (build.child([owner], name) for name in ("Ana", "Ben", "Cy"))
    plans.slot(owner, [ana, ben])
    plans.slot(owner, [cy], at=time(10))
    plans.missed(owner, cy, TODAY)
    browser = signed_in(owner)
    for _twice in range(2):
        browser.post(reverse("close-day", args=[TODAY]), {"school": "*"})
    assert marks() == [("Ana", "school_closed"), ("Ben", "school_closed"), ("Cy", "student_absent")]
    browser.post(reverse("closure-remove", args=[Closure.objects.get().pk]))
    assert marks() == [("Cy", "student_absent")]
    assert plans.planned(owner)[0].waiting == [ana, ben]


def test_a_snow_day_that_was_made_up_stays(owner, child):
    plans.mandate(owner, child)
    plans.slot(owner, [child], march(10))
    closure = enter(owner, "2026-03-10", kind="closed")
    plans.make_up(owner, Participant.objects.get(), march(16))
    assert delivered_and_owed(child, march(9), march(15))[0].made_up == 30
    with pytest.raises(ValidationError, match="has been made up"):
        days_off.remove_closure(user=owner, closure=closure)
    assert Closure.objects.exists()


def test_a_snow_day_entered_ahead_needs_no_second_tap(owner, child, signed_in, monkeypatch):
    plans.slot(owner, [child], march(19))
    closure = enter(owner, "2026-03-19", kind="closed")
    signed_in(owner).get(reverse("today"))
    assert marks() == []
    plans.set_clock(monkeypatch, march(19))
    browser = signed_in(owner)
    for _ in range(2):
        page = browser.get(reverse("today")).text
        assert "Record all as missed" not in page
        assert marks() == [(child.given_name, "school_closed")]
    assert reverse("absence-undo", args=[Participant.objects.get().pk]) not in page
    browser.post(reverse("closure-remove", args=[closure.pk]), {"page": "today"}, follow=True)
    assert marks() == []


def test_a_named_closure_entered_ahead_waits_on_today(owner, child, signed_in, monkeypatch):
    plans.slot(owner, [child], march(19))
    closure = enter(owner, "2026-03-19", kind="closed", reason="Staff day")
    assert marks() == []
    plans.set_clock(monkeypatch, march(20))
    browser = signed_in(owner)
    assert "Mar 19 cost 1 visit" in browser.get(reverse("today")).text
    page = browser.post(reverse("closure-missed", args=[closure.pk]), follow=True)
    assert "cost 1 visit" not in page.text
    assert marks() == [(child.given_name, "school_closed")]


def test_only_its_author_or_an_admin_changes_a_holiday(
    owner, assistant, outsider, admin, signed_in
):
    with pytest.raises(ValidationError, match="Ask a therapist"):
        enter(assistant, "2026-04-03")
    url = reverse("closure-remove", args=[enter(owner, "2026-04-03").pk])
    assert [signed_in(each).post(url).status_code for each in (outsider, admin)] == [404, 302]


def test_a_change_of_school_leaves_the_days_before_it_alone(owner, child, signed_in):
    edit_client(user=owner, client_id=child.pk, school="Alder", earlier_schools={})
    plans.mandate(owner, child)
    plans.slot(owner, [child], march(3))
    for first, last, school in ((2, 6, "Alder"), (9, 10, "Birch"), (23, 27, "Birch")):
        enter(owner, str(march(first)), str(march(last)), school=school)

    def weeks():
        child.refresh_from_db()
        closed = [
            each.date.day for each in plans.planned(owner, march(1), march(31)) if each.is_closed
        ]
        return [owed(child, str(march(n)), str(march(n + 4))) for n in (2, 9, 23)], closed

    assert weeks() == ([0, 30, 30], [3])
    edit_client(user=owner, client_id=child.pk, school="Birch")
    assert weeks() == ([0, 30, 0], [3, 24])
    typed = {"given_name": "Zoë", "school": "Birch", "never_moved": "on"}
    signed_in(owner).post(reverse("client-edit", args=[child.pk]), typed)
    assert weeks() == ([30, 18, 0], [10, 24])
