"""The home sheet: choosing its activities, and printing it in the family's language."""

from datetime import date

import pytest
from django.urls import reverse
from django.utils import translation

from tests import build
from tests.exports import moving
from tests.reports.reading import pages_of
from tests.reports.week import making
from therapy.accounts.models import Clinic
from therapy.audit.models import AuditEvent
from therapy.catalog.models import Activity
from therapy.catalog.services import save_activity
from therapy.clients.models import Client, Language
from therapy.goals.models import Goal
from therapy.reports.paper.home_choices import choices_for


@pytest.fixture
def ask(signed_in, owner, child):
    browser, url = signed_in(owner), reverse("home-sheet-pdf", args=[child.pk])

    def response(*activities, language="en"):
        Client.objects.update(language=language)
        chosen = [build.activity(each) if isinstance(each, str) else each for each in activities]
        return browser.get(url, {"activity": [each.pk for each in chosen]})

    return response


def page_of(response):
    assert response["Content-Type"] == "application/pdf"
    [page] = pages_of(response.content)
    return page


def own(user, name="Pegboard", **words):
    return save_activity(user=user, name=name, skills=[build.skill("sorting")], **words)


def lines_of(activity):
    home = activity.guide["home"]
    single = [home[key] for key in ("you_need", "safety", "notice") if key in home]
    return [activity.name, *home["steps"], *home["watch_for"], *single]


def suggested(child):
    return [each.activity.slug for each in choices_for(child, date.max) if each.is_suggested]


def test_every_built_in_activity_is_written_for_a_parent_in_short_sentences(clinic):
    for activity in Activity.objects.all():
        text = " ".join(lines_of(activity)[1:])
        assert len(activity.guide["home"]["steps"]) == 3
        assert not {"trial", "dominant", "log", "prompt"} & set(text.lower().split())
        assert max(len(each.split()) for each in text.replace("?", ".").split(".")) <= 20


@pytest.mark.parametrize(
    ("language", "paper"), [("en", "a4"), *((x, "letter") for x in Language.values)]
)
def test_the_longest_three_fit_one_page_whole_with_a_long_name(ask, language, paper):
    name = "Maximiliano Guillermo Wenceslao"[:30]
    Clinic.objects.update(paper=paper)
    Client.objects.update(given_name=name, preferred_name="", precautions="Nut allergy")
    longest = ["lunch", "utensils", "smores"]
    page = page_of(ask(*longest, language=language))
    with translation.override(language):
        for line in (line for slug in longest for line in lines_of(build.activity(slug))):
            assert translation.gettext(line) % {"name": name} in page


def test_it_is_in_spanish_down_to_the_days_and_a_hidden_name(ask, owner, child):
    build.child([owner], "Léonie", "Okafor")
    typed = {"es": {"name": "Clavijas", "how_to_play": ["Como Léonie Okafor <b>"]}}
    pegs = own(owner, how_to_play=["Push a peg"], watch_for=["Pinch"], translations=typed)
    page = page_of(ask("deal", pegs, language="es"))
    assert page.startswith(f"Practique en casa con {child.short_name}")
    assert "lun mar mié jue vie sáb dom" in page
    assert "Clavijas" in page and "Push a peg" not in page
    assert "Okafor" not in page and "<b>" in page and "another child" not in page
    assert "Pinch" in page  # hers, with no Spanish: never translated for her
    assert choices_for(Client.objects.get(pk=child.pk), date.max)[-1].lacks_translation


def test_her_words_are_not_translated_even_where_the_catalog_has_them(ask, owner):
    step = "Wait for your turn."
    page = page_of(ask(own(owner, how_to_play=[step, "100%(name)s"]), language="es"))
    assert step in page and "100%(name)s" in page


def test_a_built_in_activity_keeps_its_name_beside_a_child_of_that_name(ask, owner):
    build.child([owner], "Sam", "Speed")
    assert "another child" not in page_of(ask("speed"))


def test_what_cannot_be_one_page_is_refused_with_her_choices_kept(ask, owner):
    long = own(owner, how_to_play=["Push a peg in."] * 120)
    for chosen, words in (
        ([], "at least one"),
        (["deal", "lift", "sort", "snap"], "holds three"),
        ([long, "deal"], "too much for one page"),
    ):
        response = ask(*chosen)
        assert words in response.text
        assert len(response.context["checked"]) == len(chosen)
    assert not AuditEvent.objects.filter(action="report.print").exists()


def test_printing_is_audited_and_the_file_names_no_child(ask, owner, child):
    assert ask("deal")["Content-Disposition"] == 'inline; filename="home-sheet.pdf"'
    event = AuditEvent.objects.get(action="report.print")
    assert (event.client_id, event.detail) == (child.pk, {"kind": "home-sheet"})


def test_each_active_goal_gets_an_activity_that_fits_it(owner, child):
    assert suggested(child) == []
    build.goal(owner, child, "Cuts", skills=[build.skill("scissor-skills")])
    assert suggested(child) == ["cut-lines", "cut-shapes"]
    build.goal(owner, child, "Types", skills=[build.skill("keyboarding")])
    assert set(suggested(child)) == {"cut-lines", "typing"}
    Goal.objects.filter(title="Cuts").update(state="discontinued", closed_on=date(2025, 6, 1))
    assert suggested(child) == ["typing"]


def test_a_broad_skill_brings_no_food_or_scissors(owner, child):
    build.goal(owner, child, skills=[build.skill("eye-hand-coordination")])
    assert all(each.activity.uses_cards for each in choices_for(child, date.max) if each.fits)
    assert len(suggested(child)) == 2


def test_she_types_a_spanish_version_and_finds_it_again(signed_in, owner):
    browser = signed_in(owner)
    typed = {"name_es": "Clavijas", "how_to_play_es": "Uno\nDos"}
    skill = build.skill("sorting")
    browser.post(reverse("activity-add"), {"name": "Pegs", "skills": [skill.pk], **typed})
    pegs = Activity.objects.get(name="Pegs")
    assert pegs.guide["translations"] == {"es": {"name": "Clavijas", "how_to_play": ["Uno", "Dos"]}}
    form = browser.get(reverse("activity-edit", args=[pegs.pk])).context["form"]
    assert typed.items() <= form.initial.items()


def test_her_spanish_moves_to_another_installation(owner, child):
    typed = {"es": {"name": "Clavijas", "how_to_play": ["Uno", "Dos"]}}
    counters = [{"label": "Pegs", "type": "trials", "slot": 1}]
    pegs = own(owner, counters=counters, translations=typed)
    build.tap(build.running_visit(owner, child), "success", counter="trials_1", activity=pegs)
    files = moving.files_in(moving.exported())
    with moving.empty_installation():
        moving.bring_roster(files["roster.csv"])
        moving.bring_data(files["data.csv"])
        assert Activity.objects.get(name=pegs.name).guide["translations"] == typed


def test_she_sees_the_precautions_and_chooses_and_the_family_gets_a_caution(
    ask, signed_in, owner, child, goal
):
    goal.skills.add(build.skill("sorting"))
    browser, url = signed_in(owner), f"{child.get_absolute_url()}home-sheet/"
    assert browser.get(url).context["checked"]
    assert "Skip anything" not in page_of(ask("lunch"))
    Client.objects.update(precautions="Chokes on small things")
    page = browser.get(url)
    assert "Chokes on small things" in page.text and "blocks, cards or buttons" in page.text
    assert page.context["checked"] == []
    assert "Chokes on small things" in browser.get(making.address(child)).text
    sheet = page_of(ask("lunch", language="es"))
    assert "Omita lo que no sea adecuado" in sheet and "Chokes" not in sheet
