import csv
import io
from datetime import date, datetime, time

import pytest
from django.urls import reverse
from openpyxl import load_workbook

from tests import build, queries
from tests.jobs.fetching import downloaded, made
from tests.reports.reading import pages_of
from tests.reports.week import making as week
from tests.saving.pages import form_on
from tests.schedule import plans
from therapy.audit.models import AuditEvent
from therapy.cli import main
from therapy.clients.models import Client
from therapy.clients.services import set_archived
from therapy.elsewhere.columns import COLUMNS
from therapy.elsewhere.models import DistrictFormat
from therapy.elsewhere.views import logs
from therapy.notes.services import save_note, set_timed
from therapy.notes.signing import add_addendum, seal_of, sign_note, void_note
from therapy.sessions.models import Session

MARCH = {"start": "2025-03-01", "end": "2025-03-31"}


def signed(user, child, day, text="=1+1", code="OT-A"):
    visit = build.past_visit(user, child, date(2025, 3, day))
    save_note(user=user, participant_id=visit.pk, section="objective", text="")
    save_note(user=user, participant_id=visit.pk, text=text)
    set_timed(user=user, participant_id=visit.pk, lines=[(code, None)])
    return sign_note(user=user, participant_id=visit.pk)


def rows_in(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def file_for(browser, kind, **choices):
    return made(browser, "/services/", MARCH | choices | {"kind": kind})


def rows_for(browser):
    return rows_in(file_for(browser, "csv"))


def test_a_row_for_each_visit_that_counts(owner, outsider, child, signed_in):
    Client.objects.update(medicaid_id="0012345678")
    signed(owner, child, 4)
    plans.missed(owner, child, date(2025, 3, 6))
    build.past_visit(owner, child, date(2025, 3, 11))  # after the clocks changed
    void_note(user=owner, note=signed(owner, child, 12), reason="Wrong child")
    signed(outsider, build.child([outsider], "Theirs"), 4)
    set_archived(user=owner, client=child, archived=True)
    browser = signed_in(owner)
    held, missed, unsigned = rows_for(browser)
    facts = "004512|O'Neil|Zoë|03/04/2017|0012345678|03/04/2025|10:00 AM|10:30 AM|30|Individual|1"
    assert "|".join(list(held.values())[:11]) == facts
    assert (held["Code"], held["Signed"], held["Note"]) == ("OT-A", "Yes", "'=1+1")
    assert missed["Attendance"] == "Student absent"
    assert {missed[name] for name in ("Start", "Minutes", "Group size", "Signed")} == {""}
    assert (unsigned["Start"], unsigned["Signed"], unsigned["Code"]) == ("10:00 AM", "No", "")
    assert AuditEvent.objects.get(action="elsewhere.sheet").client_id == child.pk

    (sheet,) = load_workbook(io.BytesIO(file_for(browser, "xlsx")))
    cells = {top.value: cell for top, cell in zip(sheet[1], sheet[2], strict=True)}
    values = [cells[name].value for name in ("Student ID", "Date", "Start", "Minutes", "Note")]
    assert values == ["004512", datetime(2025, 3, 4), time(10), 30, "=1+1"]  # noqa: DTZ001
    assert (cells["Note"].data_type, sheet.max_row) == ("s", 4)


def test_no_column_names_another_child_and_queries_do_not_grow(owner, child, signed_in):
    note = signed(owner, child, 4, "Sat with Bastien Roux.", code="Bastien Roux")
    add_addendum(user=owner, note=note, text="Bastien Roux left.")
    note.participant.session.place = "Bastien Roux’s desk"
    note.participant.session.save()
    Client.objects.update(diagnosis="Twin of Bastien Roux")
    peer = build.child([owner], "Bastien", "Roux")
    every = [{"key": key, "heading": ""} for key in COLUMNS]
    DistrictFormat.objects.create(user=owner, columns=every)
    browser = signed_in(owner)
    (row,) = rows_for(browser)
    assert row["Note"].startswith("Sat with [another child].\nAddendum by Test Therapist")
    assert "Bastien" not in str(row) + browser.get("/elsewhere/").text
    before = [
        queries.count_of(downloaded, browser, "/services/", MARCH | {"kind": "csv"}),
        queries.count_of(browser.get, "/elsewhere/"),
    ]
    signed(owner, peer, 5), signed(owner, child, 6)
    after = [
        queries.count_of(downloaded, browser, "/services/", MARCH | {"kind": "csv"}),
        queries.count_of(browser.get, "/elsewhere/"),
    ]
    # The trail stores a list of two children.
    assert all(now <= then + 1 for then, now in zip(before, after, strict=True))


def test_her_columns_feed_the_sheet_and_the_copy_buttons(owner, assistant, child, signed_in):
    signed(owner, child, 4)
    browser, url = signed_in(owner), "/elsewhere/columns/"
    page = {k: v for k, v in form_on(browser.get(url)).data.items() if not k.startswith("use_")}
    assert "Tick at least one" in browser.post(url, page).text
    page |= {"use_date": "on", "use_start": "on", "use_student": "on", "order": "start student"}
    assert "already headed" in browser.post(url, page | {"heading_start": "date"}).text
    browser.post(url, page | {"heading_date": "=DOS", "dates": "iso", "times": "twenty_four"})
    (row,) = rows_for(browser)
    assert [*row.items()] == [("Start", "10:00"), ("Student", str(child)), ("'=DOS", "2025-03-04")]
    fields = browser.get("/elsewhere/").context["fields"]
    assert [each.text for each in fields] == list(row.values())
    assert "Medicaid ID" in rows_for(signed_in(assistant))[0]
    browser.post(url, {"reset": "1"})
    assert "Medicaid ID" in rows_for(browser)[0]


def test_numbers_are_checked_and_printed_and_change_no_seal(owner, child, signed_in):
    note, browser = signed(owner, child, 4), signed_in(owner)
    Client.objects.update(medicaid_id="0012345678")
    unseen = build.child([owner], "Corentin")
    plans.mandate(owner, unseen, starts_on=date(2025, 3, 3))
    page = {"save": "profile", "full_name": "Test Therapist", "license_number": "OT-0042"}
    for npi, problem in (("1234567839", "not a valid NPI"), ("12345678931", "ten digits")):
        assert problem in browser.post(reverse("account"), page | {"npi": npi}).text
    browser.post(reverse("account"), page | {"npi": "123-456 7893"})
    (row,) = rows_for(browser)
    assert (row["License"], row["NPI"]) == ("OT-0042", "1234567893")
    log = week.text_of(file_for(browser, "service-log"))
    assert "License OT-0042 · NPI 1234567893" in log
    assert "Medicaid ID: 0012345678" in log
    assert "Corentin" in log
    assert "=1+1" in week.text_of(file_for(browser, "notes"))
    note.signature.refresh_from_db()
    assert AuditEvent.objects.get(action="note.sign").detail["digest"] == seal_of(note.signature)


def test_a_file_that_cannot_be_made_says_why(owner, child, signed_in, monkeypatch):
    signed(owner, child, 4)
    monkeypatch.setitem(logs.MOST_PRINTED, "notes", 0)
    for name, period, why in (
        ("csv", {"end": "2025-03-02"}, "No visits were recorded"),
        ("xlsx", {"end": "2025-02-02"}, "ends before it starts"),
        ("notes", {}, "Choose a shorter period"),
    ):
        assert why in signed_in(owner).post("/services/", MARCH | period | {"kind": name}).text


@pytest.fixture
def report(monkeypatch, tmp_path):
    monkeypatch.setattr("therapy.cli.report.open_database", lambda _folder: None)

    def run(*flags, kind="service-log"):
        period = ["--from", MARCH["start"], "--to", MARCH["end"]]
        out = tmp_path / "services.CSV"
        status = main(["report", "--kind", kind, *period, "--out", str(out), *flags])
        return status or rows_in(out.read_bytes())

    return run


def test_by_command(owner, outsider, child, report):
    signed(owner, child, 4)
    signed(outsider, build.child([outsider], "Theirs", "Abel"), 5)
    assert [row["Date"] for row in report("--all")] == ["2025-03-05", "2025-03-04"]
    assert [row["Date"] for row in report("--all", "--user", "Owner")] == ["03/04/2025"]
    (row,) = report("--client", "004512", "--no-notes")
    assert "Note" not in row
    assert report("--all", kind="notes") == report("--all", "--user", "nobody") == 2
    assert report("--client", "004512", "--user", "outsider") == 2


def test_printed_logs_keep_children_who_have_left(owner, child, signed_in, report, tmp_path):
    signed(owner, child, 4)
    unseen = build.child([owner], "Unseen")
    plans.mandate(owner, unseen, starts_on=date(2025, 3, 3), ends_on=date(2025, 3, 14))
    for each in (child, unseen):
        set_archived(user=owner, client=each, archived=True)
    out = tmp_path / "logs.pdf"
    period = ["--from", MARCH["start"], "--to", MARCH["end"]]
    assert not main(["report", "--all", "--kind", "service-log", *period, "--out", str(out)])
    for text in (
        " ".join(pages_of(out.read_bytes())),
        week.text_of(file_for(signed_in(owner), "service-log")),
    ):
        assert child.given_name in text
        assert "Unseen" in text


def test_a_consult_has_no_group_and_a_school_narrows_the_sheet(owner, child, signed_in):
    visit = build.past_visit(owner, child, date(2025, 3, 4))
    Session.objects.update(service="consultation")
    save_note(user=owner, participant_id=visit.pk, section="with_whom", text="Teacher")
    Client.objects.update(school="North")
    signed(owner, build.child([owner], "Anouk", school="South"), 5)
    (row,) = rows_in(file_for(signed_in(owner), "csv", school="North"))
    assert (row["Service"], row["Group size"]) == ("Consultation", "")
    assert row["Note"] == "Consulted with: Teacher"
