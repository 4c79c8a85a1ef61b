"""The plain pages, which have no test of their own."""

from datetime import date

from playwright.sync_api import expect

from tests import build
from tests.browser.checks import PAGE_BUDGET, check_page, cold_bytes
from tests.browser.logging_taps import wait_until_saved
from therapy.accounts.models import Clinic
from therapy.sessions.models import Session
from therapy.sessions.visits import record_absence


def test_each_keeps_to_the_page_budget(tablet, sign_in, admin, owner, child, goal):
    child.care_team.add(admin)
    build.child([admin], "Łukasz", "Nguyễn", school="North")
    build.child([admin], "Amara", "Okafor", school="South")
    build.past_visit(owner, child, date(2026, 3, 2), goal=goal, successes=4, trials=5)
    record_absence(user=owner, client=child, on=date(2026, 3, 9), attendance="student_absent")
    Clinic.objects.update(is_demo=True)
    tablet.goto("/accounts/login/")
    check_page(tablet, "sign-in")
    page = sign_in(admin)
    for name, url in {
        "caseload": "/clients/",
        "child-add": "/clients/add/",
        "child-edit": f"/clients/{child.pk}/edit/",
        "child-sessions": f"/clients/{child.pk}/sessions/",
        "child-missed": f"/clients/{child.pk}/missed/",
        "group": "/sessions/new/",
        "phrases": "/phrases/",
        "account": "/accounts/me/",
        "clinic": "/clinic/",
        "clinic-settings": "/clinic/settings/",
        "clinic-add-user": "/clinic/users/add/",
        "clinic-care-teams": f"/clinic/users/{owner.pk}/",
        "not-found": "/nowhere/",
    }.items():
        assert cold_bytes(page, url, 404 if name == "not-found" else 200) <= PAGE_BUDGET, name


def test_a_double_tap_on_save_adds_one_child(her_tablet):
    page = her_tablet
    page.goto("/clients/add/")
    page.get_by_label("First name").fill("Once")
    stopped = page.evaluate("""() => {
      const [form, stopped] = [document.querySelector("main form"), []];
      addEventListener("submit", (event) => stopped.push(event.defaultPrevented));
      for (const _ of [1, 2]) form.querySelector("[type=submit]").click();
      return stopped;
    }""")
    assert stopped == [False, True]
    expect(page.get_by_role("heading", name="Once")).to_be_visible()


def test_a_practice_group_starts_from_the_picker(her_tablet, owner, child):
    build.child([owner], "Bao")
    page = her_tablet
    page.goto("/sessions/new/")
    page.get_by_role("button", name="Start now").tap()
    expect(page.get_by_role("alert")).to_have_text("Choose one to six children.")
    for label in ("Bao", "Zoë", "Practice"):
        page.get_by_label(label).check()
    page.get_by_role("button", name="Start now").tap()
    expect(page.get_by_role("heading", level=1)).to_have_text("Practice: Group of 2")
    page.get_by_role("button", name="Pause").tap()
    expect(page.get_by_role("timer")).to_contain_text("Paused")
    wait_until_saved(page)
    assert (Session.objects.get().service, Session.objects.get().is_practice) == ("group", True)
