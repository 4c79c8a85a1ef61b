"""Rubrics, checklists and typed percentages on the session screen."""

from playwright.sync_api import expect

from tests import build
from tests.browser.checks import check_page
from tests.browser.logging_taps import card, figure, log, open_session, pick, wait_until_saved
from therapy.notes.objective import draft_objective

ROWS = [{"label": "Letter forms", "most": 4}, {"label": "Spacing", "most": 2}]
STEPS = [{"label": label, "most": 1} for label in ("Wets hands", "Adds soap", "Rinses")]


def test_all_three_are_logged_with_no_network_and_corrected(her_tablet, owner, child, visit):
    limited = {"threshold": 5, "max_assistance": 6}
    build.goal(owner, child, "Writes", measure="rubric", total=6, rows=ROWS, criterion=limited)
    washes = {"measure": "steps", "total": 3, "rows": STEPS, "criterion": {"threshold": 3}}
    build.goal(owner, child, "Washes", **washes)
    build.goal(owner, child, "Legible", measure="percentage")
    page = open_session(her_tablet, visit)
    sheet = page.get_by_role("dialog")

    def choose(row, name):
        sheet.get_by_role("group", name=row).get_by_role("button", name=name, exact=True).tap()

    expect(card(page, "Washes")).to_contain_text("Try 1, step 1 of 3Wets hands")
    page.context.set_offline(True)
    log(page, "Washes", "Alone", "Not done")
    page.get_by_role("button", name="Undo").tap()
    log(page, "Washes", "Cue or help")
    pick(page, "Verbal")
    log(page, "Washes", "Not seen")
    expect(card(page, "Washes")).to_contain_text("Try 2, step 1 of 3")
    expect(figure(page, "Washes")).to_have_text("1 of 3 alone")

    log(page, "Writes", "Score a sample")
    choose("Letter forms", "1")
    choose("Letter forms", "3")
    expect(figure(page, "Writes")).to_have_text("1 of 2 rows")
    choose("Spacing", "0")
    check_page(page, "session-rubric")
    pick(page, "Done")
    page.locator("#help-sheet").get_by_role("button", name="Supervision").tap()
    expect(figure(page, "Writes")).to_have_text("3 of 6 points")

    log(page, "Legible", "Type the percentage")
    sheet.get_by_role("textbox").fill("120")
    pick(page, "Done")
    expect(sheet.get_by_role("alert")).to_contain_text("from 0 to 100")
    sheet.get_by_role("textbox").fill("72.5%")
    pick(page, "Done")
    expect(figure(page, "Legible")).to_have_text("72.5%")
    check_page(page, "session-scored-cards")

    page.context.set_offline(False)
    page.get_by_role("link", name="Note and results").tap()
    row = page.get_by_role("listitem").filter(has_text="1 of 3 alone")
    row.get_by_role("button", name="Change").tap()
    choose("Rinses", "Alone")
    check_page(page, "session-steps")
    pick(page, "Done")
    wait_until_saved(page)
    assert draft_objective(visit, list(visit.results.all())).splitlines() == [
        "Washes: Zoë completed 2 of 3 steps (Adds soap: with a verbal cue).",
        "Writes: Zoë scored 3 of 6 points (Letter forms 3 of 4; Spacing 0 of 2) with supervision.",
        "Legible: Zoë scored 72.5%.",
    ]
