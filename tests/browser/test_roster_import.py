from datetime import date

from playwright.sync_api import expect

from tests import build
from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from therapy.clients.models import Client
from therapy.clients.services import set_archived

ROSTER = """Fall caseload
Student ID;Name;DOB;Grade;Teacher;Role;Password
004512;O'Neil, Zoë;04/03/2017;3;Ms. Rivera;student;hunter2
004513;Nguyễn, An;01/02/2018;2;Mr. Cole;student;hunter2
004514;Kowalski, Łukasz;11/09/2016;4;Ms. Rivera;student;hunter2
004515;Lee, Sam;;;;student;hunter2
004516;Day, Bo;;;;student;hunter2
900;Rivera, Pat;;;;teacher;hunter2
"""


def choose(page, file, text):
    file.write_text(text, encoding="utf-8")
    page.get_by_label("Roster file").set_input_files(file)
    page.get_by_role("button", name="Preview").last.tap()


def check(page, heading, name):
    expect(page.get_by_role("heading", name=heading)).to_be_visible()
    check_page(page, name)
    assert cold_bytes(page) <= PAGE_BUDGET


def test_from_a_faulty_file_to_the_caseload(her_tablet, owner, outsider, child, tmp_path):
    archived = build.child([owner], "Sam", "Lee", external_id="004515")
    set_archived(user=owner, client=archived, archived=True)
    build.child([outsider], "Bo", "Day", external_id="004516")
    page = her_tablet
    page.goto("/clients/import/")
    check(page, "Import a roster", "import-choose")

    choose(
        page,
        tmp_path / "faulty.csv",
        "Name,DOB\nAl Ray,2017-02-30\n,2018-01-01\nLee, Sam,2018-01-01",
    )
    check(page, "Nothing was imported", "import-problems")
    expect(page.get_by_text("Row 2, column “DOB”")).to_be_visible()

    choose(page, tmp_path / "roster.csv", ROSTER)
    check(page, "Which date is 04/03/2017?", "import-date-order")
    page.get_by_role("button", name="March 4, 2017").tap()

    check(page, "Check before importing", "import-preview")
    expect(page.get_by_text("Sam Lee is discharged, and stays so")).to_be_visible()
    assert Client.objects.count() == 3

    page.get_by_role("button", name="Import 3 children").tap()
    expect(page.get_by_text("2 added, 1 changed, 1 unchanged, 2 skipped")).to_be_visible()
    assert page.url.endswith("/clients/")
    assert owner.clients.get(given_name="Łukasz").birth_date == date(2016, 9, 11)
