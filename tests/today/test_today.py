from datetime import date, time, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from tests import build, queries
from tests.schedule import plans
from tests.schedule.plans import TODAY, march
from therapy.audit.models import AuditEvent
from therapy.catalog.models import Activity
from therapy.clients.services import set_archived
from therapy.endings.services import discharge
from therapy.notes.signing import sign_note
from therapy.schedule.days_off import add_closure
from therapy.sessions.models import Participant
from therapy.sessions.visits import record_absence


@pytest.fixture(autouse=True)
def _on_a_wednesday(monkeypatch):
    plans.set_clock(monkeypatch)


def test_with_no_children_it_says_what_to_do(owner, assistant, admin, signed_in):
    assert reverse("roster-import") in signed_in(owner).get("/").text
    page = signed_in(assistant).get("/").text
    assert "Ask an admin" in page
    assert reverse("client-add") not in page
    build.child([], "Unassigned")
    assert "1 child has no care team" in signed_in(admin).get("/").text
    assert "no care team" not in signed_in(owner).get("/").text


def test_any_child_can_be_started_and_looking_records_only_the_view(owner, child, signed_in):
    assert f'data-clients="{child.pk}"' in signed_in(owner).get("/").text
    assert not Participant.objects.exists()
    assert AuditEvent.objects.last().action == "today.view"


def test_a_running_session_links_to_a_game_until_it_is_forgotten(
    owner, visit, signed_in, monkeypatch
):
    page = signed_in(owner).get("/")
    game = Activity.objects.exclude(game="").first()
    assert reverse("play-setup", args=[visit.pk, game.pk]) in page.text
    assert visit.session.get_absolute_url() in page.text
    plans.set_clock(monkeypatch, march(19))
    page = signed_in(owner).get("/").text
    assert "Enter the real end" in page
    assert "Play on screen" not in page


def test_start_leaves_out_a_child_marked_absent(owner, child, signed_in):
    other = build.child([owner], "Other")
    slot, browser = plans.slot(owner, [child, other]), signed_in(owner)
    url = reverse("occurrence-missed", args=[slot.pk, TODAY, child.pk])
    for _double_tap in range(2):
        page = browser.post(url, {"attendance": "student_absent"}, follow=True)
    assert f'data-clients="{other.pk} "' in page.text
    for _double_tap in range(2):
        page = browser.post(
            reverse("absence-undo", args=[Participant.objects.get().pk]), follow=True
        )
    assert set(page.context["planned"][0].waiting) == {child, other}


def test_late_in_the_evening_it_is_still_the_clinics_day(owner, child, signed_in, monkeypatch):
    plans.slot(owner, [child])
    plans.set_clock(monkeypatch, at=time(23, 30))
    assert [each.date for each in signed_in(owner).get("/").context["planned"]] == [TODAY]


def test_earlier_sessions_wait_until_recorded_unless_school_was_closed(owner, child, signed_in):
    slot, browser = plans.slot(owner, [child], date(2026, 2, 24)), signed_in(owner)
    build.past_visit(owner, child, march(3))
    add_closure(user=owner, starts_on=march(10))
    waiting = browser.get("/").context["unrecorded"].shown
    assert [each.date for each in waiting] == [march(17), date(2026, 2, 24)]
    url = reverse("occurrence-missed", args=[slot.pk, march(17), child.pk])
    assert "Undo" in browser.post(url, {"attendance": "refused"}, follow=True).text
    assert len(browser.get("/").context["unrecorded"]) == 1
    assert Participant.objects.get(attendance="refused").session.date == march(17)


def test_an_absence_marked_far_down_the_list_can_be_undone(owner, child, signed_in):
    slot, browser = plans.slot(owner, [child], date(2026, 2, 24)), signed_in(owner)
    assert browser.get("/").context["unrecorded"].more == 2
    url = reverse("occurrence-missed", args=[slot.pk, date(2026, 2, 24), child.pk])
    assert "Undo" in browser.post(url, {"attendance": "refused"}, follow=True).text


def test_reports_are_due_when_overdue_or_within_thirty_days(owner, signed_in):
    for days in (31, 30, -200):
        build.child([owner], str(days), review_on=TODAY + timedelta(days))
    build.child([owner], "5", reevaluation_on=TODAY + timedelta(5))
    page = signed_in(owner).get("/")
    assert [str(due.client) for due in page.context["reports"].shown] == ["-200", "5", "30"]
    assert page.text.count("Overdue") == 1


def test_minutes_stay_owed_after_their_mandate_ends(owner, child, signed_in):
    plans.mandate(owner, child, ends_on=march(13))
    absence = plans.missed(owner, child, march(3))
    served = build.child([owner], "Served")
    plans.mandate(owner, served, starts_on=march(16))
    build.past_visit(owner, served, march(16))
    page = signed_in(owner).get("/")
    assert [(row.mandate.client, row.behind) for row in page.context["owed"].shown] == [(child, 60)]
    assert f'data-makes-up="{absence.pk}"' in page.text


def test_a_discharged_childs_unmet_minutes_stay_for_ninety_days(
    owner, child, signed_in, monkeypatch
):
    left_open, staying = build.child([owner], "Open"), build.child([owner], "Staying")
    plans.mandate(owner, child), plans.mandate(owner, left_open)
    plans.mandate(owner, staying, starts_on=march(16), ends_on=march(27))
    plans.missed(owner, child, march(3))
    discharge(user=owner, client_id=child.pk, last_day=march(13), reason="moved")
    set_archived(user=owner, client=left_open, archived=True)
    page = signed_in(owner).get("/")
    rows = [(row.mandate.client, row.behind) for row in page.context["owed"].shown]
    assert rows == [(staying, 0), (child, 60)]
    assert "Discharged" in page.text and "data-makes-up" not in page.text
    plans.set_clock(monkeypatch, march(13) + timedelta(days=91))
    rows = signed_in(owner).get("/").context["owed"].shown
    assert [row.mandate.client for row in rows] == [staying]
    discharge(user=owner, client_id=staying.pk, last_day=march(27), reason="moved")
    assert "Staying" in signed_in(owner).get("/").text  # with nobody left on her caseload


def busy_child(owner, assistant, name):
    child = build.child([owner, assistant], name, review_on=TODAY, reports_every_ten_days=True)
    for day in (march(10), TODAY):
        plans.slot(owner, [child], day)
    plans.mandate(owner, child)
    plans.missed(owner, child, march(10))
    plans.missed(owner, child, TODAY, service="group")
    build.past_visit(owner, child, TODAY)
    build.running_visit(owner, child)
    goal = build.goal(owner, child)
    visit = build.past_visit(assistant, child, march(12), goal=goal, successes=4, trials=5)
    sign_note(user=assistant, participant_id=visit.pk, at=timezone.now())
    return child


def test_more_children_take_no_more_queries(owner, assistant, signed_in):
    browser, counts = signed_in(owner), []
    for children in (1, 6):
        for number in range(children):
            busy_child(owner, assistant, f"Child {number}")
        counts.append(queries.count_of(browser.get, "/"))
    assert counts[0] == counts[1] <= 12
    page = browser.get("/")
    for name in ("to_sign", "to_cosign", "reports", "owed"):
        assert (len(page.context[name].shown), page.context[name].more) == (3, 4)
        link = f"?all={page.context[name].name}"
        assert link in page.text and len(browser.get(f"/{link}").context[name].shown) == 7
    assert page.text.count("Show 4 more") == 4


def test_a_child_who_is_no_longer_hers_is_nowhere_on_it(owner, assistant, outsider, signed_in):
    build.child([owner], "Stays")
    child = busy_child(owner, assistant, "Leaves")
    assert "Leaves" in signed_in(owner).get("/").text
    child.care_team.remove(owner)
    for user in (owner, outsider):
        page = signed_in(user).get("/").text
        assert "Leaves" not in page
        assert str(child.pk) not in page


def test_a_missed_session_comes_before_minutes_that_are_still_to_come(owner, signed_in):
    ana, bao = (build.child([owner], name) for name in ("Ana", "Bao"))
    plans.mandate(owner, ana, 60, starts_on=march(16))
    plans.mandate(owner, bao, 30, starts_on=march(16))
    record_absence(user=owner, client=bao, on=march(17), attendance="student_absent")
    page = signed_in(owner).get("/")
    assert [row.mandate.client for row in page.context["owed"].shown] == [bao, ana]
    assert "A child’s own absence is owed." in page.text


def test_a_holiday_lists_only_the_schools_that_are_open(owner, signed_in):
    oak, elm = (build.child([owner], name, school=name) for name in ("Oak", "Elm"))
    plans.slot(owner, [oak], TODAY)
    plans.slot(owner, [elm], TODAY, at=time(11))
    add_closure(user=owner, starts_on=TODAY, kind="holiday", school="Oak")
    page = signed_in(owner).get("/")
    assert [each.waiting for each in page.context["planned"]] == [[elm]]
    assert "Oak closed" in page.text
