from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from tests import build
from tests.reports.reading import text_of
from tests.reports.visits import day, held
from therapy.accounts.models import Clinic
from therapy.notes.consults import log_consult
from therapy.notes.content import draft_of
from therapy.notes.document import document_of
from therapy.notes.models import Note
from therapy.notes.services import save_note
from therapy.notes.signing import sign_note
from therapy.sessions.cautions import cautions_for
from therapy.sessions.models import Participant
from therapy.sessions.queries import counted_results
from therapy.sessions.services import edit_session
from therapy.verify.run import verify

ASKED = {"with_whom": "Ms. <b>Lee</b>", "topic": "Pencil grip & seating"}


def write(visit, **sections):
    for section, text in sections.items():
        save_note(user=visit.session.therapist, participant_id=visit.pk, section=section, text=text)


def sections_of(visit):
    return dict(document_of(Participant.objects.get(pk=visit.pk), Clinic.load()).sections)


def change(visit, service):
    details = {"service": service, "place": "", "is_practice": False}
    edit_session(user=visit.session.therapist, session_id=visit.session_id, **details)
    return Participant.objects.get(pk=visit.pk)


def test_a_hallway_consult_is_logged_once_and_prints_with_whom_and_about_what(
    signed_in, owner, child
):
    browser, url = signed_in(owner), reverse("consult-add", args=[child.pk])
    for _twice in range(2):
        browser.post(url, {**ASKED, "minutes": 10, "date": day(1), "end": "10:05"})
    visit = child.visits.get()
    assert (visit.session.service, visit.minutes) == ("consultation", 10)
    sign_note(user=owner, participant_id=visit.pk)
    assert sections_of(visit) == {"Consulted with": ASKED["with_whom"], "About": ASKED["topic"]}
    for kind in ("service-log", "notes"):
        text = text_of(child, kind=kind)
        assert all(words in text for words in ("9:55 AM–10:05 AM", *ASKED.values()))


def test_a_consult_in_the_future_is_refused_and_leaves_nothing(signed_in, owner, child):
    sent = {**ASKED, "minutes": 10, "date": Clinic.load().today() + timedelta(2), "end": "10:05"}
    page = signed_in(owner).post(reverse("consult-add", args=[child.pk]), sent)
    assert "in the future" in page.text
    assert not child.visits.exists()


def test_signing_asks_with_whom_and_about_what_and_screens_both(owner, child):
    build.child([owner], "Bastien", "Okafor")
    visit = held(owner, child, service="consultation")
    write(visit, assessment="Talked.", with_whom="Teacher")
    with pytest.raises(ValidationError, match="and about what"):
        sign_note(user=owner, participant_id=visit.pk)
    write(visit, topic="Sitting by Bastien Okafor")
    with pytest.raises(ValidationError, match="another child"):
        sign_note(user=owner, participant_id=visit.pk)
    assert "Bastien" not in text_of(child, kind="service-log")
    with pytest.raises(ValidationError, match="at most 500"):
        write(visit, topic="a" * 501)


def test_a_consult_takes_no_plan_and_hands_on_neither_its_own_nor_its_format(owner, child):
    write(held(owner, child), plan="Scissors next.")
    consult = held(owner, child, on=1, service="consultation")
    assert sections_of(consult) == {}
    write(consult, **ASKED, plan="Ask again in May.")
    sign_note(user=owner, participant_id=consult.pk)
    after = draft_of(held(owner, child, on=2), Clinic.load()).content
    assert (after.format, after.sections["plan"]) == ("soap", "Scissors next.")


def test_changing_the_service_there_and_back_loses_nothing(owner, child, goal):
    visit = build.past_visit(owner, child, day(0), goal=goal, successes=4, trials=5)
    write(visit, assessment="Steady.")
    as_therapy = sections_of(visit)
    visit = change(visit, "consultation")
    write(visit, **ASKED)
    as_consult = sections_of(visit)
    assert list(as_consult) == ["Consulted with", "About", "Results", "Discussed"]
    assert counted_results(until=day(9)).get().successes == 4
    assert "This consult has results" in " ".join(cautions_for(visit))
    assert sections_of(change(visit, "individual")) == as_therapy
    assert sections_of(change(visit, "consultation")) == as_consult


def test_a_colleagues_consult_during_therapy_is_no_overlap(owner, assistant, child):
    therapy = held(assistant, child)
    log_consult(user=owner, client=child, ended_at=therapy.ended_at, minutes=10, **ASKED)
    assert not any("overlaps" in each for each in cautions_for(therapy))


def test_a_consult_signed_as_a_soap_note_reads_and_verifies_as_signed(owner, child, monkeypatch):
    visit = held(owner, child, service="consultation")
    write(visit, assessment="Talked.")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Note, "shown_format", "soap")
        earlier_release.setattr("therapy.notes.signing.CONSULT_SECTIONS", ())
        sign_note(user=owner, participant_id=visit.pk)
    assert sections_of(visit) == {"Assessment": "Talked."}
    assert "Not recorded" in text_of(child, kind="service-log")
    assert verify().findings == []
