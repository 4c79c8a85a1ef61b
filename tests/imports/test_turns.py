"""An import and its undoing are stored a few children at a time, and may stop between them."""

from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from importlib import import_module
from itertools import count
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from tests import build
from tests.exports import moving
from tests.imports.files import RESULTS_URL, hidden, upload
from therapy.clients.models import Client
from therapy.clients.services import edit_client
from therapy.goals.models import Goal
from therapy.goals.services import correct_goal
from therapy.imports import storing
from therapy.imports.goals import plan as goal_plan
from therapy.imports.goals import services as goals
from therapy.imports.goals import sheet as goal_sheet
from therapy.imports.history import undo_import
from therapy.imports.models import Import, ImportedChild
from therapy.imports.problems import BadFile, PlanChanged
from therapy.imports.results import services as results
from therapy.imports.results import sheet as result_sheet
from therapy.imports.roster import services as roster
from therapy.imports.roster import sheet as roster_sheet
from therapy.imports.views import steps, undo
from therapy.jobs.models import Job
from therapy.jobs.progress import Stopped, shown_by
from therapy.schedule.models import Mandate
from therapy.sessions.models import Participant, Result
from therapy.verify.run import verify

WORDS = "Will tie both shoes in 4 of 5 trials."
RESULTS = "client_id,date,goal,successes,trials\n" + "".join(
    f"{child},{date(2025, 3, 3) + timedelta(day)},{goal},{day},5\n"
    for day in range(4)
    for child in "123"
    for goal in ("Deals", "Sorts")
)


def bring_results(user, text=RESULTS):
    return results.import_results(user=user, sheet=result_sheet.read_sheet(text.encode()))


def bring_goals(user):
    text = "Student ID,Goal\n" + "".join(f"{child},{WORDS}\n" for child in "123")
    return goals.import_goals(user=user, sheet=goal_sheet.read_sheet(text.encode()))


def bring_roster(user):
    rows = "".join(f"{n},Kid{n} Day,2 x 30 min per week,{WORDS}\n" for n in "456")
    sheet = roster_sheet.read_sheet(f"Student ID,Name,Frequency,Goal 1\n{rows}".encode())
    return roster.import_roster(user=user, sheet=sheet, therapist=user)


def counts():
    return [model.objects.count() for model in (Client, Mandate, Goal, Participant, Result)]


@contextmanager
def before_second_child(act):
    waiting = [act]

    def watch(stage, done, total):
        if stage in ("Saving", "Undoing") and done == 1 and waiting:
            waiting.pop()()

    with shown_by(watch):
        yield


def stop():
    raise Stopped


@pytest.fixture(autouse=True)
def children(owner, monkeypatch):
    monkeypatch.setattr(storing, "SHARED_TURN", 1)
    return [build.child([owner], f"Kid{n}", "Lee", external_id=n) for n in "123"]


@pytest.mark.parametrize(
    ("bring", "each"),
    [
        (bring_results, (0, 0, 2, 4, 8)),
        (bring_goals, (0, 0, 1, 0, 0)),
        (bring_roster, (1, 1, 1, 0, 0)),
    ],
)
def test_a_stopped_import_is_finished_and_a_stopped_undo_too(owner, bring, each):
    def assert_whole(children):
        assert counts() == [was + children * more for was, more in zip(before, each, strict=True)]
        assert verify().findings == []

    before = counts()
    with pytest.raises(Stopped), before_second_child(stop):
        bring(owner)
    assert_whole(1)
    assert Import.objects.get().unfinished
    source = bring(owner).source
    assert_whole(3)
    assert (Import.objects.get().unfinished, source.counts["goals_created"]) == ("", 3 * each[2])
    foreseen = undo_import(user=owner, source=source, dry_run=True)
    assert foreseen.kept == []
    assert f"{3 * each[2]} goals are removed." in foreseen.steps
    with pytest.raises(Stopped), before_second_child(stop):
        undo_import(user=owner, source=source)
    assert_whole(2)
    assert undo_import(user=owner, source=source).kept == []
    assert_whole(0)
    assert not ImportedChild.objects.exists()


def test_a_change_that_leaves_the_rest_as_planned_does_not_stop_it(owner, children):
    with before_second_child(lambda: edit_client(user=owner, client_id=children[2].pk, grade="K")):
        assert bring_results(owner).counts["results"] == Result.objects.count() == 24
    assert not Import.objects.get().unfinished


def test_a_change_to_a_child_whose_turn_is_to_come_stops_it(owner, children, signed_in):
    def add_goal():
        build.goal(owner, children[2], "Deals")

    with pytest.raises(PlanChanged), before_second_child(add_goal):
        bring_results(owner)
    assert Result.objects.count() == 16
    assert "is unfinished" in signed_in(owner).get(RESULTS_URL).text
    bring_results(owner)
    assert (Result.objects.count(), Goal.objects.count()) == (24, 6)
    assert "nfinished" not in signed_in(owner).get(RESULTS_URL).text


def test_an_import_that_is_undone_while_it_runs_goes_no_further(owner):
    with (
        pytest.raises(PlanChanged),
        before_second_child(lambda: undo_import(user=owner, source=Import.objects.get())),
    ):
        bring_results(owner)
    assert (Result.objects.count(), Import.objects.get().unfinished) == (0, "")


def test_work_done_while_it_is_being_undone_stays(owner, children):
    source = bring_results(owner).source
    goal = children[0].goals.get(title="Deals")
    with before_second_child(lambda: correct_goal(user=owner, goal=goal, title="Deals fairly")):
        assert len(undo_import(user=owner, source=source).kept) == 1
    assert Goal.objects.get() == goal


def test_a_kill_at_any_write_leaves_a_long_history_whole(owner):
    def killed_at(nth, table, act):
        def watch(execute, sql, *rest):
            if sql.startswith(table) and next(seen) == nth:
                raise Stopped
            return execute(sql, *rest)

        seen = count(1)
        with connection.execute_wrapper(watch), pytest.raises(Stopped):
            act()
        return [Result.objects.filter(goal__client__external_id=n).count() for n in "12"]

    text = "client_id,date,goal,successes,trials\n" + "".join(
        f"{child},{date(2024, 1, 1) + timedelta(day)},Goal {goal},1,5\n"
        for child, days in (("1", 130), ("2", 1))
        for day in range(days)
        for goal in range(12)
    )
    tap = '"therapy_tap"'
    assert killed_at(2, f"INSERT INTO {tap}", lambda: bring_results(owner, text)) == [1560, 0]
    source = bring_results(owner, text).source
    undoing = partial(undo_import, user=owner, source=source)
    assert killed_at(2, f"DELETE FROM {tap}", undoing) == [1560, 0]
    assert killed_at(1, 'DELETE FROM "therapy_goal"', undoing) == [1560, 0]
    undoing()
    assert not Result.objects.exists()


def test_a_child_too_heavy_for_one_turn_is_refused_in_the_check(owner, monkeypatch):
    many = "".join(f"2,Will tie {n} shoes in 4 of 5 trials.\n" for n in range(42))
    with pytest.raises(BadFile, match=r"[Rr]ow 2.* too much for one import"):
        goal_plan.plan_import(goal_sheet.read_sheet(f"ID,Goal\n{many}".encode()), user=owner)
    monkeypatch.setattr(storing, "HEAVIEST_CHILD", 90)
    with pytest.raises(BadFile, match=r"[Rr]ow 6.* too much for one import"):
        bring_results(owner, RESULTS + "3,2025-04-01,Deals,1,5\n" * 2)
    assert not Result.objects.exists()
    assert bring_results(owner).counts["results"] == 24


def test_an_export_opens_however_heavy_a_child_is(owner, monkeypatch):
    bring_results(owner)
    data = moving.exported()
    with moving.empty_installation():
        moving.bring_roster(data)
        monkeypatch.setattr(storing, "HEAVIEST_CHILD", 1)
        moving.bring_data(data)
        assert Result.objects.count() == 24


def test_ten_school_years_of_a_weekly_sheet_with_cues_fit_in_one_turn(owner):
    rows = "".join(
        f"1,{date(2015 + year, 9, 1) + timedelta(7 * week)},Goal {year}{goal},3,5,3 verbal cues\n"
        for year in range(10)
        for week in range(40)
        for goal in "abcde"
    )
    sheet = result_sheet.read_sheet(f"client_id,date,goal,successes,trials,help\n{rows}".encode())
    assert results.plan_import(sheet, user=owner).counts["results"] == 2000


def test_a_large_file_is_checked_imported_and_undone_by_jobs(
    owner, outsider, children, signed_in, monkeypatch
):
    monkeypatch.setattr(steps, "_QUICK_BYTES", 10)
    monkeypatch.setattr(undo, "_QUICK_WEIGHT", 10)
    browser = signed_in(owner)
    assert (
        "someday"
        in browser.get(
            upload(browser, RESULTS + "1,someday,Deals,1,5", RESULTS_URL).url, follow=True
        ).text
    )
    address = browser.get(upload(browser, RESULTS, RESULTS_URL).url).url
    preview = browser.get(address)
    assert ("Kid3 Lee" in preview.text, Result.objects.count()) == (True, 0)
    assert "Kid3" not in signed_in(outsider).get(address, follow=True).text
    for said in ("Results imported: 24 added", "That file has been imported"):
        assert said in browser.post(address, hidden(preview), follow=True).text
    assert Result.objects.count() == 24
    undoing = Import.objects.get().get_absolute_url()
    assert "See what would be undone" in browser.get(undoing).text
    assert "12 sessions are removed" in browser.post(undoing, {"check": ""}, follow=True).text
    assert "The import was undone" in browser.post(undoing, follow=True).text
    assert (Result.objects.count(), Job.objects.filter(state="done").count()) == (0, 6)
    children[2].care_team.clear()
    assert "Kid3" not in browser.get(address, follow=True).text


@pytest.mark.parametrize(("bring", "rows"), [(bring_roster, 3), (bring_results, 6)])
def test_an_import_of_an_earlier_release_is_undone(owner, bring, rows, monkeypatch):
    migration = import_module("therapy.migrations.0038_imports_in_turns")
    monkeypatch.setattr(migration, "_VISITS_A_TURN", 3)
    monkeypatch.setattr(storing, "SHARED_TURN", 10_000)
    before = counts()
    bring(owner)
    Import.objects.update(therapist=None)
    ImportedChild.objects.update(entry=0, weight=0)
    migration.describe_earlier_imports(apps, SimpleNamespace(connection=connection))
    assert ImportedChild.objects.filter(entry__gt=0, weight__gt=0).count() == rows
    assert undo_import(user=owner, source=Import.objects.get()).kept == []
    assert (counts(), verify().findings) == (before, [])
