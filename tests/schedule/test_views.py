from datetime import date, time

import pytest
from django.urls import reverse

from tests import build, queries
from tests.schedule import plans
from tests.schedule.plans import TODAY, march
from therapy.audit.models import AuditEvent
from therapy.endings.services import discharge
from therapy.schedule.days_off import add_closure
from therapy.schedule.models import Closure, Mandate, Slot
from therapy.sessions.models import Participant

WEEKLY = {"weekday": 2, "time": "09:15", "minutes": 30, "repeat": 1, "starts_on": "2026-03-16"}
MANDATE = {"service": "individual", "minutes": 30, "per": "week", "starts_on": "2026-03-02"}


def test_an_assistant_keeps_her_own_schedule(owner, assistant, child, signed_in):
    page = signed_in(assistant).post("/schedule/add/", {**WEEKLY, "clients": child.pk}, follow=True)
    assert "Zoë" in page.text
    assert Slot.objects.get().starts_on == TODAY
    assert "Zoë" not in signed_in(owner).get("/schedule/").text
    assert AuditEvent.objects.get(action="slot.add").client_id == child.pk


def test_an_overlap_is_saved_with_a_warning(owner, child, signed_in):
    plans.slot(owner, [child], march(25), repeat=0)
    page = signed_in(owner).post("/schedule/add/", {**WEEKLY, "clients": child.pk}, follow=True)
    assert "on Wednesday, March 25 it overlaps the 9:00 AM session" in page.text
    assert Slot.objects.count() == 2


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"ends_on": "2026-03-01"}, "ends_on"),
        ({"ends_on": "2026-03-17"}, "ends_on"),
        ({"starts_on": "9999-12-31"}, "starts_on"),
        ({"minutes": 0}, "minutes"),
        ({"time": "25:00"}, "time"),
        ({"clients": []}, "clients"),
        ({"clients": "nonsense"}, "clients"),
    ],
)
def test_a_bad_plan_is_refused_beside_its_field(owner, child, signed_in, typed, field):
    posted = {**WEEKLY, "clients": child.pk, "place": "Room <4>", **typed}
    page = signed_in(owner).post("/schedule/add/", posted)
    assert list(page.context["form"].errors) == [field]
    assert "Room &lt;4&gt;" in page.text
    assert not Slot.objects.exists()


def test_seven_children_or_a_strangers_child_are_refused(owner, outsider, child, signed_in):
    seven = [build.child([owner], f"Child {number}").pk for number in range(7)]
    for user, clients in ((owner, seven), (outsider, [child.pk])):
        page = signed_in(user).post("/schedule/add/", {**WEEKLY, "clients": clients})
        assert list(page.context["form"].errors) == ["clients"]
    assert "Zoë" not in page.text


@pytest.mark.parametrize(("repeat", "days"), [(2, [12, 26, 9]), (4, [12, 9])])
def test_saving_the_change_form_untouched_keeps_its_weeks(owner, child, signed_in, repeat, days):
    slot = plans.slot(owner, [child], march(12), repeat=repeat)
    browser, url = signed_in(owner), reverse("slot-change", args=[slot.pk])
    shown = {field.name: field.value() or "" for field in browser.get(url).context["form"]}
    assert browser.post(url, shown).status_code == 302
    assert [each.date.day for each in plans.planned(owner, march(1), date(2026, 4, 15))] == days


def test_nobody_else_reaches_her_schedule(owner, assistant, outsider, child, signed_in):
    slot, closure = plans.slot(owner, [child]), add_closure(user=owner, starts_on=march(2))
    absence = plans.missed(owner, child, march(3))
    urls = [
        *(reverse(name, args=[slot.pk]) for name in ("slot-change", "slot-end")),
        *(reverse(f"occurrence{name}", args=[slot.pk, TODAY]) for name in ("", "-cancel", "-undo")),
        reverse("occurrence-missed", args=[slot.pk, TODAY, child.pk]),
        reverse("absence-undo", args=[absence.pk]),
        reverse("closure-remove", args=[closure.pk]),
    ]
    for user in (assistant, outsider):
        assert {signed_in(user).post(url).status_code for url in urls} == {404}
    assert {signed_in(owner).post(url).status_code for url in urls} == {200, 302}


@pytest.mark.parametrize("day", ["2026-02-30", "0001-01-01", "9999-12-31"])
def test_an_impossible_week_is_not_found(owner, signed_in, day):
    assert signed_in(owner).get(f"/schedule/{day}/").status_code == 404
    assert signed_in(owner).get(f"/schedule/add/?day={day}").status_code == 200


@pytest.mark.parametrize(
    ("day", "attendance", "message"),
    [(TODAY, "delivered", "Choose why"), (march(25), "refused", "in the future")],
)
def test_a_bad_absence_records_nothing(owner, child, signed_in, day, attendance, message):
    url = reverse("occurrence-missed", args=[plans.slot(owner, [child]).pk, day, child.pk])
    posted = {"attendance": attendance, "page": "occurrence"}
    assert message in signed_in(owner).post(url, posted, follow=True).text
    assert not Participant.objects.exists()


def test_a_closure_cannot_end_before_it_starts(owner, signed_in):
    posted = {"starts_on": "2026-03-18", "ends_on": "2026-03-17"}
    page = signed_in(owner).post("/schedule/closures/", posted)
    assert list(page.context["form"].errors) == ["ends_on"]
    assert not Closure.objects.exists()


def test_mandates_are_for_planners_on_the_team(owner, assistant, outsider, child, signed_in):
    mandate = plans.mandate(owner, child)
    changes = [
        reverse("mandate-add", args=[child.pk]),
        *(reverse(f"mandate-{name}", args=[mandate.pk]) for name in ("edit", "end", "remove")),
    ]
    assert {signed_in(assistant).post(url, MANDATE).status_code for url in changes} == {403}
    assert {signed_in(outsider).post(url, MANDATE).status_code for url in changes} == {404}
    page = reverse("mandates", args=[child.pk])
    assert "30 min a week" in signed_in(assistant).get(page).text
    assert signed_in(outsider).get(page).status_code == 404
    assert "Zoë" not in signed_in(outsider).get("/minutes/").text

    browser = signed_in(owner)
    browser.post(changes[1], {**MANDATE, "minutes": 45})
    browser.post(changes[2], {"stopped_on": "2026-03-13"})
    assert Mandate.objects.values_list("minutes", "stopped_on").get() == (45, march(13))
    browser.post(changes[3])
    assert not Mandate.objects.exists()


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"starts_on": "2026-04-01"}, "starts_on"),
        ({"service": "group", "per": "term"}, "ends_on"),
        ({"service": "group", "ends_on": "2026-03-01"}, "ends_on"),
        ({"service": "group", "minutes": -5}, "minutes"),
    ],
)
def test_a_bad_mandate_is_refused_beside_its_field(owner, child, signed_in, typed, field):
    plans.mandate(owner, child)
    page = signed_in(owner).post(reverse("mandate-add", args=[child.pk]), {**MANDATE, **typed})
    assert list(page.context["form"].errors) == [field]
    assert Mandate.objects.count() == 1


def test_one_childs_extra_minutes_do_not_pay_anothers(owner, child, signed_in):
    plans.mandate(owner, child)
    plans.mandate(owner, build.child([owner], "Other"))
    build.past_visit(owner, child, march(3), minutes=60)
    browser = signed_in(owner)
    page = browser.get("/minutes/?start=2026-03-02&end=2026-03-08")
    assert page.context["totals"] == {"owed": 60, "delivered": 60, "remaining": 30, "extra": 30}
    assert "ends before it starts" in browser.get("/minutes/?start=2026-03-02&end=2026-03-01").text


@pytest.mark.parametrize("url", ["/schedule/", "/minutes/", "/schedule/add/"])
def test_more_children_take_no_more_queries(owner, signed_in, url):
    browser, counts = signed_in(owner), []
    for children in (1, 8):
        for number in range(children):
            child = build.child([owner], f"Child {number}")
            plans.slot(owner, [child], march(16), at=time(8 + number))
            plans.mandate(owner, child)
            build.past_visit(owner, child, march(16))
        counts.append(queries.count_of(browser.get, url))
    assert counts[0] == counts[1]


def test_adding_from_a_past_day_keeps_its_weekday_but_does_not_backdate(owner, signed_in):
    form = signed_in(owner).get("/schedule/add/?day=2026-03-16").context["form"]
    assert form.initial == {"starts_on": TODAY, "weekday": 0}


def test_the_childs_page_shows_the_standing(owner, child, signed_in):
    plans.mandate(owner, child, starts_on=march(9))
    build.past_visit(owner, child, march(16), minutes=20)
    page = signed_in(owner).get(child.get_absolute_url()).text
    assert "20 of 30 min this week" in page
    assert "30 min behind" in page


def test_a_session_says_when_its_mandate_has_ended(owner, child, signed_in):
    plans.slot(owner, [child])
    browser = signed_in(owner)
    assert 'warning">Mandate ended' not in browser.get("/").text
    plans.mandate(owner, child, ends_on=march(13))
    plans.mandate(owner, child, service="consultation")
    assert 'warning">Mandate ended Mar 13' in browser.get("/").text
    assert "mandate ended" in browser.get("/schedule/").text
    plans.mandate(owner, child, starts_on=march(16), ends_on=TODAY)
    assert 'warning">Mandate ended' not in browser.get("/").text
    assert "mandate ended" in browser.get("/schedule/2026-03-25/").text


def test_a_discharged_childs_minutes_stay_on_the_caseloads_page(owner, child, signed_in):
    plans.mandate(owner, child)
    build.past_visit(owner, child, march(3), minutes=20)
    discharge(user=owner, client_id=child.pk, last_day=march(13), reason="moved")
    browser = signed_in(owner)
    page = browser.get("/minutes/?start=2026-03-02&end=2026-03-31")
    assert page.context["totals"] == {"owed": 60, "delivered": 20, "remaining": 40, "extra": 0}
    assert "Zoë" not in browser.get("/minutes/").text
