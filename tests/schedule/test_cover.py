from datetime import time

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from tests import build
from tests.schedule import plans
from tests.schedule.plans import TODAY, march
from therapy.clients.models import Client
from therapy.notes.queries import visits_to_sign
from therapy.schedule import one_offs
from therapy.schedule.handover import end_cover, hand_over
from therapy.schedule.planning import change_slot
from therapy.sessions.rights import within_reach


@pytest.fixture
def cover(owner, outsider, child):
    def until(day):
        hand_over(user=owner, member=owner, successor=outsider, clients=[child], until=day)

    return until


def days(user):
    found = plans.planned(user, march(9), march(31))
    return [each.date.day for each in found if not each.is_canceled]


def test_cover_ends_at_midnight_by_itself(owner, outsider, child, cover, signed_in, monkeypatch):
    plans.slot(owner, [child], march(12))
    cover(march(20))
    assert (days(owner), days(outsider)) == ([12, 26], [19])
    plans.set_clock(monkeypatch, march(20), time(23, 58))
    visit, before = build.past_visit(outsider, child, march(19)), timezone.now()
    visit.refresh_from_db()
    assert visit.planned_on == march(19)
    assert (visits_to_sign(owner), visits_to_sign(outsider)) == ([], [visit])
    assert signed_in(outsider).get(child.get_absolute_url()).status_code == 200
    plans.set_clock(monkeypatch, march(21), time(0))
    assert signed_in(outsider).get(child.get_absolute_url()).status_code == 404
    assert (visits_to_sign(owner), visits_to_sign(outsider)) == ([visit], [])
    # What her tablet queued in time is still taken.
    assert list(within_reach(outsider, before)) == [visit]
    assert not within_reach(outsider, timezone.now())


def test_cover_is_changed_by_entering_it_again_or_ended_early(owner, outsider, child, cover):
    plans.slot(owner, [child], march(12))
    cover(march(27))
    assert (days(owner), days(outsider)) == ([12], [19, 26])
    cover(march(20))
    assert (days(owner), days(outsider)) == ([12, 26], [19])
    end_cover(user=owner, member=owner)
    assert days(owner) == [12, 19, 26]
    assert not Client.objects.visible_to(outsider)


def test_a_moved_session_goes_to_whoever_has_its_new_day(owner, outsider, child, cover):
    plans.slot(owner, [child], march(19))
    for planned, moved in ((19, 24), (26, 20)):
        [occurrence] = plans.planned(owner, march(planned))
        terms = {"date": march(moved), "time": time(9), "minutes": 30, "place": ""}
        one_offs.move(user=owner, occurrence=occurrence, **terms)
    cover(march(20))
    assert (days(owner), days(outsider)) == ([24], [20])


def test_cover_cannot_end_in_the_past(cover):
    with pytest.raises(ValidationError, match="from today on"):
        cover(TODAY.replace(day=17))


def test_a_colleague_on_the_team_keeps_her_own_sessions(owner, outsider, child, cover):
    child.care_team.add(outsider)
    plans.slot(owner, [child], march(19))
    plans.slot(outsider, [child], march(20), ends_on=march(27))
    cover(march(31))
    lent = outsider.slots.get(covers_for=owner)
    terms = {"starts_on": march(26), "ends_on": lent.ends_on, "time": time(10), "minutes": 30}
    change_slot(user=outsider, slot=lent, clients=[child], **terms)
    assert days(outsider) == [19, 20, 26, 27]
    end_cover(user=owner, member=owner)
    assert (days(owner), days(outsider)) == ([19, 26], [20, 27])


def test_a_handover_for_good_ends_the_cover(owner, outsider, child, cover):
    plans.slot(owner, [child], march(19))
    cover(march(20))
    plans.slot(outsider, [child], march(20), repeat=0)
    successor = build.user("successor")
    hand_over(user=owner, member=owner, successor=successor, clients=[child])
    assert (days(successor), list(Client.objects.visible_to(outsider))) == ([19, 20, 26], [])
