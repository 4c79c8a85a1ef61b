"""A form that adds something, sent twice."""

import pytest
from django.urls import reverse

from tests import build
from tests.saving.pages import form_on
from tests.threads import at_once
from therapy.accounts.models import User
from therapy.catalog.models import Activity, Skill
from therapy.clients.models import Client
from therapy.goals.models import Goal, Phase
from therapy.notes.models import Addendum, Phrase
from therapy.reports.models import ReportPeriod
from therapy.reviews.models import Assessment
from therapy.schedule.models import Closure, Mandate, Slot
from therapy.sessions.models import Participant, Session
from therapy.workload.models import OtherTime

MAYA = {"given_name": "Maya", "family_name": "Lee"}
_SLOT = {"time": "15:00", "clients": Client}
_PERIOD = {"starts_on": "2026-01-01", "ends_on": "2026-02-01", "due_on": "2026-02-05"}
_EARLIER = {"date": "2025-05-01", "start": "09:00", "end": "09:30", "clients": Client}
_CONSULT = {"with_whom": "Aide", "topic": "Grip", "minutes": 5, "date": "2025-05-01"}
_TIME = {"kind": "travel", "minutes": 20}
_SCORES = {"test": "Pinch", "given_on": "2025-05-01", "scores": "3 kg"}
_USER = {"username": "ann", "full_name": "Ann", "new_password": build.PASSWORD}
# What is added, what she types, what she changes after Back, and whether that can correct it.
ADDITIONS = {
    "client-add": (Client, MAYA | {"external_id": "7"}, {"grade": "4"}, True),
    "goal-build": (Goal, {"title": "Cuts"}, {"due_on": "2090-01-01"}, True),
    "goal": (Phase, {"label": "Ful deck"}, {"label": "Full deck"}, False),
    "assessment-add": (Assessment, _SCORES, {"scores": "8 kg"}, True),
    "mandate-add": (Mandate, {"service": "group"}, {"minutes": 45}, True),
    "slot-add": (Slot, _SLOT, {"minutes": 45}, True),
    "slot-add-once": (Slot, _SLOT, {"minutes": 45}, False),
    "closures": (Closure, {"starts_on": "2090-01-02"}, {"starts_on": "2090-01-03"}, False),
    "skill-add": (Skill, {"name": "Ziping"}, {"name": "Zipping"}, True),
    "activity-add": (Activity, {"name": "Zips", "skills": Skill}, {"summary": "A coat."}, True),
    "report-period-add": (ReportPeriod, _PERIOD | {"name": "Q"}, {"ends_on": "2026-02-02"}, True),
    "user-add": (User, _USER, {"credentials": "OTD"}, True),
    "absence-add": (Participant, {"date": "2025-05-01"}, {"date": "2025-05-02"}, False),
    "session-earlier": (Session, _EARLIER, {"date": "2025-05-02"}, False),
    "consult-add": (Session, _CONSULT | {"end": "09:00"}, {"date": "2025-05-02"}, False),
    "time-add": (OtherTime, _TIME, {"minutes": 25}, True),
    "child-time-add": (OtherTime, _TIME, {"minutes": 25}, True),
    "phrases": (Phrase, {"text": "Kean."}, {"text": "Keen."}, False),
    "note": (Addendum, {"text": "Left."}, {"text": "Left hand."}, False),
}


def opened(browser, url):
    return form_on(browser.get(url), "form_id")


@pytest.mark.parametrize("name", ADDITIONS)
def test_it_adds_one_and_a_change_is_neither_dropped_nor_doubled(name, browser_for, address):
    model, typed, change, can_correct = ADDITIONS[name]
    typed = {k: v.objects.first().pk if isinstance(v, type) else v for k, v in typed.items()}
    browser, before = browser_for(name), set(model.objects.values_list("pk", flat=True))
    added = model.objects.exclude(pk__in=before)
    form = opened(browser, address(name))
    first, again = (form.send(browser, **typed) for _ in range(2))
    assert first.status_code == again.status_code == 302
    assert first.url == again.url
    assert "just these details" in opened(browser, address(name)).send(browser, **typed).text
    asked = form.send(browser, **typed | change)
    assert "have changed the page since" in asked.text
    assert added.count() == 1

    question = form_on(asked, "form_id")
    assert ("Correct the one I added" in asked.text) == can_correct
    for _ in range(2):
        answer = question.send(browser, "shown_values" if can_correct else "another")
        assert answer.status_code == 302
    assert added.count() == (1 if can_correct else 2)
    ((field, value),) = change.items()
    assert added.filter(**{field: value}).count() == 1


def test_two_requests_at_once_add_one(transactional_db, signed_in, owner):
    browsers = [signed_in(owner) for _ in range(4)]
    form = opened(browsers[0], reverse("client-add"))
    answers = at_once(lambda browser: form.send(browser, **MAYA), browsers)
    assert {each.url for each in answers} == {Client.objects.get().get_absolute_url()}


def test_other_children_twins_and_namesakes_can_be_added(signed_in, owner):
    browser, url = signed_in(owner), reverse("client-add")
    form = opened(browser, url)
    form.send(browser, **MAYA)
    assert form.send(browser, given_name="Omar", family_name="Diaz").status_code == 302
    assert opened(browser, url).send(browser, **MAYA | {"given_name": "Noah"}).status_code == 302
    form_on(opened(browser, url).send(browser, **MAYA), "form_id").send(browser, "another")
    names = sorted(map(str, Client.objects.all()))
    assert names == ["Maya Lee", "Maya Lee", "Noah Lee", "Omar Diaz"]


def test_a_correction_keeps_what_a_colleague_has_added_since(signed_in, owner):
    browser = signed_in(owner)
    form = opened(browser, reverse("client-add"))
    form.send(browser, **MAYA)
    Client.objects.update(precautions="Nuts")
    form_on(form.send(browser, **MAYA, grade="4"), "form_id").send(browser, "shown_values")
    assert Client.objects.values_list("precautions", "grade").get() == ("Nuts", "4")


def test_what_was_removed_can_be_added_again_from_the_same_page(signed_in, owner):
    browser = signed_in(owner)
    form = opened(browser, reverse("closures"))
    form.send(browser)
    browser.post(reverse("closure-remove", args=[Closure.objects.get().pk]))
    form.send(browser)
    assert Closure.objects.count() == 1
