from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from tests import build
from tests.reports.visits import day, held
from therapy.accounts.models import Clinic
from therapy.audit.models import AuditEvent
from therapy.clients.services import set_archived
from therapy.erasure.services import erase_child
from therapy.exports.records import Records
from therapy.exports.scope import Reach, Scope
from therapy.notes.consults import log_consult
from therapy.sessions.models import Pause
from therapy.sessions.times import store_times
from therapy.sessions.visits import record_absence, remove_visit
from therapy.workload.models import OtherTime
from therapy.workload.services import log_time
from therapy.workload.summary import workload

pytestmark = pytest.mark.both_databases
MINUTE = timedelta(minutes=1)


def logged(user, client=None, kind="meeting", minutes=45, on=0, **values):
    return log_time(user=user, client=client, kind=kind, minutes=minutes, date=day(on), **values)


def test_a_group_counts_once_and_only_her_own_real_time_adds_up(owner, assistant, child):
    late = build.child([owner], "Bastien")
    group = held(owner, child, late, minutes=30)
    store_times(group, group.started_at, group.started_at + 20 * MINUTE)
    store_times(late.visits.get(), group.started_at + 10 * MINUTE, group.started_at + 30 * MINUTE)
    held(owner, child, on=1, minutes=60, service="evaluation")
    held(owner, child, on=2, is_practice=True)
    held(assistant, child, on=3)
    remove_visit(user=owner, participant_id=held(owner, child, on=4).pk)
    record_absence(user=owner, client=child, on=day(7), attendance="refused")
    logged(owner, child, "evaluation", 90, on=8)
    logged(owner, kind="travel", minutes=25)
    logged(owner, on=-1)
    logged(assistant)
    found = workload(owner, day(0), day(20))
    assert found.whole.minutes == {"group": 30, "evaluation": 150, "travel": 25}
    assert (found.whole.total, found.whole.total.hours) == (205, "3:25")
    assert [tally.total for _first, tally in found.parts] == [115, 90]


def test_a_minute_in_two_sessions_counts_once_unless_one_was_paused(owner, child):
    visit = held(owner, child, minutes=30)
    end = visit.ended_at
    log_consult(
        user=owner,
        client=child,
        ended_at=end + 5 * MINUTE,
        minutes=15,
        with_whom="Aide",
        topic="Grip",
    )
    whole = workload(owner, day(0), day(0)).whole
    assert (whole.therapy, whole.consults, whole.overlap, whole.total) == (30, 15, 10, 35)
    Pause.objects.create(
        session=visit.session, started_at=end - 10 * MINUTE, ended_at=end - 4 * MINUTE
    )
    whole = workload(owner, day(0), day(0)).whole
    assert (whole.therapy, whole.consults, whole.overlap, whole.total) == (24, 15, 4, 35)


def test_logged_twice_corrected_and_removed(signed_in, owner, child):
    browser = signed_in(owner)
    sent = {"kind": "meeting", "minutes": 45, "date": day(0), "client": child.pk, "remark": "<i>"}
    for _twice in range(2):
        page = browser.post(reverse("time-add"), sent, follow=True)
    entry = OtherTime.objects.get()
    assert "&lt;i&gt;" in page.text
    assert "0:45" in page.text
    assert (
        "1:10"
        in browser.post(
            entry.get_absolute_url(), {**sent, "minutes": 70, "client": ""}, follow=True
        ).text
    )
    browser.post(reverse("time-remove", args=[entry.pk]))
    assert not OtherTime.objects.exists()
    events = AuditEvent.objects.filter(action__startswith="time.").values_list(
        "action", "client_id"
    )
    assert list(events) == [("time.add", child.pk), ("time.edit", child.pk), ("time.remove", None)]


def test_bad_input_names_its_cause(signed_in, owner, outsider):
    browser, hidden = signed_in(owner), build.child([outsider], "Bastien")
    logged(owner, minutes=720), logged(owner, minutes=700)
    for wrong, cause in (
        ({"minutes": 0}, "from 1 to 720"),
        ({"minutes": "1.5"}, "whole minutes"),
        ({"minutes": 21}, "over 24 hours"),
        ({"date": Clinic.load().today() + timedelta(1)}, "in the future"),
        ({"client": hidden.pk}, "valid choice"),
    ):
        sent = {"kind": "travel", "minutes": 5, "date": day(0), **wrong}
        assert cause in browser.post(reverse("time-add"), sent).text
    assert OtherTime.objects.count() == 2


def test_after_a_handover_the_minutes_stay_and_the_child_goes(signed_in, owner, child):
    entry, browser = logged(owner, child, remark="Private"), signed_in(owner)
    child.care_team.remove(owner)
    page = browser.get(reverse("workload"), {"start": day(0), "end": day(0)}).text
    assert "0:45" in page
    assert "Private" not in page
    assert browser.get(entry.get_absolute_url()).status_code == 404


def test_exported_and_erased_with_the_child(owner, assistant, admin, child):
    about, own = logged(assistant, child), logged(owner, remark=f"Drove to see {child}")
    logged(assistant)

    def exported(scope):
        table = next(each for each in Records(scope).tables() if each.name == "other_time")
        return {row[1] for row in table.rows}

    assert exported(Scope(Reach.CHILD, owner, child.pk)) == {about.pk}
    assert exported(Scope(Reach.CASELOAD, owner)) == {about.pk, own.pk}
    set_archived(user=owner, client=child, archived=True)
    erase_child(user=admin, client_id=child.pk, typed_name=str(child))
    assert [each.client_id for each in OtherTime.objects.all()] == [None, None]
    assert child.given_name not in OtherTime.objects.get(pk=own.pk).remark


def test_a_day_that_is_too_long_with_its_sessions_is_named_or_refused(signed_in, owner, child):
    held(owner, child, minutes=30)
    logged(owner, minutes=570), logged(owner, minutes=600, on=1)
    assert workload(owner, day(0), day(20)).long_days == []
    logged(owner, minutes=720)
    page = signed_in(owner).get(reverse("workload"), {"start": day(0), "end": day(20)})
    assert page.context["workload"].long_days == [(day(0), 1320)]
    assert "over 10 hours" in page.text and "(22:00)" in page.text
    with pytest.raises(ValidationError, match="over 24 hours"):
        logged(owner, minutes=121)
    assert OtherTime.objects.count() == 3
