from datetime import date

import pytest

from tests import build
from tests.saving.pages import own_form
from tests.schedule import plans
from therapy.clients.models import Client
from therapy.clients.services import edit_client
from therapy.endings.grades import next_grade

PAGE = "/clients/new-year/"
GRADES = """PK>K, Pre-K>K, TK>K, K>1, KG>1, Kindergarten>1, 0K>01, 00>01, 1st>2nd,
    2nd grade>3rd grade, 3RD>4TH, Grade 3>Grade 4, Gr. 9>Gr. 10, Grade K>Grade 1, 03>04, 09>10,
    5.0>6, 10th>11th, 11>12,
    Third>Fourth, 12>, 12th>, 13>, PK3>, Preschool>, 2/3>, K-1>, -1>, 3B>, Ungraded>, >"""


def test_a_grade_moves_on_in_the_way_that_it_was_typed():
    wanted = dict(each.strip().split(">") for each in GRADES.split(","))
    assert {grade: next_grade(grade) for grade in wanted} == wanted


@pytest.fixture
def children(owner, outsider, monkeypatch):
    plans.set_clock(monkeypatch)
    grades = {"Ann": "K", "Ben": "Grade 3", "Cal": "12", "Dee": "Ungraded", "Eve": "4"}
    made = {name: build.child([owner, outsider], name, grade=each) for name, each in grades.items()}
    plans.set_clock(monkeypatch, date(2026, 8, 20))
    edit_client(user=owner, client_id=made["Eve"].pk, grade="5")
    return made


def grades():
    return list(Client.objects.current().values_list("grade", flat=True))


def test_it_happens_once_whoever_sends_it_and_can_be_undone(signed_in, owner, outsider, children):
    hers, theirs = signed_in(owner), signed_in(outsider)
    assert "last year’s grade" in hers.get("/clients/").text
    assert "which grade follows “Ungraded”" in hers.get(PAGE).text
    form, colleagues = own_form(hers, PAGE), own_form(theirs, PAGE)
    for _ in range(2):
        form.send(hers, **{str(children["Ben"].pk): "stays Grade 3"})
    colleagues.send(theirs)
    theirs.post(PAGE, {"undo": ""})
    assert grades() == ["1", "Grade 3", "Ungraded", "5"]
    assert children["Cal"].discharges.get().reason == "left_school"
    assert "last year’s grade" not in theirs.get("/clients/").text
    hers.post(PAGE, {"undo": ""})
    assert grades() == ["K", "Grade 3", "12", "Ungraded", "5"]
    own_form(hers, PAGE).send(hers)
    assert grades() == ["1", "Grade 4", "Ungraded", "5"]


def test_a_changed_grade_or_a_refused_leaver_changes_nothing(signed_in, owner, children):
    browser = signed_in(owner)
    form = own_form(browser, PAGE)
    build.past_visit(owner, children["Cal"], date(2026, 7, 1))
    assert "Cal: This child was seen on Jul 1" in form.send(browser, last_day="2026-06-12").text
    edit_client(user=owner, client_id=children["Ann"].pk, grade="1")
    assert "has just been changed" in form.send(browser).text
    assert grades() == ["1", "Grade 3", "12", "Ungraded", "5"]


def test_it_is_not_offered_out_of_season_or_for_a_new_caseload(signed_in, owner, monkeypatch):
    plans.set_clock(monkeypatch, date(2026, 8, 20))
    child = build.child([owner], "Ann", grade="K")
    assert "last year’s grade" not in signed_in(owner).get("/clients/").text
    plans.set_clock(monkeypatch, date(2027, 3, 1))
    browser = signed_in(owner)
    assert PAGE not in browser.get("/clients/").text
    browser.post(PAGE, {str(child.pk): "moves K", "last_day": "2027-03-01"})
    assert grades() == ["K"]
