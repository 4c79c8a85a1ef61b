from datetime import date

import pytest

from tests import build
from therapy.audit.models import AuditEvent
from therapy.endings.services import discharge
from therapy.goals.models import Goal
from therapy.goals.services import correct_goal
from therapy.imports.history import undo_import
from therapy.imports.problems import BadFile
from therapy.notes.models import Note
from therapy.progress.queries import client_progress
from therapy.progress.services import set_baseline
from therapy.schedule.periods import DAY
from therapy.sessions.imported import remove_imported
from therapy.sessions.models import Participant, Result, Tap
from therapy.sessions.totals import Totals
from therapy.verify.run import verify

ROWS = ("2025-03-03,Deals,1,1", "2025-03-03,Sorts,2,4", "2025-03-10,deals,5,10")


def progress(child):
    return client_progress(child, date(2025, 1, 1), date(2025, 12, 31))


def counts(plan):
    return tuple(plan.counts.values())[:4]


def test_a_session_for_each_day_and_a_goal_for_each_title(child, bring):
    assert counts(bring(*reversed(ROWS))) == (2, 3, 2, 0)
    deals, sorts = progress(child)
    assert (deals.value_text, sorts.value_text) == ("6/11 (55%)", "2/4 (50%)")
    assert deals.goal.starts_on == date(2025, 3, 3)
    assert list(deals.criterion.terms.values()) == [80, 5, None, None, 3, 3, None, False]


def test_the_same_file_again_writes_nothing(bring):
    rows, more = ("2025-03-03,Deals,1,2,30,Tired,baseline,70",), "minutes,note,phase,target"
    bring(*rows, more=more)
    events = AuditEvent.objects.count()
    again = bring(*rows, more=more)
    assert (counts(again), again.visits, again.warnings) == ((0, 0, 0, 1), [], [])
    assert AuditEvent.objects.count() == events


def test_identical_rows_are_two_results_and_a_longer_file_adds_the_rest(child, bring):
    twice = ("2025-03-03,Deals,4,5",) * 2
    assert counts(bring(*twice)) == (1, 2, 1, 0)
    longer = bring("2025-03-04,Deals,1,5", *twice, twice[0])
    [warning] = longer.warnings
    assert counts(longer) == (1, 2, 0, 2)
    assert warning.startswith("Row 5: This repeats an earlier row")
    assert [point.text for point in progress(child)[0].points] == ["12/15 (80%)", "1/5 (20%)"]
    for result in Result.objects.all():
        assert Totals.of(result.taps.all()) == Totals.stored_in(result)
        assert result.participant.tap_count == result.taps.count()


def test_no_goal_is_opened_for_a_child_who_is_leaving(owner, child, clinic, bring):
    bring(ROWS[0])
    discharge(user=owner, client_id=child.pk, last_day=clinic.today() + DAY, reason="moved")
    with pytest.raises(BadFile, match="is discharged after"):
        bring(ROWS[1])
    assert counts(bring(ROWS[2])) == (1, 1, 0, 0)


def test_a_renamed_goal_is_still_found(owner, bring):
    bring(ROWS[0])
    correct_goal(user=owner, goal=Goal.objects.get(), skills=[], title="Deals a hand")
    assert counts(bring(ROWS[0], ROWS[2])) == (1, 1, 0, 1)
    assert counts(bring("2025-03-03,Deals a hand,1,1")) == (0, 0, 0, 1)


def test_long_goals_that_begin_alike_stay_apart(bring):
    rows = [f"2025-03-03,{'will deal ' * 9}{hand},1,2" for hand in ("left", "right")]
    assert counts(bring(*rows)) == (1, 2, 2, 0)
    assert counts(bring(*rows)) == (0, 0, 0, 2)
    assert Goal.objects.first().sentence.endswith("deal left")


def test_a_corrected_sheet_corrects_and_a_removed_session_comes_in_afresh(owner, child, bring):
    bring("2025-03-03,Deals,3,10", "2025-03-03,Sorts,1,2")
    plan = bring("2025-03-03,Deals,8,10")
    assert (plan.counts["replaced"], "Row 2: This replaces" in plan.warnings[0]) == (1, True)
    assert [each.value_text for each in progress(child)] == ["8/10 (80%)", "1/2 (50%)"]
    assert not bring("2025-03-03,Deals,8,10").writes
    remove_imported(user=owner, participant_id=Participant.objects.get().pk)
    bring("2025-03-03,Deals,4,5")
    assert progress(child)[0].value_text == "4/5 (80%)"


def test_minutes_and_notes_are_gathered_and_never_erased(bring):
    rows = ("2025-03-03,Deals,1,2,,Tired", "2025-03-03,Sorts,1,2,30 min,Tired")
    bring(*rows, more="minutes,note")
    assert bring("2025-03-03,Deals,1,2,,Perked up", more="minutes,note").counts["results"] == 0
    assert (Participant.objects.get().minutes, Note.objects.get().text) == (
        30,
        "Tired\n\nPerked up",
    )


def test_help_phase_and_a_target_that_rises(child, bring):
    rows = ["2025-03-03,Deals,1,5,Mod A,Baseline,70%", "2025-03-10,Deals,4,5,SBA,,90"]
    bring(*rows, more="assistance,phase,target")
    bring(*rows, "2025-03-17,Deals,5,5,Mod I,treatment,95", more="assistance,phase,target")
    points = progress(child)[0].points
    assert [
        (each.pooled.help_text, each.is_baseline, each.criterion.target) for each in points
    ] == [
        ("Moderate", True, 70),
        ("Stand-by", False, 90),
        ("Modified independent", False, 95),
    ]


def judged(child):
    return [(each.is_baseline, each.criterion.target) for each in progress(child)[0].points]


def sheet(*cells):
    """A row a week, each with its "phase,target". None leaves that week out."""
    return [f"2025-03-{3 + 7 * n:02},Deals,4,5,{x}" for n, x in enumerate(cells) if x is not None]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (("baseline,", "baseline,75", ",75"), [(True, 75), (True, 75), (False, 75)]),
        (("treatment,70", ",70", ",90"), [(False, 70), (False, 70), (False, 90)]),
        ((",70", ",70", ",70"), [(False, 70)] * 3),
        ((None, ",80", None), [(True, 70), (False, 80), (False, 90)]),
        (("baseline,60", None, None), [(True, 60), (False, 70), (False, 90)]),
    ],
)
def test_a_corrected_sheet_corrects_phases_and_targets(child, bring, second, expected):
    bring(*sheet("baseline,70", ",70", ",90"), more="phase,target")
    before = judged(child)
    source = bring(*sheet(*second), more="phase,target").source
    assert judged(child) == expected
    assert not bring(*sheet(*second), more="phase,target").writes
    assert undo_import(user=None, source=source).kept == []
    assert (judged(child), verify().findings) == (before, [])


def test_the_preview_gives_the_old_target_and_the_new(bring):
    bring(*sheet(",70"), more="phase,target")
    (warning,) = bring(*sheet(",72.5"), more="phase,target").warnings
    assert warning == "Row 2: This changes the target of “Deals” from 70 to 72.5."


def test_a_sheet_does_not_correct_what_she_has_set_since(owner, child, bring):
    bring(*sheet("baseline,70", ",70"), more="phase,target")
    correct_goal(user=owner, goal=Goal.objects.get(), threshold=85)
    set_baseline(user=owner, goal=Goal.objects.get(), through=None)
    again = bring(*sheet("baseline,70", ",70"), more="phase,target")
    assert (again.writes, len(again.warnings), judged(child)) == (False, 2, [(False, 85)] * 2)


def test_her_own_goal_and_session_are_left_as_they_are(owner, child, goal, bring):
    build.past_visit(owner, child, date(2025, 3, 3), goal=goal, successes=1, trials=5)
    plan = bring("2025-03-03,DEALS  ten cards,4,5,60", more="target")
    assert counts(plan) == (1, 1, 0, 0)
    assert "keeps the target" in plan.warnings[0]
    assert "counts as the visit that was logged" in plan.warnings[1]
    assert (progress(child)[0].criterion.target, progress(child)[0].value_text) == (80, "1/5 (20%)")


def test_every_problem_is_listed_and_nothing_is_stored(owner, child, bring):
    build.goal(owner, child, "Speed", measure="duration")
    with pytest.raises(BadFile) as caught:
        bring(
            "2025-03-03,Deals,1,2,30,,baseline",
            "2025-03-03,Deals,1,2,45,,treatment",
            "2025-02-30,-,3,2",
            "2999-01-01,Deals,-1,0",
            "2001-01-01,Deals,,5",
            "2025-03-04,Speed,8/10,",
            "2025-03-05,Deals,8/10,9",
            "2025-03-06,Deals,3,2",
            more="minutes,assistance,phase",
        )
    assert sorted((each.row, each.column) for each in caught.value.problems) == [
        *((3, "minutes"), (3, "phase")),
        *((4, "date"), (4, "goal")),
        *((5, "date"), (5, "trials")),
        *((6, "date"), (6, "successes")),
        *((7, "successes"), (8, "trials"), (9, "successes")),
    ]
    assert (Tap.objects.count(), Goal.objects.count()) == (0, 1)


def test_a_day_with_no_figures_is_skipped_but_a_zero_is_a_result(bring):
    plan = bring("2025-03-03,Deals,,", "2025-03-04,Deals,0,5")
    assert (counts(plan), plan.skipped) == ((1, 1, 1, 0), [(2, "no successes and no trials")])
