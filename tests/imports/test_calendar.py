from zoneinfo import ZoneInfo

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests import build
from therapy.imports.calendar.reading import read_calendar
from therapy.imports.problems import BadFile
from therapy.schedule.models import Closure


def read(text):
    """The entries that would be saved."""
    found = read_calendar(text, 2026, ZoneInfo("America/Los_Angeles"))
    return [f"{e.kind} {e.starts_on:%y%m%d}-{e.ends_on:%y%m%d}" for e in found if e.kind]


def ics(*events):
    body = "".join(f"BEGIN:VEVENT\nUID:{n}\n{e}\nEND:VEVENT\n" for n, e in enumerate(events))
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{body}END:VCALENDAR\n"


@pytest.mark.parametrize(
    "text",
    [
        "Nov 25-27 Thanksgiving",
        "• Thanksgiving Break: November 25th – 27th, 2026",
        "Wed-Fri, Nov. 25 - 27\tNo School",
        "Wednesday, November 25 through Friday, November 27 (schools closed)",
        "25-27 November Thanksgiving",
        "25-Nov-26\t27-Nov-26\tThanksgiving",
        "11/25-27 Thanksgiving",
        'Start, End, Event\n"Nov 25, 2026", "Nov 27, 2026", Thanksgiving',
        "2026-11-25 to 2026-11-27",
        "NOVEMBER 2026\n24 Early release\n25-27 Thanksgiving",
        "Nov 24\nEarly release\nNov 25-27\nThanksgiving",
        "Early release days:\nNov 24\nHolidays:\nNov 25-27",
        "Nov 24 1/2 day; Nov 25-27 Thanksgiving (classes resume Nov 30)",
        "Nov 24 Thanksgiving recess begins at end of day\nNov 27 Recess ends",
    ],
)
def test_one_break_as_districts_write_it(text):
    assert read(text) == ["holiday 261125-261127"]


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("12/21/26 – 1/1/27 Winter break", ["holiday 261221-270101"]),
        ("Dec 21 - Jan 1, 2027 Winter break", ["holiday 261221-270101"]),
        ("2027-28 Calendar\nJan 17 MLK Day", ["holiday 280117-280117"]),
        ("Feb 12 & 15 No school", ["holiday 270212-270212", "holiday 270215-270215"]),
        ("Dec 21 Winter break begins\nJan 4 Classes resume", ["holiday 261221-270103"]),
        ("11/11,11/26 No school", ["holiday 261111-261111", "holiday 261126-261126"]),
        ("March 26 Good Friday", ["holiday 270326-270326"]),
        ("Aug 20 First day for teachers\nAug 24 First day of school", ["first_day 260824-260824"]),
        ("June 10 Last day of school (early release)", ["last_day 270610-270610"]),
        ("Jan 25 First day of second semester\nDec 18 Last day before break", []),
        ("Nov 24 - 2 hour early dismissal for Thanksgiving\nDec 10 Holiday concert", []),
        ("Oct 9 No school for elementary only\nApr 2 Snow make-up day", []),
    ],
)
def test_what_a_line_means(text, entries):
    assert read(text) == entries


def test_a_doubtful_line_is_shown_and_not_saved():
    text = "Feb 30 Holiday\nTue, Sep 7 Labor Day\nDec 21-1 Break\nSpring break: late March"
    found = read_calendar(text, 2026, ZoneInfo("UTC"))
    assert [(each.kind, bool(each.doubt)) for each in found] == [("", True)] * 4


def test_a_calendar_file():
    assert read(
        ics(
            "SUMMARY:Thanksgiving\nDTSTART;VALUE=DATE:20261125\nDTEND;VALUE=DATE:20261128",
            "SUMMARY:Labor Day\nDTSTART;VALUE=DATE:20200907\nRRULE:FREQ=YEARLY;BYMONTH=9;BYDAY=1MO",
            "SUMMARY:No school\nDTSTART:20261009T150000Z\nDTEND:20261010T003000Z",
            "SUMMARY:Holiday concert\nDTSTART:20261210T020000Z\nDTEND:20261210T030000Z",
            "SUMMARY:Picture day\nDTSTART;VALUE=DATE:20261001",
            "SUMMARY:No school\nSTATUS:CANCELLED\nDTSTART;VALUE=DATE:20261002",
            "SUMMARY:Last year’s holiday\nDTSTART;VALUE=DATE:20251002",
        )
    ) == ["holiday 260907-260907", "holiday 261009-261009", "holiday 261125-261127"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("25/11/2026 Holiday", "day before the month"),
        ("Holidays", "No dates"),
        (ics("SUMMARY:Holiday\nDTSTART:soon"), "damaged"),
        (ics("SUMMARY:Holiday\nDTSTART;VALUE=DATE:20261002")[:-20], "damaged"),
        (ics("SUMMARY:No school\nDTSTART:20261002T080000\nRRULE:FREQ=SECONDLY"), "too often"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(BadFile, match=cause):
        read(text)


def test_a_preview_is_corrected_saved_twice_and_removed(owner, signed_in):
    browser, url = signed_in(owner), reverse("calendar-year")
    file = SimpleUploadedFile("year.txt", b"Nov 25-27 Thanksgiving\nNov 3 Election Day")
    rows = browser.post(url, {"file": file, "year": 2026}).context["rows"]
    assert not Closure.objects.exists()
    sent = {f.html_name: f.value() for form in (rows.management_form, *rows) for f in form}
    for _twice in range(2):
        page = browser.post(url, sent | {"form-1-kind": "holiday"}, follow=True)
    assert "0 dates added. 2 were there already." in page.text
    assert [each.reason for each in Closure.objects.all()] == ["Election Day", "Thanksgiving"]
    browser.post(reverse("calendar-clear"), {"year": 2026})
    assert not Closure.objects.exists()


def test_she_must_choose_a_school_if_colleagues_have_others(owner, outsider, signed_in):
    build.child([outsider], "Ana", school="Elsewhere")
    page = signed_in(owner).post(reverse("calendar-year"), {"text": "Nov 26", "year": 2026})
    assert list(page.context["form"].errors) == ["school"]


@pytest.mark.parametrize("end", [" \n", "\t \r\n"])
def test_spaces_at_the_ends_of_a_files_lines_change_nothing(end):
    event = "DTSTART;VALUE=DATE:20261125\nDTEND;VALUE=DATE:20261128\nSUMMARY:No@school"
    text = ics(event).replace("\n", end).replace("@", " \r\n ")
    assert read(text) == ["holiday 261125-261127"]


def test_she_must_say_what_a_day_with_an_unknown_name_is(owner, signed_in):
    browser, url = signed_in(owner), reverse("calendar-year")
    text = "Nov 9 Diwali\nNov 10 Picture day\nNov 14 Fun run\nNov 24 Early release\nDec 10 Concert"
    page = browser.post(url, {"text": text, "year": 2026}).context
    assert [row["reason"].value() for row in page["unknown"]] == ["Diwali", "Picture day"]
    rows = page["rows"]
    sent = {f.html_name: f.value() for form in (rows.management_form, *rows) for f in form}
    sent["form-0-kind"] = "holiday"
    assert browser.post(url, sent).text.count("Is there school that day?") == 1
    assert not Closure.objects.exists()
    browser.post(url, sent | {"rest_have_school": "on"})
    assert Closure.objects.get().reason == "Diwali"
