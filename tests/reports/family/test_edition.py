"""What a family's report says, in both languages."""

import re
from datetime import UTC, date, datetime, timedelta
from io import BytesIO

import pytest
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation.trans_real import DjangoTranslation, translation
from pypdf import PdfReader

from tests import build
from tests.reports.family.test_languages import catalog_of
from tests.reports.reading import END, START, pages_of, report, text_of
from therapy.goals.from_words import add_goal_from_words
from therapy.goals.services import change_goal, correct_goal
from therapy.goals.translations import translate_goal
from therapy.progress.services import set_baseline
from therapy.reports.charts.marks import Label, Lines, Shape, Symbols
from therapy.reports.editions import compose
from therapy.reports.family.chart import draw_chart
from therapy.reports.family.photos import with_photos
from therapy.reports.subject import Commentary, Edition, Finalized, GoalComment, Subject
from therapy.reports.web import context_for
from therapy.sessions.samples import remove_sample
from therapy.sessions.visits import remove_visit

FAMILY = {"edition": Edition.FAMILY, "with_notes": False}
DUE = date(2026, 5, 1)


def log(owner, goal, day, successes, trials=10, **more):
    totals = {"successes": successes, "trials": trials, **more}
    return build.past_visit(owner, goal.client, START + timedelta(day), goal=goal, **totals)


def subject(child, **choices):
    return Subject(client=child, start=START, end=END, **FAMILY, **choices)


def entry(child):
    return compose(subject(child)).goals[0]


def figures(child):
    return [(each.label, each.when, each.text, each.detail) for each in entry(child).figures]


def chart(child, kind):
    drawing = draw_chart(entry(child), width=300, height=150, text_size=8)
    return [mark for mark in drawing.marks if isinstance(mark, kind)]


def test_both_editions_number_goals_alike_when_an_objective_has_no_goal_above_it(owner, child):
    later = build.goal(owner, child, "Deals ten cards", starts_on=END + timedelta(1))
    log(owner, build.goal(owner, child, "Deals five cards", parent=later, starts_on=START), 5, 6)
    build.goal(owner, child, "Shuffles twice", parent=build.goal(owner, child, "Shuffles"))
    labels = ["Objective toward “Deals ten cards”", "Goal 1", "Objective 1.1"]
    for edition in (Edition.FAMILY, Edition.CLINICAL):
        content = compose(Subject(client=child, start=START, end=END, edition=edition))
        assert [each.label for each in content.goals] == labels
    assert "Objective toward “Deals ten cards”: Deals five cards" in text_of(child, **FAMILY)


def test_start_last_period_now_and_target_are_each_given_once(owner, child):
    goal = build.goal(owner, child, baseline=20, due_on=DUE)
    for day, successes, level in [(-40, 3, 7), (-10, 5, 7), (5, 6, 6), (12, 7, 6)]:
        log(owner, goal, day, successes, assistance=level)
    assert figures(child) == [
        ("Start", "Jan 1, 2025", "20%", ""),
        ("Last period", "Jul–Aug 2025", "40%", "Across 2 sessions. With a medium amount of help."),
        ("Now", "Sep 13, 2025", "7 of 10 tries (70%)", "With a little help."),
        ("Target", "by May 1, 2026", "80% or more", "In 3 sessions in a row."),
    ]
    assert entry(child).share == pytest.approx(5 / 6)
    text = text_of(child, **FAMILY)
    assert text.count("7 of 10") == text.count("Measured in 2 sessions") == 1
    assert "enough" not in text
    (start, end), *_ = next(each.paths for each in chart(child, Lines) if each.pen.dashes)
    dots = next(each.centers for each in chart(child, Symbols) if len(each.centers) == 4)
    assert start[0] < dots[0][0] < dots[-1][0] < end[0]
    assert start[1] > dots[0][1] > dots[-1][1] > end[1]


@pytest.mark.parametrize(
    ("baseline", "expected"),
    [(20, "1 of 5 (20%)"), (36, "About 2 of 5 (36%)"), (55, "Under 3 of 5 (55%)")],
)
def test_a_goal_of_three_out_of_five_reads_as_the_plan_does(owner, child, baseline, expected):
    words = "Zoë will button her coat in 3 out of 5 trials."
    goal = add_goal_from_words(user=owner, client=child, words=words, starts_on=START)
    correct_goal(user=owner, goal=goal, baseline=baseline)
    log(owner, goal, 0, 2, 5)
    texts = [text for _label, _when, text, _detail in figures(child)]
    assert texts == [expected, "2 of 5 tries (40%)", "3 of 5 (60%) or more"]
    assert "3 of 5" in [each.text for each in chart(child, Label)]
    assert "Therapist’s own rule" in figures(child)[-1][3]


def test_a_high_score_that_did_not_count_is_an_open_dot_with_its_reason(owner, child):
    goal = build.goal(owner, child, criterion={"max_assistance": 3})
    log(owner, goal, 0, 9, assistance=7)
    log(owner, goal, 1, 9)
    log(owner, goal, 2, 2, 2, assistance=0)
    log(owner, goal, 3, 9, assistance=0)
    assert entry(child).remarks.endswith(
        "So far, 1 session counts toward the 3 that are needed. "
        "The open dots do not count toward the target. "
        "In 1 session, there was more help than the goal allows. "
        "In 1 session, the help was not recorded. In 1 session, there were too few tries."
    )
    assert [len(each.centers) for each in chart(child, Symbols) if each.shape is Shape.RING] == [
        1,
        3,
    ]


def test_cued_sessions_never_read_as_no_help(owner, child):
    goal = build.goal(owner, child, measure="assistance", criterion={"threshold": 3})
    for day in range(3):
        visit = build.past_visit(owner, child, START + timedelta(day))
        build.tap(visit, "worked_on", goal=goal, assistance=0)
        visit.results.update(cues={"verbal": 2})
        if day == 1:
            set_baseline(user=owner, goal=goal, through=visit.pk)
    assert [each[2:] for each in figures(child)[:2]] == [
        ("With cues", "Across 2 sessions. Cues were given."),
        ("With cues", "Cues: 2 spoken reminders."),
    ]
    assert "no help" not in text_of(child, **FAMILY).lower()
    clinical = text_of(child)
    assert "Baseline Nothing beyond cues" in clinical
    assert "At the start, Zoë needed 4 spoken reminders." in clinical


def test_only_older_results_still_get_a_chart_that_gives_their_year(owner, child, goal):
    log(owner, goal, -400, 2)
    log(owner, goal, -390, 4)
    assert figures(child)[1][:3] == ("Last result", "Aug 7, 2024", "4 of 10 tries (40%)")
    assert entry(child).standing == "Not measured in this period"
    assert any("2024" in each.text for each in chart(child, Label))
    clinical = context_for(Subject(client=child, start=START, end=END))["report"]
    assert "First: 2/10 (20%) on Jul 28, 2024" in clinical["goals"][0]["chart"].alt


def test_changes_are_said_and_a_new_task_starts_afresh(owner, child, goal):
    log(owner, goal, 0, 9)
    change_goal(user=owner, goal=goal, on=START + timedelta(2), threshold=90)
    change_goal(user=owner, goal=goal, on=START + timedelta(4), title="Deals twenty cards")
    log(owner, goal, 5, 1)
    log(owner, goal, 6, 3)
    assert figures(child)[0][:3] == ("Start", "Sep 6, 2025", "1 of 10 tries (10%)")
    assert entry(child).remarks == (
        "The target was changed on Sep 3, 2025. It had been: 80% or more. "
        "The goal was changed on Sep 5, 2025. Earlier results are for the old goal."
    )


def test_allowing_more_help_with_steps_starts_afresh_in_both_editions(owner, child):
    goal = build.goal(owner, child, measure="steps", total=8, criterion={"threshold": 6})
    for day, score in enumerate([2, 5, 6]):
        visit = build.past_visit(owner, child, START + timedelta(day))
        build.tap(visit, "sample", goal=goal, values={"id": "a", "score": score, "total": 8})
    change_goal(user=owner, goal=goal, on=START + timedelta(1), max_assistance=6)
    assert entry(child).start.value == 5
    assert "In the first" not in text_of(child, edition=Edition.CLINICAL)


def test_a_rated_goal_has_a_target_on_its_scale(owner, child):
    rated = {"measure": "attainment", "attainment_levels": list("ABCDE")}
    with pytest.raises(ValidationError, match="80, is not on this goal’s scale"):
        build.goal(owner, child, **rated, criterion={"threshold": 80})
    build.goal(owner, child, **rated)
    assert figures(child)[-1][2] == "Level 0 or better"


def test_an_unsure_goal_has_no_target_anywhere(owner, child):
    log(owner, build.goal(owner, child, baseline=10, criterion={"confirmed": False}), 0, 9)
    assert figures(child)[-1] == ("Target", "", "No target until the therapist confirms one", "")
    assert entry(child).share is None
    assert not any(each.pen.dashes for each in chart(child, Lines))


def test_four_goals_fit_two_pages_and_nothing_is_left_in_english(owner, child, monkeypatch):
    sentence = "Zoë will do this well, at the table and in class, with her peers nearby. " * 3
    goals = [
        build.goal(owner, child, f"Task {n}", sentence=sentence, baseline=2, due_on=DUE, **fields)
        for n, fields in enumerate(
            [{}, {"measure": "count"}, {"measure": "duration"}, {"measure": "rate"}]
        )
    ]
    logged = [{"successes": 9, "trials": 10}, {"count": 7}, {"seconds": 61}, {"count": 30}]
    for day in (-9, 3, 9):
        visit = build.past_visit(owner, child, START + timedelta(day))
        for goal, values in zip(goals, logged, strict=True):
            build.tap(visit, "totals", goal=goal, assistance=6, values=values)
    build.tap(visit, "success", goal=goals[0], activity=build.activity("deal"))
    comment = GoalComment(
        "She starts on her own on most days, and asks for help. " * 3, "on_course"
    )
    said = Commentary(dict.fromkeys((each.pk for each in goals), comment), "Works hard.")
    signed = Finalized(name="A. Therapist", at=datetime(2025, 12, 1, 20, tzinfo=UTC))
    assert len(pages_of(report(child, commentary=said, finalized=signed, **FAMILY).content)) == 2

    asked, gettext = set(), DjangoTranslation.gettext

    def recording(self, message):
        asked.update([message] if self.language() == "es" else [])
        return gettext(self, message)

    monkeypatch.setattr(DjangoTranslation, "gettext", recording)
    child.language = "es"
    pages = pages_of(report(child, commentary=said, finalized=signed, **FAMILY).content)
    html = render_to_string("reports/web/body.html", context_for(subject(child)))
    assert pages[-1].endswith("Página 2 de 2")
    for text in (" ".join(pages), html):
        assert "Del 1 de septiembre de 2025 al 30 de noviembre de 2025" in text
        assert "Zoë tuvo 2 sesiones de terapia" in text
        assert "1 minuto 1 segundo" in text
        assert "Repartir: Deje que su hijo o hija reparta" in text
    # Whatever is not in our catalog, such as a month's name, must be in Django's.
    spanish, catalog = translation("es"), catalog_of("es")
    left = [each for each in asked if each not in catalog and gettext(spanish, each) == each]
    assert [each for each in left if len(each) > len("p.m.")] == []


def test_her_own_words_print_in_her_translation_or_else_in_english(owner, child, signed_in):
    child.language = "es"
    child.save()
    goal = build.goal(owner, child, measure="count", unit="cards", sentence="Zoë will deal.")
    build.past_visit(owner, child, START, goal=goal, count=7)
    assert "Meta 1: Deals ten cards Zoë will deal." in text_of(child, **FAMILY)
    assert "están en inglés" in text_of(child, **FAMILY)

    browser, url = signed_in(owner), reverse("goal-translations", args=[child.pk])
    spanish = {"Deals ten cards": "Reparte", "Zoë will deal.": "Zoë repartirá.", "cards": "cartas"}
    browser.post(url, {each.name: spanish[each.label] for each in browser.get(url).context["form"]})
    said = Commentary({goal.pk: GoalComment("Good.", translation="Muy bien.")})
    text = text_of(child, commentary=said, **FAMILY)
    assert all(each in text for each in ("Reparte Zoë repartirá.", "7 cartas", "1: Muy bien."))
    assert not any(each in text for each in ("cards", "Good", "inglés"))
    assert "7 cards" in text_of(child, asked_language="en", **FAMILY)
    assert "Reparte" not in text_of(child)

    goal.refresh_from_db()
    change_goal(user=owner, goal=goal, on=START + timedelta(9), sentence="Zoë will fan.")
    assert "Reparte Zoë will fan." in text_of(child, **FAMILY)
    assert "Zoë repartirá." in text_of(child, end=START, **FAMILY)


def test_a_translation_names_no_other_child(owner, child, goal):
    build.child([owner], "Mateo", "Ruiz")
    translate_goal(user=owner, goal=goal, language="es", typed={goal.title: "Con Mateo Ruiz"})
    assert "Mateo" not in text_of(child, asked_language="es", **FAMILY)


def test_a_stored_pdf_holds_no_photo_and_a_removed_one_is_gone_from_it(owner, child, goal):
    samples = [
        build.sample(log(owner, goal, n, 5), ["red", "blue", "teal"][n], goal=goal)
        for n in range(3)
    ]

    def photos(pdf):
        (page,) = PdfReader(BytesIO(pdf)).pages
        return [max(range(3), key=each.image.getpixel((1, 1)).__getitem__) for each in page.images]

    assert photos(with_photos(report(child, **FAMILY).content)) == []
    said = Commentary({goal.pk: GoalComment(with_samples=True)})
    stored = report(child, commentary=said, **FAMILY).content
    assert "Latest sample, Sep 3, 2025" in pages_of(stored)[0]
    assert photos(stored) == []
    assert len(photos(with_photos(stored))) == 2
    assert with_photos(stored) == with_photos(stored) == with_photos(with_photos(stored))
    remove_sample(user=owner, participant_id=samples[2].participant_id, sample_id=samples[2].pk)
    assert photos(with_photos(stored)) == [0]


def test_a_voided_visits_photo_leaves_the_page_too(owner, outsider, child, goal, signed_in):
    visit, browser = log(owner, goal, 0, 5), signed_in(owner)
    build.sample(visit, "red", goal=goal)
    said = Commentary({goal.pk: GoalComment(with_samples=True)})
    html = render_to_string("reports/web/body.html", context_for(subject(child, commentary=said)))
    (url,) = re.findall(r'src="(/[^"]*)"', html)
    assert [each.get(url).status_code for each in (browser, signed_in(outsider))] == [200, 404]
    remove_visit(user=owner, participant_id=visit.pk)
    assert browser.get(url).status_code == 404
