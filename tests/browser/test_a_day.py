"""A therapist's day, with her taps counted against the budgets."""

from contextlib import contextmanager
from datetime import time, timedelta

import pytest
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from tests.browser.logging_taps import end_session, figure, log, sign, wait_until_saved
from tests.schedule import plans
from therapy.notes.models import Note, Phrase
from therapy.sessions.models import Participant

GOAL = "Deals ten cards"
COUNT_TAPS = """addEventListener("pointerdown", () => {
  sessionStorage.taps = Number(sessionStorage.taps ?? 0) + 1;
}, true)"""


@pytest.fixture
def budget(tablet):
    """Counts the touches that really reach the page."""
    tablet.add_init_script(COUNT_TAPS)

    @contextmanager
    def of(taps):
        tablet.evaluate("sessionStorage.taps = 0")
        yield
        assert 0 < tablet.evaluate("Number(sessionStorage.taps)") <= taps

    return of


def test_a_whole_day(sign_in, owner, clinic, budget):
    names = ("Amara", "Bao", "Cruz", "Dara", "Emil", "Farah", "Gus")
    children = {name: build.child([owner], name, "Example") for name in names}
    for each in children.values():
        build.goal(owner, each)
    for hour, seated in (
        (9, ["Amara"]),
        (10, ["Bao"]),
        (11, ["Cruz", "Dara", "Emil"]),
        (13, ["Farah"]),
    ):
        plans.slot(owner, [children[name] for name in seated], at=time(hour))
    plans.mandate(owner, children["Gus"])
    missed = plans.missed(owner, children["Gus"], plans.TODAY - timedelta(7))
    Phrase.objects.create(user=owner, text="{name} worked with good effort.")
    page = sign_in(owner)

    def start(button):
        with budget(2):
            page.get_by_role("button", name=button).first.tap()
            expect(page.get_by_role("button", name="End", exact=True)).to_be_visible()

    def finish(*notes):
        """Ending is one tap, signing one for any number of notes, and back to Today one."""
        with budget(3):
            end_session(page)
            button = "Sign as" if len(notes) == 1 else f"Sign {len(notes)} notes"
            page.get_by_role("button", name=button).tap()
            expect(page.get_by_role("button", name="Copy as text")).to_have_count(len(notes))
            page.get_by_role("link", name="Done").tap()
            expect(page.get_by_role("heading", name="Today", exact=True)).to_be_visible()

    for name in ("Amara", "Bao"):
        start(f"Start {name}")
        with budget(3):
            log(page, GOAL, "Success", "Success", "Miss")
        with budget(1):
            page.get_by_role("button", name="Undo").tap()
        expect(figure(page, GOAL)).to_have_text("2/2")
        finish(name)

    start("Start Cruz")
    with budget(3):
        for name, outcome in (("Cruz", "Success"), ("Dara", "Miss"), ("Emil", "Success")):
            log(page.get_by_role("region", name=name), GOAL, outcome)
    finish("Cruz", "Dara", "Emil")

    with budget(1):
        page.get_by_role("button", name="Absent Farah").tap()
        expect(page.get_by_text("Student absent")).to_be_visible()

    start("Make up")
    log(page, GOAL, "Success")
    finish("Gus")

    page.get_by_role("link", name="Enter an earlier session").tap()
    page.get_by_label("Date").fill(str(plans.TODAY - timedelta(2)))
    page.get_by_label("Start").fill("14:00")
    page.get_by_label("End", exact=True).fill("13:30")
    page.get_by_label("Amara Example").check()
    page.get_by_role("button", name="Continue").tap()
    expect(page.get_by_text("The end is before the start.")).to_be_visible()
    check_page(page, "session-earlier")
    page.get_by_label("End", exact=True).fill("14:30")
    page.get_by_role("button", name="Continue").tap()
    log(page, GOAL, "Miss", "Success")
    page.get_by_role("link", name="Note and results").tap()
    expect(page.get_by_label("Objective")).to_have_value(
        f"{GOAL}: Amara succeeded in 1 of 2 trials (50%)."
    )
    with budget(1):
        page.get_by_role("button", name="Amara worked with good effort.").tap()
    wait_until_saved(page)
    sign(page)
    expect(page.get_by_role("status").filter(has_text="Late entry")).to_be_visible()
    check_page(page, "wrap-up-signed")
    page.get_by_role("link", name="Addendum or void").tap()
    check_page(page, "note")
    assert cold_bytes(page) <= PAGE_BUDGET
    page.get_by_role("link", name="Today").tap()
    expect(page.get_by_text("None are waiting.")).to_be_visible()
    check_page(page, "today-done")

    held = Participant.objects.present()
    assert held.count() == 7
    assert not held.filter(locked_at=None).exists()
    assert held.get(client=children["Gus"]).makes_up == missed
    assert children["Farah"].visits.get().attendance == "student_absent"
    for note in Note.objects.all():
        assert [name for name in names if name in note.text] == [note.participant.client.given_name]
    assert "Amara worked with good effort." in Note.objects.latest("saved_at").text
