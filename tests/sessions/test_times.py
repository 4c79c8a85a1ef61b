"""The clinic is in New York: its clocks went on at 2:00 on 8 March 2026, and back on 1 November."""

from datetime import UTC, date, datetime, time, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from tests import build
from therapy.sessions import services, visits
from therapy.sessions.models import Participant
from therapy.sessions.queries import overlapping

TEN = datetime(2026, 3, 2, 15, tzinfo=UTC)


def after(minutes):
    return TEN + timedelta(minutes=minutes)


def entered(user, clients, start, minutes):
    session = services.enter_session(
        user=user, clients=clients, started_at=start, ended_at=start + timedelta(minutes=minutes)
    )
    return session.participants.first()


def correct(user, visit, start, end):
    visits.correct_times(user=user, participant_id=visit.pk, start=start, end=end)
    return Participant.objects.get(pk=visit.pk)


def test_pauses_count_toward_nobodys_minutes(owner, child):
    late = build.child([owner], "Late")
    session = services.start_session(user=owner, clients=[child, late], at=TEN)
    first, second = session.participants.all()
    for paused, minute in ((True, 5), (True, 6), (False, 10), (True, 28)):
        services.set_paused(user=owner, session_id=session.pk, paused=paused, at=after(minute))
    visits.mark_moment(user=owner, participant_id=second.pk, arrived=True, at=after(8))
    visits.mark_moment(user=owner, participant_id=first.pk, arrived=False, at=after(20))
    services.end_session(user=owner, session_id=session.pk, at=after(30))
    assert [visit.minutes for visit in session.participants.all()] == [20 - 5, 22 - 2 - 2]


def test_minutes_agree_with_the_times_that_print(owner, child):
    assert entered(owner, [child], TEN + timedelta(seconds=50), 29.3).minutes == 30


def test_a_session_across_midnight_keeps_its_length_and_its_first_date(owner, child):
    visit = entered(owner, [child], datetime(2026, 3, 3, 4, 45, tzinfo=UTC), 30)
    assert (visit.session.date, visit.minutes) == (date(2026, 3, 2), 30)
    visit = correct(owner, visit, time(23, 40), time(0, 25))
    assert (visit.session.date, visit.minutes) == (date(2026, 3, 2), 45)


def test_clock_changes_alter_no_length(owner, child):
    spring = entered(owner, [child], datetime(2026, 3, 8, 6, 45, tzinfo=UTC), 30)
    assert correct(owner, spring, time(1, 45), time(3, 20)).minutes == 35
    with pytest.raises(ValidationError, match="skipped that time"):
        correct(owner, spring, time(1, 45), time(2, 30))
    autumn = entered(owner, [child], datetime(2025, 11, 2, 5, 45, tzinfo=UTC), 30)
    assert correct(owner, autumn, time(1, 45), time(1, 20)).minutes == 35


def test_an_end_before_its_start_or_in_the_future_is_refused(owner, child):
    visit = entered(owner, [child], TEN, 30)
    with pytest.raises(ValidationError, match="before the start"):
        correct(owner, visit, time(10), time(9, 59))
    with pytest.raises(ValidationError, match="in the future"):
        entered(owner, [child], timezone.now(), 30)
    assert Participant.objects.get().minutes == 30


def test_a_timer_left_running_cannot_just_be_ended(owner, child):
    visit = build.running_visit(owner, child, TEN)
    with pytest.raises(ValidationError, match="really ended"):
        services.end_session(user=owner, session_id=visit.session_id, at=after(24 * 60))


def test_an_absent_child_has_no_minutes_until_marked_present_again(owner, child):
    visit = entered(owner, [child], TEN, 30)
    for attendance, minutes in (("refused", None), ("delivered", 30)):
        visits.set_attendance(user=owner, participant_id=visit.pk, attendance=attendance)
        assert Participant.objects.get().minutes == minutes


def test_a_missed_session_is_made_up_once_by_the_same_child_afterwards(owner, child):
    def absence(client, day):
        return services.record_absence(
            user=owner, client=client, on=day, attendance="student_absent"
        )

    def make_up(visit, missed):
        visits.set_attendance(
            user=owner, participant_id=visit.pk, attendance="make_up", makes_up=missed.pk
        )

    missed, later = absence(child, date(2026, 2, 23)), absence(child, date(2026, 3, 9))
    anothers = absence(build.child([owner], "Other"), date(2026, 2, 23))
    first, second = entered(owner, [child], TEN, 30), entered(owner, [child], after(60), 30)
    make_up(first, missed)
    for wrong in (missed, later, anothers, first):
        with pytest.raises(ValidationError, match="still owed"):
            make_up(second, wrong)
    assert set(Participant.objects.awaiting_make_up()) == {later, anothers}
    with pytest.raises(ValidationError, match="made up"):
        services.void_absence(user=owner, participant_id=missed.pk)


def test_a_visit_removed_as_a_mistake_counts_nowhere_and_can_come_back(owner, child):
    visit = entered(owner, [child, build.child([owner], "Other")], TEN, 30)
    visits.remove_visit(user=owner, participant_id=visit.pk)
    assert visit not in Participant.objects.counted()
    details = {"service": "individual", "place": "Hall", "is_practice": False}
    services.edit_session(user=owner, session_id=visit.session_id, **details)
    visits.set_attendance(user=owner, participant_id=visit.pk, attendance="delivered")
    assert Participant.objects.counted().get(pk=visit.pk).minutes == 30


def test_overlaps_are_found_but_back_to_back_sessions_are_not(owner, outsider, child):
    other = build.child([owner, outsider], "Other")
    visit = entered(owner, [child], TEN, 30)
    entered(owner, [other], after(30), 30)
    entered(outsider, [other], TEN, 30)
    assert overlapping(visit) == []
    hers = entered(owner, [other], after(20), 30)
    assert overlapping(visit) == [hers.session]


@pytest.mark.parametrize("size", [0, 7])
def test_a_session_has_one_to_six_children(owner, size):
    clients = [build.child([owner], f"Child {number}") for number in range(size)]
    with pytest.raises(ValidationError, match="one to six"):
        services.start_session(user=owner, clients=clients, at=TEN)
