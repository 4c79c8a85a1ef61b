import json

from playwright.sync_api import expect

from tests import build
from tests.browser.checks import check_page
from tests.browser.logging_taps import log, open_session
from tests.browser.offline.device import GOAL, take_the_day, tap
from therapy.sessions.models import Tap


def test_unsent_entries_move_to_a_new_address_in_a_file(tablet, wifi, tmp_path, owner, goal, visit):
    page = open_session(take_the_day(tablet, owner), visit)
    wifi.become("drop")
    log(page, GOAL, "Success")
    log(page, GOAL, "Miss")
    page.goto("/")
    page.get_by_text("Still out of reach?").tap()
    check_page(page, "offline-still-away")
    tap(page, "Save the entries as a file")
    with page.expect_download() as download:
        page.get_by_role("link", name="Save a copy").tap()
    saved = download.value.path().read_text()
    assert not [each for each in ("Zoë", GOAL, str(visit.pk)) if each in saved]

    new_address = f"http://127.0.0.1:{wifi.upstream}"
    page.goto(f"{new_address}/accounts/login/?next=/accounts/me/")
    page.fill("[name=username]", owner.username)
    page.fill("[name=password]", build.PASSWORD)
    tap(page, "Sign in")
    page.get_by_text("Bring in entries from an old address").tap()
    page.wait_for_load_state()  # the script that reads the file has run by then

    def choose(text, answer):
        (path := tmp_path / "deftdeck-unsent.json").write_text(text)
        page.get_by_label("File of unsent entries").set_input_files(path)
        expect(page.locator("#bring-in .notice:visible")).to_contain_text(answer)

    damaged = json.loads(saved)
    damaged["items"][-1]["sealed"] = damaged["items"][-1]["sealed"][4:]
    choose(saved, "Entries brought in")
    choose(saved[:-5], "not a file of unsent entries")
    choose(saved.replace(str(owner.pk), str(visit.pk)), "None of the entries in that file")
    choose(json.dumps(damaged), "damaged")
    choose(saved, "Entries brought in")
    check_page(page, "bring-in")
    assert list(Tap.objects.order_by("at").values_list("kind", flat=True)) == ["success", "miss"]


def test_a_browser_that_could_not_send_taps_is_told_so_and_offers_none(tablet, clinic, owner):
    tablet.add_init_script("delete AbortSignal.timeout")
    tablet.goto("/accounts/login/")
    expect(tablet.get_by_role("heading")).to_have_text("This browser is too old for Deftdeck")
    expect(tablet.get_by_role("button")).to_have_count(0)
