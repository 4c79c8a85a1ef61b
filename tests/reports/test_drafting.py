from datetime import timedelta

import pytest

from tests import build
from tests.reports.reading import END, START
from therapy.catalog.models import Activity
from therapy.progress.queries import client_progress
from therapy.reports.drafting import draft_paragraph
from therapy.reports.home_play import draft_home_play

LEVELS = ["Leaves", "Returns.", "Stays", "Smiles", "Asks again"]


def drafted(child):
    return draft_paragraph(client_progress(child, START, END)[0], child)


@pytest.mark.parametrize(
    ("fields", "totals", "expected"),
    [
        ({}, {"successes": 6, "trials": 11}, "Zoë succeeded in 6 of 11 tries (55%)."),
        ({}, {"successes": 0, "trials": 1}, "Zoë succeeded in 0 of 1 try (0%)."),
        ({"higher_is_better": False}, {"successes": 2, "trials": 8}, "it happened in 2 of 8 tries"),
        ({"measure": "count", "unit": "cards"}, {"count": 7}, "the number of cards was 7."),
        ({"measure": "count", "unit": "cards"}, {"count": 1}, "the number of cards was 1."),
        ({"measure": "count"}, {"count": 1}, "Zoë did it once."),
        ({"measure": "count"}, {"count": 0}, "Zoë did not do it."),
        ({"measure": "count", "higher_is_better": False}, {"count": 3}, "it happened 3 times."),
        ({"measure": "rate", "unit": "cards"}, {"count": 45}, "Zoë’s rate was 1.5 cards a minute"),
        ({"measure": "duration"}, {"seconds": 61}, "Zoë’s time was 1 minute 1 second."),
        ({"measure": "duration"}, {"seconds": 120}, "Zoë’s time was 2 minutes."),
        (
            {"measure": "attainment", "attainment_levels": LEVELS, "criterion": {"threshold": 0}},
            {"rating": -1},
            "Zoë was at one step below the expected level (“Returns”).",
        ),
    ],
)
def test_one_session_of_each_measure(owner, child, fields, totals, expected):
    build.past_visit(owner, child, START, goal=build.goal(owner, child, **fields), **totals)
    assert f"measured in one session, on Sep 1, 2025, when {expected}" in drafted(child)


def test_a_goal_about_help(owner, child):
    goal = build.goal(owner, child, measure="assistance", criterion={"threshold": 0}, baseline=8)
    build.tap(build.past_visit(owner, child, START), "worked_on", goal=goal, assistance=6)
    assert "Zoë needed a little help. At the start, Zoë needed a lot" in drafted(child)


def test_several_sessions(owner, child, goal):
    for day, successes in enumerate([2, 9, 8]):
        on = START + timedelta(day)
        build.past_visit(owner, child, on, goal=goal, successes=successes, trials=10, assistance=0)
    assert drafted(child) == (
        "This goal was measured in 3 sessions. In the latest, on Sep 3, 2025, Zoë succeeded in "
        "8 of 10 tries (80%). That day, Zoë needed no help. In the first, on Sep 1, 2025, "
        "Zoë succeeded in 2 of 10 tries (20%). The goal is to be on target for 3 sessions in a "
        "row. So far, Zoë has been on target for 2."
    )


def test_no_data_invents_nothing(owner, child, goal):
    assert drafted(child) == "This goal has not been measured yet."
    build.past_visit(owner, child, START - timedelta(1), goal=goal, successes=1, trials=5)
    assert drafted(child) == (
        "This goal was not measured in this period. "
        "The last time, on Aug 31, 2025, Zoë succeeded in 1 of 5 tries (20%)."
    )


def test_home_play_comes_from_the_activities_used_most(owner, child, goal):
    assert draft_home_play(child, START, END) == ""
    for day, slug in [(-1, "snap"), (0, "deal"), (1, "sort"), (2, "sort")]:
        visit = build.past_visit(owner, child, START + timedelta(day))
        build.tap(visit, "success", goal=goal, activity=build.activity(slug))
    lines = draft_home_play(child, START, END).split("\n")
    child.precautions = "Latex allergy"
    *same, advice = draft_home_play(child, START, END).split("\n")
    assert same == lines and advice.startswith("Skip anything")
    assert [line.split(":")[0] for line in lines] == ["Sort", "Deal"]


def test_every_built_in_activity_has_a_suggestion(clinic):
    assert [each.slug for each in Activity.objects.all() if not each.guide.get("at_home")] == []
