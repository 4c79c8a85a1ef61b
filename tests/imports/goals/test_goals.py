import csv
import io
import json
from datetime import date

import pytest

from tests import build
from tests.commands import deftdeck
from tests.imports.files import hidden, submit, upload
from therapy.endings.services import discharge
from therapy.goals.models import Criterion, Goal
from therapy.goals.services import correct_goal
from therapy.imports import storing
from therapy.imports.goals.services import import_goals
from therapy.imports.goals.sheet import read_sheet
from therapy.imports.history import undo_import
from therapy.imports.problems import BadFile
from therapy.schedule.periods import DAY

URL = "/goals/import/"
ZIP = "Zoë will zip a coat in 3 out of 5 trials across 3 consecutive sessions."
START = "Zoë will start a zipper in 2 of 5 trials."
PULL = "Zoë will pull up a zipper in 4 of 5 trials."
VAGUE = "Zoë will improve her handwriting."


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def run(*rows):
    return import_goals(user=None, sheet=read_sheet(as_csv(*rows).encode()))


def outline():
    return [(goal.sentence, goal.parent and goal.parent.sentence) for goal in Goal.objects.all()]


def with_results(owner, child, **fields):
    goal = build.goal(owner, child, title="Zips", starts_on=date(2025, 3, 3), **fields)
    for day in (3, 4, 5):
        build.past_visit(owner, child, date(2025, 3, day), goal=goal, successes=3, trials=5)
    return goal


@pytest.mark.parametrize(
    "rows",
    [
        [["ID", "Goal", "Objective"], [4512, ZIP, START], [4512, ZIP, PULL], [4512, VAGUE]],
        [
            ["Student", "Goal", "Objective"],
            ["O'Neil, Zoë J.", ZIP],
            ["", "", START],
            ["", "", PULL],
            ["", VAGUE],
        ],
        [["ID", "Goal", "Objectives"], [4512, ZIP, f"1. {START}\n2. {PULL}"], [4512, VAGUE]],
        [
            ["ID", "Goals"],
            [4512, f"Goal 1: {ZIP}\nObjective 1: {START}\nObjective 2: {PULL}\nGoal 2: {VAGUE}"],
        ],
        [
            ["ID", "Goal 1", "Objective 1", "Objective 2", "Goal 2"],
            [4512, ZIP, START, PULL, VAGUE],
            [9],
        ],
        [
            ["ID", "OT Goal #1", "OT Goal #2", "Objective 1a", "Objective 1b"],
            [4512, ZIP, VAGUE, START, PULL],
        ],
    ],
    ids=["repeated", "as above", "listed", "one cell", "roster", "numbered"],
)
def test_every_layout_gives_the_same_goals_once_and_can_be_undone(child, rows):
    plan = run(*rows)
    assert outline() == [(ZIP, None), (START, ZIP), (PULL, ZIP), (VAGUE, None)]
    terms = [goal.criteria.get().confirmed_threshold for goal in Goal.objects.all()]
    assert terms == [60, 40, 80, None]
    assert run(*rows).counts == {"created": 0, "updated": 0, "unchanged": 4, "unsure": 0}
    assert undo_import(user=None, source=plan.source).steps == ["4 goals are removed."]
    assert not Goal.objects.exists()


@pytest.mark.parametrize(
    ("rows", "titles"),
    [
        ([["Coat", ZIP, ""], ["Starts", "Coat", START]], ["Coat", "Starts"]),
        ([["Starts", ZIP, START], ["Coat", ZIP, ""]], ["Coat", "Starts"]),
        ([["Coat", ZIP, ""], ["Coat", PULL, ""]], ["Coat", "Coat (2)"]),
    ],
)
def test_whose_title_it_is(child, rows, titles):
    rows = [["ID", "Title", "Goal", "Objective"], *([4512, *row] for row in rows)]
    run(*rows)
    assert [*map(str, Goal.objects.all())] == titles
    assert not run(*rows).writes


def test_a_goal_that_came_with_results_takes_its_words_until_that_is_undone(owner, child):
    goal = with_results(owner, child, sentence="")
    before = [*Goal.objects.values(), *Criterion.objects.values()]
    plan = run(["ID", "Title", "Goal"], [4512, "zips", ZIP])
    assert (outline(), goal.criteria.get().threshold) == ([(ZIP, None)], 60)
    undo_import(user=None, source=plan.source)
    assert [*Goal.objects.values(), *Criterion.objects.values()] == before


@pytest.mark.parametrize(
    ("words", "start"), [("Zoë will zip a coat within 30 seconds.", ""), (ZIP, "2025-09-01")]
)
def test_results_of_another_kind_or_time_are_not_taken_in(owner, child, words, start):
    with_results(owner, child, sentence="")
    run(["ID", "Title", "Goal", "Start date"], [4512, "Zips", words, start])
    assert [*Goal.objects.values_list("title", "sentence")] == [("Zips", ""), ("Zips (2)", words)]


def test_her_later_work_survives_a_second_import_and_an_undo(owner, child):
    rows = ["ID", "Goal"], [4512, VAGUE]
    plan = run(*rows)
    correct_goal(user=owner, goal=Goal.objects.get(), title="Writes", threshold=70, confirmed=True)
    assert not run(*rows).writes
    assert undo_import(user=None, source=plan.source).kept
    assert Criterion.objects.get().threshold == 70


def test_all_problems_come_at_once_and_nothing_is_stored(child):
    with pytest.raises(BadFile) as caught:
        run(
            ["ID", "Goal", "Objective", "Start date", "Due date"],
            [4512, "", START],
            [4512, ZIP],
            [9, ZIP],
            [4512, "x " * 1001],
            [4512, PULL, "", "2026-02-01", "2026-01-01"],
        )
    assert [each.row for each in caught.value.problems] == [2, 4, 5, 6]
    assert not Goal.objects.exists()


def test_in_the_browser(signed_in, owner, outsider, child):
    text = as_csv(["ID", "Goal 1", "Goal 2"], ["004512", ZIP, f"<b>{VAGUE}"])
    assert "No child in the caseload" in upload(signed_in(outsider), text, URL).text
    browser = signed_in(owner)
    page = upload(browser, text, URL)
    assert "Import 2 goals" in page.text
    assert ("&lt;b&gt;" in page.text, "no target until you" in page.text) == (True, True)
    assert "Not imported yet" in browser.post(URL, hidden(page) | {"previewed": "old"}).text
    assert submit(browser, page).status_code == 302
    assert Goal.objects.count() == 2


def test_the_command_gives_each_example_its_reading(shared, tmp_path):
    lines = (shared / "goal-wording/examples.jsonl").read_text(encoding="utf-8").splitlines()
    examples = [*map(json.loads, lines)]
    file = tmp_path / "caseload.csv"
    header = ["ID", "Name", "Goal"]
    file.write_text(as_csv(header, *([1, "Al Ray", each["wording"]] for each in examples)), "utf-8")
    deftdeck("import-roster", file, data_dir=tmp_path)
    goals = json.loads(deftdeck("import-goals", file, "--json", data_dir=tmp_path).stdout)["goals"]
    assert [goal["row"] for goal in goals] == [*range(2, len(examples) + 2)]
    for goal, example in zip(goals, examples, strict=True):
        assert {key: goal[key] for key in example} == example


def test_a_goal_added_just_before_the_write_is_not_added_again(child, monkeypatch):
    rows = (["Student ID", "Goal"], [child.external_id, "Will tie both shoes in 4 of 5 trials."])

    def import_meanwhile(*stage):
        monkeypatch.setattr(storing, "report", lambda *stage: None)
        run(*rows)

    monkeypatch.setattr(storing, "report", import_meanwhile)
    assert (run(*rows).counts["unchanged"], Goal.objects.count()) == (1, 1)


BARE = "Zoë will zip a coat."


@pytest.mark.parametrize("header", ["Criteria", "Mastery criteria", "Target", "Target (%)"])
def test_criteria_baseline_and_due_date_columns_are_read_with_the_words(child, header):
    rows = [
        ["ID", "Goal", header, "Baseline", "Start date", "Due date"],
        [4512, BARE, "70" if "%" in header else "70%", "20%", "2025-03-03", "2026-03-02"],
    ]
    run(*rows)
    goal = Goal.objects.get()
    assert goal.sentence == f"{BARE}\nCriteria: 70%\nBaseline: 20%"
    assert (Criterion.objects.get().threshold, goal.baseline) == (70, 20)
    assert goal.due_on == date(2026, 3, 2)
    assert not run(*rows).writes


def test_a_criterion_goes_to_the_goal_or_objective_on_its_left(child):
    run(
        ["ID", "Goal", "Criteria", "Objective", "Criteria"],
        [4512, BARE, "90%", "Zoë will start a zipper.", "50%"],
        [4512, BARE, "", "Zoë will pull up a zipper.", "60%"],
    )
    found = Criterion.objects.order_by("threshold")
    assert [(c.threshold, bool(c.goal.parent)) for c in found] == [(50, 1), (60, 1), (90, 0)]
    with pytest.raises(BadFile, match="Give each a row"):
        run(["ID", "Goal", "Target"], [4512, f"Goal 1: {ZIP}\nGoal 2: {VAGUE}", "90%"])


def test_numbered_columns_go_to_their_own_goals(child):
    run(
        ["ID", "Start", "Goal 1", "Goal 2", "Target 1", "Target 2", "Due date 1", "Due date 2"],
        [4512, "2025-03-03", BARE, VAGUE, "60%", "70%", "2026-01-15", "2026-02-15"],
    )
    found = Criterion.objects.order_by("threshold")
    assert [(c.goal.sentence.split("\n")[0], c.threshold, c.goal.due_on) for c in found] == [
        (BARE, 60, date(2026, 1, 15)),
        (VAGUE, 70, date(2026, 2, 15)),
    ]


def test_no_goal_is_added_for_a_child_who_is_about_to_leave(owner, child, clinic):
    discharge(user=owner, client_id=child.pk, last_day=clinic.today() + DAY, reason="moved")
    with pytest.raises(BadFile, match="is discharged after"):
        run(["ID", "Goal"], [4512, ZIP])
