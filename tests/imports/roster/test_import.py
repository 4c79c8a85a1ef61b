import re
from datetime import date
from functools import cache

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests import build
from tests.imports.files import submit, upload
from therapy.audit import services as audit
from therapy.audit.models import AuditEvent
from therapy.clients.models import Client
from therapy.clients.queries import client_by_any_id
from therapy.clients.services import set_archived
from therapy.imports import storing
from therapy.imports.children import Children, Choice
from therapy.imports.history import undo_import
from therapy.imports.models import Import
from therapy.imports.problems import BadFile
from therapy.imports.questions import Unanswered
from therapy.imports.roster.services import import_roster
from therapy.imports.roster.sheet import read_sheet
from therapy.schedule.handover import hand_over

HEADER = "id,first,last,dob,grade\n"


def run(rows, user=None, header=HEADER, **options):
    sheet = read_sheet((header + rows).encode())
    return import_roster(user=user, sheet=sheet, therapist=user, **options)


def counts(plan):
    return len(plan.added), len(plan.changed), len(plan.unchanged), len(plan.skipped)


def test_an_empty_cell_wipes_nothing(child):
    assert counts(run("004512,,,,3")) == (0, 1, 0, 0)
    child.refresh_from_db()
    assert (str(child), child.birth_date, child.grade) == ("Zoë O'Neil", date(2017, 3, 4), "3")


@pytest.mark.parametrize("written_id", ["", "4512", "4512.0", '"4,512"', "4 512"])
def test_name_and_birth_date_find_a_child_whose_id_is_missing_or_reformatted(child, written_id):
    assert counts(run(f"{written_id},Zoë,O'Neil,2017-03-04,3")) == (0, 1, 0, 0)
    assert Client.objects.values_list("external_id", "grade").get() == ("004512", "3")


def test_a_child_with_no_id_takes_the_files(owner):
    build.child([owner], "Sam", "Lee", birth_date=date(2018, 1, 2))
    run("9,sam,LEE,2018-01-02,")
    assert Client.objects.get().external_id == "9"


def test_another_id_with_the_same_name_and_birth_date_is_a_question(child):
    with pytest.raises(Unanswered, match="different IDs"):
        run("9,Zoë,O'Neil,2017-03-04,")
    assert counts(run("9,Zoë,O'Neil,2017-03-04,\n004512,Zoë,O'Neil,2017-03-04,")) == (1, 0, 1, 0)


def test_a_surname_without_its_particles_renames_nobody(owner):
    build.child([owner], "Ana", "De la Cruz", external_id="9")
    assert counts(run("9,Ana,Cruz,,")) == (0, 0, 1, 0)


def test_a_namesake_is_another_child_and_draws_a_warning(child):
    plan = run(",Zoë,O'Neil,2016-01-01,")
    assert counts(plan) == (1, 0, 0, 0)
    assert "adds a second Zoë O'Neil" in plan.warnings[0]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('name,dob,grade\n"O\'Neil, Zoë J.",3/24/17,3', "Zoë O'Neil"),
        ('name,dob,grade\n"O\'Neil, Zoe Jane Jr.",3/24/17,3', "Zoë O'Neil"),
        ("name,grade\nZoë Jane O'Neil,3", "Zoë O'Neil"),
        ("id,first,last,grade\n4512,ZOE,ONEIL,3", "Zoë O'Neil"),
        ("id,first,last,grade\n4512,,,3", "Zoë O'Neil"),
        ("id,first,last,grade\n004512,Zoë M,O'Neil,3", "Zoë O'Neil"),
        ("id,first,last,grade\n4512,Zoë,Park,3", "Zoë Park"),
        ("id,name,grade\n004512,Zoë M. Park,3", "Zoë Park"),
        ("first,last,dob,grade\nZoë,O'Neil-Park,3/24/17,3", "Zoë O'Neil-Park"),
        ("SEIS ID,first,last,dob,grade\n77,Zoë,O'Neil,3/24/17,3", "Zoë O'Neil"),
        ("sourcedId,identifier,givenName,familyName,grades\nu1,4512,Zoë,Park,3", "Zoë Park"),
    ],
)
def test_the_same_child_stays_one_child(owner, text, name):
    build.child([owner], "Zoë", "O'Neil", external_id="004512", birth_date=date(2017, 3, 24))
    assert counts(run(text, header="")) == (0, 1, 0, 0)
    child = Client.objects.get()
    assert (str(child), child.external_id, child.grade) == (name, "004512", "3")
    assert counts(run(text, header="")) == (0, 0, 1, 0)


def test_twins_and_overlapping_series_of_ids_stay_apart(clinic):
    run("1,Mary Ann,Lee,2017-01-02,")
    assert counts(run(",Mary Beth,Lee,2017-01-02,\n,Sam,Lee,2017-01-02,")) == (2, 0, 0, 0)
    plan = run("8,1,WA,Al Ray\n9,2,WA,Bo Day", header="Student number,ID,State ID,name\n")
    assert counts(plan) == (2, 0, 0, 0)
    assert Client.objects.get(external_id="8").other_ids == {"1": "local"}


def test_every_id_is_kept_and_any_finds_the_child_until_it_is_undone(owner, child, outsider):
    plan = run("281,665,Zoë,O'Neil,2017-03-04", owner, header="SEIS ID,SSID,first,last,dob\n")
    assert Client.objects.get().other_ids == {"665": "state", "281": "seis"}
    children = Children(Client.objects.all(), Choice())
    assert {children.find(each, "", None) for each in ("281", "665", "4512")} == {child}
    assert children.find("", "O'Neil, Zoe J.", None) == client_by_any_id("281") == child
    with pytest.raises(ValueError, match="No child in the caseload has the ID"):
        children.find("281", "Sam Lee", None)
    for user, expected in ((owner, (0, 0, 1, 0)), (outsider, (0, 0, 0, 1))):
        assert counts(run("281,Zoë", user, header="SEIS ID,first\n")) == expected
    undo_import(user=owner, source=plan.source)
    assert Client.objects.get().other_ids == {}


@pytest.mark.parametrize(
    ("row", "answer", "names"),
    [
        ("004512,Sam,Lee,,3", "skip", {"Zoë O'Neil"}),
        ("004512,Sam,O'Neil,2019-01-01,3", "same", {"Sam O'Neil"}),
        (",Zoë,Park,2017-03-04,3", "same", {"Zoë Park"}),
        (",Zoë,Park,2017-03-04,3", "add", {"Zoë O'Neil", "Zoë Park"}),
    ],
)
def test_a_doubt_is_asked_about_or_refused(signed_in, owner, child, row, answer, names):
    with pytest.raises(Unanswered, match="the child who is here as Zoë O'Neil"):
        run(row)
    browser = signed_in(owner)
    page = upload(browser, HEADER + row)
    assert AuditEvent.objects.filter(action="client.view", client_id=child.pk).exists()
    submit(browser, submit(browser, page, **{re.search(r"ask_\w+", page.text)[0]: answer}))
    assert {*map(str, Client.objects.all())} == names


def test_a_row_that_could_be_either_of_two_children_changes_neither(clinic):
    run("1,Sam,Lee,,1\n2,Sam,Lee,,2")
    assert counts(run(",Sam,Lee,,3")) == (0, 0, 0, 1)


def test_a_name_in_one_column_does_not_undo_a_correct_split(owner):
    build.child([owner], "Ana", "García López")
    assert counts(run("Ana García López", header="name\n")) == (0, 0, 1, 0)


def test_an_archived_child_stays_archived(owner, child):
    set_archived(user=owner, client=child, archived=True)
    assert "is discharged, and stays so" in run("004512,Zoë,O'Neil,,3", owner).warnings[0]
    assert Client.objects.get().archived_at


def test_a_name_tells_nothing_of_someone_elses_caseload(child, outsider):
    plan = run(",Zoë,O'Neil,2017-03-04,3", outsider)
    assert (counts(plan), plan.warnings) == ((1, 0, 0, 0), [])
    assert outsider.clients.get() != child


def test_a_failure_in_a_turn_stores_none_of_its_children(clinic, monkeypatch):
    def interrupt(*arguments, **detail):
        assert Client.objects.count() == 2
        raise KeyboardInterrupt

    monkeypatch.setattr(audit, "record_list", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run("1,Al,Ray,,\n2,Bo,Day,,")
    assert not Client.objects.exists()


def test_records_that_change_just_before_the_write_are_planned_for_again(owner, monkeypatch):
    add_once = cache(lambda *stage: build.child([], "Al", external_id="1"))
    monkeypatch.setattr(storing, "report", add_once)
    assert counts(run("1,Al,Ray,,")) == (0, 1, 0, 0)
    assert str(Client.objects.get()) == "Al Ray"


def test_a_long_list_takes_few_queries(owner, django_assert_max_num_queries):
    for grade, expected in (("1", (300, 0, 0, 0)), ("2", (0, 300, 0, 0))):
        with django_assert_max_num_queries(60):
            plan = run("\n".join(f"{n},Al,Ray,,{grade}" for n in range(300)), owner)
        assert counts(plan) == expected


CELLS = (["", "", "1", "01", "2"], ["Al", "AL", "Bo"], ["Ray"], ["", "2017-01-02"], ["", "1", "2"])
ROWS = st.lists(st.tuples(*map(st.sampled_from, CELLS)).map(",".join), min_size=1, max_size=5)


@settings(
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(ROWS, ROWS)
def test_a_second_import_changes_nothing(clinic, earlier, rows):
    def state():
        return list(Client.objects.order_by("pk").values()), AuditEvent.objects.count()

    def attempt(lines):
        try:
            return run("\n".join(lines)).writes
        except (BadFile, Unanswered):
            return 0

    with transaction.atomic():
        attempt(earlier)
        attempt(rows)
        before = state()
        assert attempt(rows) == 0
        assert state() == before
        transaction.set_rollback(True)


def test_a_new_school_holds_from_today_until_the_import_is_undone(owner, child):
    Client.objects.update(school="Alder")
    run("004512,,Birch", owner, header="id,name,school\n")
    child.refresh_from_db()
    assert (child.school_on(date(2025, 3, 3)), child.school) == ("Alder", "Birch")
    undo_import(user=owner, source=Import.objects.get())
    assert Client.objects.values_list("school", "earlier_schools").get() == ("Alder", {})


def test_a_roster_does_not_make_a_cover_last(owner, outsider, child, clinic):
    hand_over(user=owner, member=owner, successor=outsider, clients=[child], until=clinic.today())
    assert counts(run("004512,,,,3", outsider)) == (0, 0, 0, 1)
    assert not outsider.clients.exists()
