import random
from datetime import date, timedelta
from fractions import Fraction

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import build
from tests.schedule import plans
from tests.schedule.plans import TODAY, march
from therapy.schedule.days_off import add_closure
from therapy.schedule.mandates import edit_mandate, end_mandate
from therapy.schedule.minutes import delivered_and_owed
from therapy.schedule.models import Mandate
from therapy.schedule.periods import owed_between, period_of
from therapy.schedule.standings import standings
from therapy.sessions.guards import void_visit

day = date.fromisoformat


@pytest.mark.parametrize(
    ("minutes", "per", "starts_on", "ends_on", "start", "end", "owed"),
    [
        (30, "week", "2026-03-02", None, "2026-03-02", "2026-03-06", 30),
        (30, "week", "2026-03-02", None, "2026-03-02", "2026-03-15", 60),  # a clock change
        (30, "week", "2026-03-04", None, "2026-03-01", "2026-03-08", 18),
        (30, "week", "2026-01-05", None, "2026-03-01", "2026-03-31", 132),  # 22 weekdays
        (30, "week", "2026-03-02", None, "2026-03-07", "2026-03-08", 0),
        (30, "week", "2026-03-02", "2026-03-10", "2026-03-01", "2026-03-31", 42),
        (30, "two_weeks", "2026-03-02", None, "2026-03-01", "2026-03-29", 60),
        (60, "quarter", "2025-09-02", "2026-06-12", "2025-01-01", "2027-09-01", 240),
        (60, "quarter", "2025-09-02", "2026-06-12", "2025-01-01", "2025-11-11", 60),
        (60, "quarter", "2025-09-02", None, "2025-01-01", "2027-09-01", 480),
        (60, "quarter", "2026-03-02", "2026-05-03", "2026-01-01", "2026-12-31", 60),
        (60, "quarter", "2026-03-02", "2026-03-29", "2026-01-01", "2026-12-31", 30),
        (60, "quarter", "2026-01-05", "2026-05-15", "2026-01-01", "2026-12-31", 120),
        (120, "month", "2026-01-01", None, "2026-02-01", "2026-03-31", 240),
        (120, "month", "2026-01-01", None, "2026-03-02", "2026-03-06", Fraction(300, 11)),
        (300, "term", "2026-01-05", "2026-03-13", "2026-01-01", "2026-12-31", 300),
        (300, "term", "2026-01-05", "2026-03-13", "2026-03-01", "2026-03-31", 60),
        (60, "term", "2026-03-07", "2026-03-08", "2026-03-01", "2026-03-31", 60),
        (900, "year", "2025-09-02", None, "2025-01-01", "2027-09-01", 1800),
        (900, "year", "2025-09-02", "2026-06-12", "2025-01-01", "2027-09-01", 900),
        (900, "year", "2024-02-29", None, "2024-01-01", "2025-02-28", 900),
    ],
)
def test_what_is_owed(minutes, per, starts_on, ends_on, start, end, owed):
    mandate = Mandate(
        minutes=minutes, per=per, starts_on=day(starts_on), ends_on=ends_on and day(ends_on)
    )
    assert owed_between(mandate, day(start), day(end)) == owed


@pytest.mark.parametrize(
    ("per", "starts_on", "expected"),
    [
        ("two_weeks", "2026-02-23", (march(22), 20, 30, 5)),
        ("two_weeks", "2026-03-02", (march(29), 0, 30, 0)),
        ("quarter", "2025-12-01", (day("2026-06-01"), 45, 30, 15)),
    ],
)
def test_a_period_is_counted_from_the_first_day(owner, child, per, starts_on, expected):
    plans.mandate(owner, child, 30, per, day(starts_on))
    build.past_visit(owner, child, march(4), minutes=25)
    build.past_visit(owner, child, march(10), minutes=20)
    (found,) = standings([child], TODAY)
    assert (found.period_ends_on, found.delivered, found.owed, found.behind) == expected


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from(["week", "two_weeks", "month", "quarter", "term", "year"]),
    st.lists(st.dates(date(2023, 6, 1), date(2027, 1, 1)), min_size=3, max_size=3),
    st.integers(0, 900),
)
def test_splitting_a_period_loses_no_minute(per, days, length):
    start, middle, end = sorted(days)
    first = date(2024, 2, 29)
    mandate = Mandate(minutes=47, per=per, starts_on=first, ends_on=first + timedelta(length))
    parts = (start, middle), (middle + timedelta(1), end)
    assert sum(owed_between(mandate, *part) for part in parts) == owed_between(mandate, start, end)


def test_a_part_of_a_minute_is_owed_whole(owner, child):
    plans.mandate(owner, child, 120, "month", march(1))
    assert delivered_and_owed(child, march(2), march(6))[0].owed == 28


def test_a_make_up_is_credited_to_the_week_that_was_missed(owner, child):
    plans.mandate(owner, child)
    plans.make_up(owner, plans.missed(owner, child, march(3)), march(12), minutes=25)
    build.past_visit(owner, child, march(10))
    (first,) = delivered_and_owed(child, march(2), march(8))
    (second,) = delivered_and_owed(child, march(9), march(15))
    assert (first.owed, first.delivered, first.made_up, first.remaining) == (30, 25, 25, 5)
    assert first.missed == [("Student absent", 1)]
    assert (second.delivered, second.made_up, second.missed) == (30, 0, [])


def test_a_make_up_counts_for_the_missed_service_after_its_mandate_ends(owner, child):
    plans.mandate(owner, child, service="group", ends_on=march(6))
    plans.mandate(owner, child)
    plans.make_up(owner, plans.missed(owner, child, march(3), service="group"), march(12))
    rows = delivered_and_owed(child, march(1), march(31))
    assert {row.mandate.service: row.delivered for row in rows} == {"group": 30, "individual": 0}


def test_absences_and_closures_are_shown_and_excuse_nothing(owner, assistant, outsider, child):
    plans.mandate(owner, child)
    plans.missed(owner, child, march(3), "refused")
    plans.missed(owner, child, march(4), "provider_absent")
    add_closure(user=owner, starts_on=march(6), ends_on=march(10))
    add_closure(user=assistant, starts_on=march(10))
    add_closure(user=owner, starts_on=march(11), school="Another school")
    add_closure(user=outsider, starts_on=march(12))
    (row,) = delivered_and_owed(child, march(2), march(15))
    assert (row.owed, row.remaining, row.closed_days) == (60, 60, 3)
    assert row.missed == [("Provider absent", 1), ("Refused", 1)]


def test_only_real_finished_visits_of_the_service_count(owner, assistant, child):
    plans.mandate(owner, child)
    build.past_visit(assistant, child, march(16), minutes=7)
    build.past_visit(owner, child, march(1))
    plans.reclassify(build.past_visit(owner, child, march(16)), is_practice=True)
    plans.reclassify(build.past_visit(owner, child, march(16)), service="evaluation")
    void_visit(user=owner, visit=build.past_visit(owner, child, march(17)), at=timezone.now())
    build.running_visit(owner, child)
    assert delivered_and_owed(child, march(1), march(31))[0].delivered == 7


def test_standing_keeps_this_week_apart_from_what_is_behind(owner, child):
    plans.mandate(owner, child)
    build.past_visit(owner, child, march(3))
    absence = plans.missed(owner, child, march(10))
    build.past_visit(owner, child, march(17), minutes=20)
    (row,) = standings([child], TODAY)
    assert (row.delivered, row.owed, row.behind) == (20, 30, 30)
    assert (row.missed_id, row.missed_on) == (absence.pk, march(10))

    build.past_visit(owner, child, march(16), minutes=15)
    assert standings([child], TODAY)[0].behind == 25
    plans.make_up(owner, absence, TODAY)
    (row,) = standings([child], TODAY)
    assert (row.delivered, row.behind, row.missed_id) == (35, 0, None)


@pytest.mark.parametrize("days_ago", [30, 500])
@pytest.mark.parametrize("per", ["week", "two_weeks", "month", "quarter", "year"])
def test_years_summed_by_the_database_equal_their_visits_added_up(owner, child, per, days_ago):
    chance, first = random.Random(per), TODAY - timedelta(800)
    changed = TODAY - timedelta(days_ago)
    old = plans.mandate(owner, child, 900, per, first, ends_on=changed - timedelta(1))
    new = plans.mandate(owner, child, 900, per, changed)
    for back in (*chance.sample(range(32, 820), 25), 31, 30, 12, 1, 0):
        on, minutes = TODAY - timedelta(back), chance.randint(5, 60)
        if back > 20 and chance.random() < 0.3:
            plans.make_up(owner, plans.missed(owner, child, on), on + timedelta(20), minutes)
        else:
            build.past_visit(owner, child, on, minutes=minutes)
    ended, going = standings([child], TODAY, ended_since=old.ends_on)
    start, end = period_of(new, TODAY)
    whole_old, whole_new = delivered_and_owed(child, first, end)
    present = delivered_and_owed(child, start, end)[-1]
    assert (ended.delivered, ended.behind) == (whole_old.delivered, whole_old.remaining)
    assert (going.delivered, going.owed) == (present.delivered, present.owed)
    assert going.behind == max(whole_new.remaining - present.remaining, 0)


def test_a_term_ended_early_owes_its_share(owner, child):
    term = plans.mandate(owner, child, 300, "term", date(2026, 1, 5), ends_on=march(13))
    end_mandate(user=owner, mandate=term, stopped_on=date(2026, 2, 6))
    assert delivered_and_owed(child, date(2026, 1, 1), TODAY)[0].owed == 150
    assert standings([child], march(2)) == []
    end_mandate(user=owner, mandate=term, stopped_on=None)
    assert delivered_and_owed(child, date(2026, 1, 1), TODAY)[0].owed == 300


def test_mandates_for_one_service_may_touch_but_not_overlap(owner, child):
    first = plans.mandate(owner, child, ends_on=march(13))
    plans.mandate(owner, child, service="group")
    with pytest.raises(ValidationError) as refusal:
        plans.mandate(owner, child, starts_on=march(13))
    assert "Mar 13, 2026" in refusal.value.message_dict["starts_on"][0]
    plans.mandate(owner, child, starts_on=march(14))
    with pytest.raises(ValidationError) as refusal:
        edit_mandate(user=owner, mandate=first, ends_on=None)
    assert "Mar 14, 2026" in refusal.value.message_dict["ends_on"][0]


def test_an_old_consultation_that_made_up_therapy_leaves_it_to_be_made_up(owner, child):
    plans.mandate(owner, child)
    absence = plans.missed(owner, child, march(3))
    consultation = build.past_visit(owner, child, march(4), minutes=15)
    plans.reclassify(consultation, "consultation")
    as_migrated = {"attendance": "make_up", "makes_up": absence, "is_extra_make_up": True}
    child.visits.filter(pk=consultation.pk).update(**as_migrated)
    assert child.visits.awaiting_make_up().get() == absence
    plans.make_up(owner, absence, march(10))
    [balance] = delivered_and_owed(child, march(2), march(6))
    assert (balance.delivered, child.visits.awaiting_make_up().count()) == (30, 0)
