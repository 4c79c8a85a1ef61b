import unicodedata
from datetime import date

import pytest
from django.core.exceptions import ValidationError

from tests import build
from tests.schedule import plans
from therapy.clients.other_children import FULL_NAME, NAMES_ANOTHER, Caseloads, OtherChildren
from therapy.clients.services import change_caseload, set_archived

DAY = date(2025, 3, 4)
CASELOAD = [
    ("Chloë", "Nguyễn"),
    ("Mary-Jane", "D’Arcy"),
    ("Juan Pablo", "de la Cruz"),
    ("Maria", "Chen"),
    ("Will", "Brown"),
    ("May", "Green"),
    ("Max", "Speed"),
    ("Grace", "He"),
    ("Don", "Lincoln"),
    ("Liam", "O'Neil"),
    ("Dana", "Rivera-Soto"),
    ("小明", "王"),
    ("민준", "김"),
    ("สมชาย", "ใจดี"),
    ("प्रिया", "शर्मा"),
]
# What is in braces is another child's name.
TEXTS = [
    "{Chloe}, {chloë}, {CHLOË} and {nguyen} came.",
    unicodedata.normalize("NFD", "With {Chloë Nguyễn}, then {Chloë}."),
    "{Chloë}’s turn, {chloe}'s card, the {Nguyens}.",
    "{Nguyen, Chloe} and {chloe\u00a0 nguyen}; {Chlo\u00adë}",
    "{Mary Jane}; {maryjane}; {Mary–Jane D'Arcy}; {Darcy}; {Jane}",
    "{Juan Pablo de la Cruz}; {Pablo}; la casa de papel",
    "{Maria J. Chen}; {Maria Elena Chen}; Dr. {Maria Chen}",
    "今天和{王小明}一起玩。{小明}很高兴。明天见国王。",
    "{민준}이와 {김민준}은",
    unicodedata.normalize("NFD", "{민준}이와"),
    "เล่นกับ{สมชาย}วันนี้",
    "{प्रिया} के साथ",
    "She will play, and may win with max effort, the brown and green cards.",
    "Will try again. May need help. Will assess grip. Will also read. May proceed.",
    "{Will} took a turn. {Will} plays well. {May} and Zoë won. {Will}’s card. Next to {Will}.",
    "{Grace} dealt. Grace period ended. {will brown} came.",
    "Seen May 3, on 3 May and in May. She gave {May} 3 cards.",
    "Brown cards first. Green and brown next. Piles: Red, Green and Brown.",
    "Sorted by brown, will go on. The last was Green. May need help.",
    "Needed Max A, then Max assist. {Max} assisted her.",
    "Activities: Snap and Speed at the table. Speed: 4 of 5.",
    "He took a turn. We don't know. Mariana ate a banana.",
    "At Lincoln Elementary, with Mrs. Chen. Mom (Maria) reports gains.",
    "Zoë O'Neil, zoe and O’Neil are she, and {Liam O'Neil} is not.",
    "Her teacher is Dana Rivera: Dana, or Ms. Rivera. {Dana Rivera-Soto} is a child.",
    "Told Mom {Maria} was away. Won game 3. {May} lost. Due by the end of May.",
    "[another child] stays as it is.",
]


def test_names_are_found_however_they_are_typed_and_words_are_left(owner):
    child = build.child([owner], "Zoë", "O'Neil", teacher="Ms. Dana Rivera")
    for name in CASELOAD:
        build.child([owner], *name)
    others = OtherChildren.of(child.pk)
    parts = [marked.replace("}", "{").split("{") for marked in TEXTS]
    hidden = [others.hidden_in("".join(each)) for each in parts]
    assert hidden == ["[another child]".join(each[::2]) for each in parts]


def test_it_knows_the_plan_the_archived_and_the_handed_over(owner, outsider, child):
    colleague = build.user("colleague")
    plans.slot(owner, [child, planned := build.child([owner], "Anika")], DAY)
    set_archived(user=owner, client=build.child([owner], "Bashir"), archived=True)
    given_away = build.child([owner], "Carmen")
    change_caseload(user=None, member=owner, joins=[], leaves=[given_away])
    planned.care_team.set([outsider])
    build.child([colleague], "Dmitri")
    build.child([outsider], "Esther")
    change_caseload(user=None, member=colleague, joins=[child], leaves=[])
    change_caseload(user=None, member=owner, joins=[], leaves=[child])
    found = OtherChildren.of(child.pk).found_in("Anika; Bashir; Carmen; Dmitri; Esther")
    assert [each.text for each in found] == ["Anika", "Bashir", "Carmen", "Dmitri"]


def test_a_groupmates_name_counts_for_more(owner, child):
    group = [build.child([owner], *name) for name in (("Grace", "Brown"), ("Test", "Oyelaran"))]
    text = "Grace tidies up. Passed to Brown. Ask Test, or Test Therapist."
    assert OtherChildren.of(child.pk).hidden_in(text) == text
    plans.slot(owner, [child, *group], DAY)
    assert OtherChildren.of(child.pk).hidden_in(text) == (
        "[another child] tidies up. Passed to [another child]. "
        "Ask [another child], or Test Therapist."
    )


def test_she_can_overrule_a_lone_name_and_never_a_full_one(owner, child):
    build.child([owner], "Maria", "Chen")
    build.child([owner], "Léo", "Haddad")
    others = OtherChildren.of(child.pk)
    with pytest.raises(ValidationError) as lone:
        others.refuse_in("Mom (Maria) reports.", "So does leo.")
    assert lone.value.messages == ["This says “Maria” and “leo”, the names of other children."]
    assert lone.value.code == NAMES_ANOTHER
    others.refuse_in("Mom (Maria) reports.", names_checked=True)
    with pytest.raises(ValidationError, match="“maria chen”") as full:
        others.refuse_in("Mom (Maria) met maria chen.", names_checked=True)
    assert full.value.code == FULL_NAME


def test_a_whole_caseload_takes_five_queries(owner, django_assert_num_queries):
    children = [build.child([owner], f"Ki{'a' * n}", "Ode") for n in range(1, 56)]
    with django_assert_num_queries(5):
        caseloads = Caseloads([each.pk for each in children])
        hidden = [caseloads.around(each.pk).hidden_in("Kia") for each in children]
    assert hidden == ["Kia", *["[another child]"] * 54]


def test_a_preferred_name_is_hidden_like_a_first_name(owner, child):
    build.child([owner], "Beatriz", "Okafor", preferred_name="Bibi")
    build.child([owner], 'Roberto "Tito"', "Salas", preferred_name="Beto (Robbie)")
    others = OtherChildren.of(child.pk)
    for name in ("Bibi", "bibi okafor", "Tito", "Beto", "Robbie"):
        assert others.hidden_in(f"Played with {name}.") == "Played with [another child]."
    with pytest.raises(ValidationError) as refusal:
        others.refuse_in("Bibi Okafor dealt.", names_checked=True)
    assert refusal.value.code == FULL_NAME
