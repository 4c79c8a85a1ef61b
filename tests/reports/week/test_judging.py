from dataclasses import replace
from datetime import date

import pytest
from django.core.exceptions import ValidationError

from tests import build
from tests.reports.week import making
from tests.reports.week.making import END, START, address
from therapy.goals.services import set_state
from therapy.reports.subject import Judgement
from therapy.reports.week.drafts import GoalWording, draft_for
from therapy.reports.week.finalizing import CAUTION, finalize
from therapy.reports.week.queries import roster
from therapy.reports.week.services import save_draft


def write(owner, child, *judgements, comment=""):
    draft = draft_for(child, START, END)
    goals = {
        goal.key: GoalWording(judgement=judgement, basis=goal.figures)
        for goal, judgement in zip(draft.goals, judgements, strict=False)
    }
    wording = replace(draft.wording, goals=goals, comment=comment)
    return save_draft(user=owner, draft=draft, wording=wording)


def log(owner, child, goal, successes, helps=(None, None, None)):
    for day, level in enumerate(helps, 1):
        on = date(2025, 3, day)
        build.past_visit(
            owner, child, on, goal=goal, successes=successes, trials=5, assistance=level
        )


@pytest.mark.parametrize(
    ("successes", "marked_on", "cautions"),
    [
        (1, None, ["not marked met", "criterion was not reached"]),
        (5, None, ["not marked met"]),
        (5, date(2025, 4, 1), ["not marked met"]),
        (1, END, ["criterion was not reached"]),
        (5, END, []),
    ],
)
def test_goal_met_is_questioned_where_the_record_denies_it(
    owner, child, goal, successes, marked_on, cautions
):
    assert Judgement.values[0] != Judgement.MET
    log(owner, child, goal, successes)
    if marked_on:
        set_state(user=owner, goal=goal, state="met", on=marked_on)
    draft = write(owner, child, "met")
    if cautions:
        with pytest.raises(ValidationError) as refusal:
            finalize(user=owner, draft=draft)
        for error, words in zip(refusal.value.error_list, cautions, strict=True):
            assert error.code == CAUTION and words in error.message
    assert finalize(user=owner, draft=draft, despite_cautions=bool(cautions)).number == 1


def test_ready_means_that_every_goal_is_judged(owner, child, goal):
    period = making.period(owner)
    build.goal(owner, child, "Second")
    build.goal(owner, child, "Later", starts_on=date(2025, 4, 1))
    states = []
    for judgements in ([], ["on_course"], ["on_course", "too_early"]):
        write(owner, child, *judgements, comment="Keen")
        states.append(roster(period)[0].is_judged)
    assert states == [False, False, True]


def test_with_no_goal_a_comment_makes_it_ready(owner, child):
    write(owner, child, comment="Keen")
    assert roster(making.period(owner))[0].is_judged


def test_an_unprintable_character_is_shown_with_what_to_do(owner, child):
    with pytest.raises(ValidationError, match=r"😀 \(U\+1F600\)\. Remove or replace"):
        finalize(user=owner, draft=write(owner, child, comment="Great 😀"))


def test_no_judgement_is_asked_of_a_discontinued_goal_or_an_objective_not_begun(
    signed_in, owner, child, goal
):
    begun = build.goal(owner, child, "Begun", parent=goal)
    build.goal(owner, child, "Not begun", parent=goal)
    dropped = build.goal(owner, child, "Dropped")
    log(owner, child, begun, 3, helps=[None])
    set_state(user=owner, goal=dropped, state="discontinued", on=date(2025, 3, 10))
    fields = signed_in(owner).get(address(child)).context["form"].fields
    asked = [name for name in fields if name.startswith("judgement")]
    assert asked == [f"judgement_{goal.pk}", f"judgement_{begun.pk}"]
    period = making.period(owner)
    write(owner, child, "on_course")
    assert not roster(period)[0].is_judged
    draft = write(owner, child, "on_course", "too_early")
    assert roster(period)[0].is_judged
    assert finalize(user=owner, draft=draft).number == 1


@pytest.mark.parametrize(
    ("judgement", "comment", "is_ready"),
    [
        ("on_course", "Keen", True),
        ("met", "Keen", False),
        ("on_course", "Keen, like Bastien", False),
        ("on_course", "Keen 😀", False),
    ],
)
def test_a_draft_with_a_warning_to_answer_is_not_ready(
    signed_in, owner, child, goal, judgement, comment, is_ready
):
    build.child([owner], "Bastien")
    write(owner, child, judgement, comment=comment)
    browser, url = signed_in(owner), making.period(owner).get_absolute_url()
    page = browser.get(url).text
    assert ("Finalize 1 ready" in page, "Needs a check" in page) == (is_ready, not is_ready)
    assert browser.post(f"{url}finalize/{child.pk}/", {"revision": 1}).json()["done"] == is_ready
