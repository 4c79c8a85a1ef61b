from datetime import date, timedelta

import pytest
from django.utils import timezone

from tests import build
from therapy.notes.models import Phrase
from therapy.notes.services import save_note
from therapy.notes.signing import sign_note
from therapy.sessions.services import enter_session


@pytest.fixture
def note(assistant, child):
    visit = build.past_visit(assistant, child, date(2026, 3, 2))
    save_note(user=assistant, participant_id=visit.pk, text="needs <min A today, R>L grasp")
    return sign_note(user=assistant, participant_id=visit.pk)


def test_the_page_cosigns_adds_and_voids(signed_in, owner, note):
    browser, url = signed_in(owner), note.get_absolute_url()
    assert "needs &lt;min A today, R&gt;L grasp" in browser.get(url).text
    assert "Co-signed by" in browser.post(url, {"action": "cosign"}, follow=True).text
    addendum = {"action": "addendum", "text": "Glasses on."}
    assert "Addendum by" in browser.post(url, addendum, follow=True).text
    assert "This field is required" in browser.post(url, {"action": "void", "reason": ""}).text
    assert "VOID" in browser.post(url, {"action": "void", "reason": "Twice"}, follow=True).text

    too_late = browser.post(url, {**addendum, "text": "Keep me"}).text
    assert "This note is void" in too_late
    assert "Keep me" in too_late


def test_an_addendum_stops_at_another_childs_name_until_she_overrules_it(signed_in, owner, child):
    start = timezone.now() - timedelta(hours=1)
    group = [child, build.child([owner], "Will")]
    session = enter_session(user=owner, clients=group, started_at=start, ended_at=start)
    hers = {"user": owner, "participant_id": session.participants.first().pk}
    save_note(text="Played well.", **hers)
    note = sign_note(**hers)
    form = {"action": "addendum", "text": "Will try again."}
    page = signed_in(owner).post(note.get_absolute_url(), form).text
    assert "“Will”, the name of another child" in page
    assert 'type="checkbox" name="names_checked"' in page
    assert not note.addenda.exists()
    signed_in(owner).post(note.get_absolute_url(), {**form, "names_checked": "on"})
    assert note.addenda.exists()


def test_phrases_are_her_own(signed_in, owner, outsider):
    for _ in range(2):
        signed_in(owner).post("/phrases/", {"text": "Tolerated well.", "section": "assessment"})
    remove = f"/phrases/{Phrase.objects.get().pk}/remove/"
    assert "Tolerated well." not in signed_in(outsider).get("/phrases/").text
    assert signed_in(outsider).post(remove).status_code == 404
    signed_in(owner).post(remove)
    assert not Phrase.objects.exists()
