from datetime import date, timedelta

import pytest
from django.urls import reverse

from tests.imports.files import ROSTER_URL, hidden, submit, upload, workbook
from therapy.accounts.models import Clinic
from therapy.clients.models import Client
from therapy.goals.models import Goal
from therapy.imports.history import undo_import
from therapy.imports.models import Import
from therapy.imports.problems import BadFile
from therapy.imports.questions import Question, Unanswered
from therapy.imports.roster.plan import plan_import
from therapy.imports.roster.services import import_roster
from therapy.imports.roster.sheet import read_sheet
from therapy.schedule.mandates import edit_mandate, end_mandate
from therapy.schedule.models import Mandate
from therapy.schedule.periods import DAY, owed_between

SHOES = "Al will tie both shoes in 4 of 5 trials across 3 consecutive sessions."
CUTS = "Al will cut along a line with 80% accuracy across 3 consecutive sessions."
WEEKLY = "Individual, 2 × 30 min a week"


def planned(headers, cells):
    return plan_import(read_sheet(f"Name|{headers}\nAl Ray|{cells}".encode()), user=None)


def run(text):
    return import_roster(user=None, sheet=read_sheet(text.encode()), therapist=None)


def listing(amount, start="", end=""):
    return run(f"ID,Name,OT minutes,Start date,End date\n1,Al Ray,{amount},{start},{end}")


def stored():
    return [(each.amount, each.starts_on, each.last_day) for each in Mandate.objects.all()]


@pytest.fixture
def today(clinic):
    return Clinic.load().today()


@pytest.mark.parametrize(
    ("headers", "cells", "expected"),
    [
        ("Minutes|Frequency", "30|2x/week", WEEKLY),
        ("Minutes|Frequency", "120|Monthly", "Individual, 120 min a month"),
        ("Duration|Frequency", "30 mins.|Twice a week", WEEKLY),
        ("Frequency|Period", "2x30|Weekly", WEEKLY),
        ("Mandate", "2x30", WEEKLY),
        ("Session length|Weekly minutes", "30|60", WEEKLY),
        ("Minutes|Frequency|Per|Total minutes", "30|2|week|60", WEEKLY),
        ("Minutes|Frequency|Individual/Group", "30|weekly|Group", "Group, 30 min a week"),
        ("Mandate|Group size", "2x30|3", "Group, 2 × 30 min a week"),
        ("Direct|Consult|Minutes|Frequency", "|X|15|Monthly", "Consultation, 15 min a month"),
        ("OT services", "2 x 30 min weekly", WEEKLY),
        ("Mandate", "30 minutes, 2 times per week", WEEKLY),
        ("Mandate", "30x2/wk 1:1", WEEKLY),
        ("Mandate", "two 30-minute sessions a week", WEEKLY),
        ("Mandate", "1/2 hour 2x weekly", WEEKLY),
        ("Minutes per week|Frequency", "60|2x/week", WEEKLY),
        ("Minutes per session|Sessions per week", "30|2", WEEKLY),
        ("Session length|Frequency", "30|Weekly", "Individual, 1 × 30 min a week"),
        ("Hours|Frequency", "1.5|Monthly", "Individual, 90 min a month"),
        ("Minutes|Frequency|Duration", "1,080|Annually|36 weeks", "Individual, 1080 min a year"),
        ("Minutes|Frequency", "15|Daily", "Individual, 5 × 15 min a week"),
        ("Service|Minutes|Frequency", "OT - Group|30|1x/wk", "Group, 1 × 30 min a week"),
        (
            "Direct minutes/week|Group minutes/week|Consult (min/month)",
            "30|0|15",
            "Individual, 30 min a week; Consultation, 15 min a month",
        ),
        ("Services", "2x30 weekly; 15 min/mo consult", f"{WEEKLY}; Consultation, 15 min a month"),
        (
            "Service 1|Minutes 1|Frequency 1|Service 2|Minutes 2|Frequency 2",
            "Speech|20|Weekly|OT|30|2x/week",
            WEEKLY,
        ),
        ("Service|Minutes|Frequency|Goal", f"Physical Therapy|30|Weekly|{SHOES}", ""),
        ("Minutes|Frequency", "N/A|As needed", ""),
        ("OT|Period|Time|Start date", "Kim|3|9:30|someday", ""),
    ],
)
def test_a_mandate_is_read_as_districts_write_it(clinic, headers, cells, expected):
    plan = planned(headers, cells)
    assert "; ".join(str(each.mandate) for each in plan.mandates) == expected
    assert (len(plan.added), plan.goals.goals) == (1, [])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("30|1-2x/week", "a range"),
        ("-30|Weekly", "a range"),
        ("up to 30|Weekly", "“up” is not understood"),
        ("30 weekly|Monthly", "say different things"),
        ("1|Weekly", "a unit"),
        ("2x30x5|Weekly", "two different things|too many"),
        ("30|Bi-weekly", "What does “biweekly” mean"),
        ("30|2x", "does not say how often"),
        ("120|4x/month", "of each session, or of them all"),
        ("30|Weekly\nAl Ray|20|Weekly", "same service on the same days"),
    ],
)
def test_what_could_mean_two_things_names_the_cause(clinic, cells, cause):
    with pytest.raises((BadFile, Unanswered), match=cause):
        planned("Minutes|Frequency", cells)


@pytest.mark.parametrize(
    ("cells", "kept"),
    [
        ("30|Bi-monthly", []),
        ("30|semi-monthly", []),
        ("30|every other month", []),
        ("30|every 3 weeks", []),
        ("2x30 weekly; 15 min consult per semester|", [WEEKLY]),
    ],
)
def test_a_period_that_no_mandate_has_costs_only_that_mandate(signed_in, owner, cells, kept):
    browser = signed_in(owner)
    page = upload(browser, f"Name|Minutes|Frequency\nAl Ray|{cells}\nBo Day|30|2x/week")
    assert "a mandate was left out" in page.text and "Row 2: In" in page.text
    submit(browser, page)
    found = {str(each): [*map(str, each.mandates.all())] for each in Client.objects.all()}
    assert found == {"Al Ray": kept, "Bo Day": [WEEKLY]}


@pytest.mark.parametrize(
    ("cells", "answer", "expected"),
    [
        ("30|every other week", None, "30 min every two weeks"),
        ("2x30 every 2 weeks|", None, "2 × 30 min every two weeks"),
        ("30 min/2 weeks|", None, "30 min every two weeks"),
        ("60|Quarterly", None, "60 min a quarter"),
        ("30|2x per quarter", None, "2 × 30 min a quarter"),
        ("1x30|Bi-weekly", "two_weeks", "1 × 30 min every two weeks"),
        ("30|biweekly", "week", "2 × 30 min a week"),
    ],
)
def test_two_weeks_and_quarters(clinic, cells, answer, expected):
    sheet = read_sheet(f"Name|Minutes|Frequency\nAl Ray|{cells}".encode())
    sheet.answers.given = {Question("What does “biweekly” mean in this list?", "", {}).name: answer}
    (change,) = plan_import(sheet, user=None).mandates
    assert str(change.mandate) == f"Individual, {expected}"


def test_powerschools_status_numbers_are_read(clinic):
    plan = run("Name,Enroll_Status\nAl Ray,0\nBo Day,2\nCy Fay,-1\nDi May,3")
    assert plan.skipped == [(3, "marked transferred out"), (5, "marked graduated")]
    assert not run("Name,Status\nEd Kay,1").skipped


def test_an_inactive_child_is_skipped_with_her_further_rows(clinic):
    plan = run("Name,Status,Mandate\nAl Ray,INACTIVE,2x30\n,,1x30 group\nBo Day,Active,2x30")
    assert plan.skipped == [(2, "marked inactive"), (3, "marked inactive")]
    assert str(Client.objects.get()) == str(Mandate.objects.get().client) == "Bo Day"


def test_one_list_sets_up_a_child_once_and_is_undone_whole(signed_in, owner, today):
    later = today + timedelta(days=200)
    headers = (
        "Student ID,Student,Case Manager,Parent/Guardian,Home Language,Medicaid #,Annual Review"
    )
    rows = [
        [*headers.split(","), "Service", "Minutes", "Frequency", "End Date", "Goal 1", "Goal 2"],
        [7, "Al Ray", "Pat Ito", "Jo Ray", "Español", (4512, "000000"), later],
        [None] * 7 + ["Consult", 15, "Monthly"],
        [7, "Al Ray", *[None] * 5, "OT", 30, "2x/week", later, SHOES],
    ]
    rows[1] += ["OT", 30, "2x/week", later, SHOES, CUTS]
    browser = signed_in(owner)
    page = upload(browser, workbook(rows))
    for words in ("Import 1 child", "Pat Ito", "Jo Ray", "Spanish", "004512", WEEKLY, CUTS):
        assert words in page.text
    assert "epeats row" not in page.text
    browser.post(ROSTER_URL, hidden(page))
    al = Client.objects.get()
    assert (al.medicaid_id, al.language, al.review_on) == ("004512", "es", later)
    assert stored() == [("15", today, None), ("2 × 30", today, later)]
    assert {(each.sentence, each.due_on) for each in al.goals.all()} == {
        (SHOES, later),
        (CUTS, later),
    }
    rows[1][5] = 4512
    assert "nothing to add or change" in upload(browser, workbook(rows)).text
    done = undo_import(user=owner, source=Import.objects.get())
    assert (done.kept, Client.objects.count(), Goal.objects.count()) == ([], 0, 0)


def test_another_column_says_whether_the_day_comes_first(clinic):
    [change] = planned("DOB|Mandate|Start date", "24/3/2017|2x30|1/9/2090").mandates
    assert change.mandate.starts_on == date(2090, 9, 1)


def test_she_is_asked_whether_minutes_are_owed_from_before_today(signed_in, owner, today):
    browser, text = signed_in(owner), f"Name,OT minutes,Start date\nAl Ray,30/wk,{today - 60 * DAY}"
    page = upload(browser, text)
    [(question, _answer)] = page.context["questions"]
    submit(browser, submit(browser, page, **{question.name: "today"}))
    assert stored() == [("30", today, None)]
    assert "nothing to add or change" in upload(browser, text).text


def test_a_changed_mandate_leaves_what_was_owed_before(today):
    start, end = today - 70 * DAY, today + 70 * DAY
    listing("2x30 weekly", start, end)
    source = listing("30 weekly", start, end).source
    assert stored() == [("2 × 30", start, today - DAY), ("30", today, end)]
    assert owed_between(Mandate.objects.first(), start, today - DAY) == 600
    assert not listing("30 weekly", start, end).source
    assert "stays ended" in listing("2x30 weekly", start, end).warnings[0]
    undo_import(user=None, source=source)
    assert stored() == [("2 × 30", start, end)]


def test_a_later_list_corrects_what_has_not_begun_and_extends_what_goes_on(today):
    start, end = today + DAY, today + 70 * DAY
    listing("30 weekly", start, end)
    listing("20 weekly", start, end)
    listing("20 weekly", start, end + 7 * DAY)
    assert listing("2x10 weekly", start, end + 7 * DAY).counts["changed"] == 1
    assert stored() == [("2 × 10", start, end + 7 * DAY)]


def test_a_year_under_way_is_never_changed_by_a_list(today):
    listing("600 yearly", today - DAY)
    assert "already owed" in listing("900 yearly", today - DAY).warnings[0]
    assert stored() == [("600", today - DAY, None)]


def test_her_own_changes_outlast_importing_again_and_undoing(owner, today):
    source = listing("30 weekly").source
    mandate = edit_mandate(user=owner, mandate=Mandate.objects.get(), starts_on=date(2020, 1, 6))
    end_mandate(user=owner, mandate=mandate, stopped_on=date(2020, 2, 7))
    assert not listing("30 weekly").source
    assert undo_import(user=None, source=source).steps == []
    assert stored() == [("30", date(2020, 1, 6), date(2020, 2, 7))]


def test_she_can_say_which_columns_hold_a_mandate_and_a_goal(signed_in, owner):
    browser = signed_in(owner)
    page = upload(browser, f"Name,How long,When,Aim\nAl Ray,30,2x/week,{SHOES}")
    fields = enumerate(["full_name", "minutes_", "frequency_", "goal_"])
    submit(browser, submit(browser, page, go="assign", **{f"column_{n}": f for n, f in fields}))
    assert (str(Mandate.objects.get()), Goal.objects.get().sentence) == (WEEKLY, SHOES)


def test_choosing_a_child_takes_all_of_her_rows(signed_in, owner):
    browser = signed_in(owner)
    page = upload(browser, f"Name,Goal\nAl Ray,{SHOES}\nBo Day,{SHOES}\nAl Ray,{CUTS}")
    page = submit(browser, submit(browser, page, go="choose"), go="preview", take="2")
    submit(browser, page)
    assert {each.sentence for each in Client.objects.get().goals.all()} == {SHOES, CUTS}


def test_a_mandate_is_typed_as_sessions_of_a_length(signed_in, owner, child, today):
    browser, url = signed_in(owner), reverse("mandate-add", args=[child.pk])
    form = {"service": "individual", "per": "week", "starts_on": today}
    assert "another service or period" in browser.post(url, form | {"minutes": "60/month"}).text
    browser.post(url, form | {"minutes": "2x30"})
    mandate = child.mandates.get()
    assert (mandate.minutes, mandate.sessions) == (60, 2)
    url = reverse("mandate-edit", args=[mandate.pk])
    assert 'value="2 × 30"' in browser.get(url).text
    browser.post(url, form | {"minutes": "45"})
    assert child.mandates.values_list("minutes", "sessions").get() == (45, None)
