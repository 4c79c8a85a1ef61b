from datetime import date
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests import build
from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from tests.reports.week import making
from therapy.accounts.models import Role, User
from therapy.reports.models import Report, ReportVersion


@pytest.fixture
def children(tablet, owner):
    names = (("Ana", "Abara"), ("Ben", "Brandt"), ("Cy", "Chen"))
    made = [making.seen_child(owner, *name) for name in names]
    for day, successes in ((11, 3), (18, 4), (25, 5)):
        totals = {"goal": made[0].goals.get(), "successes": successes, "trials": 5}
        build.past_visit(owner, made[0], date(2025, 3, day), **totals)
    return made


def check(page, name):
    assert cold_bytes(page) < PAGE_BUDGET
    check_page(page, f"week-{name}")


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).or_(
        page.get_by_role("link", name=name, exact=True)
    ).first.tap()


def arrive(page, heading):
    expect(page.get_by_role("heading", level=1).first).to_contain_text(heading)
    page.wait_for_load_state()


def test_from_naming_a_period_to_printing_it(sign_in, clinic, owner, children):
    User.objects.filter(pk=owner.pk).update(role=Role.ADMIN)
    page = sign_in(owner)
    tap(page, "Reports")
    arrive(page, "Reports")
    assert page.locator(".top").bounding_box()["height"] < 70, "the bar wraps"
    check(page, "empty")
    tap(page, "Add a period")
    arrive(page, "Add a period")
    check(page, "period-form")
    page.get_by_label("Name").fill("Quarter 3")
    page.get_by_label("First day").fill("2025-03-01")
    page.get_by_label("Last day").fill("2025-03-31")
    page.get_by_label("Reports are due on").fill(str(clinic.today()))
    tap(page, "Save")
    tap(page, "Comment and finalize")

    arrive(page, "Ana Abara")
    expect(page.get_by_text("1 of 3", exact=True)).to_be_visible()
    page.get_by_label("Your words on this goal").fill("Ana now deals without a slip.")
    page.get_by_label("Your judgment").select_option("on_course")
    expect(page.locator(".save-state")).to_have_text("Saved")
    goal = children[0].goals.get()
    build.past_visit(owner, children[0], date(2025, 3, 27), goal=goal, successes=2, trials=5)
    check(page, "write")
    expect(page.get_by_label("Your words on this goal")).to_have_value(
        "Ana now deals without a slip."
    )
    page.get_by_label("I have checked it").check()
    tap(page, "Preview")
    page.wait_for_url("**/preview/*")
    check(page, "preview")
    tap(page, "Back to the draft")
    tap(page, "Finalize and next")

    arrive(page, "Ben Brandt")
    page.get_by_label("Your judgment").select_option("too_early")
    tap(page, "Skip for now")
    arrive(page, "Cy Chen")
    tap(page, "Skip for now")
    expect(page.get_by_text("1 of 3 finalized")).to_be_visible()
    check(page, "period")

    tap(page, "Proofread all drafts")
    expect(page.get_by_text("Your file is ready")).to_be_visible()
    check(page, "proof")
    expect(page.get_by_role("link", name="Open the PDF")).to_be_visible()
    tap(page, "Back")
    tap(page, "Finalize 1 ready")
    arrive(page, "Finalize the ready")
    check(page, "run")
    page.context.set_offline(True)
    tap(page, "Finalize 1 report")
    expect(page.get_by_text("This stopped")).to_be_visible()
    page.context.set_offline(False)
    tap(page, "Carry on")
    tap(page, "Back to the period")
    expect(page.get_by_text("2 of 3 finalized")).to_be_visible()
    tap(page, "Make a zip of single files")
    with page.expect_download() as download:
        tap(page, "Download")
    assert download.value.suggested_filename == "reports-2025-03-01-to-2025-03-31.zip"
    tap(page, "Reports")
    expect(page.get_by_text("1 report to finalize")).to_be_visible()
    check(page, "home")


def test_a_correction_survives_a_lost_network(her_tablet, owner, children):
    first = making.finalized(owner, children[0], edition="clinical", comment="Left hand.")
    page = her_tablet
    page.goto(first.get_absolute_url())
    tap(page, "Correct it")
    page.wait_for_url("**/write/*")
    paragraph = page.get_by_label("Paragraph")
    drafted = paragraph.input_value()
    paragraph.fill("Mine.")
    tap(page, "Go back to the drafted text")
    expect(paragraph).to_have_value(drafted)
    tap(page, "Put my text back")
    expect(paragraph).to_have_value("Mine.")

    page.context.set_offline(True)
    page.get_by_label("Your comment").fill("Right hand.")
    page.get_by_label("Reason for the correction").fill("It named the wrong hand.")
    tap(page, "Finalize")
    expect(page.get_by_role("alert").filter(has_text="cannot be reached")).to_be_visible()
    check_page(page, "week-offline")
    # An iPad closes a page without a word to it.
    url, context = page.url, page.context
    page.close(run_before_unload=False)
    context.set_offline(False)
    page = context.new_page()
    page.goto(url)
    expect(page.get_by_label("Your comment")).to_have_value("Right hand.")
    expect(page.locator(".save-state")).to_have_text("Saved")
    assert Report.objects.get().wording["comment"] == "Right hand."

    page.get_by_role("button", name="Finalize", exact=True).dblclick()
    expect(page.get_by_text("This report is finalized")).to_be_visible()
    assert [each.number for each in ReportVersion.objects.all()] == [2, 1]
    check(page, "finalized")
    page.goto(first.get_absolute_url())
    expect(page.get_by_text("It named the wrong hand.")).to_be_visible()
    check(page, "replaced")
    page.emulate_media(media="print")
    expect(page.get_by_text("Replaced on")).to_be_visible()
    page.emulate_media(media="screen")
    goal = children[0].goals.get()
    build.past_visit(owner, children[0], date(2025, 3, 27), goal=goal, successes=2, trials=5)
    tap(page, "Open the correction")
    expect(page.get_by_text("What changed")).to_be_visible()
    page.get_by_text("Should it never have been issued?").tap()
    check(page, "outdated")
    tap(page, "It still stands")
    expect(page.get_by_text("As finalized on")).to_be_visible()
    tap(page, "This child’s reports")
    arrive(page, "Reports")
    check(page, "child")
    tap(page, "Comment and finalize a progress report")
    expect(page.get_by_label("Your comment")).to_be_visible()


def test_back_after_a_refusal_returns_to_the_draft(sign_in, owner, children):
    page = sign_in(owner)
    page.goto(urljoin(page.url, making.address(children[0])))
    expect(page.locator(".editions [aria-current]")).to_have_text("Family’s version")
    tap(page, "Clinical version")
    expect(page.get_by_label("Paragraph")).to_be_visible()
    page.wait_for_load_state()
    tap(page, "Finalize")
    expect(page.get_by_text("saved, but not finalized")).to_be_visible()
    page.wait_for_load_state()
    tap(page, "Preview")
    page.wait_for_url("**/preview/*")
    page.go_back()
    arrive(page, "Ana Abara")
