from playwright.sync_api import expect

from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from therapy.sessions.models import Participant

RESULTS = """Student ID;Date;Goal;Score;Assistance;Phase;Target;Minutes;Note;Room
004512;03/04/2025;Deals ten cards;3/10;Mod A;baseline;70%;30;Tired after recess.;4
004512;03/04/2025;Sorts by suit;5/8;SBA;;;;;4
004512;03/11/2025;Deals ten cards;;;;;;;4
004512;04/01/2025;Deals ten cards;7/10;Min A;;;25;;4
"""


def choose(page, file, text):
    file.write_text(text, encoding="utf-8")
    page.get_by_label("Results file").set_input_files(file)
    page.get_by_role("button", name="Preview").tap()


def check(page, heading, name):
    expect(page.get_by_role("heading", name=heading)).to_be_visible()
    check_page(page, name)
    assert cold_bytes(page) <= PAGE_BUDGET


def test_from_a_faulty_file_to_a_session(her_tablet, child, goal, tmp_path):
    page = her_tablet
    page.goto("/clients/import/")
    page.get_by_role("link", name="Import past results").tap()
    check(page, "Import past results", "results-choose")

    choose(page, tmp_path / "faulty.csv", RESULTS.replace("3/10", "3//10").replace("SBA", "lots"))
    check(page, "How should this be read?", "results-questions")
    page.get_by_label("Stand-by").check()
    page.get_by_role("button", name="Preview").tap()

    check(page, "Which date is 03/04/2025?", "results-date-order")
    page.get_by_role("button", name="March 4, 2025").tap()

    check(page, "Import past results", "results-problems")
    page.get_by_label("Row 2, column “Score”").fill("3/10")
    page.get_by_role("button", name="Continue").tap()

    check(page, "Check before importing", "results-preview")
    expect(page.get_by_text("7/10 (70%)")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).tap()
    expect(page.get_by_text("Results imported: 3 added")).to_be_visible()

    page.goto(child.get_absolute_url())
    page.get_by_role("link", name="Mar 4, 2025").tap()
    page.get_by_text("Correct or remove").tap()
    check(page, "Session of Mar 4, 2025", "results-session")
    page.reload()
    page.get_by_text("Correct or remove").tap()
    page.get_by_role("button", name="Remove the session").tap()
    expect(page.get_by_text("The imported session was removed")).to_be_visible()
    assert Participant.objects.counted().get().minutes == 25
