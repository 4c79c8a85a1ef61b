"""An erased child's name, in text that is not the child's own."""

from datetime import timedelta
from random import Random

import pytest
from django.apps import apps

from tests import build
from tests.audit.records import DAY, end, findings, group_session, remark, rows, signed
from tests.clients.earlier import unscreened
from tests.reports.reading import text_of
from tests.reports.week import making as week
from tests.schedule import plans
from therapy.catalog.models import Activity, Skill
from therapy.catalog.services import save_skill
from therapy.clients.models import Client
from therapy.clients.services import set_archived
from therapy.clients.stored_text import _NOT_TYPED
from therapy.demo import screen
from therapy.erasure.services import erase_child
from therapy.goals.models import SavedGoal
from therapy.goals.services import add_phase
from therapy.notes.models import Note
from therapy.notes.services import save_note
from therapy.reports.week.printing import stored_pdfs
from therapy.schedule.models import Closure
from therapy.sessions.models import Result, Session, Tap
from therapy.sessions.visits import record_absence


@pytest.fixture
def leaving(owner):
    client = build.child([owner], "Léonie", "Okafor")
    set_archived(user=owner, client=client, archived=True)
    return client


def erase(admin, client):
    erase_child(user=admin, client_id=client.pk, typed_name=str(client))


def listed(browser, client):
    context = browser.get(f"/clinic/audit/children/{client.pk}/erase/").context
    return [[(str(m.client), m.place) for m in context[kind]] for kind in ("signed", "unsure")]


def draft(user, client, text):
    visit = build.past_visit(user, client, DAY + timedelta(client.visits.count()))
    return save_note(user=user, participant_id=visit.pk, text=text)


def text_now(note):
    return Note.objects.get(pk=note.pk).text


def test_the_name_goes_from_all_text_that_can_change(
    signed_in, owner, outsider, admin, child, leaving
):
    stranger = build.child([outsider], "Bashir", precautions="Not near LEONIE OKAFOR")
    far = draft(outsider, stranger, "Met Okafor, Léonie.")
    goal = build.goal(owner, child, "Deals to Leonie", sentence="With léonie okafor")
    add_phase(user=owner, goal=goal, starts_on=DAY, label="Léonie left")
    (visit,) = group_session(owner, [child])
    remark(visit, goal, "Asked for leonie.")
    end(visit)
    save_note(user=owner, participant_id=visit.pk, text="Misses Leonie’s jokes.")
    Session.objects.filter(participants=visit).update(place="Leonie " * 14)
    plans.slot(owner, [child], DAY, place="Leonie’s room")
    week.judged(owner, child, comment="Like Leonie.")
    week.period(owner, "Leonie’s review")
    Closure.objects.create(therapist=owner, starts_on=DAY, ends_on=DAY, reason="Leonie’s IEP")
    SavedGoal.objects.create(owner=owner, terms={"title": "As for Leonie"})
    save_skill(user=owner, name="Leonie’s grip", watch_for=["As Okafor does"])
    for text in ("leonie okafor was calm.", "Leonie was calm.", "Was calm."):
        owner.phrases.create(text=text)
    assert listed(signed_in(admin), leaving) == [[], []]

    erase(admin, leaving)

    every = apps.get_app_config("therapy").get_models()
    stored = str([list(model._base_manager.values()) for model in every]).lower()
    assert [name for name in ("leonie", "léonie", "okafor") if name in stored] == []
    assert text_now(far) == "Met [another child]."
    assert [each.text for each in owner.phrases.all()] == ["Was calm."]
    assert findings() == []


def test_what_may_be_someone_else_is_listed_and_left(
    signed_in, owner, outsider, admin, child, leaving
):
    build.child([owner], "Leonie", "Marchetti")
    child.care_team.add(admin)
    texts = ("Leonie came.", "Leonie Marchetti came.", "Ms. Okafor came.")
    notes = [draft(owner, child, text) for text in texts]
    Client.objects.filter(pk=child.pk).update(precautions="Call Okafor first")
    notes.append(draft(outsider, build.child([outsider], "Bashir"), "His sister Leonie came."))
    before = list(map(text_now, notes))
    assert listed(signed_in(admin), leaving)[1] == [
        ("Bashir", ""),
        ("Zoë O'Neil", "the child’s details"),
        ("Zoë O'Neil", "the note of Mar 4, 2025"),
    ]
    erase(admin, leaving)
    assert list(map(text_now, notes)) == before
    assert Client.objects.get(pk=child.pk).precautions == "Call Okafor first"


def test_signed_text_is_listed_and_still_prints_without_the_name(
    signed_in, owner, admin, child, leaving
):
    with unscreened():
        signed(build.past_visit(owner, child, DAY), "Sat by leonie okafor. Leonie dealt.")
        version = week.finalized(owner, child, with_notes=True)
    assert listed(signed_in(admin), leaving) == [[("Zoë O'Neil", "")], []]
    child.care_team.add(admin)
    assert [place for _name, place in listed(signed_in(admin), leaving)[0]] == [
        "the note of Mar 4, 2025",
        "the report up to Mar 31, 2025",
    ]
    erase(admin, leaving)
    hidden = "Sat by [another child]. [another child] dealt."
    assert hidden in text_of(child, kind="notes", start=week.START, end=week.END)
    version.refresh_from_db()
    assert hidden in week.text_of(stored_pdfs([version])[0])
    assert "onie" not in str(rows(Client).values())
    assert findings() == []


def test_only_fields_that_exist_are_left_out_of_the_search():
    for model, names in _NOT_TYPED.items():
        fields = {field.name for field in apps.get_model("therapy", model)._meta.fields}
        assert set(names.split()) <= fields, model


def test_a_child_who_turned_up_after_all_can_be_erased(owner, admin, child):
    plans.slot(owner, [child], DAY)
    absence = record_absence(user=owner, client=child, on=DAY, attendance="student_absent")
    visit = build.past_visit(owner, child, DAY)
    assert list(visit.replaced.filter(planned_on=DAY)) == [absence]
    set_archived(user=owner, client=child, archived=True)
    erase(admin, child)
    assert not Session.objects.exists()
    assert findings() == []


@pytest.mark.parametrize("name", ["Denver", "Graham", "Riffle", "Verbal"])
def test_what_nobody_typed_is_no_mention(signed_in, clinic, owner, admin, child, goal, name):
    clinic.time_zone = "America/Denver"
    clinic.save()
    (visit,) = group_session(owner, [child])
    build.tap(visit, "cue", goal=goal, values={"cue": "verbal"})
    screen.play(owner, Activity.objects.get(game="build"), [visit], 1, visit.started_at, Random(1))
    end(visit)
    leaving = build.child([owner], name, "Okafor")
    set_archived(user=owner, client=leaving, archived=True)

    def stored():
        return [list(model.objects.values()) for model in (Session, Tap, Result, Activity, Skill)]

    before = stored()
    assert listed(signed_in(admin), leaving) == [[], []]
    erase(admin, leaving)
    assert stored() == before
    assert findings() == []
