import re
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from tests import build
from tests.reports.reading import pages_of, report, text_of
from tests.reports.visits import day, drafted, held, signed
from therapy.accounts.models import Clinic
from therapy.notes.signing import void_note
from therapy.reports.subject import Edition
from therapy.schedule.days_off import set_absence_rule
from therapy.schedule.mandates import add_mandate
from therapy.schedule.minutes import delivered_and_owed
from therapy.schedule.standings import standings
from therapy.sessions.models import PRESENT, Attendance, Participant
from therapy.sessions.services import edit_session, end_session
from therapy.sessions.times import store_times
from therapy.sessions.visits import record_absence, set_attendance

PROVIDER = "Test Therapist, OTR/L"


def log_of(child, **choices):
    return text_of(child, kind="service-log", **choices)


def test_rows_totals_and_what_is_owed(owner, child):
    Clinic.objects.update(bills_units=True)
    add_mandate(user=owner, client=child, minutes=60, starts_on=day(0))
    signed(held(owner, child, minutes=50, place="Gym"), "Private", ("A", 24), ("B", 23))
    missed = record_absence(user=owner, client=child, on=day(1), attendance="student_absent")
    make_up = held(owner, child, on=8, minutes=25)
    set_attendance(user=owner, participant_id=make_up.pk, attendance="make_up", makes_up=missed.pk)
    group = held(owner, child, *(build.child([owner], name) for name in "XYZ"), on=9, minutes=20)
    away = group.session.participants.last()
    set_attendance(user=owner, participant_id=away.pk, attendance="refused")
    drafted(group, "Private", ("C", 7))
    held(owner, child, on=3, is_practice=True)
    void_note(user=owner, note=signed(held(owner, child, on=4), "Private"), reason="Wrong")

    text = log_of(child, end=day(13), signer=owner)
    for expected in (
        f"Sep 1, 2025 10:00 AM–10:50 AM Individual Gym {PROVIDER} Delivered 50 47 "
        "A: 24 min, 2 units B: 23 min, 1 unit Signed",
        f"Sep 2, 2025 Individual {PROVIDER} Student absent Made up on Sep 9, 2025 – – – –",
        "Make-up for Sep 2, 2025 25 25 2 units No note",
        f"Group of 3 {PROVIDER} Delivered 20 7 C: 0 units Unsigned draft",
        f"Total for the period: 95 minutes (79 timed, 5 units) {PROVIDER} Signature",
        "Individual, 60 min a week Sep 1, 2025 to Sep 14, 2025 120 75 45 remaining",
    ):
        assert expected in text
    assert not re.search("Sep [45], 2025|Private", text)
    first_week = log_of(child, end=day(6))
    assert "Made up on Sep 9, 2025" in first_week
    assert "Total for the period: 50 minutes" in first_week
    assert "60 75 15 extra" in first_week


def test_every_way_of_missing_and_a_running_session(owner, child, clinic):
    states = [state for state in Attendance if state not in PRESENT]
    for number, state in enumerate(states):
        record_absence(user=owner, client=child, on=day(number), attendance=state)
    build.running_visit(owner, child)
    text = log_of(child, end=clinic.today())
    for state in states:
        assert f"{PROVIDER} {state.label} – – –" in text
    assert "Delivered Still running – – No note" in text
    assert not re.search("Codes|Mandate", text)


def test_hundreds_of_rows_in_a_few_queries(owner, child, django_assert_max_num_queries):
    for number in range(200):
        visit = held(owner, child, on=number, minutes=20 + number % 10)
        if number % 10 == 0:
            signed(visit, "Fine")
    with django_assert_max_num_queries(11):
        pages = pages_of(report(child, kind="service-log", end=day(200)).content)
    assert all("Date and time Service, place Provider" in page for page in pages)
    minutes = re.findall(r"Delivered (\d+)", " ".join(pages))
    assert minutes == [str(number) for number in range(20, 30)] * 20
    assert "Total for the period: 4900 minutes" in pages[-1]


def test_with_no_visits_the_minutes_are_still_owed(owner, child):
    add_mandate(user=owner, client=child, minutes=100, per="month", starts_on=day(0))
    text = log_of(child)
    assert "No data for this period" in text
    assert "300 0 300 remaining" in text


def test_the_log_says_which_rule_it_used(owner, child):
    add_mandate(user=owner, client=child, minutes=100, sessions=4, per="month", starts_on=day(0))
    record_absence(user=owner, client=child, on=day(1), attendance="student_absent")
    assert "own absence is owed" in log_of(child)
    set_absence_rule(user=owner, owes_absences=False)
    text = log_of(child)
    assert "own absence is not owed" in text
    assert "275 remaining" in text


def with_other_services(owner, child):
    for on in range(8):
        held(owner, child, on=on, minutes=30)
    held(owner, child, on=8, minutes=15, service="consultation")
    held(owner, child, on=9, minutes=60, service="evaluation")
    away = {"attendance": "provider_absent", "service": "consultation"}
    record_absence(user=owner, client=child, on=day(10), **away)


def test_consultation_and_evaluation_are_never_counted_as_therapy(owner, child, signed_in):
    with_other_services(owner, child)
    log = log_of(child)
    family = text_of(child, edition=Edition.FAMILY)
    assert "had 8 therapy sessions in this period (240 minutes in all)." in family
    assert "There was 1 consultation with another adult." in family
    assert "There was 1 evaluation session." in family and "did not take place" not in family
    for text in (log, text_of(child, edition=Edition.CLINICAL)):
        assert "8 sessions attended 240 minutes of therapy 0 sessions missed" in text
        assert "1 consultation, 15 minutes 1 missed. 1 evaluation session, 60 minutes" in text
    assert (
        "Therapy in the period: 240 minutes (240 timed) "
        "Consultation in the period: 15 minutes (15 timed) Evaluation in the period: 60 minutes"
    ) in log
    assert (
        "8 sessions attended, 240 minutes of therapy, 0 missed; "
        "1 consultation, 15 minutes (1 missed); 1 evaluation session, 60 minutes"
    ) in text_of(child, edition=Edition.DISCHARGE)
    assert signed_in(owner).get("/clients/").context["clients"][0].last_seen == day(7)


def test_minutes_typed_for_another_length_are_not_billed(owner, child):
    visit = held(owner, child, minutes=50)
    drafted(visit, "Private", ("A", 45))
    visit.refresh_from_db()
    store_times(visit, visit.started_at, visit.started_at + timedelta(minutes=20))
    text = log_of(child)
    assert "Delivered 20 To check" in text
    assert "20 minutes (0 timed)" in text


def test_the_total_of_minutes_says_why_left_is_not_the_difference(owner, child, signed_in):
    for each in (child, build.child([owner], "Ana")):
        add_mandate(user=owner, client=each, minutes=30, starts_on=day(0))
    held(owner, child, minutes=50)
    page = signed_in(owner).get(reverse("minutes"), {"start": day(0), "end": day(6)})
    assert page.context["totals"] == {"owed": 60, "delivered": 50, "remaining": 30, "extra": 20}
    assert "Of those delivered, 20 min were extra." in page.text


def test_a_consultation_never_makes_up_therapy(owner, child):
    for service in ("individual", "consultation"):
        add_mandate(user=owner, client=child, minutes=30, starts_on=day(0), service=service)
    missed = record_absence(user=owner, client=child, on=day(1), attendance="student_absent")
    consult = held(owner, child, on=2, minutes=15, service="consultation")
    link = {"attendance": "make_up", "makes_up": missed.pk}
    with pytest.raises(ValidationError, match="of the same kind"):
        set_attendance(user=owner, participant_id=consult.pk, **link)

    visit = held(owner, child, on=3, minutes=20)
    set_attendance(user=owner, participant_id=visit.pk, **link)
    details = {"service": "consultation", "place": "", "is_practice": False}
    edit_session(user=owner, session_id=visit.session_id, **details)
    assert Participant.objects.awaiting_make_up().get() == missed

    Participant.objects.filter(pk=consult.pk).update(**link)  # as the first release allowed
    for rows in (delivered_and_owed(child, day(0), day(6)), standings([child], day(4))):
        delivered = {row.mandate.service: row.delivered for row in rows}
        assert delivered == {"individual": 0, "consultation": 35}


def test_a_missed_make_up_makes_nothing_up(owner, child):
    missed = record_absence(user=owner, client=child, on=day(1), attendance="student_absent")
    visit = build.past_visit(owner, child, day(2))
    set_attendance(user=owner, participant_id=visit.pk, attendance="make_up", makes_up=missed.pk)
    set_attendance(user=owner, participant_id=visit.pk, attendance="refused")
    log = log_of(child)
    assert "Refused Make-up for" in log
    assert "Made up on" not in log


def test_an_absence_is_made_up_only_once_the_make_up_has_ended(owner, child, signed_in):
    missed = record_absence(user=owner, client=child, on=day(1), attendance="student_absent")
    visit = build.running_visit(owner, child)
    set_attendance(user=owner, participant_id=visit.pk, attendance="make_up", makes_up=missed.pk)
    browser, url = signed_in(owner), reverse("client-visits", args=[child.pk])
    assert "Made up" not in log_of(child) + browser.get(url).text
    end_session(user=owner, session_id=visit.session_id, at=visit.started_at)
    assert "Made up on" in log_of(child)
    assert "Made up" in browser.get(url).text
