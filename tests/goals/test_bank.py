import re
from collections import Counter
from datetime import date

import pytest
from django.conf import settings
from django.urls import reverse

from tests import build
from tests.goals.posting import as_opened
from therapy.catalog.models import Skill
from therapy.clients.models import Client
from therapy.goals import agreement, bank
from therapy.goals.bank import without_name
from therapy.goals.from_words import add_goal_from_words
from therapy.goals.models import SavedGoal
from therapy.goals.reading import read
from therapy.measures import MEASURES


def test_the_bank_covers_every_skill_and_measure(clinic):
    entries = bank.built_in().values()
    led_by = Counter(entry.skills[0] for entry in entries)
    assert {slug for slug, goals in led_by.items() if goals >= 2} == {
        skill.slug for skill in Skill.objects.all()
    }
    assert {entry.measure for entry in entries} == set(MEASURES)
    for entry in entries:
        assert entry.activities
        for slug in entry.activities:
            assert build.activity(slug).skills.filter(slug__in=entry.skills), (entry.key, slug)


def test_every_entry_fills_the_builder_and_saves_as_the_demo_would(signed_in, owner, child):
    browser = signed_in(owner)
    for key, entry in bank.built_in().items():
        url = reverse("goal-build", args=[child.pk], query={"bank": key})
        assert browser.post(url, as_opened(browser, url)).status_code == 302, key
        typed = child.goals.get(title=entry.title)
        made = bank.add_goal_from(entry, user=owner, client=child, starts_on=date(2025, 1, 1))
        assert typed.sentence == made.sentence == entry.sentence_for(child)
        assert (typed.measured_by, typed.source) == (made.measured_by, made.source)
        assert {skill.slug for skill in typed.skills.all()} == set(entry.skills)


def test_no_sentence_of_the_bank_or_the_demo_contradicts_its_terms(child):
    entries = bank.built_in()
    worded = [(each.key, f"Zoë will {each.task}.") for each in entries.values()]
    for key, words in worded:
        values = entries[key].parts_for(child) | entries[key].terms
        differing = [each.term for each in agreement.conflicts(words, values)]
        assert not differing or differing[0] == "measure" or read(words).unsure, key
    demo = (settings.SEEDS_DIR / "demo.toml").read_text(encoding="utf-8")
    pasted = re.findall(r'key = "([\w-]+)".*words = "(.+?)"', demo)
    assert pasted
    for key, words in pasted:
        values = entries[key].parts_for(child) | entries[key].terms
        assert agreement.conflicts(words.format(name="Zoë"), values) == [], key


def test_a_saved_goal_has_no_name_and_is_hers_alone(signed_in, owner, outsider, child):
    goal = build.goal(owner, child, "Zoe’s cutting", sentence="Zoë O’Neil will cut.", baseline=10)
    browser = signed_in(owner)
    for _ in range(2):
        browser.post(reverse("goal-bank-save", args=[child.pk, goal.pk]))
    saved = SavedGoal.objects.get()
    assert (saved.terms["title"], saved.terms["sentence"]) == (
        "[child]’s cutting",
        "[child] will cut.",
    )
    other = build.child([owner, outsider], "Sam")
    page = reverse("goal-bank", args=[other.pk])
    fill = reverse("goal-build", args=[other.pk], query={"bank": saved.pk})
    remove = reverse("goal-bank-remove", args=[other.pk, saved.pk])
    assert "Sam will cut." in browser.get(page).text
    assert as_opened(browser, fill)["title"] == "Sam’s cutting"

    colleague = signed_in(outsider)
    assert "Sam will cut." not in colleague.get(page).text
    assert colleague.get(fill).status_code == 404
    colleague.post(remove)
    assert SavedGoal.objects.exists()
    browser.post(remove)
    assert not SavedGoal.objects.exists()


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("Will", "Will will deal", "[child] will deal"),
        ("Mary-Jo Nguyễn", "mary-jo NGUYEN deals", "[child] deals"),
        ("Al", "Al's cards are all dealt", "[child]'s cards are all dealt"),
    ],
)
def test_names_come_out_whole(name, text, left):
    assert without_name(text, Client(given_name=name)) == left


def test_a_saved_goal_brings_no_date_baseline_or_name_to_the_next_child(signed_in, owner, child):
    sam, browser = build.child([owner], "Bashir"), signed_in(owner)
    words = "By 5/14/2027, Zoë will cut beside Bashir with 80% accuracy (baseline: 20%)."
    goal = add_goal_from_words(user=owner, client=child, words=words, starts_on=date(2026, 5, 15))
    saved = bank.save_goal(user=owner, goal=goal)
    left = "By [date], [child] will cut beside [another child] with 80% accuracy."
    assert saved.terms["sentence"] == left
    url = reverse("goal-build", args=[sam.pk], query={"bank": saved.pk})
    opened = as_opened(browser, url)
    assert "Put a date in place of [date]" in browser.post(url, opened).text
    browser.post(url, opened | {"sentence": "Bashir will cut with 80% accuracy."})
    assert sam.goals.get().baseline is None


def test_the_bank_tells_her_of_no_child_whom_she_may_not_see(owner, outsider, child):
    build.child([outsider], "Bashir")
    child.care_team.add(outsider)
    goal = build.goal(owner, child, "Deals to Bashir")
    assert bank.save_goal(user=owner, goal=goal).terms["title"] == "Deals to Bashir"


def test_a_baseline_in_the_conditions_stays_out_of_the_bank(owner, goal):
    goal.conditions = "given a full deck (baseline: 20%)"
    assert bank.save_goal(user=owner, goal=goal).terms["conditions"] == "given a full deck"
