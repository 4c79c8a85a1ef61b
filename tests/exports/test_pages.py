"""Who gets what from the browser."""

import io
from datetime import date

import openpyxl
import pytest
from django.utils import timezone

from tests import build
from tests.exports.moving import files_in, rows_of
from tests.jobs.fetching import downloaded
from therapy.audit.models import AuditEvent
from therapy.notes.services import save_note
from therapy.sessions.services import start_session

URL = "/export/"


@pytest.fixture
def children(owner, outsider, admin, child):
    others = {"Al": [owner], "Bo": [admin], "Cy": [outsider]}
    return {"Zoë": child} | {name: build.child(team, name) for name, team in others.items()}


def download(browser, url=URL, **choices):
    form = {"reach": "CASELOAD", "content": "records", "format": "zip"} | choices
    response = downloaded(browser, url, form)
    return response["Content-Disposition"].split('"')[1], response.getvalue()


def names_in(files):
    return {row["given_name"] for row in rows_of(files["roster.csv"])}


def test_a_caseload_is_hers_alone_whatever_she_asks_for(owner, children, signed_in):
    files = files_in(download(signed_in(owner), reach="CLINIC")[1])
    assert names_in(files) == {"Zoë", "Al"}
    assert not {"audit.csv", "clinic.csv"} & files.keys()
    assert not any(str(children["Cy"].pk).encode() in content for content in files.values())
    events = AuditEvent.objects.filter(action="client.export")
    assert {each.client_id for each in events} == {children[name].pk for name in ("Zoë", "Al")}


def test_the_clinic_adds_the_trail_but_no_child_outside_an_admins_care(admin, children, signed_in):
    browser = signed_in(admin)
    assert "3 other children are left out" in browser.get(URL).text
    files = files_in(download(browser, reach="CLINIC")[1])
    assert names_in(files) == {"Bo"}
    assert rows_of(files["audit.csv"])
    assert not any("O'Neil" in content.decode() for content in files.values())


def test_one_child_without_the_names_of_the_group(owner, child, children, signed_in):
    session = start_session(user=owner, clients=[child, children["Al"]], at=timezone.now())
    visit = session.participants.get(client=child)
    save_note(user=owner, participant_id=visit.pk, text="Zoë dealt to Al.")
    name, data = download(signed_in(owner), f"/clients/{child.pk}/export/")
    files = files_in(data)
    assert (names_in(files), name.startswith("deftdeck-child-")) == ({"Zoë"}, True)
    assert "Zoë dealt to [another child]." in files["notes.csv"].decode()


def test_who_may_export(child, assistant, outsider, signed_in):
    address = f"/clients/{child.pk}/export/"
    assert [signed_in(assistant).post(each).status_code for each in (URL, address)] == [403, 403]
    assert signed_in(outsider).post(address).status_code == 404


def test_a_research_workbook_names_nobody(owner, child, goal, signed_in):
    build.past_visit(owner, child, date(2025, 3, 3), goal=goal, successes=4, trials=5)
    name, data = download(signed_in(owner), content="research", format="xlsx")
    book = openpyxl.load_workbook(io.BytesIO(data))
    result = dict(zip(*book["results"].values, strict=True))
    assert (name, result["successes"], result["trials"]) == ("deftdeck-research.xlsx", 4, 5)
    text = str([list(sheet.values) for sheet in book])
    assert [word for word in ("Zoë", "004512", goal.title, "2025") if word in text] == []
