from datetime import date

import pytest
from django.urls import reverse

from tests import build
from tests.reports.reading import START, pages_of
from therapy.audit.models import AuditEvent
from therapy.notes.services import save_note
from therapy.reports.forms import default_period, presets
from therapy.schedule.mandates import add_mandate

PERIOD = {"start": "2025-09-01", "end": "2025-11-30"}


@pytest.fixture
def url(child):
    return reverse("report-pdf", args=[child.pk])


@pytest.mark.parametrize("name", ["report", "report-pdf", "report-page", "report-sessions"])
def test_for_the_care_team_only(name, child, owner, assistant, outsider, admin, signed_in, client):
    url = reverse(name, args=[child.pk])
    users = (owner, assistant, outsider, admin)
    assert [signed_in(user).get(url, PERIOD).status_code for user in users] == [200, 200, 404, 404]
    assert signed_in(outsider).get(url, {"preset": "x"}).status_code == 404
    assert "login" in client.get(url, PERIOD).url


def test_the_pdf_is_inline_signed_by_the_user_and_audited(child, owner, url, signed_in):
    visit = build.past_visit(owner, child, START)
    save_note(user=owner, participant_id=visit.pk, text="Cheerful")
    response = signed_in(owner).get(url, PERIOD | {"notes": "on"})
    assert response["Content-Type"] == "application/pdf"
    assert response["Content-Disposition"].startswith("inline")
    assert "no-store" in response["Cache-Control"]
    assert "Cheerful Test Therapist, OTR/L Signature" in pages_of(response.content)[0]
    event = AuditEvent.objects.get(action="report.print")
    assert (event.user, event.client_id) == (owner, child.pk)
    assert event.detail == PERIOD | {"kind": "progress", "notes": True}
    assert "Cheerful" not in pages_of(signed_in(owner).get(url, PERIOD).content)[0]


@pytest.mark.parametrize(
    ("kind", "title", "has_notes"),
    [("notes", "Session notes", True), ("service-log", "Service log", False)],
)
def test_the_other_kinds(child, owner, assistant, outsider, url, signed_in, kind, title, has_notes):
    save_note(user=owner, participant_id=build.past_visit(owner, child, START).pk, text="Cheerful")
    query = {"kind": kind, "preset": "everything"}
    assert signed_in(outsider).get(url, query).status_code == 404
    (page,) = pages_of(signed_in(assistant).get(url, query, follow=True).content)
    assert f"Zoë O'Neil · {title}" in page
    assert ("Cheerful" in page) == has_notes
    detail = AuditEvent.objects.get(action="report.print").detail
    assert (detail["kind"], detail["notes"]) == (kind, has_notes)
    add_mandate(user=owner, client=child, minutes=30, starts_on=START)
    widest = {"kind": kind, "start": "2000-01-01", "end": "2099-12-31"}
    assert "Sep 1, 2025" in pages_of(signed_in(owner).get(url, widest).content)[0]


def test_the_widest_period(owner, child, goal, url, signed_in):
    build.past_visit(owner, child, START, goal=goal, successes=4, trials=5)
    response = signed_in(owner).get(url, {"start": "2000-01-01", "end": "2099-12-31"})
    assert "4 of 5 tries (80%)" in pages_of(response.content)[0]


@pytest.mark.parametrize(
    ("query", "field", "message"),
    [
        (PERIOD | {"end": "2025-08-31"}, "end", "ends before it starts"),
        (PERIOD | {"start": "2025-02-30"}, "start", "valid date"),
        (PERIOD | {"kind": "bill"}, "kind", "valid choice"),
        ({"preset": "unknown"}, "start", "required"),
    ],
)
def test_a_bad_period_is_explained_beside_its_field(owner, url, signed_in, query, field, message):
    form = signed_in(owner).get(url, query, follow=True).context["form"]
    assert message in form.errors[field][0]
    assert form[field].value() == query.get(field, "")
    assert not AuditEvent.objects.filter(action="report.print").exists()


def test_a_preset_leads_to_its_dates(owner, child, clinic, url, signed_in):
    build.past_visit(owner, child, START)
    response = signed_in(owner).get(url, {"preset": "everything", "notes": "on", "end": "bad"})
    query = f"kind=progress&edition=family&start={START}&end={clinic.today()}&notes=on"
    path, given = response.url.split("?")
    assert (path, sorted(given.split("&"))) == (url, sorted(query.split("&")))


@pytest.mark.parametrize(
    ("today", "name", "start"),
    [
        ("2026-01-15", "three-months", "2025-10-16"),
        ("2026-05-31", "three-months", "2026-03-01"),
        ("2026-01-15", "last-month", "2025-12-01"),
        ("2026-07-31", "school-year", "2025-08-01"),
        ("2026-08-01", "school-year", "2026-08-01"),
    ],
)
def test_presets(child, today, name, start):
    assert str(presets(child, date.fromisoformat(today))[name].start) == start


def test_the_default_period_reaches_back_to_a_child_last_seen_long_ago(owner, child):
    build.past_visit(owner, child, START)
    assert default_period(child, date(2025, 10, 15)).start == date(2025, 7, 16)
    assert default_period(child, date(2026, 6, 1)).start == START
