import re
from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.sessions.models import Session as SignIn
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import check_page
from tests.browser.logging_taps import log, open_session, sign, wait_until_saved
from therapy.accounts.models import Clinic
from therapy.notes.models import Note
from therapy.notes.signing import sign_note
from therapy.sessions.models import Participant
from therapy.sessions.services import enter_session
from therapy.sessions.times import store_times

START = datetime(2026, 3, 2, 15, tzinfo=UTC)


@pytest.fixture
def ended(owner, child, goal):
    return build.past_visit(
        owner, child, START.date(), minutes=47, goal=goal, successes=4, trials=5
    )


@pytest.fixture
def page(her_tablet, ended):
    return open_session(her_tablet, ended)


def test_a_draft_survives_a_reload_a_closed_tab_and_an_expired_sign_in(page, ended, owner):
    page.get_by_label("Subjective").press_sequentially("Tired.")
    page.reload()
    expect(page.get_by_label("Subjective")).to_have_value("Tired.")
    wait_until_saved(page)

    page.context.set_offline(True)  # or a late request could cover the page before she types
    page.get_by_label("Assessment").fill("Typed while signed out.")
    SignIn.objects.all().delete()
    page.context.set_offline(False)
    expect(page.get_by_text("You are signed out. 1 waiting")).to_be_attached()
    expect(page.get_by_role("dialog", name="Sign in again")).to_be_visible()
    check_page(page, "session-signed-out")
    tab = page.context.new_page()
    page.close()
    tab.goto(ended.session.get_absolute_url())
    tab.fill("[name=username]", owner.username)
    tab.fill("[name=password]", build.PASSWORD)
    tab.get_by_role("button", name="Sign in").tap()
    expect(tab.get_by_label("Assessment")).to_have_value("Typed while signed out.")
    wait_until_saved(tab)
    assert Note.objects.get().sections == {
        "subjective": "Tired.",
        "assessment": "Typed while signed out.",
    }


def test_two_devices_editing_one_draft_lose_neither_text(
    page, ended, browser, browser_context_args
):
    with browser.new_context(
        **browser_context_args, storage_state=page.context.storage_state()
    ) as other:
        laptop = open_session(other.new_page(), ended)
        laptop.get_by_label("Assessment").fill("From the laptop.")
        wait_until_saved(laptop)
    page.get_by_label("Assessment").fill("From the tablet.")
    page.get_by_role("button", name="Sign as").tap()
    expect(page.get_by_text("First keep or discard")).to_be_visible()
    check_page(page, "note-conflict")
    page.get_by_role("button", name="Add it to the note").tap()
    sign(page)
    assert "From the tablet.\nFrom the laptop." in Note.objects.get().text


def test_signing_first_sends_what_a_closed_tab_left_waiting(page, ended):
    closed = page.context.new_page()
    closed.route("**/sync/", lambda route: route.abort())
    log(open_session(closed, ended, "#log"), "Deals ten cards", "Miss")
    expect(closed.locator(".save-state[data-state=stuck]")).to_be_visible()
    closed.close()
    page.get_by_role("button", name="Sign as").tap()
    expect(page.get_by_label("Objective")).to_have_value(re.compile("4 of 6"))


def test_text_typed_after_a_signature_elsewhere_is_kept_in_sight(page, ended, owner):
    sign_note(user=owner, participant_id=ended.pk)
    page.get_by_label("Plan").fill("Too late, but not lost.")
    expect(page.get_by_text("This visit is signed")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Too late, but not lost.")).to_be_visible()
    page.get_by_role("button", name="Discard").tap()
    page.get_by_role("button", name="Delete it for good").tap()
    wait_until_saved(page)
    assert "Too late" not in Note.objects.get().text


def test_times_codes_and_units_then_copy_as_text(page):
    Clinic.objects.update(bills_units=True)
    end = page.get_by_label("End", exact=True)
    end.fill("09:47")
    page.get_by_role("button", name="Save times").tap()
    expect(page.get_by_role("alert")).to_have_text("The end is before the start.")
    expect(end).to_have_value("09:47")
    end.fill("10:50")
    page.get_by_role("button", name="Save times").tap()
    expect(page.get_by_label("Timed minutes")).to_have_value("50")

    def fill(label, index, text):
        page.get_by_label(label).nth(index).fill(text)
        page.get_by_label(label).nth(index).blur()

    fill("Your code", 0, "AAA")
    fill("Timed minutes", 0, "24")
    page.get_by_role("button", name="Add another code").tap()
    fill("Your code", 1, "BBB")
    fill("Timed minutes", 1, "33")
    expect(page.get_by_text("57 timed minutes are more than the visit’s 50.")).to_be_visible()
    fill("Timed minutes", 1, "23")
    expect(page.locator("[data-part=units]")).to_have_text(["2 units", "1 unit"])
    check_page(page, "note-units")
    sign(page)

    page.evaluate("addEventListener('copy', (event) => (window.copied = event.target.value))")
    page.get_by_role("button", name="Copy as text").tap()
    copied = page.evaluate("window.copied")
    assert (
        "Total minutes: 50\nTimed minutes: 47\nCodes: AAA: 24 min, 2 units; BBB: 23 min, 1 unit"
        in copied
    )


def test_minutes_follow_the_visit_until_she_types_them(page, ended):
    def end_at(minutes):
        visit = Participant.objects.get()
        store_times(visit, ended.started_at, ended.started_at + timedelta(minutes=minutes))
        page.reload()

    def fill(label, text):
        with page.expect_response("**/sync/"):
            page.get_by_label(label).fill(text)
            page.get_by_label(label).blur()

    fill("Your code", "AAA")
    end_at(55)
    expect(page.get_by_label("Timed minutes")).to_have_value("55")
    fill("Timed minutes", "20")
    end_at(45)
    expect(page.get_by_text("The visit is now 45 min long.")).to_be_visible()
    check_page(page, "note-stale-minutes")
    page.get_by_role("button", name="Time the whole visit").tap()
    expect(page.get_by_text("The visit is now 45 min long.")).to_be_hidden()
    sign(page)
    assert Note.objects.get().signature.content["timed"][0]["minutes"] == 45


def test_a_groups_notes_share_text_and_one_signing_but_no_name(her_tablet, owner, child):
    group = [child, build.child([owner], "Bao"), build.child([owner], "Cleo")]
    session = enter_session(
        user=owner, clients=group, started_at=START, ended_at=START + timedelta(minutes=30)
    )
    page = open_session(her_tablet, session.participants.first())
    shared = page.get_by_label("For every child’s note")
    page.get_by_label("About Zoë").fill("Shared with Bao.")
    shared.fill("Made bookmarks.\nThen tidied up.")
    page.get_by_label("About Bao").fill("Cut on the line.")
    page.reload()
    expect(shared).to_have_value("Made bookmarks.\nThen tidied up.")
    shared.fill("Made bookmarks.")
    page.get_by_role("button", name="Sign 3 notes").tap()
    expect(page.get_by_text("“Bao”, the name of another child")).to_be_visible()
    check_page(page, "wrap-up-group")
    assert not Participant.objects.filter(locked_at__isnull=False)
    page.get_by_label("About Zoë").fill("Shared with a peer.")
    page.get_by_label("About Bao").fill("Cut with Cleo.")
    page.get_by_role("button", name="Sign 3 notes").tap()
    expect(page.get_by_text("Signed: Zoë. Not signed yet: Bao, Cleo.")).to_be_in_viewport()
    page.get_by_label("About Bao").fill("Cut on the line.")
    page.get_by_role("button", name="Sign 2 notes").tap()
    expect(page.get_by_role("button", name="Copy as text")).to_have_count(3)
    expect(page.get_by_text("Not signed yet:").filter(visible=True)).to_have_count(0)
    notes = Note.objects.order_by("participant__seat")
    assert [note.signature.content["sections"]["assessment"] for note in notes] == [
        "Made bookmarks.\nShared with a peer.",
        "Made bookmarks.\nCut on the line.",
        "Made bookmarks.",
    ]
