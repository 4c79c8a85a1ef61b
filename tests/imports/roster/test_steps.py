"""The steps before the preview: pasting, naming the columns, and choosing children."""

import re
from datetime import date, timedelta

from django.utils import timezone

from tests.imports.files import ROSTER_URL, hidden, submit, upload, workbook
from therapy.clients.models import Client
from therapy.imports.models import Upload

SCHOOL = "id,name,school,grade,dob\n" + "".join(
    f"{n},Kid{n} Lee,{'Elm' if n % 2 else 'Oak'},{n % 12},3/4/2017\n" for n in range(1200)
)


def names():
    return sorted(map(str, Client.objects.all()))


def test_pasted_cells_and_a_workbook_under_any_name(signed_in, owner):
    browser = signed_in(owner)
    submit(browser, browser.post(ROSTER_URL, {"pasted": "\tName\tGrade\r\n\tRay, Zoë\t3\r\n"}))
    submit(browser, upload(browser, workbook([["Name", "DOB"], ["Bo Day", date(2017, 3, 4)]])))
    assert names() == ["Bo Day", "Zoë Ray"]


def test_columns_can_be_reassigned(signed_in, owner):
    browser = signed_in(owner)
    page = submit(browser, upload(browser, "first,last,Room\nRay,Al,3"), go="columns")
    assert '<option value="given_name" selected>' in page.text
    twice = submit(browser, page, go="assign", column_0="given_name", column_1="given_name")
    assert "“first” is read as this too" in twice.text
    assert "Choose the column with" in submit(browser, page, go="assign", column_2="grade").text
    choices = {"column_0": "family_name", "column_1": "given_name", "column_2": "grade"}
    submit(browser, submit(browser, page, go="assign", **choices))
    assert Client.objects.values_list("given_name", "grade").get() == ("Al", "3")


def test_with_no_known_header_she_says_which_row_is_one(signed_in, owner):
    browser = signed_in(owner)
    page = upload(browser, "Classe 2\nNom;Né le\nRay, Al;24/3/2017")
    choices = {"go": "assign", "column_0": "full_name", "column_1": "birth_date"}
    assert "Choose a row, or None" in submit(browser, page, **choices).text
    preview = submit(browser, page, header_row="2", **choices)
    assert "from “Né le”" in preview.text
    submit(browser, preview)
    page = browser.post(ROSTER_URL, {"pasted": "Day, Bo\t2018-01-02\nFox, Cy\t"})
    submit(browser, submit(browser, page, header_row="0", **choices))
    assert names() == ["Al Ray", "Bo Day", "Cy Fox"]


def test_choosing_from_a_whole_school(signed_in, owner):
    def listed(page):
        return re.findall(r'name="take" value="(\d+)"', page.text)

    browser = signed_in(owner)
    # Neither fault is in a row that she takes, and the date that settles the order is not either.
    page = upload(browser, SCHOOL + 'x,Di Kim,,,soon\ny,Ed Ng,,,24/3/2017\nz,"Open')
    assert len(listed(page)) == 50
    assert "Check at least one" in submit(browser, page, go="preview").text
    page = submit(browser, page, take=["2", "3"], page="2")
    assert listed(page)[0] == "52"
    page = submit(browser, page, words="lee, KID1199")
    assert listed(page) == ["1201"]
    page = submit(browser, page, take="1201", only_chosen="on")
    assert listed(page) == ["2", "3", "1201"]
    page = submit(browser, page, take=["2", "1201"], school="Oak", grade="4", pick="all")
    preview = submit(browser, page, take=listed(page), go="preview")
    assert "Import 102 children" in preview.text
    assert "could not be read" in preview.text
    submit(browser, preview)
    assert set(names()) == {f"Kid{n} Lee" for n in (0, 1199, *range(4, 1200, 12))}
    assert {client.birth_date for client in Client.objects.all()} == {date(2017, 4, 3)}


def test_taking_everyone_needs_no_field_for_each(signed_in, owner):
    browser = signed_in(owner)
    page = submit(browser, upload(browser, SCHOOL), pick="all")
    question = submit(browser, page, take=hidden(page)["shown"].split(), go="preview")
    preview = submit(browser, question, date_order="mdy")
    assert "Import 1200 children" in preview.text
    assert sum(map(len, hidden(preview).values())) < 1000


def test_an_upload_is_unreadable_without_its_page_and_soon_gone(signed_in, owner):
    browser = signed_in(owner)
    page = upload(browser, "name\nAl Ray")
    name, key = hidden(page)["upload"].split(".")
    assert key not in repr([*Upload.objects.values(), dict(browser.session)])
    for ticket in (f"{name}.{'0' * 64}", name, "x"):
        assert "expired" in submit(browser, page, upload=ticket).text
    Upload.objects.update(at=timezone.now() - timedelta(hours=3))
    assert "expired" in submit(browser, page).text
    assert not Upload.objects.exists()
    submit(browser, upload(browser, "name\nAl Ray"))
    assert bytes(Upload.objects.get().content) == b""
